"""A threaded OpenBLAS comes first, and one with other threads than a variant's gives no share."""

import re
import shutil

import pytest
import support
from standin_libraries import shared_library

from offbench.toolchains import openblas, store

FILES = {"plain": "libopenblas.so.0", "link": "libopenblas.so", "p": "libopenblasp.so.0"}
FILES |= {"o": "libopenblaso.so.0", "bundled": "libopenblas-bundled.so"}
THREE = {"OMP_NUM_THREADS": "3"}


def install(folder, threaded, most=64):
    """Every name, so that no real library is found. Those not in `threaded` are serial."""
    for name, file in FILES.items():
        threading = 0 if name not in threaded else 2 if name == "o" else 1
        macros = {"NAME": f'"{name}"', "THREADING": threading}
        macros["MOST_THREADS"] = most if threading else 1
        shared_library(folder / "lib" / file, "openblas_standin.c", "-lgomp", **macros)


def matmul(folder):
    """A copy of the program, which looks in `folder`/lib first."""
    program = shutil.copy(support.program("gcc-host", "matmul"), folder)
    return [program, "--device", "host", "--size", 24, "--type", "f64", "--repeat", 3]


@pytest.mark.parametrize(
    "threaded", [["plain", "p"], ["p", "o", "bundled"], ["o", "bundled"], ["bundled"]], ids=str
)
def test_the_first_threaded_build_is_loaded(tmp_path, threaded):
    install(tmp_path, threaded)
    row = support.rows(*matmul(tmp_path), "--variant", "openblas", env=THREE)[0]
    assert (row["note"], row["threads"]) == (f"OpenBLAS {threaded[0]}, Standin kernel", "3")


def test_an_openmp_build_leaves_the_other_variants_their_threads(tmp_path):
    install(tmp_path, ["o"], most=2)
    rows = support.rows(*matmul(tmp_path), "--variant", "openblas,collapse", env=THREE)
    used = {(row["variant"], int(row["teams"]) * int(row["threads"])) for row in rows}
    assert used == {("openblas", 2), ("collapse", 3)}


@pytest.mark.parametrize("threaded", [[], ["p"]], ids=str)
def test_the_programs_table_has_shares_only_of_equal_threads(tmp_path, threaded):
    install(tmp_path, threaded)
    variants = ["host-serial", "host-tuned", "openblas"]
    text = support.run(*matmul(tmp_path), "--variant", ",".join(variants), env=THREE).stdout
    with_share = re.findall(r"^\s*host\s+(\S+).*\d%", text, re.MULTILINE)
    assert with_share == [name for name in variants if threaded or name != "host-tuned"]
    for remark in ("differ: OpenBLAS had 1, and host-tuned 3.", "a serial build"):
        assert (remark in text) == (not threaded)


@pytest.mark.parametrize(
    ("threaded", "can_fetch", "chosen"),
    [
        (["plain", "p"], True, "lib/libopenblas.so.0"),
        (["p", "o"], True, "lib/libopenblasp.so.0"),
        (["o"], True, "lib/libopenblaso.so.0"),
        ([], True, "fetched/libopenblas.so.0"),
        ([], False, "lib/libopenblas.so.0"),
    ],
)
def test_set_up_prefers_a_threaded_build(
    tmp_path, monkeypatch, capsys, threaded, can_fetch, chosen
):
    def fetch():
        if not can_fetch:
            raise store.UnavailableError("no apt")
        shared_library(tmp_path / "fetched" / openblas.NAME, "openblas_standin.c")
        return [tmp_path / "fetched"]

    install(tmp_path, threaded)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "lib"))
    monkeypatch.setattr(openblas, "_fetched_folders", fetch)
    found = openblas.find.__wrapped__()
    assert {k: v for k, v in found.items() if "blas" in k} == {
        openblas.NAME: str(tmp_path / chosen)
    }
    assert ("serial build" in capsys.readouterr().err) == (not can_fetch)
