"""The first screen: which findings it has, in what order, and what it answers."""

import re
from functools import partial

import pytest
from report.wording import carries
from report_page import page_of
from report_rows import EMULATED, ladder, row, write_run
from support import OLD_REFERENCE, REFERENCE

from offbench.analysis.runs import load, results_of
from offbench.cli import main
from offbench.report.document import report_of

GCC = {"config": "gcc-nvptx", "compiler": "gcc 12"}


def opening(rows):
    return report_of([results_of("run", rows, {})])


def findings(rows):
    return [f"{point.lead} {point.text}" for point in opening(rows).points if not point.chapter]


def answer(rows, word):
    return next(a.text for a in opening(rows).answers if word in a.question)


def readings(benchmark, metric, values, unit="", **columns):
    usual = {"benchmark": benchmark, "metric": metric, "unit": unit, "size": str(2**26)}
    return [row(variant, value, **usual | columns) for variant, value in values.items()]


def jobs(on=None, **times):
    values = {f"job-{kind}": time for kind, time in times.items()}
    return readings("transfer", "job_ms", values, "ms", **(on or {}))


def scratch(private, workspace, **columns):
    values = {"thread-private": private, "workspace": workspace}
    return readings("scratch", "device_mib", values, params="scratch=5000", **columns)


def overhead(parallel, **columns):
    return readings("overhead", "us", {"parallel": parallel, "driver-launch": 10}, "us", **columns)


def footprint(stray=0, note="", **steps):
    rows = readings("footprint", "stray_mib", {"device": stray})
    for step, mib in steps.items():
        params = f"step={step} gpu=0 own=yes"
        rows += readings("footprint", "device_mib", {"device": mib}, params=params, note=note)
    return rows


def copies(kept):
    return [row(value=1000), row(value=1000 * kept, metric="gflops_with_transfer")]


def test_the_five_costliest_findings_come_first_and_the_rest_wait():
    rows = [*jobs(pinned=1, pageable=2), *scratch(700, 100), *overhead(40), *copies(0.05)]
    rows += [*footprint(1000, unmapped=500), row("collapse", 90), row("collapse", 1, **GCC)]
    rows += [row("cublas", 2000), row("cublas", 2000, **GCC)]
    found = opening(rows)
    expected = ["90 times", "5.0%", "700 MiB", "4.0 times", "1,000 MiB"]
    assert all(carries(p.lead, words) for words, p in zip(expected, found.points, strict=True))
    assert [carries(point.lead, "2.0", "pageable") for point in found.lesser] == [True]


@pytest.mark.parametrize(
    "rows",
    [
        jobs(pinned=10, pageable=12),
        jobs(EMULATED, pinned=1, pageable=12),
        jobs(pageable=12) + jobs(GCC, pinned=1),
        scratch(144, 232),
        scratch(9000, 0),
        scratch(9000, 64, note="the card's total"),
        overhead(12),
        overhead(900, on=EMULATED),
        footprint(unmapped=500),
        copies(0.6),
        copies(0),
    ],
)
def test_no_advice_goes_beyond_the_rows(rows):
    assert findings(rows) == []


@pytest.mark.parametrize("rows", [partial(overhead, 900), partial(scratch, 700, 100)])
def test_a_cause_is_blamed_on_gcc_only_under_gcc(rows):
    assert "libgomp" in findings(rows(**GCC))[0]
    assert "libgomp" not in findings(rows())[0]


def test_of_one_kind_only_the_worst_is_named():
    (said,) = findings([*overhead(50), *overhead(900, **GCC)])
    assert carries(said, "900", "gcc-nvptx")


