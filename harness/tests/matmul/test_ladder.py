"""Every rung gives right results, checked by NumPy, and says truly where it ran."""

import csv
import re

import numpy as np
import pytest
import standin
import support
from hypothesis import given, settings
from hypothesis import strategies as st

from offbench.results.row import COLUMNS

HOST = ("host-serial", "host-naive", "host-tuned", "openblas")
GPU_ONLY = ("tuned", "openacc", "cublas")
QUIET = {"OMP_WAIT_POLICY": "passive"}


def matmul(config, *args, env=None, **options):
    program = support.program(config, "matmul")
    return support.rows(program, "--repeat", 1, *args, env={**QUIET, **(env or {})}, **options)


def outcomes(rows):
    return {(row["status"], row["device_kind"]) for row in rows}


def assert_matches_numpy(folder, config, device, variant, kind, shape, env=None):
    size = "x".join(map(str, shape))
    case = ["--variant", variant, "--type", kind, "--size", size, "--time-limit", 100]
    rows = matmul(config, "--device", device, *case, "--dump", folder, env=env)
    assert {(row["status"], row["size"]) for row in rows} == {("ok", size)}, rows[0]["note"]
    a, b, c = (np.load(folder / f"{name}.npy") for name in "abc")
    m, n, k = shape
    assert (a.shape, b.shape, c.shape) == ((m, k), (k, n), (m, n))
    assert c.dtype == {"f32": np.float32, "f64": np.float64}[kind]
    allowed = 4 * np.sqrt(k) * np.finfo(c.dtype).eps
    a, b = a.astype(np.longdouble), b.astype(np.longdouble)
    assert np.all(np.abs(c - a @ b) <= allowed * np.sqrt(a**2 @ b**2))


def shapes(most):
    edges = [side for side in (1, 7, 8, 9, 63, 64, 65, 127, 128, 129, 256, 257) if side <= most]
    side = st.integers(1, most) | st.sampled_from(edges)
    return st.tuples(side, side, side)


