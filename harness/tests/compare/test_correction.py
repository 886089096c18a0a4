"""Controls, and what else the rows say of how they were measured."""

import json
from dataclasses import replace

import pytest
from report.report_rows import write_run
from report.wording import carries
from simulated_runs import USUAL, launches

from offbench.analysis.runs import results_of
from offbench.compare.within import compared_in

WANDERING = (1.0, 1.25, 0.85, 1.1, 0.95)
TIME = {"metric": "us", "unit": "us"}


def timed(code=1.0, machine=(1.0,) * 5, part=0.9, follows=1.0, **fields):
    """A case of 100 us that takes `code` times as long, and follows its machine's slowness."""
    rows = []
    for row, slowness in zip(launches(100, len(machine), **TIME | fields), machine, strict=True):
        us, control_us = row.value * code * slowness**follows, 100 * part * slowness
        value = us if row.unit == "us" else 1e4 / us
        paired = {"control": "cublas", "control_us": control_us, "share": control_us / us}
        rows.append(replace(row, value=value, **paired))
    return rows


def control(slowness=1.0, **fields):
    return launches(90 * slowness, variant="cublas", reference="cuBLAS", **TIME | fields)


@pytest.fixture
def cases(compare):
    return lambda *words: json.loads(compare(*words, "--format", "json"))["cases"]


@pytest.mark.parametrize("metric", [TIME, {"metric": "gflops", "unit": "GFLOP/s"}])
@pytest.mark.parametrize(("code", "verdict"), [(1, "same"), (1.1, "slower"), (0.9, "faster")])
def test_a_wandering_machine_hides_nothing(cases, metric, code, verdict):
    sides = timed(machine=WANDERING, **metric), timed(code, WANDERING[::-1], **metric)
    [case], [raw] = cases(*sides), cases(*sides, "--no-control")
    assert (case["verdict"], case["control"], raw["verdict"]) == (verdict, "cublas", "unclear")
    assert case["ratio"] == pytest.approx(1 / code, rel=0.005)
    assert (case["raw_ratio"], raw["control"]) == (raw["ratio"], None)


def test_a_control_with_no_share_corrects_by_its_time(cases):
    sides = timed(part=1), timed(machine=(1.3,) * 5, part=1)
    [case] = cases(*([replace(row, share=None) for row in side] for side in sides))
    assert case["verdict"] == "same"
    assert case["control_ratio"] == pytest.approx(1 / 1.3)


def test_a_long_kernel_does_not_take_on_its_controls_noise(cases):
    long = {"part": 0.001, "follows": 0}
    [case] = cases(timed(**long), timed(machine=WANDERING, **long))
    assert case["verdict"] == "same"
    assert case["weight"] < 0.02


def test_a_slower_machine_passes_the_gate_and_is_named(compare):
    sides = timed() + control(), timed(machine=(1.2,) * 5) + control(1.2)
    said = " ".join(compare(*sides, "--fail-slower").split())
    assert carries(said, "machine", "1 of 1")
    assert carries(said, "0.833 before", "cublas")
    compare(*sides, "--fail-slower", "--no-control", expect=1)


@pytest.mark.parametrize("count", [1, 5])
def test_a_change_that_the_machine_may_explain_is_withheld(cases, count):
    sides = (timed(machine=(slowness,) * count, part=0.3) for slowness in (1, 1.2))
    [case] = cases(
        *([replace(r, ci_low=r.value - 1, ci_high=r.value + 1) for r in s] for s in sides)
    )
    assert (case["verdict"], case["withheld"]) == ("unclear", True)
    assert carries(case["note"], "cublas", "slower")


def test_a_regression_on_a_slower_machine_fails_the_gate(compare):
    compare(timed(), timed(1.5, (1.2,) * 5), "--fail-slower", expect=1)


def test_machines_are_compared_as_measured(cases):
    slow = {"machine": (1.2,) * 5}
    [model] = cases(timed(), timed(**slow, device_name="NVIDIA H200"))
    [node] = cases(timed() + timed(**slow, hostname="node2"), "--by", "hostname")
    assert [(case["verdict"], case["control"]) for case in (model, node)] == [("slower", None)] * 2


def shared_source(benchmark, name, rows):
    return [
        replace(row, benchmark=benchmark, **{"control" if row.control else "variant": name})
        for row in rows
    ]


def both_slowed(slowness, count=5, **fields):
    return timed(machine=(slowness,) * count, part=1, **fields) + control(slowness, **fields)


@pytest.mark.parametrize("count", [1, 3, 5])
@pytest.mark.parametrize("names", [("own", "rows"), ("stencil", "cuda-tuned"), ("own", "cublas")])
def test_a_control_of_the_same_source_excuses_nothing(compare, cases, names, count):
    sides = [
        [
            replace(row, ci_low=row.value * 0.99, ci_high=row.value * 1.01)
            for row in shared_source(*names, both_slowed(slowness, count))
        ]
        for slowness in (1, 2)
    ]
    case, own = cases(*sides)
    assert (case["verdict"], case["weight"], own["verdict"]) == ("slower", 0, "slower")
    assert case["ratio"] == case["raw_ratio"] == pytest.approx(0.5)
    compare(*sides, "--fail-slower", "--only=variant=tuned", expect=1)
    compare(*reversed(sides), "--fail-slower")


