"""The MPI to build with: the one on PATH, Cray's, or else conda-forge's Open MPI."""

import functools
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from offbench.toolchains import conda, cray, libraries, store

FETCHED = "openmpi-5.0"
_SPECS = ("openmpi=5.0.11",)


@dataclass(frozen=True)
class Mpi:
    compile_flags: list[str]
    link_flags: list[str]
    launcher: str
    library: str  # The name under which the programs ask for it, such as libmpi.so.40.


@functools.cache
def find() -> Mpi | None:
    try:
        if wrapper := shutil.which("mpicc"):
            try:
                return from_wrapper(Path(wrapper))
            except store.UnavailableError as error:
                store.say(f"{wrapper} is not usable: {error}")
        if words := cray.mpi_words():
            return _from_words(cray.with_transport(words), _launcher())
        folder = conda.environment(FETCHED, "Open MPI 5.0 (about 45 MB)", _SPECS, _advice())
        return from_wrapper(folder / "bin" / "mpicc")
    except store.UnavailableError as error:
        store.say(f"no MPI, so the MPI programs are not built. {error}")
        return None


def _advice() -> str:
    if shutil.which("apt-get"):
        return "apt install libopenmpi-dev, or load an MPI module"
    return (
        "load an MPI module (`module avail mpi`), or install the RPM openmpi-devel and then "
        "`module load mpi/openmpi-x86_64`"
    )


def under_prefix(program: Path) -> list[str]:
    """Starts a program of an Open MPI that is not where it was installed."""
    prefixes = [f"{part}_PREFIX={program.parents[1]}" for part in ("OPAL", "PRTE", "PMIX")]
    return ["env", *prefixes, str(program)]


def at_home(program: Path) -> list[str]:
    """Starts a program of any MPI, even the fetched one once the tools folder has another path."""
    return [str(program)] if store.is_unmoved(program.parent.parent) else under_prefix(program)


def from_wrapper(wrapper: Path) -> Mpi:
    """Takes the flags out of an mpicc, because each config has its own compiler."""
    words = shlex.split(store.output_of([*at_home(wrapper), "-show"]))
    launcher = _launcher(wrapper.parent)
    found = _from_words(words, launcher)
    if cray.MPI_NAME.search(found.library):
        return _from_words(cray.with_transport(words), launcher)
    return found


def _launcher(*first: Path) -> str:
    """Empty where there is none. A run then looks for the scheduler's."""
    search = libraries.search_path("PATH", first)["PATH"]
    return shutil.which("mpirun", path=search) or shutil.which("mpiexec", path=search) or ""


def _from_words(words: Sequence[str], launcher: str) -> Mpi:
    """Libraries are named by path: with -L, an OpenMP runtime beside MPI would be linked."""

    def values(option: str) -> list[str]:
        return list(dict.fromkeys(word[2:] for word in words if word.startswith(option)))

    if not any(Path(folder, "mpi.h").exists() for folder in [*values("-I"), "/usr/include"]):
        raise store.UnavailableError("its mpi.h is missing")
    # The relative path is where a bundle or an installation may carry the fetched Open MPI.
    link_flags = ["-Wl,--allow-shlib-undefined", "-Wl,-rpath,$ORIGIN/../../mpi/lib"]
    library = ""
    for name in values("-l"):
        paths = (Path(folder, f"lib{name}.so") for folder in values("-L"))
        path = next(filter(Path.exists, paths), None)
        flags = [str(path), f"-Wl,-rpath,{path.parent}"] if path else [f"-l{name}"]
        if name.startswith(cray.TRANSPORT):  # MPI looks it up at run time, and nothing calls it
            link_flags += ["-Wl,--push-state,--no-as-needed", *flags, "-Wl,--pop-state"]
            continue
        link_flags += flags
        if path and not library:
            library = re.sub(r"(\.so\.\d+).*", r"\1", path.resolve().name)
    return Mpi(
        compile_flags=[word for folder in values("-I") for word in ("-isystem", folder)],
        link_flags=link_flags,
        launcher=launcher,
        library=library,
    )
