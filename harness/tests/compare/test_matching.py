"""Which rows are set against which, and what is said where there is nothing to judge."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated_runs import USUAL, launches

from offbench.analysis.cases import locate
from offbench.compare.cases import Side, compare
from offbench.compare.within import compare_within, split
from offbench.results.row import Row

HOST = {"device": "host", "device_kind": "host", "device_name": "Xeon"}
EMULATED = {"config": "clang-emulated", "device_kind": "emulated", "device_name": "Xeon"}
UNKNOWN = {"compiler": "", "flags": "", "device_kind": "", "device_name": "", "metric": ""}


def side(name, rows):
    return Side(name, locate(rows))


def failure(status, **fields):
    return [Row(**USUAL | {"status": status, "note": "why"} | fields)]


def results(base, other, **options):
    return compare(side("a", base), side("b", other), **options).results


def verdicts(base, other, **options):
    return [result.verdict for result in results(base, other, **options)]


def paired(base, other, field):
    """Each result as the two sides' values of `field`."""
    return {
        tuple(place and getattr(place, field) for place in result.places)
        for result in results(base, other)
    }


def each(field, *values):
    return [row for value in values for row in launches(100, **{field: value})]


@pytest.mark.parametrize(
    ("unit", "ratio", "verdict"),
    [(unit, 2, "faster") for unit in ("GFLOP/s", "GB/s")]
    + [(unit, 0.5, "slower") for unit in ("us", "ms", "s", "MiB")],
)
def test_the_unit_gives_the_direction(unit, ratio, verdict):
    (result,) = results(launches(100, unit=unit), launches(200, unit=unit))
    assert (result.estimate.ratio, result.verdict) == (pytest.approx(ratio), verdict)


@pytest.mark.parametrize(
    "change",
    [{name: "x"} for name in ("benchmark", "variant", "type", "size", "params", "metric")]
    + [{"ranks": 2}, HOST, EMULATED],
)
def test_other_cases_and_kinds_of_device_are_listed_apart(change):
    assert verdicts(launches(100), launches(50, **change)) == ["only-base", "only-other"]


def test_kinds_are_crossed_on_request():
    assert verdicts(launches(100), launches(50, **HOST), across_kinds=True) == ["slower"]


def test_the_order_of_params_does_not_matter():
    assert verdicts(launches(100, params="a=1 b=2"), launches(100, params="b=2 a=1")) == ["same"]


@pytest.mark.parametrize(
    ("field", "base", "other", "pairs"),
    [
        ("config", "a", "b", {("a", "b")}),
        ("config", "a b", "b a", {("a", "a"), ("b", "b")}),
        ("config", "a b", "a c", {("a", "a"), ("b", None), (None, "c")}),
        ("config", "a b", "b-O2 a-O2", {("a", "a-O2"), ("b", "b-O2")}),
        ("config", "a", "b c", {("a", "b"), ("a", "c")}),
        ("device", "0 1", "1 0", {("0", "0"), ("1", "1")}),
        ("device", "0 1", "1", {("0", None), ("1", "1")}),
        ("device", "0", "3", {("0", "3")}),
        ("hostname", "n1", "n2 n3", {("n1", "n2"), ("n1", "n3")}),
        ("flags", "O2 O3", "O3 O2", {("O2", "O2"), ("O3", "O3")}),
    ],
)
def test_places_pair_with_their_closest_counterparts(field, base, other, pairs):
    assert paired(each(field, *base.split()), each(field, *other.split()), field) == pairs


@pytest.mark.parametrize(
    "rows",
    [
        failure("wrong"),
        failure("skipped"),
        failure("fallback", device_kind="host", device_name="Xeon"),
        failure("crashed", **UNKNOWN),
        failure("build-failed", **UNKNOWN, hostname="node2"),
        launches(100) + failure("timeout", **UNKNOWN),
    ],
    ids=lambda rows: rows[-1].status,
)
def test_a_case_that_stops_being_ok_broke(rows):
    host = launches(5, **HOST)
    found = {r.base.place.device: r for r in results(launches(100) + host, rows + host)}
    assert (found["0"].verdict, found["host"].verdict) == ("broke", "same")
    assert found["0"].note.startswith(rows[-1].status)
    assert found["0"].note.endswith("why")
    assert verdicts(rows, launches(100)) == ["fixed"]
    assert verdicts(rows, rows) == ["not-ok"]


def test_a_working_neighbour_does_not_hide_a_fallback():
    other = failure("fallback", device_kind="host") + launches(100, device="1")
    assert verdicts(launches(100), other) == ["broke", "only-other"]


def test_a_failure_without_a_metric_stands_for_all_of_them():
    assert verdicts(each("metric", "a", "b"), failure("crashed", **UNKNOWN)) == ["broke"] * 2


def test_a_failure_without_a_metric_needs_only_the_params_that_were_asked_for():
    base = each("params", "pattern=pair transport=sm", "pattern=halo transport=sm")
    other = failure("crashed", **UNKNOWN, params="pattern=pair")
    assert sorted(verdicts(base, other)) == ["broke", "only-base"]