@pytest.mark.parametrize(
    ("names", "keys", "code"),
    [
        (("own", "npp"), {"library": True}, 0),
        (("own", "npp"), {}, 1),
        (("matmul", "cublas"), {"library": False}, 1),
        (("spmv", "cusparse"), {}, 0),
    ],
)
def test_only_a_declared_library_excuses_a_case(compare, tmp_path, names, keys, code):
    program = {"variants": [{"name": names[1], **keys}], "metrics": []}
    for run, slowness in (("a", 1), ("b", 2)):
        rows = shared_source(*names, both_slowed(slowness))
        write_run(tmp_path / run, rows, {"programs": {names[0]: program}})
    compare("a", "b", "--fail-slower", expect=code)


def test_a_control_of_the_same_source_is_gated_itself_and_blames_no_other(compare, cases):
    base = shared_source("own", "rows", timed() + control())
    for slowness, code in ((2, 1), (0.5, 0)):
        rows = [replace(r, share=r.share * slowness) for r in timed()] + control(slowness)
        other = shared_source("own", "rows", rows)
        assert cases(base, other)[0]["verdict"] == "same"
        compare(base, other, "--fail-slower", expect=code)


def test_a_control_of_the_same_source_corrects_while_it_holds_still(cases):
    sides = timed(machine=WANDERING), timed(1.1, WANDERING[::-1])
    [case] = cases(*(shared_source("own", "rows", side) for side in sides))
    assert (case["verdict"], case["weight"]) == ("slower", pytest.approx(1, abs=0.01))


def test_noise_does_not_pass_for_a_control_that_held_still(cases):
    wild = (0.5, 1, 2)
    sides = timed(machine=wild, part=1), timed(machine=[2 * each for each in wild], part=1)
    [case] = cases(*(shared_source("own", "rows", side) for side in sides))
    assert (case["verdict"], case["ratio"]) == ("unclear", pytest.approx(0.5))


def test_a_wide_threshold_does_not_let_a_control_eat_the_change(compare):
    sides = timed(part=1), timed(1.4, (1.4,) * 5, part=1)
    own = (shared_source("own", "rows", side) for side in sides)
    compare(*own, "--fail-slower", "--threshold=50", expect=1)


@pytest.mark.parametrize("by", ["config", "compiler"])
def test_within_one_run_no_control_excuses_a_build(compare, by):
    gate = "--fail-slower", "--by", by, "--base", USUAL[by], "--only=variant=tuned"
    compare(both_slowed(1) + both_slowed(2, **{by: "new"}), *gate, expect=1)
    compare(both_slowed(1) + both_slowed(2, **{by: "new"}, hostname="node2"), *gate)


@pytest.mark.parametrize(("delay", "code"), [(1, 1), (30, 0)])
def test_two_files_whose_launches_took_turns_are_one_run(compare, delay, code):
    def started(rows, first):
        return [replace(r, started=f"2026-01-01T02:{first + 2 * r.launch:02}:00Z") for r in rows]

    compare(
        started(both_slowed(1), 0), started(both_slowed(2), delay), "--fail-slower", expect=code
    )


def test_the_budget_goes_to_an_own_control_but_not_to_a_vendors():
    def judged(rows):
        rows += [replace(row, config="new") for row in rows]
        return [base.variant for base, _, _ in compared_in(results_of("run", rows, {}))]

    assert judged(timed() + control()) == ["tuned"]
    assert judged(shared_source("own", "rows", timed() + control())) == ["tuned", "rows"]


def test_a_reference_of_the_release_still_fails_the_gate(compare):
    compare(control(), control(1.2), "--fail-slower", expect=1)


def test_another_method_is_said_first_and_corrects_nothing(compare):
    sides = launches(100, **TIME), timed(1.2, cpu=0)
    [overview] = json.loads(compare(*sides, "--format", "json"))["comparisons"]
    [caution] = overview["cautions"]
    assert carries(caution, "other", "CPU", "1 case") and carries(caution, "other", "turns")
    assert compare(*sides).splitlines()[2] == caution
    assert overview["counts"]["slower"] == 1


def test_throttling_and_other_processes_are_told(compare):
    calm = launches(100, throttled="no", other_processes=0)
    assert "throttled" not in compare(calm, calm)
    said = compare(calm, launches(100, throttled="power", other_processes=2))
    assert carries(said, "throttled in 0", "base and 1")
    assert carries(said, "processes in 0", "base and 1")


def traced(value, **fields):
    return launches(value, metric="device_us", unit="us", **fields)


def test_a_changed_kernel_is_shown_beside_every_metric(compare, cases):
    base = launches(100) + traced(10, registers=64, stack_bytes=0, team_bytes=8, kernel_mode="spmd")
    other = launches(50) + traced(20, registers=255, stack_bytes=96, team_bytes=8)
    change = "registers 64 to 255, stack bytes 0 to 96"
    assert [case["kernel_change"] for case in cases(base, other)] == [change] * 2
    assert cases(base, other, "--only", "metric=gflops")[0]["kernel_change"] == change
    assert compare(base, other, "--changes").count(change) == 1


def test_a_lost_trace_fails_no_gate_but_a_slower_one_does(compare):
    base, gates = launches(100) + traced(10), ("--fail-slower", "--fail-missing")
    skipped = [replace(row, status="skipped", value=None) for row in traced(10)]
    for other, code in (([], 0), (skipped, 0), (traced(20), 1)):
        said = compare(base, launches(100) + other, *gates, expect=code)
        assert ("gate passes" in said) == (code == 0)
