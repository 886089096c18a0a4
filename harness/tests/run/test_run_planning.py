"""Which processes a suite and the flags lead to, and what is refused before any."""

import re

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
    assert "--device 0" in said
    assert ("offbench doctor" in said) == is_named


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
    flags = ("--config", "clang-nvptx,gcc-host")
    notice = node.run(case("tuned"), *flags, "--dry-run").stderr.strip()
    assert "gcc-host" in notice and "clang-nvptx" not in notice
    assert node.run(case("tuned"), *flags).stdout.splitlines()[-1] == notice
    assert node.run(case("tuned"), "--dry-run").stderr == ""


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
    ("entry", "pattern"),
    [
        ("[[case]\n", "TOML"),
        ("[[case]]\nsizes = [1]", "case 2.*program"),
        (case("tuned", program="matmal"), "matmal.*matmul"),
        (case("tuned", program="../matmul"), "program = '../matmul'"),
        (case("tunned"), "tunned.*host-tuned, tuned"),
        (case("tuned", "size = [8]"), "'size'.*sizes"),
        (case("tuned", "sizes = [0]"), r"sizes = \[0\]"),
        (case("tuned", "sizes = ['2x2']"), "case 2.*2x2"),
        (case("tuned", "types = ['f16']"), '"f32", "f64"'),
        (case("tuned", "launches = true"), "launches = True"),
        (case("tuned", "time_limit = nan"), "time_limit = nan"),
        (case("tuned", "args = ['--rep', 3]"), "matmul.*--rep"),
        (case("tuned", "args = ['--csv=x']"), "--csv"),
        (case("tuned", "ranks = 2\nlauncher = ['no-such-launcher']"), "no-such-launcher"),
    ],
)
def test_a_bad_suite_is_refused_before_anything_is_measured(tmp_path, entry, pattern):
    node = Node(tmp_path)
    assert re.search(pattern, node.run(case("tuned") + entry, expect=2).stderr)
    assert node.calls() == []
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("flags", "code", "pattern"),
    [
        (["--device", "7"], 3, r"device 7.*clang-nvptx.* 0 \(gpu\)"),
        (["--device", "0", "--config", "clang-nvptx,gcc-host"], 3, "device 0.*gcc-host"),
        (["--device", "gpu"], 2, "'gpu'.*auto"),
        (["--device", "host"], 2, "suite.toml.*--device host"),
        (["--launches", "0"], 2, "--launches.*'0'"),
        (["--program", "stream"], 2, "stream.*matmul"),
        (["--config", "icx"], 2, "icx"),
        (["--suite", "quik"], 2, "quik.*quick"),
        (["--output", "VERSION/run"], 2, "VERSION/run"),
    ],
)
def test_bad_flags(tmp_path, flags, code, pattern):
    node = Node(tmp_path, {"clang-nvptx": "gpu", "gcc-host": ""})
    assert re.search(pattern, node.run(case("tuned"), *flags, expect=code).stderr)
    assert node.calls() == []


@pytest.mark.parametrize(
    ("configs", "flags", "ran"),
    [
        ({"clang-emulated": "emulated", "clang-nvptx": "gpu"}, (), "clang-nvptx 0"),
        (LAPTOP, (), "clang-emulated 0"),
        ({"clang-nvptx": "gpu"}, ("--device", "host"), "clang-nvptx host"),
    ],
)
def test_one_case_runs_with_no_suite_file_and_only_where_it_is_meant_to(
    tmp_path, configs, flags, ran
):
    node = Node(tmp_path, configs)
    node.run(None, "--program", "matmul", "--variant", "tuned", "--size", "2x3x4", *flags)
    assert node.column("variant", "size", "config", "device") == [f"tuned 2x3x4 {ran}"] * 5
    node.run(None, "--resume", "results/latest")
    assert len(node.calls()) == 5


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--variant tuned", "--program"),
        ("--program matmul --size 8 --suite quick", "--suite"),
        ("--program matmul --variant tunes", "no variant tunes"),
        ('--program matmul --size 8"', "a size such as"),
        ("--program matmul --size 8,", "a size such as"),
        ("--resume results --size 8", "--size"),
    ],
)
def test_a_case_that_is_badly_named_is_refused(tmp_path, flags, named):
    assert named in Node(tmp_path).run(None, *flags.split(), expect=2).stderr
