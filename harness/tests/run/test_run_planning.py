"""Which processes a suite and the flags lead to, and what is refused before any."""

import pytest
from mock_node import Node, case

GPU_NODE = {
    "clang-emulated": "emulated",
    "clang-nvptx": "gpu gpu",
    "gcc-host": "",
    "gcc-nvptx": "gpu",
}
LAPTOP = {"clang-emulated": "emulated emulated", "clang-nvptx": "", "gcc-host": ""}


def test_each_case_has_its_own_process_and_launches_are_interleaved(tmp_path):
    node = Node(tmp_path)
    node.run(case("tuned", "sizes = [1, '2x3x4']"), "--launches", 2)
    assert node.column("size", "launch") == ["1x1x1 1", "2x3x4 1", "1x1x1 2", "2x3x4 2"]
    assert len(node.calls()) == 4


@pytest.mark.parametrize(
    ("where", "is_named"), [("on = 'gpu'", True), ("when = 'gpu'", True), ("on = 'host'", False)]
)
def test_a_suite_that_needs_a_gpu_says_that_there_is_none(tmp_path, where, is_named):
    said = Node(tmp_path, LAPTOP).run(case("tuned", where), "--device", 0, expect=2).stderr
    assert "has no case" in said
    assert ("need a GPU, and none was found" in said) == is_named


def test_a_sweep_shares_a_process_and_a_repeated_case_runs_once(tmp_path):
    node = Node(tmp_path)
    sweep = case("tuned", "sizes = [1, 2, 3]\ntogether = ['sizes']")
    node.run(sweep + case("cublas") + case("cublas", "launches = 2"))
    assert node.column("variant", "launch") == ["tuned 1"] * 3 + ["cublas 1", "cublas 2"]
    assert len(node.calls()) == 3


def test_a_case_that_two_sweeps_cover_counts_as_two_launches(tmp_path):
    node = Node(tmp_path)
    node.run(case("tuned", "sizes = [1, 2]\ntogether = 'sizes'") + case("tuned", "sizes = [2]"))
    assert node.column("size", "launch") == ["1x1x1 1", "2x2x2 1", "2x2x2 2"]


def test_a_skipped_case_is_not_launched_again(tmp_path):
    node = Node(tmp_path)
    node.run("launches = 3\n" + case("skip"))
    assert node.column("status", "note") == ['skipped no [bold]room[/x], "really"\nnone']


@pytest.mark.parametrize(
    ("configs", "keys", "flags", "expected"),
    [
        (GPU_NODE, "on = 'gpu'", [], ["clang-nvptx 0", "clang-nvptx 1", "gcc-nvptx 0"]),
        (GPU_NODE, "on = 'gpu'\ndevices = 'first'\nconfigs = '!gcc-*'", [], ["clang-nvptx 0"]),
        (GPU_NODE, "on = 'host'\nper = 'compiler'", [], ["clang-nvptx host", "gcc-host host"]),
        (GPU_NODE, "on = 'host'\nper = 'run'", [], ["clang-nvptx host"]),
        (
            GPU_NODE,
            "on = 'host'\nper = 'run'",
            ["--config", "gcc-host", "--config", "gcc-nvptx"],
            ["gcc-host host", "gcc-nvptx host"],
        ),
        (GPU_NODE, "", ["--device", "1"], ["clang-nvptx 1"]),
        (GPU_NODE, "", ["--device", "auto"], ["clang-nvptx 0", "gcc-nvptx 0"]),
        (LAPTOP, "when = 'no-gpu'", [], ["clang-emulated 0"]),
        (LAPTOP, "devices = 'each'", [], ["clang-emulated 0", "clang-emulated 1"]),
    ],
)
def test_where_an_entry_runs(tmp_path, configs, keys, flags, expected):
    node = Node(tmp_path, configs)
    node.run(case("tuned", keys), *flags)
    assert node.column("config", "device") == expected


def test_entries_for_a_node_without_a_gpu_are_left_out_beside_one(tmp_path):
    node = Node(tmp_path, GPU_NODE)
    node.run(case("tuned", "when = 'no-gpu'") + case("host-tuned", "when = 'gpu'\nper = 'run'"))
    assert node.column("variant", "device") == ["host-tuned host"]


def test_a_named_config_with_no_case_is_reported(tmp_path):
    node = Node(tmp_path, GPU_NODE)
    notice = "Not run: suite suite.toml has no case for --device all with gcc-host."
    flags = ("--config", "clang-nvptx,gcc-host")
    assert notice in node.run(case("tuned"), *flags, "--dry-run").stderr
    assert node.run(case("tuned"), *flags).stdout.splitlines()[-1] == notice
    assert "Not run" not in node.run(case("tuned"), "--dry-run").stderr


def test_variants_default_to_the_programs_list(tmp_path):
    node = Node(tmp_path)
    suite = "[[case]]\nprogram = 'matmul'\nexcept_variants = ['hang']"
    lines = node.run(suite, "--dry-run").stdout.splitlines()
    assert sum("--device 0 --variant" in line for line in lines) == 12
    assert sum("--device host --variant host-tuned" in line for line in lines) == 1
    assert len(lines) == 13
    assert node.calls() == []
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("[[case]\n", "not valid TOML"),
        ("[[case]]\nsizes = [1]", "case 2: no program"),
        (case("tuned", program="matmal"), "no program matmal"),
        (case("tuned", program="../matmul"), "takes a name"),
        (case("tunned"), "no variant tunned. Allowed: host-tuned, tuned"),
        (case("tuned", "size = [8]"), "Did you mean sizes?"),
        (case("tuned", "sizes = [0]"), "sizes = [0]"),
        (case("tuned", "sizes = ['2x2']"), "neither N nor MxNxK"),
        (case("tuned", "types = ['f16']"), '"f32", "f64"'),
        (case("tuned", "launches = true"), "whole number"),
        (case("tuned", "time_limit = nan"), "seconds above 0"),
        (case("tuned", "args = ['--rep', 3]"), "matmul has no --rep"),
        (case("tuned", "args = ['--csv=x']"), "sets --csv itself"),
        (case("tuned", "ranks = 2\nlauncher = ['no-such-launcher']"), "not on PATH"),
    ],
)
def test_a_bad_suite_is_refused_before_anything_is_measured(tmp_path, entry, message):
    node = Node(tmp_path)
    assert message in node.run(case("tuned") + entry, expect=2).stderr
    assert node.calls() == []
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        (["--device", "7"], 3, "device 7 was requested, but clang-nvptx sees 0 (gpu)"),
        (["--device", "0", "--config", "clang-nvptx,gcc-host"], 3, "gcc-host sees no device"),
        (["--device", "gpu"], 2, "give all, auto, host"),
        (["--device", "host"], 2, "has no case for --device host"),
        (["--launches", "0"], 2, "not from 1 to"),
        (["--program", "stream"], 2, "suite.toml has matmul"),
        (["--config", "icx"], 2, "icx"),
        (["--suite", "quik"], 2, "No such file"),
        (["--output", "VERSION/run"], 2, "can't start a run"),
    ],
)
def test_bad_flags(tmp_path, flags, code, message):
    node = Node(tmp_path, {"clang-nvptx": "gpu", "gcc-host": ""})
    assert message in node.run(case("tuned"), *flags, expect=code).stderr
    assert node.calls() == []
