"""The shared libraries that a build needs at run time, and its lib/ folder of links to them."""

import os
import re
import sys
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from offbench.toolchains import store

# Each node has its own C library and GPU driver, and another node's would not work there.
_FROM_THE_NODE = re.compile(
    r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|cuda|nvidia-ml)\.so|ld-linux|linux-vdso"
)

_PRINT_MAPS = "import ctypes, sys; ctypes.CDLL(sys.argv[1]); print(open('/proc/self/maps').read())"


def search_path(variable: str, folders: Sequence[str | Path]) -> dict[str, str]:
    """The setting that puts `folders` at the front of a variable such as PATH."""
    parts = [*map(str, folders), os.environ.get(variable, "")]
    return {variable: os.pathsep.join(filter(None, parts))}


def closure(binary: Path, folders: Sequence[str | Path] = (), glibc: str = "") -> dict[str, str]:
    """The path of each library that loading `binary` loads too, by the name that asks for it.

    `glibc` is the folder of a newer C library than this system's, if the binary needs one.
    """
    if glibc:
        loader, path = (
            next(Path(glibc).glob("ld-linux*")),
            os.pathsep.join(map(str, [glibc, *folders])),
        )
        listing = store.output_of([loader, "--library-path", path, "--list", binary])
    else:
        listing = store.output_of(["ldd", binary], search_path("LD_LIBRARY_PATH", folders))
    found = {}
    for name, path in re.findall(r"^\s*(\S+) => (.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
        # The node's C++ library is too old for a runtime that its C library is too old for.
        if _FROM_THE_NODE.search(name) and not (glibc and name.startswith("libstdc++")):
            continue
        if path == "not found":
            raise store.UnavailableError(f"{binary.name} needs {name}, which was not found")
        found[name] = os.path.realpath(path)
    return found


def with_closure(name: str, folders: Sequence[str | Path], glibc: str = "") -> dict[str, str]:
    """A library that is loaded at run time, from the first folder that has it, and its closure."""
    for folder in folders:
        if (path := Path(folder, name)).exists():
            return {**closure(path, folders, glibc), name: os.path.realpath(path)}
    raise store.UnavailableError(f"{name} was not found")


def system_folders(name: str) -> list[Path]:
    """The folder from which this system loads a library, or none if it can't."""
    try:
        command = [sys.executable, "-I", "-S", "-c", _PRINT_MAPS, name]
        maps = store.output_of(command, {"OPENBLAS_NUM_THREADS": "1"})
    except store.UnavailableError:
        return []
    stem = re.escape(name.partition(".so")[0])
    return [Path(path).parent for path in re.findall(rf" (/.*/{stem}[^/\n]*)", maps)[:1]]


def point(link: Path, target: str) -> None:
    """Makes or changes a link in one step, so that no running program finds it missing."""
    draft = link.with_name(f".{uuid.uuid4().hex}")
    draft.symlink_to(target)
    draft.replace(link)


def link_into(folder: Path, libraries: Mapping[str, str]) -> None:
    """Makes `folder` hold these links and no others. Right ones stay: programs may be running."""
    folder.mkdir(parents=True, exist_ok=True)
    links = {link.name: os.readlink(link) for link in folder.iterdir() if link.is_symlink()}
    for name in links.keys() - libraries.keys():
        (folder / name).unlink()
    for name, path in libraries.items():
        if links.get(name) != path:
            point(folder / name, path)
