"""The map of ranks to devices. No kernel runs on the stand-in driver, so `direct` is asked for:
this MPI skips it."""

import re

import mpi_jobs
import pytest
import standin
import support

IDLE = ("mpi-exchange", "--variant", "direct", "--size", "8", "--csv", "-")
UNTOLD = "some ranks' GPUs have no known identity, so the rows give no count of GPUs."


def placed(done):
    assert done.returncode == 0, done.stderr
    return re.findall(r"rank \d+ on \S+: device (\w+), [^,\n]*(?:, (\S+))?", done.stderr)


def shared_and_idle(warning):
    """How many ranks share how many devices, and how many others stand idle."""
    return support.numbers(warning.partition(", ")[2])[:3]


def test_ranks_take_the_devices_in_turn():
    done = mpi_jobs.run("clang-emulated", (6, *IDLE))
    assert [device for device, _ in placed(done)] == list("012301")
    assert mpi_jobs.complaints(done) == []


def test_one_device_for_all_gets_a_warning():
    done = mpi_jobs.run("clang-emulated", (2, *IDLE, "--device", 3))
    assert [device for device, _ in placed(done)] == ["3", "3"]
    (warning,) = mpi_jobs.complaints(done)
    assert shared_and_idle(warning) == [2, 1, 3]


@pytest.mark.parametrize(
    ("wrapper", "numbers", "contexts"), [((), "01", 4), (["bind-gpu"], "00", 2)]
)
def test_gpus_are_told_apart_by_uuid(tmp_path, wrapper, numbers, contexts):
    node = standin.Node(tmp_path, gpus=2)
    done = mpi_jobs.run("clang-nvptx", (2, *wrapper, *IDLE), env=node.env)
    assert placed(done) == list(zip(numbers, (gpu.uuid for gpu in node.gpus), strict=True))
    assert mpi_jobs.complaints(done) == []
    assert len({event for event in node.events() if event[1] == "primary-context"}) == contexts


def test_a_hidden_gpu_counts_as_idle(tmp_path):
    node = standin.Node(tmp_path, gpus=2)
    done = mpi_jobs.run("clang-nvptx", (2, *IDLE), env=node.env | {"CUDA_VISIBLE_DEVICES": "1"})
    assert placed(done) == [("0", node.gpus[1].uuid)] * 2
    assert shared_and_idle(mpi_jobs.complaints(done)[0]) == [2, 1, 1]


def sharing(done):
    """The count of GPUs that the rows give, if they give one."""
    (count,) = {"".join(re.findall(r"gpus=\d+", row["params"])) for row in rows_of(done)}
    return count


def rows_of(done):
    return support.parse_csv(done.stdout)


def test_mig_instances_of_one_card_are_distinct(tmp_path):
    node = standin.Node(tmp_path, gpus=standin.instances(2), launch="probe")
    done = mpi_jobs.run("clang-nvptx", (2, "bind-gpu", *IDLE), env=node.env)
    assert placed(done) == [("0", gpu.uuid) for gpu in node.gpus]
    assert (sharing(done), mpi_jobs.complaints(done)) == ("gpus=2", [])


def test_a_hidden_mig_instance_counts_as_idle(tmp_path):
    node = standin.Node(tmp_path, gpus=standin.instances(3), launch="probe")
    one = {"CUDA_VISIBLE_DEVICES": node.gpus[1].uuid}
    done = mpi_jobs.run("clang-nvptx", (2, *IDLE), env=node.env | one)
    assert sharing(done) == "gpus=1"
    assert shared_and_idle(mpi_jobs.complaints(done)[0]) == [2, 1, 2]


def unidentified(folder, settings, *command):
    """A rank for each setting, whose one GPU NVIDIA's driver does not know."""
    node = standin.Node(folder, gpus=1, launch="probe", owner="unknown")
    groups = [(1, "env", setting, *command) for setting in settings]
    return mpi_jobs.run("clang-nvptx", *groups, env=node.env)


@pytest.mark.parametrize(
    ("variable", "entries", "count"),
    [
        ("ROCR_VISIBLE_DEVICES", ("2", "3"), "gpus=2"),
        ("ROCR_VISIBLE_DEVICES", ("0", "0"), ""),
        ("ROCR_VISIBLE_DEVICES", ("0", "GPU-a1"), ""),
        ("ROCR_VISIBLE_DEVICES", ("GPU-a1", "GPU-b2"), "gpus=2"),
        ("ROCR_VISIBLE_DEVICES", ("GPU-a1", "GPU-a1"), "gpus=1"),
        ("ZE_AFFINITY_MASK", ("0.0", "0.1"), "gpus=2"),
    ],
)
def test_other_vendors_gpus_are_counted_only_where_that_is_proven(
    tmp_path, variable, entries, count
):
    done = unidentified(tmp_path, [f"{variable}={entry}" for entry in entries], *IDLE)
    shown = [entry if entry.startswith("GPU-") else f"{variable}={entry}" for entry in entries]
    assert placed(done) == [("0", identity) for identity in shown]
    assert (sharing(done), mpi_jobs.complaints(done)) == (count, [] if count else [UNTOLD])


def test_ranks_on_gpus_of_no_known_identity_are_not_said_to_share(tmp_path):
    node = standin.Node(tmp_path, gpus=2, launch="probe", owner="unknown")
    done = mpi_jobs.run("clang-nvptx", (2, *IDLE, "--device", 0), env=node.env)
    assert sharing(done) == ""
    assert mpi_jobs.complaints(done) == [UNTOLD]


def test_footprint_knows_each_rank_that_another_vendors_list_binds(tmp_path):
    settings = ["ROCR_VISIBLE_DEVICES=1", "ZE_AFFINITY_MASK=0.1", "ROCR_VISIBLE_DEVICES=0,1"]
    footprint = support.program("clang-nvptx", "footprint")
    done = unidentified(tmp_path, settings, footprint, "--size", "1KiB", "--csv", "-")
    bound = {(rank, said) for said, rank in re.findall(r"bound=(\w+) rank=(\d)", done.stdout)}
    assert bound == {("0", "yes"), ("1", "yes"), ("2", "no")}


def test_auto_says_that_it_took_the_host():
    done = mpi_jobs.run("clang-emulated", (2, *IDLE), env={"OMP_TARGET_OFFLOAD": "DISABLED"})
    assert [device for device, _ in placed(done)] == ["host", "host"]
    assert "host" in mpi_jobs.complaints(done)[0]
