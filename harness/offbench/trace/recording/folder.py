"""The folder in which processes keep their ledgers, and which of a job's ranks reports on them."""

import contextlib
import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from offbench.errors import UsageError
from offbench.trace.recording import launch

_PREFIX = ".offbench-trace-"
_LAUNCHERS = re.compile(r"(mpirun|mpiexec|srun|flux|prterun|aprun|jsrun)\b")
_SCHEDULER_JOBS = ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_URI")
_JOB_NAMES = (
    "PMIX_NAMESPACE",
    "OMPI_MCA_ess_base_jobid",
    "MPIRUN_ID",
    "PALS_APID",
    "FLUX_JOB_ID",
    "SLURM_JOB_ID",
    "SLURM_STEP_ID",
)
_GRACE_SECONDS = 1.0


@dataclass(frozen=True)
class RecordFolder:
    """`ranks` is 1 unless a launcher started `offbench trace` once for each rank."""

    path: Path
    rank: int = 0
    ranks: int = 1

    def claim_report(self, *, has_failed: bool) -> bool:
        """True for one rank: the last to end, or one that failed, since the rest will be killed."""
        try:
            (self.path / f"ended-{self.rank}").touch()
            deadline = time.monotonic() + _GRACE_SECONDS
            while has_failed and not self._have_all_ended() and time.monotonic() < deadline:
                time.sleep(0.05)
            if not (has_failed or self._have_all_ended()):
                return False
            (self.path / "reporter").mkdir()
        except FileNotFoundError:
            return False
        except FileExistsError:
            self._wait_for_report(60 if has_failed else 0)
            return False
        return True

    def _have_all_ended(self) -> bool:
        return sum(name.startswith("ended-") for name in os.listdir(self.path)) >= self.ranks

    def _wait_for_report(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.path.exists() and time.monotonic() < deadline:
            time.sleep(0.05)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def home_for(words: Sequence[str], ranks: int = 1) -> Path:
    """For a command's temporary files: the working folder, if other nodes may need them."""
    may_spread = _LAUNCHERS.match(Path(words[0]).name) or any(map(os.getenv, _SCHEDULER_JOBS))
    shares = (ranks > 1 or may_spread) and os.access(".", os.W_OK)
    return Path.cwd() if shares else Path(tempfile.gettempdir())


def create(words: Sequence[str], parent: Path | None) -> RecordFolder:
    """The ranks of a job share one."""
    rank, ranks = launch.place_in_job()
    parent = (parent or home_for(words, ranks)).absolute()
    try:
        if ranks <= 1:
            folder = RecordFolder(Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)))
        else:
            folder = RecordFolder(parent / f"{_PREFIX}{_job_name()}", rank, ranks)
            folder.path.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise UsageError(f"can't write in {parent}: {error.strerror}. Give --folder.") from error
    # A process that can't keep a record says so by renaming this file, which a full disk allows.
    with contextlib.suppress(OSError):
        (folder.path / "spare").touch()
    return folder


def _job_name() -> str:
    """The same for every rank of one launch. MPICH's has no name but its launcher's port."""
    parts = [str(os.getuid()), *(os.getenv(name, "") for name in _JOB_NAMES)]
    with contextlib.suppress(OSError):
        parent = Path(f"/proc/{os.getppid()}/cmdline").read_text(errors="replace")
        parts += re.findall(r"--control-port\0([^\0]+)", parent)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
