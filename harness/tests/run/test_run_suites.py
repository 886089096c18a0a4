"""The shipped suites and the real programs."""

import functools
import itertools
import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
import standin
import support
from mock_node import case, command_lines, outcome, planned, wait_until

from offbench import cli
from offbench.build.built import Build
from offbench.results import reader, writer
from offbench.run import plan, suite, targets
from offbench.run.queries import OpenMPDevice

OFFBENCH = (sys.executable, support.ROOT / "offbench", "run", "--no-build")
# Each process takes about a second to open a GPU.
MOST_GPU_PROCESSES = {"quick": 25, "default": 300, "full": 200}
# For each program, an entry whose size is not spelled as in the CSV, or that takes defaults.
SMALL = {
    "matmul": "variants = ['collapse', 'openblas', 'cublas']\nsizes = 8",
    "scratch": "variants = 'vla'\nsizes = 4\nargs = ['--threads', 2]",
    "footprint": "variants = ['device', 'pool', 'not-present']\nsizes = 65536",
    "transfer": "variants = ['job-pageable', 'map-pageable']\nsizes = '64KiB'",
    "stream": "variants = 'dot'\ntypes = ['f32', 'f64']\nsizes = '64KiB'",
    "overhead": "variants = 'target'\noptions = { teams = 2, seed = [1, 2] }",
    "mpi-matmul": "variants = 'summa'\ntypes = 'f32'\nsizes = 8\nranks = 2",
    "mpi-exchange": "variants = 'staged'\nsizes = 4096\nranks = 2",
}


def emulated_build():
    return Build("clang-emulated", support.program("clang-emulated", "matmul").parent)


@functools.cache
def steps_on_a_gpu_node(name):
    """The plan for one GPU under both compilers. Any real build can list its variants."""
    devices = (OpenMPDevice("0", "gpu"), OpenMPDevice("host", "host"))
    builds = [replace(emulated_build(), config=c) for c in ("clang-nvptx", "gcc-nvptx")]
    surveyed = [targets.Target(build, devices) for build in builds]
    return plan.Plan(suite.load(name), plan.Options(), surveyed).steps


def cases(steps, program="matmul"):
    return {
        (job.target.config, job.device.kind, *one)
        for job, _ in steps
        for one in itertools.product(job.variants, job.types, job.sizes)
        if job.entry.program == program
    }


@pytest.mark.parametrize("name", MOST_GPU_PROCESSES)
def test_a_suite_can_find_the_crossover_and_keeps_to_its_budget(name):
    steps = steps_on_a_gpu_node(name)
    assert {job.entry.program for job, _ in steps} >= set(SMALL)
    assert sum(job.device.kind == "gpu" for job, _ in steps) <= MOST_GPU_PROCESSES[name]
    for real_type, n in itertools.product(("f32", "f64"), (256, 1024, 2048, 4096)):
        size = f"{n}x{n}x{n}"
        assert ("clang-nvptx", "host", "openblas", real_type, size) in cases(steps)
        assert ("clang-nvptx", "gpu", "tuned", real_type, size) in cases(steps)
        assert ("gcc-nvptx", "gpu", "simd", real_type, size) in cases(steps)


def test_the_default_suite_runs_every_benchmark_under_both_compilers():
    names = [folder.name for folder in (support.ROOT / "bench").iterdir()]
    pairs = {(job.target.config, job.entry.program) for job, _ in steps_on_a_gpu_node("default")}
    assert pairs >= set(itertools.product(("clang-nvptx", "gcc-nvptx"), names))


@pytest.mark.parametrize("name", MOST_GPU_PROCESSES)
def test_the_unbound_launch_shares_a_process_with_its_reference(name):
    for job, _ in steps_on_a_gpu_node(name):
        assert ("target-unbound" in job.variants) == ("driver-launch" in job.variants)


@pytest.mark.parametrize("program", SMALL)
def test_the_full_suite_has_every_variant_but_those_that_need_managed_memory(program):
    listing = support.run(support.program("clang-emulated", program), "--list").stdout.splitlines()
    wanted = {line.split()[0] for line in listing if "managed" not in line}
    assert wanted <= {found[2] for found in cases(steps_on_a_gpu_node("full"), program)}


def keys(rows):
    names = ("benchmark", "variant", "type", "size", "params", "ranks", "config", "device")
    return {tuple(getattr(row, name) for name in (*names, "metric", "unit")) for row in rows}


def write(path, rows):
    path.write_text(writer.header_line() + "".join(map(writer.row_line, rows)))
    return path


