"""What CUPTI and NVML add to a case: device_us, the kernel's resources and the GPU's state."""

import os
import subprocess
import sys
import time
from datetime import datetime

import pytest
import support
from mpi import mpi_jobs

TRIAD = ("stream", "--variant", "triad", "--size", 64, "--type", "f64", "--repeat", 3)
RESOURCES = ("registers", "team_bytes", "stack_bytes", "kernel_mode")
STATE = ("sm_mhz", "memory_mhz", "throttled", "other_processes")
HOLD_A_CONTEXT = """
from ctypes import *
cuda = CDLL("libcuda.so.1")
cuda.cuInit(0)
print(cuda.cuDevicePrimaryCtxRetain(byref(c_void_p()), 0), flush=True)
open(0).read()
"""


def cells(row, columns):
    return tuple(row[column] for column in columns)


def test_a_kernel_case_gains_device_us_and_its_resources(posing_gpu):
    timed, traced = posing_gpu(cupti="traces").rows(*TRIAD)
    assert cells(timed, ("metric", *RESOURCES)) == ("gbps", "", "", "", "")
    assert cells(traced, ("metric", "unit", "value", "samples")) == ("device_us", "us", "5", "3")
    assert cells(traced, RESOURCES) == ("40", "1536", "48", "bare")


@pytest.mark.parametrize(("byte", "mode"), [(1, "generic"), (2, "spmd"), (3, "generic-spmd")])
def test_llvms_mode_is_named(posing_gpu, byte, mode):
    gpu = posing_gpu(cupti="traces")
    gpu.env["STANDIN_KERNEL_MODE"] = str(byte)
    assert gpu.rows(*TRIAD)[-1]["kernel_mode"] == mode


def test_it_sums_the_kernels_of_a_launch(posing_gpu):
    args = ("--variant", "target,nowait-chain", "--repeat", 2, "--no-control")
    rows = posing_gpu(cupti="traces").rows("overhead", *args)
    traced = {row["variant"]: row["value"] for row in rows if row["metric"] == "device_us"}
    assert traced == {"target": "5", "nowait-chain": str(64 * 5)}


def test_tracing_starts_after_every_sample_on_the_hosts_clock(posing_gpu):
    args = ("stream", "--variant", "copy,triad", "--size", "64,99", "--repeat", 3)
    traced, plain = posing_gpu(cupti="traces"), posing_gpu(cupti="traces")
    traced.rows(*args)
    assert {row["metric"] for row in plain.rows(*args, "--no-device-time")} == {"gbps"}
    assert "tracing" not in plain.events()
    before = traced.events()[: traced.events().index("tracing")]
    assert before.count("launch") == plain.events().count("launch")


@pytest.mark.parametrize(("second", "traced"), [("traces", True), ("refuses", False)])
def test_ranks_trace_together_or_not_at_all(posing_gpu, second, traced):
    gpu = posing_gpu()
    command = ("mpi-matmul", "--variant", "summa", "--size", 16, "--type", "f64", "--repeat", 2)
    settings = [f"{name}={value}" for name, value in gpu.env.items()]
    ranks = [
        (1, "env", *settings, f"STANDIN_CUPTI={cupti}", *command, "--csv", "-")
        for cupti in ("traces", second)
    ]
    done = mpi_jobs.run("clang-emulated", *ranks)
    assert done.returncode == 0, done.stderr + done.stdout
    rows = support.parse_csv(done.stdout)
    assert {row["status"] for row in rows} == {"ok"}
    assert (rows[-1]["metric"] == "device_us") == traced


def test_a_case_in_a_process_of_its_own_has_it_too(posing_gpu):
    args = ("--variant", "team-private", "--size", 4, "--scratch", 16, "--repeat", 1)
    last = posing_gpu(cupti="traces").rows("scratch", *args)[-1]
    assert cells(last, ("metric", "value", "registers")) == ("device_us", "5", "40")


def test_a_copy_has_no_device_us(posing_gpu):
    args = ("--variant", "update-pageable,job-pageable", "--size", 4096, "--repeat", 1)
    rows = posing_gpu(cupti="traces").rows("transfer", *args)
    assert [row["variant"] for row in rows if row["metric"] == "device_us"] == ["job-pageable"]


def test_the_table_has_it_on_the_line_of_its_case(posing_gpu):
    args = ("--variant", "first-use,target,nowait-chain", "--repeat", 1, "--no-control")
    lines = posing_gpu(cupti="traces").run("overhead", *args).stdout.splitlines()
    (heading,) = (line for line in lines if "device us" in line)
    end = heading.index("device us") + len("device us")
    shown = [line[end - len("device us") : end].strip() for line in lines if line.endswith(" ok")]
    assert [float(text or 0) for text in shown] == [0, 5, 320]


