"""A process reads its rank, and the number of ranks, from each launcher's variables."""

import os
import struct
import sys

import pytest
import support

SOURCES = ["harness/tests/mpi/place_in_job.c", "common/base/launcher.c", "common/base/text.c"]
SOURCES += ["common/base/message.c", "common/base/allocate.c"]

SLURM = "SLURM_JOB_ID=7 SLURM_LOCALID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_ID=0"
SHELL = f"{SLURM} SLURM_PTY_PORT=1"
PALS = "PALS_APID=a-b PALS_LOCAL_RANKID=1 PALS_RANKID=5 PALS_LOCAL_SIZE=4"


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    return support.compile_c(tmp_path_factory.mktemp("places") / "place", *SOURCES)


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        ("", (0, 0)),
        (
            f"{SHELL} MVP_COMM_WORLD_LOCAL_RANK=1 MVP_COMM_WORLD_RANK=5 MVP_COMM_WORLD_SIZE=8",
            (5, 8),
        ),
        (f"{SHELL} MPI_LOCALRANKID=1 PMI_RANK=5 PMI_SIZE=8", (5, 8)),
        ("PMI_RANK=5 PMI_SIZE=8", (5, 8)),
        (f"{PALS} PMI_SIZE=8", (5, 8)),
        (f"{PALS} PALS_APINFO=apinfo", (5, 12)),
        (f"{PALS} PALS_APINFO=absent PALS_RANKID=1", (1, 4)),
        (SLURM, (0, 4)),
        (SHELL, (0, 0)),
        (f"{SHELL} SLURM_STEP_ID=4294967290", (0, 0)),
        (f"{SHELL} {PALS} PALS_APID=7.0 PALS_APINFO=apinfo", (0, 0)),
        (f"{SHELL} SLURM_PROCID=2", (2, 4)),
        (f"{SHELL} SLURM_STEP_ID=1", (0, 4)),
    ],
)
def test_by_the_variables(places, tmp_path, monkeypatch, settings, place):
    (tmp_path / "apinfo").write_bytes(struct.pack("iNNNiNNiNNiNN", 5, *[99] * 9, 12, 99, 99))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(word.split("=") for word in settings.split()))
    assert tuple(map(int, support.run(places).stdout.split())) == place


@pytest.mark.parametrize(
    ("shell", "start", "count"),
    [("bash -i", "pty.spawn", 0), ("bash", "pty.spawn", 4), ("bash", "subprocess.run", 4)],
    ids=["from the interactive shell", "a rank on the terminal", "a rank of the shell's srun"],
)
def test_by_the_first_tasks_process(places, shell, start, count):
    task = [*f"env {SHELL} {shell}".replace("-i", "--norc -i").split(), "-c"]
    task.append(f"export SLURM_TASK_PID=$$; echo $('{places}'); '{places}'; true")
    program = f"import pty, subprocess; {start}({task!r})"
    done = support.run(sys.executable, "-c", program, input="", start_new_session=True)
    assert done.stdout.split()[-4:] == ["0", str(count)] * 2