def test_the_quick_suite_runs_and_records_each_programs_description(tmp_path):
    emulated_build()
    flags = ("--suite", "quick", "--config", "clang-emulated", "--output", tmp_path)
    result = support.run(*OFFBENCH, *flags, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    assert {row.benchmark for row in reader.read_rows(tmp_path)} >= set(SMALL)
    described = json.loads((tmp_path / "run.json").read_text())["programs"]
    assert set(described) >= set(SMALL)
    assert described["stream"]["metrics"] == [
        {"name": "gbps", "unit": "GB/s", "better": "higher"},
        {"name": "device_us", "unit": "us", "better": "lower"},
    ]


def test_a_dead_case_has_the_key_of_the_live_one(tmp_path, capsys):
    text = "".join(f"[[case]]\nprogram = '{name}'\n{keys}\n" for name, keys in SMALL.items())
    live, timeout, unbuilt = [], [], []
    for job in planned(f"min_time = 0.001\n{text}", [emulated_build()]):
        broken = replace(job.target, build=replace(job.target.build, failure="no ld"))
        live += outcome(job)
        timeout += outcome(replace(job, entry=replace(job.entry, timeout=1e-6)))
        unbuilt += outcome(replace(job, target=broken))
    # Only a live footprint knows its steps, and only MPI its transport.
    plain = [[r for r in rows if r.benchmark != "footprint"] for rows in (live, timeout, unbuilt)]
    assert keys(plain[1]) == keys(plain[0])
    assert keys(r for r in plain[2] if r.ranks == 1) == keys(r for r in plain[0] if r.ranks == 1)
    for status, rows in {"timeout": timeout, "build-failed": unbuilt}.items():
        files = write(tmp_path / "live.csv", live), write(tmp_path / "dead.csv", rows)
        capsys.readouterr()
        assert cli.main(["compare", *map(str, files), "--fail-slower", "--format", "csv"]) == 1
        table = support.parse_csv(capsys.readouterr().out)
        compared = [row for row in table if row["base_status"] == "ok"]
        missed = [row for row in compared if row["other_status"] != status]
        assert {(row["benchmark"], row["variant"]) for row in missed} <= {("footprint", "device")}
        assert {row["benchmark"] for row in compared if row not in missed} == set(SMALL)


def test_a_case_whose_flag_is_refused_is_named_with_the_devices_default_size():
    (row,) = outcome(*planned(case("dot", "options.threads = 'x'", "stream"), [emulated_build()]))
    assert (row.type, row.size, row.params, row.metric) == ("f64", "33554432", "threads=x", "gbps")
    assert row.status == "crashed"


def test_a_config_that_cannot_use_the_nodes_gpu_gets_its_diagnosis(tmp_path):
    support.program("clang-nvptx", "doctor")
    (tmp_path / "s.toml").write_text("[[case]]\nprogram = 'matmul'\nsizes = 8\non = 'host'")
    env = standin.Node(tmp_path).env | {"OMP_TARGET_OFFLOAD": "DISABLED"}
    flags = (
        "--suite",
        tmp_path / "s.toml",
        "--config",
        "clang-nvptx",
        "--output",
        tmp_path / "run",
    )
    result = support.run(*OFFBENCH, *flags, env=env)
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert lines[0] == lines[-1]
    assert lines[0].startswith("No GPU: clang-nvptx ")
    assert "offload-disabled" in result.stdout
    record = json.loads((tmp_path / "run/run.json").read_text())
    assert any("libomptarget" in name for name in record["configs"]["clang-nvptx"]["runtime"])


def test_a_timeout_ends_every_rank_under_the_real_launcher(tmp_path):
    program = str(support.program("gcc-host", "mpi-matmul"))
    seed = str(os.getpid())  # tells these ranks from any others on the machine
    keys = f"ranks = 3\nsizes = 1024\non = 'host'\nargs = ['--repeat', 100000, '--seed', {seed}]"
    keys += "\ntypes = 'f64'"
    (tmp_path / "s.toml").write_text(
        "timeout = 5\ntime_limit = 10000\n" + case("summa", keys, "mpi-matmul")
    )

    def ranks():
        return [line for line in command_lines() if line[0] == program and seed in line]

    flags = ("--suite", tmp_path / "s.toml", "--config", "gcc-host", "--output", tmp_path / "run")
    (tmp_path / "matplotlib.py").write_text("raise ModuleNotFoundError")  # no time for a report
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    with subprocess.Popen([*OFFBENCH, *flags], stdout=subprocess.DEVNULL, env=env) as run:
        wait_until(lambda: len(ranks()) == 3)
    assert run.returncode == 1
    assert {(row.status, row.ranks) for row in reader.read_rows(tmp_path / "run")} == {
        ("timeout", 3)
    }
    wait_until(lambda: not ranks())
