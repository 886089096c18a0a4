"""Makes a bundle's programs start on a node with an older C library than this machine's."""

import functools
import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from offbench.toolchains import fetchable, libraries, newer_debian
from offbench.toolchains.fetchable import LLVM_LIBRARY

OLDEST_GLIBC = (2, 34)  # RHEL 9's

_LOADERS = {"x86_64": "/lib64/ld-linux-x86-64.so.2", "aarch64": "/lib/ld-linux-aarch64.so.1"}


@functools.cache
def _needs(file: Path) -> tuple[list[str], tuple[int, ...]]:
    """The libraries that it asks for, and the release of glibc."""
    from elftools.elf.elffile import ELFFile  # Set-up itself starts without any library.

    with file.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            return [], ()
        elf: Any = ELFFile(stream)
        dynamic, versions = map(elf.get_section_by_name, (".dynamic", ".gnu.version_r"))
        names = [tag.needed for tag in dynamic.iter_tags("DT_NEEDED")] if dynamic else []
        wanted = [v.name for _, each in versions.iter_versions() for v in each] if versions else []
    releases = (name.removeprefix("GLIBC_") for name in wanted if name.startswith("GLIBC_2"))
    return names, max((tuple(map(int, each.split("."))) for each in releases), default=())


def glibc_needed(files: Iterable[Path]) -> tuple[str, str]:
    """The newest release that any of them needs, and the name of one that does."""
    release, name = max((_needs(file)[1], file.name) for file in files)
    return ".".join(map(str, release)), name


def for_older_nodes(found: Mapping[str, Path]) -> dict[str, Path]:
    """A build's libraries by name. Of Debian 12's, only libLLVM needs more than RHEL 9 has."""
    if LLVM_LIBRARY not in found or _needs(found[LLVM_LIBRARY])[1] <= OLDEST_GLIBC:
        return dict(found)
    offered, llvms_own = {**found, **fetchable.older_llvm()}, libraries.closure(found[LLVM_LIBRARY])
    kept = [name for name in found if name not in llvms_own]
    for name in kept:
        kept += [each for each in _needs(offered[name])[0] if each in offered and each not in kept]
    return {name: offered[name] for name in kept}


def with_nodes_glibc(program: Path, glibc: str) -> bytes:
    """A program that was linked for a fetched C library, made to take the node's."""
    data, loader = program.read_bytes(), bytes(newer_debian.loader(Path(glibc)))
    data = data.replace(loader, _LOADERS[platform.machine()].encode().ljust(len(loader), b"\0"))
    folder = bytes(Path(glibc))
    return data.replace(folder, b"$ORIGIN/lib".ljust(len(folder), b"/"))
