"""HPE Cray's MPI, whose `cc` links a GPU transport library that its `mpicc` leaves out."""

import os
import re
import shlex
from collections.abc import Sequence

from offbench.toolchains import caller, store

# Cray names its MPI after the compiler, as in libmpi_gnu_123 and libmpich_intel.
MPI_NAME = re.compile(r"mpi(ch)?_(cray|gnu|intel|nvidia|amd|aocc)")
TRANSPORT = "mpi_gtl_"
_ALSO_FOR_MPI = re.compile(rf"{TRANSPORT}\w+|xpmem|pmi2?")


def mpi_words() -> list[str]:
    """What `cc` passes for MPI alone, in the form of `mpicc -show`. Empty where it links none.

    The rest, such as LibSci and the compiler's own runtime, would not suit every config.
    """
    if "CRAYPE_VERSION" not in os.environ or not (cc := caller.real_compiler("cc")):
        return []
    try:
        printed = [store.output_of([cc, f"--cray-print-opts={it}"]) for it in ("cflags", "libs")]
    except store.UnavailableError:
        return []
    words = shlex.split(" ".join(printed))
    # Most libraries come as -Wl,--as-needed,-lNAME,--no-as-needed.
    names = [part[2:] for word in words for part in word.split(",") if part.startswith("-l")]
    mpi = [name for name in names if MPI_NAME.match(name)]
    if not mpi:
        return []
    headers = [word for word in words if word[:2] == "-I" and os.path.exists(f"{word[2:]}/mpi.h")]
    folders = [word for word in words if word.startswith("-L")]
    others = filter(_ALSO_FOR_MPI.fullmatch, names)
    return [*headers, *folders, *(f"-l{name}" for name in (*mpi, *others))]


def with_transport(words: Sequence[str]) -> list[str]:
    """`words` and the transport library of the craype-accel module that is loaded, if one is."""
    target = os.environ.get("CRAY_ACCEL_TARGET", "")
    named = (os.environ.get(f"PE_MPICH_GTL_{part}_{target}", "") for part in ("DIR", "LIBS"))
    words = [*words, *(shlex.split(" ".join(named)) or mpi_words())]
    linked = any(word.startswith(f"-l{TRANSPORT}") for word in words)
    if not linked and os.environ.get("MPICH_GPU_SUPPORT_ENABLED") == "1":
        store.say(
            "MPICH_GPU_SUPPORT_ENABLED=1 needs Cray's GPU transport library, but no module names "
            "one, so the MPI programs will abort. Load a craype-accel module and build again, or "
            "unset it."
        )
    return words
