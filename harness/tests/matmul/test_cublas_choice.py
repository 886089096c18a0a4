"""A cuBLAS that does not work on the GPU gives way to an older one, or to a skip."""

import re

import numpy as np
import pytest
import standin
import support
from standin_libraries import HERE, shared_library

V100, H100 = standin.Gpu("Stand-in V100", sm=70), standin.Gpu()
NEVER = 1000


def machine(folder, gpus, releases):
    """The settings of a node with these releases, newest first. They hide any real ones."""
    lib = folder / "lib64"
    for major, faults in releases.items():
        macros = {"MAJOR": major, "START_SM": 0, "MULTIPLY_SM": 0} | faults
        driver = standin.libraries() / "libcuda.so.1"
        shared_library(lib / f"libcublas.so.{major}", "cublas_standin.c", driver, **macros)
    for ending in {".13", ".12", ".11", ""} - {f".{major}" for major in releases}:
        (lib / f"libcublas.so{ending}").symlink_to(f"libcublas.so.{max(releases)}")
    env = standin.Node(folder, gpus).env
    return env | {"LD_LIBRARY_PATH": f"{lib}:{env['LD_LIBRARY_PATH']}", "CUDA_HOME": str(folder)}


def matmul(env):
    """The rows, and the releases that were started, in order."""
    words = [
        "--device",
        0,
        "--variant",
        "cublas",
        "--size",
        "9x7x5,16",
        "--repeat",
        3,
        "--csv",
        "-",
    ]
    result = support.run(support.program("clang-nvptx", "matmul"), *words, env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    started = [line for line in result.stderr.splitlines() if line.startswith("create")]
    return support.parse_csv(result.stdout), [int(line.split()[1]) for line in started]


@pytest.mark.parametrize(
    ("faults", "tried"),
    [({}, [13]), ({"START_SM": NEVER}, [13, 12]), ({"MULTIPLY_SM": NEVER}, [13, 12])],
)
def test_the_newest_that_works_is_chosen_once(tmp_path, faults, tried):
    rows, started = matmul(machine(tmp_path, [H100], {13: faults, 12: {}, 11: {}}))
    assert {(row["status"], row["note"]) for row in rows} == {("ok", f"cuBLAS {tried[-1]}.0.0")}
    assert started == tried


def test_where_none_works_the_rows_are_skipped_with_each_reason(tmp_path):
    releases = {13: {"START_SM": NEVER}, 12: {"MULTIPLY_SM": NEVER}}
    rows, started = matmul(machine(tmp_path, [H100], releases))
    ((status, note),) = {(row["status"], row["note"]) for row in rows}
    assert (status, started) == ("skipped", [13, 12])
    assert re.search(r"13\.0\.0.*status 1\b.*12\.0\.0.*status 8\b", note)


def test_as_a_control_it_lends_its_product_to_neither_the_check_nor_the_dump(tmp_path):
    """The stand-in runs no kernel, so only cuBLAS computes anything."""
    env = machine(tmp_path, [H100], {13: {}}) | {"STANDIN_LAUNCH": "probe"}
    args = ("--variant", "collapse", "--size", "9x7x5", "--type", "f64", "--repeat", 2)
    program = support.program("clang-nvptx", "matmul")
    done = support.run(program, *args, "--dump", tmp_path, "--csv", "-", env=env)
    assert "create 13" in done.stderr
    assert {row["status"] for row in support.parse_csv(done.stdout)} == {"wrong"}
    assert np.isnan(np.load(tmp_path / "c.npy")).all()


@pytest.fixture(scope="module")
def caller(tmp_path_factory):
    sources = ["bench/matmul/libraries/cublas.c", "common/vendor/cuda.c", "common/vendor/library.c"]
    sources += [f"common/base/{name}.c" for name in ("allocate", "message", "text")]
    output = tmp_path_factory.mktemp("caller") / "caller"
    return support.compile_c(output, HERE / "cublas_caller.c", *sources)


def test_each_gpu_of_a_node_gets_its_own_release(tmp_path, caller):
    result = support.run(caller, env=machine(tmp_path, [V100, H100, V100], {13: {}, 12: {}}))
    on_volta = "sm_70: 9 by cuBLAS 12.0.0"
    assert result.stdout.splitlines() == [on_volta, "sm_90: 9 by cuBLAS 13.0.0", on_volta]


def test_13_alone_is_never_started_on_a_v100(tmp_path, caller):
    result = support.run(caller, env=machine(tmp_path, [V100], {13: {}}))
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert re.search(r"sm_70.*13\.0\.0.*sm_75", line)