@pytest.mark.parametrize(
    ("rows", "word", "words"),
    [
        ([row()], "my code", "proof"),
        ([row(on=EMULATED)], "my code", "offbench doctor"),
        (footprint(start=518, unmapped=522), "GPU 0", "518 MiB before main"),
        (footprint(start=0, unmapped=1064), "GPU 0", "1,064 MiB"),
        (footprint(0, "card's total", start=9), "GPU 0", "9 MiB of the card's total"),
        ([row()], "GPU 0", "offbench run --program footprint"),
        (footprint(start=518, unmapped=522), "freeing", "522 MiB"),
        (jobs(pinned=4, pageable=12), "Pageable", "Pinned: "),
        (jobs(pinned=4, pageable=12), "Pageable", "offbench run --suite managed"),
        (jobs(pinned=9, pageable=12, managed=4), "Pageable", "Managed: "),
        (jobs(pinned=4, pageable=12, managed=4.2), "Pageable", "No clear winner"),
        (jobs(EMULATED, pinned=4, pageable=12), "Pageable", "offbench run --suite managed"),
        ([row()], "several small", "offbench scaling"),
    ],
)
def test_each_question_gets_the_rows_answer_or_a_command(rows, word, words):
    assert words in answer(rows, word)


def test_the_reference_run_answers_every_question_and_has_the_compilers_gap():
    found = report_of(load([REFERENCE]))
    assert all(each.is_measured for each in found.answers[1:])
    assert "ms managed" in found.answers[3].text
    assert any(re.search(r"\d{3} times slower under gcc", point.lead) for point in found.points)


@pytest.mark.parametrize("run", [REFERENCE, OLD_REFERENCE])
def test_a_whole_runs_summary_fits_a_screen_and_says_how_to_get_the_rest(run, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert main(["summary", str(run)]) == 0
    *lines, last = capsys.readouterr().out.splitlines()
    blocks = "\n".join(lines).split("\n\n")
    usual = [block for block in blocks if not block.startswith("Whole applications")]
    assert "\n\n".join(usual).count("\n") < 56
    assert all(block.count("\n") < 9 for block in blocks if block not in usual)
    assert max(map(len, lines)) <= 80
    assert [line[:2] for line in lines if re.match(r"\d\. ", line)] == [f"{n}." for n in "12345"]
    assert last == f"Details  offbench summary --all {run}"


def test_among_many_programs_a_users_own_keeps_its_table(tmp_path, capsys):
    rows = [*copies(0.1), *overhead(50), *scratch(700, 100), row("mine", 77, benchmark="own")]
    assert main(["summary", str(write_run(tmp_path, rows))]) == 0
    text = capsys.readouterr().out
    assert re.search("^mine +1024 +77.0", text, re.MULTILINE)
    assert "matmul on GPU 0" not in text


def test_a_failure_comes_before_any_figure(tmp_path, capsys):
    rows = [row(), row("cublas"), row("loop", None, status="crashed", note="SIGSEGV")]
    assert main(["summary", str(write_run(tmp_path, rows))]) == 0
    text = capsys.readouterr().out
    assert text.index("SIGSEGV") < text.index("best reference")


def test_the_page_and_the_terminal_group_failures_alike(tmp_path, capsys):
    rows = [row(v, None, status="wrong", note=f"c[4] is {n}") for n, v in enumerate("abc")]
    rows += [row(v, None, status="crashed", note=why) for v, why in (("d", "SEGV"), ("e", "BUS"))]
    wrong, segv, bus = map(" ".join, opening(rows).failures.entries)
    assert carries(wrong, "wrong", "a, b, c", "example", "c[4] is 0")
    assert carries(segv, "crashed d", "SEGV") and carries(bus, "crashed e", "BUS")
    page = page_of(tmp_path, rows)
    assert main(["summary", str(tmp_path / "run")]) == 0
    for text in (page.text["findings"], capsys.readouterr().out):
        assert carries(text, wrong, segv, bus)
    assert carries(page.text["statuses"], "matmul b", "c[4] is 1", "matmul c", "c[4] is 2")


@pytest.mark.parametrize("ending", ["21.1.8", "patched"])
def test_a_long_configs_heading_breaks_only_at_a_hyphen(tmp_path, capsys, monkeypatch, ending):
    monkeypatch.setenv("COLUMNS", "80")
    rows = ladder() + ladder(f"clang-nvptx-{ending}")
    assert main(["summary", "--all", str(write_run(tmp_path, rows))]) == 0
    blocks = capsys.readouterr().out.split("\n\n")
    for title in ("matmul on GPU 0", "The CPU beside GPU 0"):
        (table,) = (block for block in blocks if block.startswith(title))
        assert table.count(ending) == 2, table
