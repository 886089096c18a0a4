"""footprint's scenarios, on the emulated devices and on the stand-in driver."""

import re
import subprocess
from pathlib import Path

import pytest
import standin
import support
from footprint_output import params, readings, unproven

STEPS = ["start", "first-call", "mapped", "kernel", "unmapped", "paused"]
CONTEXT = standin.CONTEXT_MIB


def footprint(config, variant, *args, **options):
    program = support.program(config, "footprint")
    return support.rows(program, "--variant", variant, "--size", "8MiB", *args, **options)


def on_standin(config, node, variant="device", device=1, env=None):
    flags = ("--device", device, "--variant", variant, "--size", "8MiB")
    done = support.run(support.program(config, "footprint"), *flags, env=node.env | (env or {}))
    assert done.returncode == 1, done.stderr
    assert re.search("wrong: .*evidence", done.stdout)
    return done.stdout


def preloading(fault, folder):
    source, shim = Path(__file__).with_name("shims.c"), folder / "shim.so"
    subprocess.run(["cc", "-shared", "-fPIC", f"-D{fault}", source, "-o", shim, "-ldl"], check=True)
    return {"LD_PRELOAD": str(shim)}


def test_data_is_on_the_named_device_alone_and_comes_back():
    rows = footprint("clang-emulated", "device", "--device", 2)
    assert {(row["status"], row["device_kind"]) for row in rows} == {("ok", "emulated")}
    assert readings(rows, "present_mib", on="2") == {"mapped": 8, "kernel": 8, "unmapped": 0}
    for other in "013":
        assert set(readings(rows, "present_mib", on=other).values()) == {0}
    resident = readings(rows, "resident_mib")
    assert list(resident) == STEPS
    assert resident["mapped"] - resident["first-call"] >= 8
    assert resident["kernel"] - resident["unmapped"] == pytest.approx(8, abs=2)


@pytest.mark.parametrize(("chosen", "first"), [("2", "0"), ("0", "1")])
def test_data_mapped_before_selecting_lands_on_another_device(chosen, first):
    rows = footprint("clang-emulated", "map-before-select", "--device", chosen)
    assert set(readings(rows, "present_mib", on=first).values()) == {8}
    assert set(readings(rows, "present_mib", on=chosen).values()) == {0}
    assert (rows[-1]["metric"], rows[-1]["value"]) == ("misplaced_mib", "8")
    assert re.findall(r"device (\d+)", rows[-1]["note"])[:2] == [str(first), str(chosen)]


def test_the_pool_keeps_what_is_under_its_threshold():
    def kept(env):
        rows = footprint("clang-emulated", "pool", env=env)
        return {params(r)["block"]: float(r["value"]) for r in rows if r["metric"] == "kept_mib"}

    usual, raised = kept({}), kept({"LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD": str(2**24)})
    assert list(usual) == ["4KiB", "64KiB", "1MiB", "8MiB"]
    assert usual["4KiB"] >= 8
    assert usual["8MiB"] < 4 < raised["8MiB"]


def test_the_foreseen_abort_is_a_result_and_leaves_no_core_file(tmp_path):
    rows = footprint("clang-emulated", "not-present", cwd=tmp_path)
    assert [(row["params"], row["status"], row["value"]) for row in rows] == [
        ("modifier=none", "ok", "0"),
        ("modifier=present", "ok", "1"),
    ]
    assert "'present' motion modifier" in rows[1]["note"]
    assert not list(tmp_path.iterdir())


def test_the_host_runs_what_it_can_and_skips_the_rest_with_reasons():
    rows = support.rows(support.program("gcc-host", "footprint"), "--size", "1000")
    assert {row["variant"] for row in rows if row["status"] == "ok"} == {"device"}
    skipped = [row for row in rows if row["status"] != "ok"]
    assert [(row["status"], bool(row["note"]), row["value"]) for row in skipped] == [
        ("skipped", True, "")
    ] * 5


