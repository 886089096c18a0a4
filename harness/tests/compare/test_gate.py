"""What a CI job relies on: the gate, the list of changes, `--only` and JUnit."""

import itertools
import json
from xml.etree import ElementTree

import pytest
from report.wording import carries
from simulated_runs import NOISES, USUAL, gate_rates, launched, launches, one_run_rates, run_rows
from support import parse_csv

from offbench.results.row import Row


@pytest.mark.parametrize("noise", NOISES)
def test_identical_code_passes_19_times_in_20(noise):
    assert gate_rates(NOISES[noise], runs=100, cases=500) <= 0.05


def test_controls_that_move_by_chance_do_not_fail_identical_builds():
    """The cases that are judged as measured are those whose noise looked like a change."""
    failed, changed = one_run_rates((0.08, 0.005), runs=20, cases=100)
    assert changed > 0.01
    assert failed <= 0.05


def test_a_wandering_machine_hides_no_slowdown_from_the_gate():
    assert one_run_rates((0.08, 0.005), runs=10, cases=20, slowdowns=(0.3, 0))[0] == 1


def test_one_slowdown_among_many_cases_fails():
    assert gate_rates(NOISES["2%"], runs=50, cases=500, slowdown=0.1) >= 0.85


def test_cases_that_jump_do_not_hide_a_larger_slowdown():
    assert gate_rates(NOISES["two levels"], runs=20, slowdown=1.5) == 1


def test_a_slower_that_chance_explains_keeps_its_verdict_and_passes(compare):
    base, other = launched([100, 104, 96, 102, 98]), launched([90, 94, 86, 92, 88])
    assert carries(compare(base, other, "--fail-slower", expect=1), "gate fails", "1 case")
    for n, fast in enumerate(itertools.combinations(range(10), 5)):
        # These jump between two levels, and some deal would put each level on a side of its own.
        values = [100 + 100 * (launch in fast) + launch / 10 for launch in range(10)]
        if n % 8 == 7:
            base += launched(values[:5], size=f"{n}")
            other += launched(values[5:], size=f"{n}")
    assert carries(compare(base, other, "--fail-slower"), "slower", "chance", "gate passes")
    case = json.loads(compare(base, other, "--format=json"))["cases"][0]
    assert (case["verdict"], case["chance"] > 0.04) == ("slower", True)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 30])
@pytest.mark.parametrize("unit", ["GFLOP/s", "us"])
def test_many_equal_slowdowns_fail_at_any_number_of_launches(compare, count, unit):
    def side(value):
        interval = {"ci_low": value * 0.99, "ci_high": value * 1.01, "unit": unit}
        return [row for n in range(40) for row in launches(value, count, size=f"{n}", **interval)]

    sides = [side(100), side(80)][:: 1 if "/" in unit else -1]
    output = compare(*sides, "--fail-slower", expect=1)
    assert ("chance in 40" in output) == (count < 4)
    compare(*reversed(sides), "--fail-slower")


def test_one_stray_launch_does_not_hide_a_slowdown_from_the_gate(compare):
    base = [*run_rows(1, 300), *launched([100, 101, 99, 100.5, 60], size="1")]
    other = [*run_rows(2, 300), *launched([85, 86, 84, 85.5, 84.5], size="1")]
    assert carries(compare(base, other, "--fail-slower", expect=1), "gate fails", "1 case")


def test_a_base_that_was_not_given_is_named_and_warned_of(compare):
    rows = launches(50, config="new") + launches(100, config="old")
    first, _, second, *_ = compare(rows, "--fail-slower").splitlines()
    assert carries(first, "new", "old") and carries(second, "Warning", "--base", "new")
    assert "Warning" not in compare(rows, "--fail-slower", "--base=old", expect=1)
    assert "Warning" not in compare(launches(1), launches(1))


SPEEDS = {"same": 100, "a": 90, "b": 300, "c": 50}
BASE = [row for name in (*SPEEDS, "dead", "gone") for row in launches(100, variant=name)]
OTHER = [row for name, value in SPEEDS.items() for row in launches(value, variant=name)]
OTHER += [Row(**USUAL | {"variant": "dead", "status": "crashed", "metric": "", "note": "<&>\x1b"})]


def test_the_output_opens_with_the_slowdowns_largest_first(compare):
    brief, whole = compare(BASE, OTHER, "--changes"), compare(BASE, OTHER)
    assert whole.startswith(brief) and "gone" in whole
    names = [line.split()[1] for line in brief.splitlines() if line.startswith("  matmul")]
    assert names == ["c", "a", "dead", "b"]
    rows = parse_csv(compare(BASE, OTHER, "--changes", "--format=csv", "--fail-missing", expect=1))
    assert [row["variant"] for row in rows] == ["dead", "gone", "b", "c", "a"]


