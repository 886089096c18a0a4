"""The MPI programs, built with MPICH and started by its mpirun."""

import sys

import pytest
import sites
import support
from cluster_jobs import BRIEFLY, BUILT, CONFIG, MATMUL, outcomes, rows_of, run_suite
from mpi import mpi_jobs
from own.test_cc_in_builds import MPI_SOURCE

from offbench.toolchains import apt


def test_summa_is_right_and_ranks_take_the_devices_in_turn(mpich, tree):
    done = mpich.run("mpirun", "-n", 3, *MATMUL, cwd=tree)
    rows = rows_of(done)
    assert outcomes(rows) == {("ok", "3")}
    assert {row["variant"] for row in rows} == {"summa", "no-overlap"}
    assert all(f"rank {rank} on node: device {rank}," in done.stderr for rank in range(3))


def test_exchange_names_mpich_and_skips_what_it_cannot_do(mpich, tree):
    command = (f"{BUILT}/mpi-exchange", "--size", "1,70001", "--variant", "staged,direct")
    rows = rows_of(mpich.run("mpirun", "-n", 2, *command, *BRIEFLY, cwd=tree))
    found = {(row["variant"], row["status"]) for row in rows}
    assert found == {("staged", "ok"), ("direct", "skipped")}
    assert all("transport=mpich" in row["params"].split() for row in rows)


def test_bind_gpu_and_footprint_know_its_local_rank(mpich, tree):
    command = (f"{BUILT}/bind-gpu", f"{BUILT}/footprint", "--size", "1MiB", "--csv", "-")
    done = mpich.run("CUDA_VISIBLE_DEVICES=4,5", "mpirun", "-n", 2, *command, cwd=tree)
    assert outcomes(rows_of(done)) == {("ok", "2")}
    assert all(f"bound=yes rank={rank}" in done.stdout for rank in range(2))


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [(("--sise", 8), 2, "'--sise' is not a flag"), (("--device", 9), 3, "device 9 was requested")],
)
def test_bad_input_is_refused_once(mpich, tree, flags, code, message):
    done = mpich.run("mpirun", "-n", 2, *MATMUL, *flags, cwd=tree)
    (said,) = mpi_jobs.complaints(done)
    assert (done.returncode, message in said) == (code, True)


def test_offbench_cc_behind_its_mpicc(mpich, tmp_path):
    root = sites.unpacked("mpich")
    (tmp_path / "m.c").write_text(MPI_SOURCE)
    compiler = f"MPICH_CC={sys.executable} {support.ROOT}/offbench cc --config {CONFIG}"
    headers, libraries = next(root.glob("usr/include/*/mpich")), apt.library_folders(root)[0]
    words = (root / "usr/bin/mpicc.mpich", f"-I{headers}", f"-L{libraries}", "m.c")
    done = mpich.run(compiler, "timeout", "-sKILL", 100, *words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert mpich.run("./a.out", cwd=tmp_path).stdout == "0\n"


def test_a_run_uses_its_mpirun(mpich, tree, tmp_path):
    assert outcomes(run_suite(mpich, tree, tmp_path)) == {("ok", "1"), ("ok", "3")}


def test_the_mpirun_of_another_mpi_gives_no_rows(mpich, tree):
    launcher = mpi_jobs.launcher(CONFIG)
    if "--oversubscribe" not in launcher:
        pytest.skip("the checkout's own MPI is not Open MPI")
    done = mpich.run(*launcher, "-n", 2, *MATMUL, cwd=tree)
    assert (done.returncode, done.stdout) == (2, "")
    assert "2 ranks" in done.stderr
