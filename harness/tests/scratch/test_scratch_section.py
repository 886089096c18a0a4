"""The report's scratch section, on made-up rows."""

from report.wording import carries

from offbench.report.sections.scratch import section
from offbench.results.row import Row


def case(variant, length, gflops, taken, held, **columns):
    shared = {
        "benchmark": "scratch",
        "type": "f64",
        "size": "512x512x5000",
        "params": f"scratch={length}",
        "config": "clang-nvptx",
        "device": "0",
        "device_kind": "gpu",
        "device_name": "Example GPU",
        "status": "ok",
    } | columns
    metrics = (
        ("gflops", "GFLOP/s", gflops),
        ("device_mib", "MiB", taken),
        ("held_mib", "MiB", held),
    )
    return [Row(variant=variant, metric=m, unit=u, value=v, **shared) for m, u, v in metrics]


def sweep():
    return [
        *case("thread-private", 16, 900, 44, 2),
        *case("thread-private", 5000, 200, 9000, 8950),
        *case("firstprivate", 5000, 90, 18000, 17950),
        *case("workspace", 16, 50, 46, 2),
        *case("workspace", 5000, 300, 120, 2),
    ]


def test_the_finding_sets_the_private_array_beside_the_workspace():
    (finding,) = section(sweep()).findings
    assert carries(finding.text, "thread-private", "5,000", "9,000", "8,950", "120", "1.50")


def test_a_workspace_for_other_work_is_not_compared():
    rows = case("thread-private", 5000, 200, 9000, 8950)
    rows += case("workspace", 5000, 300, 120, 2, size="64x64x64")
    assert "workspace" not in section(rows).findings[0].text


def test_a_workspace_that_saves_nothing_is_not_praised():
    rows = case("thread-private", 5000, 9, 400, 390) + case("workspace", 5000, 9, 380, 260)
    assert carries(section(rows).findings[0].text, "380", "5.0% less", "no remedy")
    rows = case("thread-private", 5000, 9, 174, 130) + case("workspace", 5000, 9, 262, 196)
    assert carries(section(rows).findings[0].text, "262", "51% more", "no remedy")


def test_of_arrays_that_cost_the_same_the_longest_is_quoted():
    rows = case("thread-private", 16, 9, 174, 130) + case("thread-private", 5000, 5, 174, 130)
    assert "5,000 doubles" in section(rows).findings[0].text


def test_a_cpu_is_not_passed_off_as_a_gpu():
    (finding,) = section(case("vla", 500, 1, 2.5, 0, device_kind="emulated")).findings
    assert carries(finding.text, "2.5", "host")
    assert "device memory" not in finding.text


def test_card_totals_are_named():
    rows = case("thread-private", 16, 1, 50, 2, note="only the card's total is known")
    assert "card's totals" in section(rows).findings[0].text


def test_bars_show_the_longest_array_and_lines_what_was_swept():
    bars, lines = section(sweep()).charts
    assert [figure.value for figure in bars.panels[0].figures] == [9000, 18000, 120]
    assert {f.row.variant for f in lines.panels[0].figures} == {"thread-private", "workspace"}


def test_rows_with_no_length_are_left_out():
    assert section(case("vla", "many", 1, 1, 1)).findings == []
