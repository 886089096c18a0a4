"""What `srun` needs to start a build's ranks as `mpirun` would."""

import os
import re

from offbench.run.process import Process
from offbench.toolchains import cray

# An allocation is there to be used whole, whatever its own count of tasks, and even from a shell
# that is itself a step.
_WITHIN_A_JOB = ("--overlap", "--overcommit")


def flags(srun: str, library: str) -> list[str]:
    """`library` is the name of the build's MPI, such as libmpi.so.40."""
    within = _WITHIN_A_JOB if "SLURM_JOB_ID" in os.environ else ()
    plugin = [] if _site_has_chosen() else _plugin(srun, library)
    return ["--kill-on-bad-exit", "--cpu-bind=none", "--export=ALL", *within, *plugin]


def _site_has_chosen() -> bool:
    if "SLURM_MPI_TYPE" in os.environ:
        return True
    settings = Process(["scontrol", "show", "config"], {}).output()
    return bool(re.search(r"^MpiDefault\s*= (?!none|\(null\))\S", settings, re.MULTILINE))


def _plugin(srun: str, library: str) -> list[str]:
    """With no plugin, each rank would take itself for the only one."""
    if cray.MPI_NAME.search(library):
        suited = ("cray_shasta", "pmi2")
    elif library.endswith(".so.12"):  # MPICH and those that share its ABI
        suited = ("pmi2", "pmix")
    else:
        suited = ("pmix", "pmi2")
    listing = Process([srun, "--mpi=list"], {})
    offered = (listing.output() + listing.messages).split()
    return [f"--mpi={name}" for name in suited if name in offered][:1]
