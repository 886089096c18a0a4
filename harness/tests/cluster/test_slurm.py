"""srun and the batch scripts, under a real Slurm on a site that has no mpirun."""

import json
import re
import shutil
import sys
import time
from pathlib import Path

import pytest
import standin
import support
from cluster_jobs import BUILT, CONFIG, MATMUL, outcomes, run_suite

from offbench.toolchains import mpi, store


@pytest.fixture
def site(slurm, mpich_module, tmp_path):
    """MPICH's libraries are in reach, and its programs are not."""
    return slurm.loading(tmp_path, mpich_module[1])


def bundled(tree, folder):
    """What a bundle has of the tree's harness and programs. Their mpirun stayed behind."""
    for name in ("harness/offbench", "configs/suites", "integrations"):
        shutil.copytree(tree / name, folder / name)
    for name in ("offbench", "VERSION"):
        shutil.copy(tree / name, folder)
    shutil.copytree(tree / BUILT, folder / BUILT, ignore=shutil.ignore_patterns("obj"))
    settings = folder / BUILT / "settings.json"
    moved = json.loads(settings.read_text()) | {"mpirun": str(folder / "gone" / "mpirun")}
    settings.write_text(json.dumps(moved))
    return folder


def test_a_bundle_runs_its_mpi_rows_through_srun(site, tree, tmp_path):
    rows = run_suite(site, bundled(tree, tmp_path / "bundle"), tmp_path)
    assert outcomes(rows) == {("ok", "1"), ("ok", "3")}


def test_open_mpi_runs_from_a_step_with_fewer_tasks_than_ranks(slurm, tmp_path):
    if not store.present(mpi.FETCHED) or shutil.which("mpicc"):
        pytest.skip("set-up did not fetch an MPI here")
    support.program(CONFIG, "mpi-matmul")
    step = ("srun", "--ntasks=1", "--cpus-per-task=2")
    rows = run_suite(slurm, bundled(support.ROOT, tmp_path / "bundle"), tmp_path, *step)
    assert outcomes(rows) == {("ok", "1"), ("ok", "3")}


def test_ranks_that_cannot_find_each_other_give_no_rows(site, tree):
    done = site.run("srun", "--mpi=none", "-n", 2, *MATMUL, cwd=tree)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--mpi" in done.stderr


@pytest.mark.parametrize(
    ("vendor", "cuda"), [("nvidia", ["0", "1", "2"]), ("amd", ["0", "0", "0"])]
)
def test_bind_gpu_narrows_the_lists_that_slurm_sets(site, tree, tmp_path, vendor, cuda):
    nvidia = vendor == "nvidia"
    env = standin.Node(tmp_path, 4).env if nvidia else standin.other_node(tmp_path, vendor, 4)
    show = 'echo "$SLURM_LOCALID $ROCR_VISIBLE_DEVICES $CUDA_VISIBLE_DEVICES"'
    driver = ("env", *(f"{name}={value}" for name, value in env.items()))
    command = (*driver, f"{BUILT}/bind-gpu", "sh", "-c", show)
    done = site.run("srun", "-n", 3, "--gpus=3", *command, cwd=tree)
    lines = [f"{rank} {rank} {cuda[rank]}" for rank in range(3)]
    assert sorted(done.stdout.splitlines()) == lines, done.stderr


def final_state(site, job, seconds=60):
    """`sbatch --wait` would look only every few seconds."""
    query = ("squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={job}")
    deadline = time.monotonic() + seconds
    while (state := site.run(*query).stdout.strip()).endswith("ING"):
        assert time.monotonic() < deadline, state
        time.sleep(0.2)
    return state


def batch_job(site, tree, log, *words, settings=()):
    """The job's number and final state."""
    done = site.run(*settings, "sbatch", "--parsable", f"--output={log}", *words, cwd=tree)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), final_state(site, done.stdout.strip())


def test_the_manuals_batch_script(site, tree, tmp_path):
    """It is cut down to one node, to emulated devices and to small sizes."""
    manual = (support.ROOT / "docs" / "scaling.md").read_text()
    (script,) = re.findall(r"```sh\n(#!/bin/bash\n#SBATCH.*?)```", manual, re.DOTALL)
    for asked, here in {
        "--nodes=2": "--nodes=1",
        "1 2 4 8": "1 2 4",
        "build/clang-nvptx": BUILT,
        "16384": "64 --repeat 1 --min-time 0",
        "64KiB,64MiB": "64KiB --repeat 1 --min-time 0",
    }.items():
        assert asked in script
        script = script.replace(asked, here)
    (tmp_path / "job.sh").write_text(script)
    log = tmp_path / "log"
    job, state = batch_job(site, tree, log, tmp_path / "job.sh", settings=["SLURM_MPI_TYPE=pmi2"])
    assert state == "COMPLETED", log.read_text()
    results = tree / "results" / f"slurm-{job}"
    for ranks in "124":
        rows = support.parse_csv((results / f"matmul-{ranks}.csv").read_text())
        assert outcomes(rows) == {("ok", ranks)}
    assert ("ok", "4") in outcomes(support.parse_csv((results / "exchange.csv").read_text()))
    assert "Strong" in log.read_text()


@pytest.mark.parametrize(
    ("least", "suite", "state", "said"),
    [
        (1e-6, "", "COMPLETED", "0 outliers among 4 devices on 1 node"),
        (1e6, "", "FAILED", "4 outliers among 4 devices on 1 node"),
        (1e-6, "absent.toml", "FAILED", "node wrote no results"),
    ],
)
def test_the_fleets_batch_script(slurm, tmp_path, least, suite, state, said):
    support.program(CONFIG, "stream")
    bundle, log = bundled(support.ROOT, tmp_path / "bundle"), tmp_path / "log"
    (bundle / "limits.toml").write_text(f'[[limit]]\nbenchmark = "stream"\nmin = {least}\n')
    words = ("integrations/fleet.sbatch", "--limits=limits.toml", "--threshold=5000")
    settings = (f"SUITE={suite}", f"PATH={Path(sys.executable).parent}:{slurm.env['PATH']}")
    assert batch_job(slurm, bundle, log, *words, settings=settings)[1] == state, log.read_text()
    assert said in log.read_text()
