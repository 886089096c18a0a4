"""Finds a program's libraries as glibc's loader would, without `ldd`, which may run the file."""

import functools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from offbench.binaries import elf
from offbench.binaries.elf import Elf

_DEFAULT_FOLDERS = ["/lib64", "/usr/lib64", "/lib", "/usr/lib"]


@dataclass(frozen=True)
class Loaded:
    """A file, the folder that $ORIGIN means in it, and the file that asked for it."""

    file: Elf
    origin: Path
    parent: "Loaded | None" = None

    def find(self, name: str) -> "Loaded | None":
        """What this file gets when it needs `name`, or passes it to dlopen."""
        for path in self._candidates(name):
            try:
                found = elf.read(path)
            except elf.UnreadableError:
                continue
            if found.machine == self.file.machine:
                return Loaded(found, path.parent, self)
        return None

    def _candidates(self, name: str) -> list[Path]:
        if "/" in name:
            return [Path(path) for path in self._folders(name)]
        folders = [] if self.file.runpath else self._inherited_rpath()
        folders += self._folders(os.environ.get("LD_LIBRARY_PATH", "").replace(";", ":"))
        folders += self._folders(self.file.runpath)
        first, last = ([Path(f, name) for f in each] for each in (folders, _DEFAULT_FOLDERS))
        return first + _system_cache().get(name, []) + last

    def _inherited_rpath(self) -> list[str]:
        own = [] if self.file.runpath else self._folders(self.file.rpath)
        return own + (self.parent._inherited_rpath() if self.parent else [])

    def _folders(self, search_path: str) -> list[str]:
        folders = search_path.split(":") if search_path else []
        return [re.sub(r"\$ORIGIN|\$\{ORIGIN\}", lambda _: str(self.origin), f) for f in folders]


@dataclass
class Closure:
    """A program and all that loads with it, in order. `missing` says what is wrong with a name."""

    program: Loaded
    libraries: dict[str, Loaded] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)

    def named(self, start: str) -> Loaded | None:
        names = (name for name in self.libraries if Path(name).name.startswith(start))
        return self.libraries.get(next(names, ""))


def load(program: Elf) -> Closure:
    closure = Closure(Loaded(program, program.path.resolve().parent))
    for name in re.findall(r"[^: ]+", os.environ.get("LD_PRELOAD", "")):
        if found := closure.program.find(name):  # It then serves whoever needs its soname.
            closure.libraries[found.file.soname or name] = found
    queue = [closure.program, *closure.libraries.values()]
    for user in queue:
        for name in user.file.needed:
            if name in closure.libraries or name in closure.missing:
                continue
            if found := user.find(name):
                closure.libraries[name] = found
                queue.append(found)
            else:
                closure.missing[name] = f"{name} is not found"
        _check_versions(closure, user.file)
    return closure


def _check_versions(closure: Closure, user: Elf) -> None:
    for name, version in user.versions_needed:
        library = closure.libraries.get(name)
        if library and f"{version}\0".encode(errors="replace") not in library.file.names:
            closure.missing[name] = f"{library.file.path} is too old: it lacks {version}"


@functools.cache
def _system_cache() -> dict[str, list[Path]]:
    ldconfig = shutil.which("ldconfig", path="/sbin:/usr/sbin") or shutil.which("ldconfig")
    if not ldconfig:
        return {}
    listing = subprocess.run([ldconfig, "-p"], capture_output=True, check=False).stdout
    cache: dict[str, list[Path]] = {}
    for name, path in re.findall(r"^\s+(\S+) \(.*\) => (.+)$", os.fsdecode(listing), re.MULTILINE):
        cache.setdefault(name, []).append(Path(path))
    return cache
