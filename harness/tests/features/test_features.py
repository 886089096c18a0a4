"""Each feature is checked and set beside its twin, and what a compiler lacks fails nothing."""

import json
import re
import shutil
import sys

import pytest
import sabotage
import support

from offbench.compare import kernel_source
from offbench.report.sections import features
from offbench.results.row import UNSUPPORTED, Row

FOLDER = support.ROOT / "bench" / "features"
ENV = {"OMP_WAIT_POLICY": "passive"}
# What the tested compilers are known to fail at. A later release may pass these.
MAY_LACK = {
    "clang-emulated": {"strided-update"},
    "gcc-host": {"strided-update", "struct-mapper", "array-mapper"},
}
NAMES = re.findall(r'F\("([\w-]+)"', (FOLDER / "features.c").read_text())


def rows(config, *words, env=None):
    device = "0" if config == "clang-emulated" else "host"
    words = ("--device", device, "--repeat", 2, *words, "--csv", "-")
    done = support.run(support.program(config, "features"), *words, env=ENV | (env or {}))
    return support.parse_csv(done.stdout), done.returncode


@pytest.mark.parametrize("config", MAY_LACK)
def test_each_is_right_or_marked_and_its_cost_is_its_time_over_its_twins(config):
    found, _ = rows(config, "--size", "1,18,5003")
    assert len(found) == len(NAMES) * 3 * 3
    lost = [row for row in found if row["status"] != "ok"]
    assert {row["variant"] for row in lost} <= MAY_LACK[config]
    assert all(row["note"].startswith(UNSUPPORTED) and not row["value"] for row in lost)
    for own, twin, cost in zip(found[::3], found[1::3], found[2::3], strict=True):
        assert (cost["metric"], cost["status"]) == ("cost", own["status"])
        if own["value"]:
            ratio = float(own["value"]) / float(twin["value"])
            assert float(cost["value"]) == pytest.approx(ratio, rel=1e-3)


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
def test_a_build_for_a_gpu_lacks_no_more_than_is_known(config):
    program = support.program(config, "features")
    losses = json.loads((program.with_name("obj") / "features.losses").read_text())
    names = {re.sub(r".*/|\.c", "", source).replace("_", "-") for _, source, _ in losses}
    assert names <= (MAY_LACK["gcc-host"] if config == "gcc-nvptx" else set())


def test_serial_code_is_in_generic_mode_and_its_twin_is_not():
    libraries = support.program("clang-nvptx", "features").with_name("lib")
    for name, mode in (("serial_code", "generic"), ("serial_code_twin", "spmd")):
        said = support.run(
            support.ROOT / "offbench", "doctor", libraries / f"libfeatures-{name}.so", "--json"
        )
        assert {region["mode"] for region in json.loads(said.stdout)["regions"]} == {mode}


def test_a_device_on_which_the_twin_fails_too_is_no_fault_of_the_feature():
    env = sabotage.planted("dropped", untimed=True)
    found, code = rows("clang-emulated", "--variant", "math-exp", "--size", 99, env=env)
    assert (code, {row["status"] for row in found}) == (1, {"wrong"})
    assert not any(UNSUPPORTED in row["note"] for row in found)


CRASH = r"""
#include <stdlib.h>
void math_sin_f64(void) { abort(); }
void math_pow_twin_f64(void) { abort(); }
"""


def test_a_crash_costs_its_own_case_and_is_marked_only_if_the_twin_ran(tmp_path):
    (tmp_path / "crash.c").write_text(CRASH)
    support.run("gcc", "-shared", "-fPIC", "crash.c", "-o", "crash.so", cwd=tmp_path)
    names = "math-exp,math-sin,atomic-add,math-pow,atomic-compare"
    env = {"LD_PRELOAD": str(tmp_path / "crash.so")}
    found, code = rows("clang-emulated", "--variant", names, "--size", 99, env=env)
    outcomes = {row["variant"]: (row["status"], UNSUPPORTED in row["note"]) for row in found}
    expected = dict.fromkeys(names.split(","), ("ok", False))
    assert code == 1
    assert outcomes == expected | {"math-sin": ("crashed", True), "math-pow": ("crashed", False)}


def test_a_run_reports_what_is_lacking_and_passes_but_a_gate_sees_a_feature_go(tmp_path):
    def command(*words, expect):
        done = support.run(sys.executable, support.ROOT / "offbench", *words, env=ENV, cwd=tmp_path)
        assert done.returncode == expect, done.stdout + done.stderr
        return " ".join(done.stdout.split())

    support.program("clang-emulated", "features")
    words = ("--no-build", "--config", "clang-emulated", "--device", 0, "--program", "features")
    words += ("--variant", "strided-update,math-exp", "--size", 99, "--launches", 1)
    said = command("run", *words, "--output", "new", expect=0)
    assert "1 ok, 1 unsupported" in said or "2 ok" in said
    assert "features" in (tmp_path / "new" / "report.html").read_text()
    command("compare", "new", "new", "--fail-slower", expect=0)
    shutil.copytree(tmp_path / "new", tmp_path / "lost")
    file = tmp_path / "lost" / "results.csv"
    lost = re.sub(
        r"(math-exp,.*),ok,[^,]*,(\w+,\w+),[^,]*,",
        rf"\1,wrong,{UNSUPPORTED} x,\2,,",
        file.read_text(),
    )
    file.write_text(lost)
    command("compare", "new", "lost", "--fail-slower", expect=1)
    command("compare", "lost", "lost", "--fail-slower", "--only", "variant=math-exp", expect=3)


def test_the_table_gives_a_cost_even_where_the_devices_clock_could_not_be_read():
    def row(variant, metric, status="ok", value=None):
        case = {"benchmark": "features", "variant": variant, "size": "99", "device": "0"}
        return Row(**case, device_kind="gpu", metric=metric, status=status, value=value)

    found = [row("math-exp", "cost", value=2.5), row("math-exp", "device_us", "skipped")]
    (table,) = features.section([*found, row("math-sin", "cost", "wrong")]).terminal_tables
    assert table.rows == [["math-exp", "2.50"], ["math-sin", "wrong"]]


@pytest.mark.parametrize("name", NAMES)
def test_its_file_is_short_and_makes_a_reproducer(name, tmp_path):
    row = Row(benchmark="features", variant=name, size="5003", status="ok")
    (file,) = kernel_source.files_of(row, is_gcc=False)
    assert len(file.read_text().splitlines()) <= 75
    (tmp_path / "r.c").write_text(kernel_source.reproducer(file, row))
    compiler = ("gcc", "-fopenmp", "-foffload=disable", "-Wall", "-Werror")
    if name in MAY_LACK["gcc-host"]:
        compiler = (support.ROOT / "offbench", "cc", "--config", "clang-emulated")
    more = ["callee.o"] if name in ("other-file", "static-library") else []
    steps = [("-DCALLEE", "-c", "-o", "callee.o")] * len(more) + [(*more, "-lm", "-o", "r")]
    for step in steps:
        built = support.run(*compiler, "r.c", *step, cwd=tmp_path)
        assert built.returncode == 0, built.stderr
    said = support.run(tmp_path / "r", env=ENV).stdout
    assert said.startswith(("ok", "wrong") if name == "strided-update" else "ok")
