"""The host is held on one CPU while a GPU is timed, and only then."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest
import support

PCI, NOT_BOUND = "0000:3B:00.0", -1
TRIAD = ("stream", "--variant", "triad", "--size", 64, "--type", "f64", "--repeat", 2)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return support.compile_c(
        tmp_path_factory.mktemp("affinity") / "client",
        Path(__file__).with_name("affinity_client.c"),
        "common/device/affinity.c",
        *(f"common/base/{name}.c" for name in ("allocate", "message", "text")),
        flags=["-Wno-missing-field-initializers", "-Wl,--wrap=sched_getaffinity"],
    )


@pytest.fixture
def claim(client, tmp_path):
    """Starts a process that holds a CPU. There are four cores, each with CPUs n and n + 4, and the
    first two cores are near the GPU. `claim.end_all` ends the processes."""
    for cpu in range(8):
        topology = tmp_path / f"sys/devices/system/cpu/cpu{cpu}/topology"
        topology.mkdir(parents=True)
        (topology / "thread_siblings_list").write_text(f"{cpu % 4},{cpu % 4 + 4}\n")
    gpu = tmp_path / "sys/bus/pci/devices" / PCI.lower()
    gpu.mkdir(parents=True)
    (gpu / "local_cpulist").write_text("0-1,4-5\n")

    with contextlib.ExitStack() as holders:

        def start(allowed=range(8), pci=PCI):
            command = [client, "claim", tmp_path, pci, f"{sum(1 << cpu for cpu in allowed):x}"]
            holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            return int(holders.enter_context(holder).stdout.readline())

        start.end_all = holders.close
        yield start


@pytest.mark.parametrize(
    ("allowed", "cpu"), [(range(8), 1), ([0, 2, 3], 0), ([3, 4], 4), ([2, 7], 2), ([6], 6)]
)
def test_the_cpu_is_within_the_mask_and_near_the_gpu_if_it_can_be(claim, allowed, cpu):
    assert claim(allowed) == cpu


def test_a_gpu_whose_place_is_unknown_still_gets_a_core(claim):
    assert claim(pci="") == 3


def test_processes_get_different_cpus_until_none_is_left(claim):
    assert [claim() for _ in range(9)] == [1, 0, 5, 4, 3, 2, 7, 6, NOT_BOUND]


def test_a_claim_ends_with_its_process(claim):
    assert [claim([1]), claim([1])] == [1, NOT_BOUND]
    claim.end_all()
    assert claim([1]) == 1


def bind(client, kind):
    """The CPU, and the CPUs of the timing thread, the driver's, an older and a newer one: first
    while it is bound, and then after."""
    done = support.run(client, "bind", kind)
    assert done.returncode == 0, done.stderr
    cpu, *lines = done.stdout.splitlines()
    masks = [set(map(int, line.split())) for line in lines]
    return int(cpu), masks[:4], masks[4:]


def test_only_the_timing_thread_and_the_drivers_are_bound_and_both_are_let_go(client):
    given = os.sched_getaffinity(0)
    cpu, during, after = bind(client, "gpu")
    assert cpu in given
    assert during == [{cpu}, {cpu}, given, given]
    assert after == 4 * [given]


def test_nothing_is_bound_for_a_device_that_is_a_cpu():
    name, *args = TRIAD
    (row,) = support.rows(support.program("clang-emulated", name), *args)
    assert (row["device_kind"], row["cpu"]) == ("emulated", "")


def test_the_row_names_a_cpu_of_the_mask_that_the_process_was_given(posing_gpu):
    cpu, (name, *args) = min(os.sched_getaffinity(0)), TRIAD
    program = support.program("clang-emulated", name)
    (row,) = support.rows("taskset", "-c", cpu, program, *args, env=posing_gpu().env)
    assert row["cpu"] == str(cpu)


@pytest.mark.parametrize("flags", [("--no-bind",), ("--device", "host")], ids=str)
def test_the_flag_and_the_host_leave_it_unbound(posing_gpu, flags):
    (row,) = posing_gpu().rows(*TRIAD, *flags)
    assert (row["status"], row["cpu"]) == ("ok", "")


def test_overhead_times_an_empty_region_both_ways(posing_gpu):
    rows = posing_gpu().rows("overhead", "--variant", "target,target-unbound", "--repeat", 2)
    assert [(row["variant"], row["status"], row["cpu"] != "") for row in rows] == [
        ("target", "ok", True),
        ("target-unbound", "ok", False),
    ]