TYPES = st.sampled_from(["f32", "f64"])
SEEDED = settings(max_examples=8, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize(
    ("config", "device", "variant"),
    [("gcc-host", "host", name) for name in HOST + support.LADDER]
    + [("clang-emulated", 0, name) for name in support.LADDER],
)
@SEEDED
@given(kind=TYPES, data=st.data())
def test_results_match_numpy(tmp_path_factory, config, device, variant, kind, data):
    shape = data.draw(shapes(12 if variant == "nested" else 260))
    assert_matches_numpy(tmp_path_factory.mktemp("dump"), config, device, variant, kind, shape)


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
@pytest.mark.parametrize("variant", ["simd", "blocked", "tuned", "pipelined"])
@SEEDED
@given(kind=TYPES, shape=shapes(300))
def test_gpu_results_match_numpy(tmp_path_factory, config, variant, kind, shape):
    folder = tmp_path_factory.mktemp("dump")
    assert_matches_numpy(folder, config, support.gpu(config), variant, kind, shape)


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
def test_gpu_rows_carry_their_proof(config):
    rows = matmul(config, "--device", support.gpu(config), "--size", "1,33x37x51")
    ran = [row for row in rows if row["variant"] != "openacc" or config == "gcc-nvptx"]
    assert outcomes(ran) == {("ok", "gpu")}
    assert all(row["device_uuid"].startswith("GPU-") for row in ran)


@pytest.mark.parametrize("isa", ["portable", "avx2", "avx512"])
@pytest.mark.parametrize(("kind", "shape"), [("f32", (13, 300, 530)), ("f64", (4100, 35, 260))])
def test_each_host_kernel_across_its_blocks(tmp_path, isa, kind, shape):
    env = {"OFFBENCH_ISA": isa}
    probe = support.run(
        support.program("gcc-host", "matmul"), "--size", 1, "--variant", "host-serial", env=env
    )
    if "this CPU runs up to" in probe.stderr:
        pytest.skip(f"this CPU has no {isa}")
    assert_matches_numpy(tmp_path, "gcc-host", "host", "host-tuned", kind, shape, env)


@pytest.mark.parametrize("shape", [(3, 5, 7), (1025, 9, 4), (8200, 3, 5)])
def test_the_pipeline_carries_every_panel(tmp_path, shape):
    """The matrices that it dumps are those after the timing with transfers."""
    assert_matches_numpy(tmp_path, "clang-emulated", 1, "pipelined", "f64", shape)


def test_the_list_has_every_rung():
    listed = support.run(support.program("gcc-host", "matmul"), "--list").stdout
    assert set(re.findall(r"^\S+", listed, re.MULTILINE)) >= {
        *HOST,
        *support.LADDER,
        *GPU_ONLY,
        "pipelined",
    }


def test_an_emulated_device_is_not_called_a_gpu():
    rows = matmul("clang-emulated", "--device", 2, "--size", "9x5x7")
    assert list(rows[0]) == list(COLUMNS)
    assert {row["device"] for row in rows} == {"2"}
    assert outcomes(row for row in rows if row["variant"] in support.LADDER) == {("ok", "emulated")}
    skipped = [row for row in rows if row["variant"] in GPU_ONLY]
    assert outcomes(skipped) == {("skipped", "emulated")}
    assert all(row["note"] and not row["value"] for row in skipped)


def test_a_kernel_that_falls_back_has_no_value(tmp_path):
    """GCC's runtime sees the GPU, finds no code for it in this build, and runs on the host."""
    plugin = support.program("gcc-nvptx", "matmul").parent / "lib"
    env = standin.Node(tmp_path).env
    env = {**env, "LD_LIBRARY_PATH": f"{env['LD_LIBRARY_PATH']}:{plugin}"}
    case = ["--variant", "collapse", "--size", 8]
    rows = matmul("gcc-host", "--device", 0, *case, env=env, expect=1)
    assert outcomes(rows) == {("fallback", "host")}
    assert not any(row["value"] for row in rows)
    assert {row["device"] for row in matmul("gcc-host", *case, env=env)} == {"host"}


def test_a_kernel_that_never_ran_is_not_ok(tmp_path):
    case = ["--device", 0, "--variant", "collapse", "--size", 8]
    rows = matmul("gcc-nvptx", *case, env=standin.Node(tmp_path).env, expect=1)
    assert outcomes(rows) == {("wrong", "")}
    assert not any(row["value"] for row in rows)


@pytest.mark.parametrize("variant", ["collapse", "simd", "shared", "blocked"])
def test_fewer_threads_than_asked_for(variant):
    case = ["--variant", variant, "--size", "130x70x19", "--teams", 1, "--threads", 64]
    rows = matmul("clang-emulated", "--device", 0, *case, env={"KMP_TEAMS_THREAD_LIMIT": "3"})
    assert outcomes(rows) == {("ok", "emulated")}
    assert {row["params"] for row in rows} == {"teams=1 threads=64"}
    assert all(int(row["threads"]) <= 3 for row in rows)


def test_a_full_team_takes_the_fast_path_of_blocked():
    case = ["--variant", "blocked", "--size", "130x132x24", "--teams", 1, "--threads", 128]
    rows = matmul("gcc-host", "--device", "host", *case, env={"OMP_NUM_THREADS": "128"})
    assert {(row["status"], row["threads"]) for row in rows} == {("ok", "128")}


def test_a_slow_variant_is_skipped_with_the_reason():
    case = ["--variant", "host-serial", "--size", 3000, "--type", "f32", "--time-limit", 0.5]
    rows = matmul("gcc-host", "--device", "host", *case)
    assert all(row["status"] == "skipped" and "too slow" in row["note"] for row in rows)


def test_the_seed_decides_the_inputs(tmp_path):
    inputs = []
    for index, seed in enumerate((5, 5, 6)):
        case = ["--variant", "host-serial", "--size", 40, "--type", "f64", "--seed", seed]
        matmul("gcc-host", *case, "--dump", tmp_path / "new" / str(index))
        inputs.append(np.load(tmp_path / "new" / str(index) / "a.npy"))
    assert np.array_equal(inputs[0], inputs[1])
    assert not np.array_equal(inputs[0], inputs[2])
    assert -1 <= inputs[0].min() < -0.9 < 0.9 < inputs[0].max() <= 1


def test_the_table_goes_with_a_csv_file(tmp_path):
    path = tmp_path / "out.csv"
    case = ["--variant", "collapse,host-naive", "--size", 16, "--repeat", 7, "--csv", path]
    result = support.run(support.program("clang-emulated", "matmul"), *case, env=QUIET)
    assert re.search(r"0 \(emulated\) +collapse .*x +\d+ x \d+ +ok", result.stdout)
    assert "using device 0" in result.stderr
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["metric"] for row in rows} == {"gflops", "gflops_with_transfer"}
    for row in rows:
        assert float(row["ci_low"]) <= float(row["value"]) <= float(row["ci_high"])
        assert row["samples"] == "7"
        assert row["flags"].startswith("'-")


def test_the_host_build_is_clean_under_sanitizers(tmp_path):
    flags = "EXTRA_CFLAGS=-O1 -fsanitize=address,undefined -fno-sanitize-recover"
    build = ["make", "CONFIG=gcc-host", "LABEL=asan", "PROGRAMS=matmul", flags]
    made = support.run(*build, cwd=support.ROOT, env={"MAKEFLAGS": ""}, timeout=900)
    assert made.returncode == 0, made.stderr
    try:
        program = support.program("gcc-host-asan", "matmul").rename(tmp_path / "matmul")
    finally:  # `make bench` would run any build that it finds
        support.run("rm", "-rf", support.BUILD / "gcc-host-asan")
    variants = ",".join(HOST[:3] + support.LADDER)
    case = ["--device", "host", "--variant", variants, "--size", "1,19x7x33,131x3x9", "--repeat", 1]
    assert outcomes(support.rows(program, *case, env=QUIET)) == {("ok", "host")}