@pytest.mark.parametrize("status", ["build-failed", "crashed"])
@pytest.mark.parametrize("named", [{"size": "64"}, {"variant": "all", "type": "", "size": ""}])
def test_a_program_that_never_started_broke_however_its_rows_spell_the_case(status, named):
    base = launches(100) + launches(100, benchmark="stream")
    assert sorted(verdicts(base, failure(status, **UNKNOWN | named))) == ["broke", "only-base"]


def test_a_crash_on_a_device_stands_for_no_other_size():
    other = failure("crashed", metric="", size="8x8x8")
    assert verdicts(launches(100), other) == ["only-base", "only-other"]


@pytest.mark.parametrize(("base", "other"), [(0, 100), (100, 0), (-4, 4), (-4, -8)])
def test_zero_and_negative_values_have_no_ratio(base, other):
    (result,) = results(launches(base, unit="MiB"), launches(other, unit="MiB"))
    assert (result.verdict, result.estimate) == ("unclear", None)
    assert "zero or negative" in result.note


def test_zero_in_every_launch_is_the_same():
    assert verdicts(launches(0, unit="MiB"), launches(0, unit="MiB")) == ["same"]


@pytest.mark.parametrize(("base", "other"), [("us", "ms"), ("widgets", "widgets")])
def test_units_that_differ_or_have_no_direction_have_no_ratio(base, other):
    (result,) = results(launches(1, unit=base), launches(2, unit=other))
    assert (result.verdict, result.estimate) == ("unclear", None)


def test_joined_runs_add_launches_though_their_numbers_repeat():
    (result,) = results(launches(100) + launches(100.1), launches(100))
    assert len(result.base.values) == 10


def test_a_launch_joined_twice_is_no_evidence_of_low_noise():
    base, other = (launches(v, 1, ci_low=v * 0.8, ci_high=v * 1.2) * 2 for v in (100, 90))
    (result,) = results(base, other)
    assert (result.verdict, result.weak) == ("unclear", True)


def test_one_sample_has_no_interval():
    base, other = ([Row(**USUAL, value=v, samples=1, ci_low=v, ci_high=v)] for v in (100, 50))
    assert verdicts(base, other) == ["unclear"]


def test_within_a_run_the_base_is_the_first_config_with_a_gpu():
    rows = launches(1, **EMULATED) + launches(100) + launches(50, config="gcc-nvptx")
    found = [
        (c.base.name, c.other.name, c.results[0].verdict) for c in compare_within(side("run", rows))
    ]
    assert found == [
        ("clang-nvptx", "clang-emulated", "only-base"),
        ("clang-nvptx", "gcc-nvptx", "slower"),
    ]
    assert split(side("run", rows), "config", "gcc-nvptx")[0][0].name == "gcc-nvptx"


def test_without_a_gpu_the_compilers_meet_on_the_host():
    rows = launches(5, **EMULATED) + launches(2, **HOST) + launches(1, **HOST, config="gcc-host")
    _, compilers = compare_within(side("run", rows))
    assert (compilers.base.name, compilers.other.name) == ("clang-nvptx", "gcc-host")
    assert [result.verdict for result in compilers.results] == ["slower"]


def test_by_device_crosses_kinds_but_keeps_to_one_config():
    rows = launches(100) + launches(1, **HOST) + launches(2, **HOST, config="gcc-host")
    (comparison,) = compare_within(side("run", rows), "device")
    assert (comparison.base.name, comparison.other.name) == ("gpu 0", "host")
    assert [result.verdict for result in comparison.results] == ["slower", "only-other"]


ANY_ROWS = st.lists(
    st.builds(
        Row,
        benchmark=st.just("matmul"),
        variant=st.sampled_from("ab"),
        config=st.sampled_from(["a", "a-x", "b"]),
        hostname=st.sampled_from(["", "n1", "n2"]),
        device=st.sampled_from(["0", "1", "host"]),
        device_kind=st.sampled_from(["", "gpu", "host"]),
        status=st.sampled_from(["ok", "ok", "ok", "fallback", "crashed"]),
        metric=st.sampled_from(["", "m", "n"]),
        unit=st.just("us"),
        value=st.sampled_from([-1.0, 0.0, 1e-300, 1.0, 2.0, 1e300]),
    ),
    max_size=12,
)


@settings(derandomize=True, deadline=None, database=None)
@given(ANY_ROWS, ANY_ROWS)
def test_no_row_is_dropped_and_no_kinds_are_crossed(base, other):
    comparison = compare(side("a", base), side("b", other))
    assert {row for r in comparison.results if r.base for row in r.base.rows} == set(base)
    assert {row for r in comparison.results if r.other for row in r.other.rows} == set(other)
    assert not any(block.crosses_kinds() for block in comparison.groups)


def test_failures_with_no_metric_keep_the_order_of_their_rows():
    names = [f"v{index}" for index in range(20)]
    dead = [row for name in names for row in failure("crashed", variant=name, metric="")]
    assert [result.case.variant for result in results(dead, each("variant", *names))] == names
