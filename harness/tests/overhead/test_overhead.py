"""The overhead program."""

import pytest
import sabotage
import standin
import support

REGIONS = ["target", "teams", "parallel", "reduction", "map-1", "map-16", "nowait-chain"]
NVIDIA_ONLY = {"target-polling", "target-unbound", "driver-launch"}
QUIET = {"OMP_WAIT_POLICY": "passive"}


def overhead(*args, config="clang-emulated", env=None, **options):
    program = support.program(config, "overhead")
    return support.rows(program, "--repeat", 2, *args, env=QUIET | (env or {}), **options)


@pytest.mark.parametrize(
    ("config", "device", "kind"),
    [
        ("clang-emulated", 3, "emulated"),
        ("clang-nvptx", "host", "host"),
        ("gcc-host", "host", "host"),
    ],
)
def test_every_construct_is_timed_and_checked(config, device, kind):
    every = overhead("--device", device, config=config)
    rows = [row for row in every if row["status"] != "skipped"]
    assert [row["variant"] for row in rows] == ["first-use", *REGIONS]
    assert {(r["status"], r["device_kind"], r["metric"], r["samples"]) for r in rows} == {
        ("ok", kind, "us", "2")
    }
    assert all(float(row["value"]) > 0 for row in rows)
    assert {row["variant"] for row in every if row not in rows} == NVIDIA_ONLY


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
def test_every_construct_on_a_gpu(config):
    rows = overhead("--device", support.gpu(config), config=config)
    ran = {row["variant"] for row in rows if (row["status"], row["device_kind"]) == ("ok", "gpu")}
    assert ran >= {*REGIONS, "driver-launch"}
    assert rows[0]["status"] == "ok" or "compute mode" in rows[0]["note"]


@pytest.mark.parametrize("variant", REGIONS)
def test_one_lost_region_is_wrong(variant):
    (row,) = overhead("--variant", variant, env=sabotage.env(drop_launch=3), expect=1)
    assert (row["status"], row["value"]) == ("wrong", "")
    assert support.numbers(row["note"])[-1] == 1  # regions that ran before it


@pytest.mark.parametrize(
    ("variant", "size", "count"), [("map-1", 1024, 3), ("map-16", 1024, 48), ("reduction", 8, 3)]
)
def test_a_result_that_never_comes_back_is_wrong(variant, size, count):
    (row,) = overhead("--variant", variant, env=sabotage.env(no_copy_back=size), expect=1)
    assert (row["status"], support.numbers(row["note"])) == ("wrong", [count])


def test_the_first_use_is_checked_too():
    (row,) = overhead("--variant", "first-use", env=sabotage.env(no_copy_back=8), expect=1)
    assert (row["status"], row["value"]) == ("wrong", "")


def test_regions_on_the_host_are_a_fallback():
    rows = overhead("--device", 0, env=sabotage.env(host_from=1), expect=1)
    outcomes = {(row["status"], row["value"]) for row in rows if row["variant"] not in NVIDIA_ONLY}
    assert outcomes == {("fallback", "")}


def test_the_first_use_opens_the_gpu_in_a_process_of_its_own(tmp_path):
    node = standin.Node(tmp_path)
    overhead("--variant", "first-use", config="clang-nvptx", env=node.env, expect=1)
    assert len({pid for pid, event, _ in node.events() if event == "primary-context"}) == 2


def test_a_first_use_that_finds_no_room_has_crashed(tmp_path):
    node = standin.Node(tmp_path, [standin.Gpu(memory_mib=standin.CONTEXT_MIB + 100)])
    (row,) = overhead("--variant", "first-use", config="gcc-nvptx", env=node.env, expect=1)
    assert (row["status"], row["value"]) == ("crashed", "")


def test_a_driver_that_runs_nothing_is_wrong(tmp_path):
    node = standin.Node(tmp_path)
    (row,) = overhead("--variant", "driver-launch", config="clang-nvptx", env=node.env, expect=1)
    assert (row["status"], support.numbers(row["note"])) == ("wrong", [3, 0])
    assert [event for _, event, _ in node.events()].count("launch") == 1 + 3


def test_geometry_is_asked_for_and_recorded():
    (row,) = overhead("--variant", "parallel", "--teams", 2, "--threads", 1)
    assert (row["status"], row["params"], row["threads"]) == ("ok", "teams=2 threads=1", "1")


def test_the_first_use_is_unbound_and_has_no_control(tmp_path):
    env = sabotage.posing_as_gpu(standin.Node(tmp_path))
    first, region = overhead("--variant", "first-use,target", env=env)
    assert (first["status"], first["cpu"]) == ("ok", "")
    assert ["driver-launch beside it" in row["note"] for row in (first, region)] == [False, True]