def test_gains_do_not_push_what_fails_off_the_opening(compare):
    def side(gaining, losing):
        gains = [row for n in range(30) for row in launches(gaining, size=f"{n}")]
        return gains + launches(losing, variant="loser")

    opening = compare(side(1, 100), side(9, 90), "--fail-slower", expect=1).split("Every case")[0]
    assert opening.index("loser") < opening.index("tuned")
    assert opening.count("tuned") == 5 and carries(opening, "25", "--changes")


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_the_opening_has_a_case_once_under_its_worst_metric(compare, form):
    def side(*speeds):
        return [r for name, v in zip("xyz", speeds, strict=True) for r in launches(v, metric=name)]

    opening = compare(side(100, 100, 100), side(900, 80, 50), "--format", form).split("Every")[0]
    (line,) = (line for line in opening.splitlines() if "tuned" in line)
    assert [word for word in line.split() if word in ("x", "y", "z")] == ["z", "y", "x"]


def test_the_opening_lists_large_unclear_changes_which_fail_nothing(compare):
    def side(**speeds):
        return [row for n, v in speeds.items() for row in launched([v / 2, v, v * 2], variant=n)]

    sides = side(up=100, flat=100, down=100), side(up=300, flat=90, down=50)
    lines = compare(*sides, "--fail-slower").split("Every case")[0].splitlines()
    assert [line.split()[1] for line in lines if line.startswith("  matmul")] == ["down", "up"]


def test_a_build_that_got_slower_comes_before_one_that_gained(compare):
    rows = launches(100) + launches(200, config="gain") + launches(50, config="loss")
    assert "loss" in compare(rows).splitlines()[0]


@pytest.mark.parametrize(
    ("only", "taken"),
    [
        ("benchmark=matmul,type=f64", ["a"]),
        ("variant=a,b", ["a", "b"]),
        ("variant=a,variant=b", ["a", "b"]),
        ("size=128", ["b"]),
        ("params=teams=2", ["c"]),
        ("device=host", ["d"]),
        ("device_name=*H100*,type=f32", ["b", "c"]),
    ],
)
def test_only(compare, only, taken):
    rows = launches(1, variant="a", type="f64") + launches(1, variant="b", size="128x128x128")
    rows += launches(1, variant="c", params="n=1 teams=2")
    rows += launches(1, variant="d", device="host", device_kind="host", device_name="Xeon")
    cases = json.loads(compare(rows, rows, "--only", only, "--format=json"))["cases"]
    assert [case["variant"] for case in cases] == taken


def test_only_narrows_the_gate_and_hides_no_failure_from_it(compare):
    compare(BASE, OTHER, "--fail-slower", "--only=variant=same,b")
    lost = [
        Row(
            benchmark="matmul",
            variant="all",
            config="clang-nvptx",
            device="0",
            status="build-failed",
        )
    ]
    only = "--only=variant=a,metric=gflops,size=64,device_kind=gpu"
    assert "1 broke" in compare(BASE, lost, "--fail-slower", only, expect=1)


@pytest.mark.parametrize(
    ("only", "message"),
    [("kernel=a", "'kernel=a'"), ("matmul", "COLUMN=VALUE"), ("", "COLUMN=VALUE")]
    + [(pair, f"--only {pair}") for pair in ("type=f16", "config=icx")],
)
def test_a_bad_selection_exits_2(compare, only, message):
    assert message in compare(BASE, OTHER, "--only", only, expect=2)
    assert message in compare(BASE + launches(1, config="new"), "--only", only, expect=2)


def test_junit_fails_what_the_gate_would(compare):
    root = ElementTree.fromstring(compare(BASE, OTHER, "--format=junit"))
    assert [root.get(name) for name in ("tests", "failures", "skipped")] == ["6", "3", "1"]
    failures = {c.get("name"): c[0].get("message") for c in root.findall(".//testcase[failure]")}
    name = "matmul {} f32 n = 64 gflops, clang-nvptx on gpu 0".format
    assert list(failures) == [name("a"), name("c"), name("dead")]
    assert carries(failures[name("c")], "slower", "100.0", "50.00", "GFLOP/s", "0.500")
    assert failures[name("dead")].endswith("crashed: <&> ")
    output = compare(BASE, OTHER, "--format=junit", "--fail-missing", expect=1)
    assert ElementTree.fromstring(output).get("failures") == "2"
