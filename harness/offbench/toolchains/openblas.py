"""The OpenBLAS that matmul loads, as the CPU's reference."""

import functools
import sys
from pathlib import Path

from offbench.toolchains import apt, libraries, store

NAME = "libopenblas.so.0"
# RHEL gives the plain name to its serial build, and adds p for POSIX threads or o for OpenMP.
_SYSTEM_NAMES = (NAME, "libopenblasp.so.0", "libopenblaso.so.0")
_PRINT_THREADING = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).openblas_get_parallel())"


@functools.cache
def find() -> dict[str, str]:
    """An OpenBLAS under `NAME`, with its closure, or nothing.

    It is a threaded one of the system's, else the distribution's, else the system's serial one.
    """
    try:
        for name in filter(_is_threaded, _SYSTEM_NAMES):
            if found := _of_the_system(name):
                return found
        return libraries.with_closure(NAME, _fetched_folders())
    except store.UnavailableError as error:
        if serial := _of_the_system(NAME):
            store.say(f"OpenBLAS is a serial build, so threaded variants get no share. {error}")
        else:
            store.say(f"no OpenBLAS, so its rows will be skipped. {error}")
        return serial


def _is_threaded(name: str) -> bool:
    command = [sys.executable, "-I", "-S", "-c", _PRINT_THREADING, name]
    try:
        return store.output_of(command, {"OPENBLAS_NUM_THREADS": "1"}).strip() != "0"
    except store.UnavailableError:
        return False


def _of_the_system(name: str) -> dict[str, str]:
    try:
        found = libraries.with_closure(name, libraries.system_folders(name))
    except store.UnavailableError:
        return {}
    return {NAME if key == name else key: path for key, path in found.items()}


def _fetched_folders() -> list[Path]:
    root = apt.unpacked("openblas", "OpenBLAS", ["libopenblas0-pthread"], rpms=["openblas-threads"])
    folders = apt.library_folders(root)
    return [folder / "openblas-pthread" for folder in folders] + folders
