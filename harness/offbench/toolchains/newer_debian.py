"""Compilers from a later release of Debian, made to start on this one.

They need a newer C library, so each gets its release's, and its programs are pointed at that.
"""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

from offbench.toolchains import apt, store

# What no compiler runs. The line editor is this system's, because a bundle carries it for libLLVM,
# and a later one needs a newer C library than anything else does.
_LEFT_OUT = re.compile(r"(lib)?python|lib[a-z]*san\d|libc6?-dev|libc-|lib(edit|tinfo|bsd|md)\d")


def unpacked(name: str, title: str, release: str, packages: Sequence[str]) -> Path:
    def fill(root: Path) -> None:
        apt.unpack(root, title, packages, release=release, left_out=_LEFT_OUT)
        _adapt(root)

    advice = f"load a module that has {title}, and name it in CC"
    return store.fetched(name, advice, fill, store.is_unmoved)


def glibc(root: Path) -> Path:
    return root / "glibc"


def loader(glibc: Path) -> Path:
    return next(glibc.glob("ld-linux*"))


def library_folders(root: Path) -> list[Path]:
    editor = apt.unpacked("libedit", "libedit", ["libedit2"], rpms=["libedit"])
    llvm = sorted(root.glob("usr/lib/llvm-*/lib"))
    return [*llvm, *apt.library_folders(root), *apt.library_folders(editor)]


def _adapt(root: Path) -> None:
    """The search path is written into the programs, since make and the shell could not share it."""
    tools = apt.unpacked("patchelf", "patchelf", ["patchelf"], rpms=["patchelf"])
    patchelf = tools / "usr" / "bin" / "patchelf"
    glibc(root).mkdir()
    common = root / "usr" / "lib" / f"{platform.machine()}-linux-gnu"
    for name in ("ld-linux*", *(f"lib{each}.so.?" for each in ("c", "m", "mvec", "dl", "rt"))):
        for file in common.glob(name):
            file.rename(glibc(root) / file.name)
    for name in ("libpthread.so.0", "libutil.so.1", "libresolv.so.2"):
        (common / name).rename(glibc(root) / name)
    path = os.pathsep.join(map(str, [glibc(root), *library_folders(root)]))
    for file in filter(_is_elf, root.glob("usr/**/*")):
        if re.match(r"lib(LLVM|clang)", file.name):  # A RUNPATH would hide the program's RPATH.
            store.output_of([patchelf, "--remove-rpath", file])
        elif os.access(file, os.X_OK) and ".so" not in file.name:
            store.output_of([patchelf, "--set-interpreter", loader(glibc(root)), file])
            store.output_of([patchelf, "--force-rpath", "--set-rpath", path, file])


def _is_elf(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    with file.open("rb") as start:
        return start.read(4) == b"\x7fELF"
