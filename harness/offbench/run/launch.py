"""The command that starts a job, under an MPI launcher where it has ranks."""

import functools
import os

from offbench.build import builds
from offbench.build.built import Build, Obstacle, settings_of
from offbench.run import queries, slurm
from offbench.run.job import Job
from offbench.run.process import Process
from offbench.run.targets import HOST

NO_MPI = "no MPI was found: load an MPI module, or let make fetch Open MPI"

# Open MPI refuses more ranks than cores, and pins each of a few ranks to a single core, which
# would leave a rank's OpenMP threads to share it.
OPEN_MPI_FLAGS = ("--oversubscribe", "--bind-to", "none")
OPEN_MPI_AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@functools.cache
def _default_launcher(build: Build) -> tuple[str, ...]:
    launcher = builds.mpi_launcher(build) or []
    if launcher and os.path.basename(launcher[0]) == "srun":
        return (*launcher, *slurm.flags(launcher[0], settings_of(build.folder).get("libmpi", "")))
    version = Process([*launcher, "--version"], {}).output() if launcher else ""
    is_open_mpi = "open-mpi" in version or "Open MPI" in version or "OpenRTE" in version
    return (*launcher, *(OPEN_MPI_FLAGS if is_open_mpi else ()))


def _launcher(job: Job) -> list[str]:
    words = job.entry.launcher or _default_launcher(job.target.build)
    if words and not any("{ranks}" in word for word in words):
        words = (*words, "-n", "{ranks}")
    return [word.replace("{ranks}", str(job.ranks)) for word in words]


def _mpi_environment(job: Job) -> dict[str, str]:
    env = dict(OPEN_MPI_AS_ROOT) if os.geteuid() == 0 else {}
    if not job.entry.launcher and "OMP_NUM_THREADS" not in os.environ:
        # Unbound ranks would each start a thread on every core.
        env["OMP_NUM_THREADS"] = str(max(1, len(os.sched_getaffinity(0)) // job.ranks))
    return env


def command(job: Job) -> Process | Obstacle:
    entry, target = job.entry, job.target
    if obstacle := job.obstacle:
        return obstacle
    launcher = _launcher(job) if job.ranks else []
    if job.ranks and not launcher:
        return "skipped", NO_MPI
    if entry.wrapper and job.ranks and job.device_flag.isdecimal() and target.gpu_count > 1:
        return "skipped", f"{entry.wrapper} chooses each rank's GPU: leave out --device N"
    names = [name for name in (entry.wrapper, entry.program) if name]
    for name in names:
        if not target.program(name):
            cause = ", which needs MPI" if job.ranks else ""
            return "skipped", f"{target.config} has not built {name}{cause}"
    words = [*(str(target.program(name)) for name in names), *job.arguments()]
    env = _mpi_environment(job) if job.ranks else dict(queries.ALONE)
    if job.device_flag == HOST and "OMP_TARGET_OFFLOAD" not in os.environ:
        env |= queries.WITHOUT_GPUS  # under MANDATORY, a runtime with no device would abort
    launcher += entry.launcher_args if job.ranks else ()
    return Process([*launcher, *words], env | entry.env, job.timeout)
