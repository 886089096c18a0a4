"""ReFrame runs the shipped check, and Google Benchmark's compare.py reads the export."""

import json
import sys

import pytest
import sites
import support
from compare.simulated_runs import launches, write
from many.seeded_runs import TIMES

from offbench.toolchains import store

OFFBENCH = support.ROOT / "offbench"
CHECK = support.ROOT / "integrations" / "reframe_check.py"
FIGURE = "stream/triad/f64/1024/gbps/clang-emulated/0"
SUITE = """
[[case]]
program = "stream"
on = "emulated"
variants = "triad"
types = "f64"
sizes = 1024
min_time = 0.001
"""
SITES_OWN = f"""
import reframe as rfm
from reframe_check import OffbenchCheck

@rfm.simple_test
class Ours(OffbenchCheck):
    reference = {{"*": {{"{FIGURE}": (1e6, -0.05, None, "GB/s")}}}}
"""


def reframe(node, folder, *settings, check=CHECK, suite=SUITE):
    """ReFrame's record of the one test that it ran."""
    environment = store.present("venv-{}.{}".format(*sys.version_info))
    if not (environment and (command := environment / "bin" / "reframe").exists()):
        sites.lacking("ReFrame is not installed: see cluster_tools.py")
    support.program("clang-emulated", "stream")
    (folder / "suite.toml").write_text(suite)
    settings = [f"suite={folder}/suite.toml", "arguments=--config clang-emulated", *settings]
    flags = ["-c", check, *(f"--setvar={each}" for each in settings), "--report-file=report.json"]
    env = (f"HOME={folder}", f"TMPDIR={folder}", f"PYTHONPATH={CHECK.parent}")
    done = node.run(*env, command, *flags, "--run", cwd=folder)
    (case,) = json.loads((folder / "report.json").read_text())["runs"][0]["testcases"]
    assert (done.returncode == 0) == (case["result"] == "pass"), done.stdout
    return case


def test_the_check_passes_and_gives_reframe_each_figure(node, tmp_path):
    case = reframe(node, tmp_path, "device_kind=emulated")
    assert case["result"] == "pass", case["fail_reason"]
    assert case["perfvalues"][f"generic:default:{FIGURE}"][0] > 0


@pytest.mark.parametrize(
    ("settings", "more", "reason"),
    [
        ((), "", "no case ran on a device of kind gpu"),
        (["device_kind=emulated"], SUITE + 'args = ["--repeat", "x"]', "exited with 1"),
    ],
)
def test_the_check_fails_without_a_gpu_or_with_a_failed_case(
    node, tmp_path, settings, more, reason
):
    assert reason in reframe(node, tmp_path, *settings, suite=SUITE + more)["fail_reason"]


def test_a_sites_reference_is_held(node, tmp_path):
    (tmp_path / "ours.py").write_text(SITES_OWN)
    case = reframe(node, tmp_path, "device_kind=emulated", check=tmp_path / "ours.py")
    assert (case["fail_phase"], FIGURE in case["fail_reason"]) == ("performance", True)


def test_compare_py_sees_a_lower_rate_and_a_longer_time_as_slower(tmp_path):
    tool = sites.unpacked("google-benchmark") / "usr/share/benchmark/compare.py"
    for name, rate, time in (("old", 1000, 20), ("new", 800, 30)):
        rows = write(tmp_path / f"{name}.csv", launches(rate) + launches(time, **TIMES))
        done = support.run(sys.executable, OFFBENCH, "export", rows, "--format=google-benchmark")
        (tmp_path / f"{name}.json").write_text(done.stdout)
    words = ("--dump_to_json=changes.json", "benchmarks", "old.json", "new.json")
    done = support.run(sys.executable, tool, *words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "changes.json").read_text())
    cases = [entry for entry in report if entry["run_type"] == "iteration"]
    assert [case["measurements"][0]["time"] for case in cases] == pytest.approx([0.25, 0.5])
    assert all(case["utest"]["time_pvalue"] < 0.01 for case in cases)