@pytest.mark.parametrize("variant", ["device", "pool"])
def test_data_that_does_not_come_back_is_wrong(tmp_path, variant):
    rows = footprint(
        "clang-emulated",
        variant,
        "--size",
        "4KiB",
        env=preloading("NEVER_UNMAPS", tmp_path),
        expect=1,
    )
    assert {(row["status"], row["value"]) for row in rows} == {("wrong", "")}
    assert "bytes are wrong" in rows[0]["note"]


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (("--size", "0"), 2, "--size"),
        (("--size", "-4MiB"), 2, "--size"),
        (("--size", "900TiB"), 2, "are free"),
        (("--device", "4"), 3, "device 4 was requested"),
    ],
)
def test_bad_input_is_refused(flags, code, words):
    done = support.run(support.program("clang-emulated", "footprint"), *flags)
    assert (done.returncode, done.stderr.count(words)) == (code, 1)


def test_a_library_s_context_is_a_stray_with_a_figure(tmp_path):
    node = standin.Node(tmp_path, gpus=3)
    rows = footprint("clang-emulated", "device", env=node.env | preloading("OPENS_GPU_1", tmp_path))
    held = [set(readings(rows, "device_mib", gpu=gpu).values()) for gpu in "012"]
    assert held == [{0}, {CONTEXT}, {0}]
    assert (rows[-1]["metric"], float(rows[-1]["value"])) == ("stray_mib", CONTEXT)
    assert "stray context on GPU 1," in rows[-1]["note"]


def test_looking_creates_no_context(tmp_path):
    node = standin.Node(tmp_path, gpus=2)
    rows = footprint("clang-emulated", "device", env=node.env)
    assert list(readings(rows, "device_mib", gpu="1")) == STEPS
    assert node.events() == []


@pytest.mark.parametrize("processes", ["all", "none", "no-figures", "other-pids"])
def test_llvm_s_contexts_before_main_are_strays_whatever_nvml_tells(tmp_path, processes):
    node = standin.Node(tmp_path, [standin.Gpu(foreign_mib=3000)] * 3, processes=processes)
    text = on_standin("clang-nvptx", node)
    assert unproven(text, "start") == [[CONTEXT] * 3]
    assert unproven(text, "mapped")[0][:3] == [CONTEXT, CONTEXT + 8, CONTEXT]
    assert "stray context on GPU 0, 2," in text
    assert f"CUDA_VISIBLE_DEVICES={node.gpus[1].uuid}" in text
    assert ("card's total" in text) == (processes != "all")


def test_a_node_with_one_gpu_is_not_cleared(tmp_path):
    text = on_standin("clang-nvptx", standin.Node(tmp_path, gpus=1), device=0)
    assert "no context could be stray" in " ".join(text.split())
    assert "no stray context" not in text


def test_the_remedy_works(tmp_path):
    node = standin.Node(tmp_path, gpus=2)
    text = on_standin(
        "clang-nvptx", node, device=0, env={"CUDA_VISIBLE_DEVICES": node.gpus[1].uuid}
    )
    assert "GPU 1 (own)" in text
    assert "no stray context" in text
    assert node.gpus_with("primary-context") == {1}


@pytest.mark.parametrize(("variant", "at_first_call"), [("device", 0), ("openacc", CONTEXT)])
def test_gcc_opens_one_gpu_and_its_two_runtimes_do_so_at_different_steps(
    tmp_path, variant, at_first_call
):
    node = standin.Node(tmp_path, gpus=2)
    text = on_standin("gcc-nvptx", node, variant)
    assert unproven(text, "start") == [[0, 0]]
    assert unproven(text, "first-call") == [[0, at_first_call]]
    assert "no stray context" in text
    assert node.gpus_with("context", "primary-context") == {1}


def test_no_row_claims_a_gpu_where_no_kernel_ran(tmp_path):
    rows = footprint(
        "clang-nvptx", "device", "--device", 0, env=standin.Node(tmp_path).env, expect=1
    )
    assert {(row["status"], row["device_kind"], row["value"]) for row in rows} == {
        ("wrong", "", "")
    }


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
def test_on_a_gpu_the_mapped_block_shows(config):
    rows = footprint(config, "device", "--device", support.gpu(config), "--size", "256MiB")
    assert {(row["status"], row["device_kind"]) for row in rows} == {("ok", "gpu")}
    held = readings(rows, "device_mib", own="yes")
    assert held["mapped"] - held["first-call"] >= 256
    assert held["kernel"] - held["unmapped"] == pytest.approx(256, abs=8)
