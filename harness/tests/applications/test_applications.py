"""The seven application kernels as they are built. test_contract.py plants faults in them."""

import json

import pytest
import sabotage
import support
from application_cases import SIZES, all_ok, outcomes, run

from offbench.results.row import UNSUPPORTED

every_program = pytest.mark.parametrize("name", SIZES)
ON_CPU = [("clang-emulated", "1"), ("gcc-host", "host")]


def variants(config, name):
    return json.loads(support.run(support.program(config, name), "--describe").stdout)["variants"]


@every_program
def test_the_variants_have_the_shared_names(name):
    described = variants("gcc-host", name)
    names = [variant["name"] for variant in described]
    assert [n for n in names if n != "array-reduction"][:5] == [
        "host",
        "plain",
        "standard",
        "tuned",
        "cuda",
    ]
    assert set(names[names.index("cuda") + 1 :]) <= {"cuda-tuned", "cub", "cusparse", "cublas"}
    assert [v["name"] for v in described if v["reference"]] == names[names.index("cuda") :]


@every_program
@pytest.mark.parametrize(("config", "device"), ON_CPU)
def test_odd_sizes_are_right(name, config, device):
    args = ("--device", device, "--size", SIZES[name], "--seed", 77)
    rows = run(support.program(config, name), *args, "--variant", "host,plain,standard")
    lacking = [row for row in rows if row["status"] == "skipped"]
    assert all("scan directive" in row["note"] for row in lacking)
    assert all_ok([row for row in rows if row not in lacking], "host", "plain", "standard"), (
        outcomes(rows)
    )


@every_program
@pytest.mark.parametrize(("teams", "threads"), [(1, 2), (5, 1)])
def test_any_geometry_is_right(name, teams, threads):
    args = ("--size", SIZES[name], "--teams", teams, "--threads", threads, "--type", "f32")
    rows = run(
        support.program("clang-emulated", name), "--device", 1, "--variant", "standard", *args
    )
    assert all_ok(rows, "standard"), outcomes(rows)


@every_program
@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
def test_every_variant_is_right_on_a_gpu(name, config):
    args = ("--device", support.gpu(config), "--size", SIZES[name])
    rows = run(support.program(config, name), *args)
    if (name, config) == ("scan", "clang-nvptx"):  # It tries the directive, which may not link.
        plain = [
            row for row in rows if row["variant"] == "plain" and row["status"] == "build-failed"
        ]
        assert all(row["note"].startswith(UNSUPPORTED) for row in plain)
        rows = [row for row in rows if row not in plain]
    assert {key[1] for key in outcomes(rows)} <= {"ok", "skipped"}, outcomes(rows)
    assert {row["device_kind"] for row in rows if row["status"] == "ok"} == {"gpu"}
    assert ("standard", "ok") in outcomes(rows)


def test_an_output_larger_than_the_window_is_checked_to_its_end():
    args = ("--device", 1, "--variant", "standard", "--type", "f64", "--size", 5_000_001)
    program = support.program("clang-emulated", "scan")
    assert all_ok(run(program, *args), "standard")
    (row,) = run(program, *args, env=sabotage.planted("nan"))
    assert row["status"] == "wrong"


@pytest.mark.parametrize(
    ("name", "args", "said"),
    [
        ("stencil", ("--size", "8x8"), "NXxNYxNZ"),
        ("stencil", ("--size", "3000"), "2^34 cells"),
        ("batched", ("--size", "10x33"), "a side from 1 to 32"),
        ("reduce", ("--operation", "sum,max"), "sum, argmax or rows"),
        ("reduce", ("--columns", "0"), "--columns"),
        ("histogram", ("--keys", "zipf"), "uniform or skewed"),
        ("spmv", ("--rows", "5"), "regular, skewed, fem or power-law"),
        ("spmv", ("--size", str(1 << 27)), "67108864"),
    ],
)
def test_bad_input_says_what_is_allowed(name, args, said):
    done = support.run(support.program("gcc-host", name), "--device", "host", *args)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_more_bodies_than_the_host_can_check_are_skipped_at_once():
    args = ("--device", "host", "--size", 3_000_000, "--type", "f32")
    (row,) = run(support.program("gcc-host", "nbody"), *args, timeout=10)
    assert (row["status"], "checking every pair" in row["note"]) == ("skipped", True)
