"""Where a run's time went, and the findings about time that is spent outside kernels."""

import pytest
import standin
import traced
from mpi import mpi_jobs
from traced import CLANG, EMULATED, GCC, built, line_of

ARRAY, STEPS = 8 << 19, 60  # As in slow.c.
PARTS = [f"{part}_seconds" for part in ("start_up", "kernel", "copy", "launch", "host")]
OF_COPIES = {"repeated-transfer", "needless-transfer", "small-transfers"}


@pytest.fixture
def run(tmp_path):
    def call(config, *names, env=None, **options):
        script = ("sh", "-ec", 'for each; do "$0" "$each"; done', built(config, "slow.c"))
        env = traced.node(tmp_path, config) | (env or {})
        found = traced.trace(tmp_path, *script, *names, env=env, **options)
        time = found["time"]
        assert sum(map(time.get, PARTS)) == pytest.approx(time["wall_seconds"])
        return found

    return call


@pytest.mark.parametrize("config", [EMULATED, GCC])
def test_the_hosts_work_is_placed_between_its_regions(run, config):
    found = run(config, "host_work")
    finding = found.finding("host-bound")
    assert 0.3 <= found["time"]["host_seconds"] == pytest.approx(finding["saves_seconds"])
    before, after = (line_of("slow.c", comment) for comment in ("touch", "after the work"))
    assert f"between slow.c:{before} (touch) and slow.c:{after} (host_work)" in finding["text"]
    assert found.said.index("start-up and exit") < found.said.index("slow.c")


def test_work_before_the_first_region_is_not_start_up(run):
    found = run(CLANG, "long_input")
    assert found["time"]["host_seconds"] >= 0.3
    assert "before the first region" in found.finding("host-bound")["text"]


def test_waiting_for_a_deferred_region_is_not_the_hosts_work(run):
    found = run(EMULATED, "waits_for_tasks")
    assert found["time"]["kernel_seconds"] >= 0.3
    assert "host-bound" not in found.kinds


def test_slow_waking_is_launch_bound_unless_the_kernels_are_longer(run):
    found = run(CLANG, "launches", env={"STANDIN_WAKE_US": "200"})
    assert found["time"]["kernel_seconds"] == pytest.approx(300 * 5e-6)
    assert found["time"]["launch_seconds"] >= 300 * 195e-6
    assert "offbench tune" in found.finding("launch-bound")["fix"]
    long = {"STANDIN_WAKE_US": "200", "STANDIN_KERNEL_NS": "900000"}
    assert "launch-bound" not in run(CLANG, "launches", env=long).kinds


@pytest.mark.parametrize("config", [EMULATED, GCC])
def test_wasteful_copies_are_found_with_their_arrays(run, config):
    found = run(config, "rows", "unchanged", "column")
    said = {f["line"]: f for f in found["findings"] if f["kind"] in OF_COPIES}
    rows, unchanged, patched = (
        said[line_of("slow.c", c)] for c in ("rows", "unchanged", "patched")
    )
    assert rows["kind"] == "small-transfers"
    assert (unchanged["kind"], unchanged["bytes"]) == ("needless-transfer", STEPS * ARRAY)
    assert (patched["kind"], patched["bytes"]) == ("needless-transfer", STEPS * ARRAY)
    names = ["row", "a", "a"] if config == EMULATED else [None] * 3
    assert [each["array"] for each in (rows, unchanged, patched)] == names
    assert all(0 < f["saves_seconds"] <= found["time"]["wall_seconds"] for f in said.values())


def test_copies_that_only_look_wasteful_get_no_finding(run):
    flags = ["--fail-on", ",".join(OF_COPIES)]
    found = run(EMULATED, "scalars", "restored", "settles", "a_fifth", flags=flags)
    assert not OF_COPIES & set(found.kinds)


def test_a_repeat_names_its_array_and_is_not_counted_twice(run):
    found = run(EMULATED, "table")
    assert OF_COPIES & set(found.kinds) == {"repeated-transfer"}
    assert found.finding("repeated-transfer")["array"] == "fixed"
    region = found.region("slow.c", "table")
    moved = {"bytes_to_device": STEPS * ARRAY, "bytes_from_device": STEPS * ARRAY}
    assert {each.pop("array"): each for each in region["arrays"]} == {"a": moved, "fixed": moved}
    assert region["share"] == pytest.approx(region["seconds"] / found["time"]["wall_seconds"])


def test_what_nowait_fetches_does_not_pass_unread(tmp_path):
    flags = ["--fail-on", "needless-transfer"]
    env = traced.node(tmp_path, EMULATED)
    traced.trace(tmp_path, built(EMULATED, "habits.c"), "later", flags=flags, env=env, expect=3)


@pytest.mark.parametrize(
    ("other", "is_found"), [(standin.Gpu(), True), (standin.Gpu(foreign_mib=9000), False)]
)
def test_ranks_on_one_gpu_are_named_only_if_another_is_free(tmp_path, other, is_found):
    env = traced.node(tmp_path, GCC) | mpi_jobs.ENV | {"STANDIN_TEAM_NS": "1000"}
    env |= standin.Node(tmp_path, [standin.Gpu(), other], cupti="traces").env
    command = (*mpi_jobs.launcher("gcc-host"), "-n", 2, built(GCC, "slow.c"), "host_work")
    found = traced.trace(tmp_path, *command, env=env)
    assert ("shared-gpu" in found.kinds) == is_found
    assert 0.3 <= found["time"]["host_seconds"] < 0.6, "the ranks work side by side"


def test_a_fix_fits_openacc(tmp_path):
    source = tmp_path / "gangs.c"
    source.write_text(
        traced.OPENACC.replace("parallel loop", "parallel loop gang").replace(
            "for (int i = 0; i < 1 << 20; i++) x[i] += 1;",
            "for (int j = 0; j < 4; j++)\n#pragma acc loop vector\n"
            "for (int i = 0; i < 1 << 18; i++) x[j << 18 | i] += 1;",
        )
    )
    env = traced.node(tmp_path, GCC) | {"STANDIN_KERNEL_NS": "2000000"}
    found = traced.trace(tmp_path, built(GCC, source, "-O2 -g -fopenacc"), env=env)
    assert " 4 gangs" in found.finding("low-parallelism")["text"]
    fixes = [found.finding(kind)["fix"] for kind in ("low-parallelism", "repeated-transfer")]
    assert "`gang`" in fixes[0]
    assert "`acc data`" in fixes[1]
    assert not any(word in fix for fix in fixes for word in ("target", "teams", "simd"))