def test_lost_records_give_no_figure(posing_gpu):
    timed, traced = posing_gpu(cupti="drops").rows(*TRIAD)
    assert (timed["status"], traced["status"], traced["value"]) == ("ok", "skipped", "")
    assert "CUPTI" in traced["note"]


def test_no_kernel_in_the_trace_gives_no_row(posing_gpu):
    assert [row["metric"] for row in posing_gpu(cupti="sees-nothing").rows(*TRIAD)] == ["gbps"]


@pytest.mark.parametrize(
    ("cupti", "cause"),
    [("refuses", "stand-in CUPTI error"), ("is-held", "profiler")],
)
def test_a_cupti_that_does_not_start_is_mentioned_once(posing_gpu, cupti, cause):
    args = ("--variant", "copy,triad", "--size", 64, "--repeat", 1, "--csv", "-")
    done = posing_gpu(cupti=cupti).run("stream", *args)
    assert done.stderr.count("device_us") == done.stderr.count(cause) == 1
    assert {row["metric"] for row in support.parse_csv(done.stdout)} == {"gbps"}


def test_without_the_libraries_the_columns_are_empty(posing_gpu, tmp_path):
    """Files that won't load stand before the stand-ins and any real ones."""
    empty = tmp_path / "empty"
    empty.mkdir()
    for ending in ("cupti.so.13", "cupti.so.12", "cupti.so", "nvidia-ml.so.1", "nvidia-ml.so"):
        (empty / f"lib{ending}").touch()
    gpu = posing_gpu(cupti="traces")
    gpu.env |= {"LD_LIBRARY_PATH": f"{empty}:{gpu.env['LD_LIBRARY_PATH']}", "CUDA_HOME": str(empty)}
    (row,) = gpu.rows(*TRIAD)
    assert (row["status"], set(cells(row, STATE + RESOURCES))) == ("ok", {""})


@pytest.mark.parametrize(
    ("bits", "throttled"),
    [
        (0, "no"),
        (0x103, "no"),
        (0x4, "power"),
        (0x20, "heat"),
        (0x288, "power hardware board-limit"),
        (0x400, "reliability"),
        (0x7FF, "power heat hardware sync-boost board-limit reliability"),
    ],
)
def test_each_row_has_the_clocks_and_what_held_them_back(posing_gpu, bits, throttled):
    rows = posing_gpu(cupti="traces", throttling=bits).rows(*TRIAD)
    assert [cells(row, STATE) for row in rows] == 2 * [("1980", "2619", throttled, "0")]


@pytest.mark.parametrize(("processes", "others"), [("all", "1"), ("other-pids", "1"), ("none", "")])
def test_another_process_on_the_gpu_is_counted(posing_gpu, processes, others):
    gpu = posing_gpu(processes=processes)
    command, pipe = [sys.executable, "-c", HOLD_A_CONTEXT], subprocess.PIPE
    with subprocess.Popen(command, env=os.environ | gpu.node.env, stdin=pipe, stdout=pipe) as other:
        assert other.stdout.readline() == b"0\n"
        (row,) = gpu.rows(*TRIAD)
    assert row["other_processes"] == others


def test_the_host_has_a_start_time_in_utc_and_nothing_of_a_gpu(posing_gpu):
    gpu = posing_gpu(cupti="traces")
    gpu.env["TZ"] = "EAST-9"
    before = time.time() - 2
    (row,) = gpu.rows(*TRIAD, "--device", "host")
    started = datetime.strptime(row["started"], "%Y-%m-%dT%H:%M:%S%z").timestamp()
    assert before <= started <= time.time()
    assert set(cells(row, STATE + RESOURCES)) == {""}


def test_the_parts_of_an_applications_time_add_up_to_its_solve(posing_gpu):
    args = ("particles", "--variant", "standard", "--size", 2000, "--teams", 1, "--threads", 1)
    rows = posing_gpu(cupti="traces").rows(*args, "--repeat", 1)
    values = {row["metric"]: float(row["value"]) for row in rows}
    parts = [values[name] for name in ("kernel_ms", "launch_ms", "copy_ms", "message_ms")]
    assert parts[0] == values["device_us"] / 1e3 > 0
    assert sum(parts) == pytest.approx(2000 / 1e3 / values["rate"], rel=1e-4)
    untraced = posing_gpu(cupti="traces").rows(*args, "--repeat", 1, "--no-device-time")
    assert [row["metric"] for row in untraced] == ["rate", "copy_ms", "message_ms"]
