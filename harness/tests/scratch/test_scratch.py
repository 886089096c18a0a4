"""The scratch program: right results in every placement, fresh processes, and honest skips."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
import standin
import support

VARIANTS = ["team-private", "thread-private", "firstprivate", "team-shared", "vla", "workspace"]
METRICS = ["gflops", "device_mib", "held_mib"]
ON_CPU = [("clang-emulated", "1", "emulated"), ("gcc-host", "host", "host")]
SMALL = ("--size", "5x9x37", "--repeat", "1")


def scratch(config, *args, **options):
    return support.rows(support.program(config, "scratch"), *args, **options)


def speeds(rows):
    return [row for row in rows if row["metric"] == "gflops"]


def values(rows, variant):
    return {row["metric"]: float(row["value"]) for row in rows if row["variant"] == variant}


def stack_of(kib):
    return lambda: resource.setrlimit(resource.RLIMIT_STACK, (kib * 1024, kib * 1024))


@pytest.mark.parametrize(("config", "device", "kind"), ON_CPU)
def test_every_variant_is_right_with_arrays_shorter_and_longer_than_k(config, device, kind):
    rows = scratch(config, "--device", device, *SMALL, "--scratch", "16,5000")
    assert [(row["variant"], row["params"], row["metric"]) for row in rows] == [
        (variant, f"scratch={length}", metric)
        for variant in VARIANTS
        for length in (16, 5000)
        for metric in METRICS
    ]
    assert {(row["status"], row["device_kind"], row["type"]) for row in rows} == {
        ("ok", kind, "f64")
    }


@pytest.mark.parametrize(("config", "device", "kind"), ON_CPU)
def test_teams_of_several_threads_are_right_in_f32(config, device, kind):
    geometry = ("--teams", "1", "--threads", "2")
    rows = scratch(config, "--device", device, *SMALL, "--scratch", "7", "--type", "f32", *geometry)
    assert [(row["status"], row["device_kind"]) for row in speeds(rows)] == [("ok", kind)] * 6
    assert rows[0]["params"] == "scratch=7 teams=1 threads=2"


def test_a_length_that_was_not_compiled_says_which_array_serves_it():
    variants = ("--variant", "thread-private,vla")
    rows = speeds(scratch("gcc-host", *SMALL, *variants, "--scratch", "500,501,30000"))
    assert [row["status"] for row in rows] == ["ok", "ok", "skipped", "ok", "ok", "ok"]
    assert "tmp[2000]" in rows[1]["note"]
    assert "-DSCRATCH_LENGTH=30000" in rows[2]["note"]
    assert [rows[i]["note"] for i in (0, 3, 4, 5)] == [""] * 4


def test_memory_counts_the_mapped_matrices_and_their_return():
    flags = ("--size", "2x2x1000000", "--repeat", "1", "--scratch", "500", "--variant", "workspace")
    rows = scratch("clang-emulated", *flags)
    found, matrices = values(rows, "workspace"), 4e6 * 8 / 2**20
    assert matrices <= found["device_mib"] < matrices + 8
    assert found["held_mib"] < 8
    assert "host memory" in rows[1]["note"]


def test_an_array_past_the_stack_is_skipped_and_the_run_goes_on():
    flags = ("--variant", "vla,workspace", "--scratch", "200000")
    vla, workspace = speeds(scratch("gcc-host", *SMALL, *flags, preexec_fn=stack_of(1024)))
    assert (vla["status"], vla["value"], workspace["status"]) == ("skipped", "", "ok")
    assert "stack overflow" in vla["note"]
    assert "OMP_STACKSIZE" in vla["note"]


def test_a_kernel_that_really_overflows_is_skipped_and_the_setting_helps():
    """One array of 156 KiB fits the stack, but firstprivate makes copies."""
    flags = (*SMALL, "--variant", "firstprivate", "--scratch", "20000")
    (row,) = speeds(scratch("gcc-host", *flags, preexec_fn=stack_of(256)))
    assert row["status"] == "skipped"
    assert "Segmentation fault" in row["note"]
    assert "ulimit -s" in row["note"]
    assert speeds(scratch("gcc-host", *flags, preexec_fn=stack_of(2048)))[0]["status"] == "ok"


def test_a_slow_case_is_skipped():
    flags = ("--variant", "team-private", "--scratch", "1", "--size", "1024", "--time-limit", "0.2")
    (row,) = speeds(scratch("gcc-host", *flags))
    assert (row["status"], row["note"][:8]) == ("skipped", "too slow")


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        *((("--scratch", bad), 2, "--scratch") for bad in ("0", "-5", "16,", "5e3", "9" * 12)),
        (("--size", "4,0"), 2, "--size"),
        (("--size", "4,3000000"), 2, "are free"),
        (("--device", "9"), 3, "device 9"),
    ],
)
def test_bad_input_is_refused_and_leaves_the_csv_alone(tmp_path, flags, code, words):
    kept = tmp_path / "kept.csv"
    kept.write_text("earlier results")
    result = support.run(
        support.program("gcc-host", "scratch"), "--device", "host", *flags, "--csv", kept
    )
    assert (result.returncode, kept.read_text()) == (code, "earlier results")
    assert words in result.stderr


def test_a_missing_device_ends_the_run_with_one_message():
    result = support.run(support.program("clang-emulated", "scratch"), "--device", "9")
    assert (result.returncode, result.stderr.count("device 9")) == (3, 1)


def test_a_bound_parent_leaves_its_children_every_core():
    flags = (*SMALL, "--variant", "thread-private", "--scratch", "16")
    loose, bound = (
        scratch("gcc-host", *flags, env={"OMP_PROC_BIND": b}) for b in ("false", "true")
    )
    assert bound[0]["threads"] == loose[0]["threads"]


def test_each_case_has_its_own_process_and_the_parent_no_context(tmp_path):
    node = standin.Node(tmp_path)
    flags = (
        "--device",
        "0",
        *SMALL,
        "--variant",
        "thread-private,workspace",
        "--scratch",
        "16,500",
    )
    rows = scratch("clang-nvptx", *flags, env=node.env, expect=1)
    pids = {
        kind: {pid for pid, event, _ in node.events() if event == kind}
        for kind in ("launch", "primary-context")
    }
    assert len(pids["launch"]) == 4
    assert pids["primary-context"] == pids["launch"]
    assert {(row["status"], row["device_kind"], row["value"]) for row in rows} == {
        ("wrong", "", "")
    }


@pytest.mark.parametrize(
    ("config", "variant", "length", "words"),
    [
        ("clang-nvptx", "thread-private", 5000, "stacks for 270336 threads"),
        ("clang-nvptx", "workspace", 10_000_000, "would not fit"),
        ("clang-nvptx", "team-private", 20000, "48 KiB"),
        ("clang-nvptx", "vla", 16, "can't build"),
        ("gcc-nvptx", "vla", 20000, "stack of 128 KiB"),
        ("gcc-nvptx", "team-shared", 16, "allocate directive"),
    ],
)
def test_what_a_small_gpu_or_its_compiler_cannot_do(tmp_path, config, variant, length, words):
    node = standin.Node(tmp_path, [standin.Gpu(memory_mib=2048)])
    flags = ("--device", "0", *SMALL, "--variant", variant, "--scratch", length)
    rows = scratch(config, *flags, env=node.env)
    assert [row["status"] for row in rows] == ["skipped"] * 3
    assert words in rows[0]["note"]


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def test_a_crash_that_is_no_overflow_is_a_crash_and_the_run_goes_on():
    command = [support.program("gcc-host", "scratch"), "--device", "host", "--size", "8"]
    command += ["--variant", "vla", "--scratch", "16,17", "--repeat", "1000000", "--csv", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        killed = set()
        while parent.poll() is None:
            for child in set(children_of(parent.pid)) - killed:
                os.kill(int(child), signal.SIGSEGV)
                killed.add(child)
            time.sleep(0.01)
        rows = support.parse_csv(parent.stdout.read())
    assert parent.returncode == 1
    assert [(row["status"], row["note"]) for row in rows] == [("crashed", "Segmentation fault")] * 6


def test_a_process_that_stalls_as_in_a_run_time_compiler_costs_its_case_alone():
    command = [support.program("gcc-host", "scratch"), "--device", "host", "--size", "8"]
    command += ["--variant", "vla", "--scratch", "16,17", "--time-limit", "0.3", "--csv", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        while not (children := children_of(parent.pid)):
            time.sleep(0.001)
        os.kill(int(children[0]), signal.SIGSTOP)
        rows = support.parse_csv(parent.stdout.read())
    assert [row["status"] for row in rows] == ["timeout"] * 3 + ["ok"] * 3


def test_on_a_gpu_the_private_array_is_held_and_the_workspace_is_not():
    flags = ("--variant", "thread-private,workspace", "--scratch", "5000", "--repeat", "1")
    rows = scratch("clang-nvptx", "--device", support.gpu("clang-nvptx"), *flags)
    assert {(row["status"], row["device_kind"]) for row in rows} == {("ok", "gpu")}
    private, workspace = values(rows, "thread-private"), values(rows, "workspace")
    assert workspace["device_mib"] < private["held_mib"] / 10
    if any(card in rows[0]["device_name"] for card in ("H100 80GB HBM3", "H200")):
        assert private["held_mib"] == pytest.approx(10048, rel=0.05)


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
def test_on_a_gpu_a_ragged_size_is_right(config):
    flags = ("--size", "33x19x1201", "--scratch", "500", "--repeat", "1")
    rows = scratch(config, "--device", support.gpu(config), *flags)
    unbuilt = "vla" if config == "clang-nvptx" else "team-shared"
    assert [row["variant"] for row in speeds(rows) if row["status"] != "ok"] == [unbuilt]
