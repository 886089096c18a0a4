"""The report's footprint section, on made-up rows."""

from dataclasses import replace

from report.wording import carries

from offbench.report.sections.footprint import section
from offbench.results.row import Row

LIFE = {"start": 500, "first-call": 500, "mapped": 564, "kernel": 570, "unmapped": 506}


def row(metric, value, params="", variant="device", **columns):
    where = {"config": "clang-nvptx", "device": "1", "device_kind": "gpu", "size": "64MiB"}
    return Row(
        benchmark="footprint",
        variant=variant,
        params=params.strip(),
        status="ok",
        metric=metric,
        unit="MiB",
        value=value,
        **where | columns,
    )


def life(stray, prefix="", **columns):
    """GPU 1 is the process's own, GPU 0 holds `stray`, and GPU 2 nothing."""
    rows = [
        row("device_mib", value, f"{prefix} step={step} {gpu}", **columns)
        for step, own in LIFE.items()
        for gpu, value in (("gpu=0", stray), ("gpu=1 own=yes", own), ("gpu=2", 0))
    ]
    note = "stray context on GPU 0. Hide it" if stray else "no stray context"
    return [*rows, row("stray_mib", stray, prefix, **{"note": note} | columns)]


def test_the_finding_gives_the_context_and_the_stray():
    (finding,) = section(life(stray=490)).findings
    assert carries(finding.text, "500", "main", "506", "unmapped", "490", "GPU 0. Hide it")


def test_a_pause_that_was_refused_is_not_reported_as_one():
    def text(note):
        paused = row("device_mib", 506, "step=paused gpu=1 own=yes", note=note)
        rows = [each for each in life(0) if each.param("step") != "paused"]
        return section([*rows, paused]).findings[0].text

    assert carries(text("omp_pause_resource succeeded"), "506", "pausing")
    refused = text("this runtime refuses omp_pause_resource for the device")
    assert "after pausing" not in refused
    assert "refuses" in refused


def test_the_figure_leaves_out_only_gpus_that_stayed_empty():
    for stray, shown in ((490, {"GPU 0", "GPU 1 (own)"}), (0, {"GPU 1 (own)"})):
        (panel,) = section(life(stray)).charts[0].panels
        assert set(map(panel.series, panel.figures)) == shown


def test_a_node_with_one_gpu_is_not_cleared_of_strays():
    assert "no stray" in section(life(0)).findings[0].text
    for rows in (life(0), life(0, "bound=no rank=0", ranks=2)):
        alone = [each for each in rows if each.param("gpu") in (None, "1")]
        assert not any("stray" in finding.text for finding in section(alone).findings)


def test_card_totals_are_named():
    assert (
        "card's total" in section(life(0, note="only the card's total is known")).findings[0].text
    )


def test_the_other_scenarios_each_get_a_sentence():
    pool, update = section(
        [
            row("kept_mib", 16, "block=4KiB", "pool"),
            row("kept_mib", 0, "block=1MiB", "pool"),
            row("stopped", 0, "modifier=none", "not-present"),
            row("stopped", 1, "modifier=present", "not-present"),
        ]
    ).findings
    assert carries(pool.text, "16 MiB", "4KiB") and "1MiB" not in pool.text
    assert carries(update.text, "nothing", "without", "stops", "with the present")


def test_ranks_are_shown_with_and_without_binding():
    rows = [
        each
        for bound, stray in (("no", 490), ("yes", 0))
        for rank in (0, 1)
        for each in life(stray, f"bound={bound} rank={rank}", ranks=2)
    ]
    result = section(rows)
    assert "without bind-gpu" in result.findings[0].text
    assert carries(result.findings[0].text, "980", "2 ranks")
    assert "no rank" in result.findings[1].text
    loose, bound = result.tables
    assert [line[:3] for line in loose.rows[:2]] == [
        ["0", "GPU 0", "490"],
        ["0", "GPU 1 (own)", "500"],
    ]
    assert [line[:2] for line in bound.rows] == [["0", "GPU 1 (own)"], ["1", "GPU 1 (own)"]]


def test_a_stray_of_unknown_size_is_still_reported():
    *readings, stray = life(490, "bound=no rank=0", ranks=2)
    (finding,) = section([*readings, replace(stray, status="skipped", value=None)]).findings
    assert carries(finding.text, "stray", "1 rank") and "MiB" not in finding.text
