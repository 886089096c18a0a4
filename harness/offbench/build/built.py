"""A folder of built programs, and what it records of how they were made."""

import hashlib
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offbench import project

SETTINGS = "settings.json"
OBSTACLES = "obstacles.json"
COSTS = "costs.json"

Obstacle = tuple[str, str]  # The status and the note of the rows that stand in for a program's.


@dataclass(frozen=True)
class Build:
    """One config's programs: those in `folder`, and those built from the user's `own_folders`.

    `failure` says why none of the former built, and `lost` has the error of each that just failed.
    Where only some programs were `asked` for, the others may be out of date and count as absent.
    """

    config: str
    folder: Path
    failure: str = ""
    own_folders: tuple[Path, ...] = ()
    lost: tuple[tuple[str, str], ...] = ()
    asked: tuple[str, ...] | None = None

    def was_asked(self, name: str) -> bool:
        return self.asked is None or name in self.asked

    def complaints(self) -> list[str]:
        if self.failure:
            return [f"{self.config} did not build: {self.failure}"]
        return [f"{self.config}'s {name} did not build: {error}" for name, error in self.lost]

    def program(self, name: str) -> Path | None:
        """None if it is not built, or is left from before a change that did not build."""
        path = self._path(name)
        return path if self.was_asked(name) and path.is_file() and not self.obstacle(name) else None

    def obstacle(self, name: str) -> Obstacle | None:
        path = self._path(name)
        if noted := obstacles_in(path.parent).get(path.name):
            return noted
        return ("build-failed", self.failure) if self.failure else None

    def _path(self, name: str) -> Path:
        """A user's folder hides a shipped program of its name."""
        own = (own_program(self.folder, each) for each in self.own_folders if each.name == name)
        return next(own, self.folder / name)


def own_program(folder: Path, source: Path) -> Path:
    """Where a user's folder is built, under a name that is safe in make and in a shell."""
    name = re.sub(r"[^\w-]|^(?=-|(lib|obj|variants)$)", "_", source.name, flags=re.ASCII)
    return folder / "own-kernels" / f"{name}-{hashlib.sha256(bytes(source)).hexdigest()[:8]}" / name


def programs_of(build: Build) -> list[Path]:
    files = sorted(build.folder.glob("*"))
    return [file for file in files if file.is_file() and file.stat().st_mode & 0o100]


def _processor(program: Path) -> bytes:
    """An ELF header's e_machine. A script has none."""
    with program.open("rb") as file:
        header = file.read(20)
    return header[18:] if header.startswith(b"\x7fELF") else b""


def is_for_another_processor(build: Build) -> bool:
    own = _processor(Path(sys.executable))
    return any(_processor(program) not in (own, b"") for program in programs_of(build))


def settings_of(folder: Path) -> dict[str, str]:
    """What the build in a folder was made with."""
    return _record(folder / SETTINGS)


def obstacles_in(folder: Path) -> dict[str, Obstacle]:
    return {name: (o[0], o[1]) for name, o in _record(folder / OBSTACLES).items() if o}


def costs_in(folder: Path) -> dict[str, dict[str, float]]:
    """Each program's figures, by metric."""
    return _record(folder / COSTS)


def objects_of(program: Path) -> list[Path]:
    listed = program.with_name("obj") / f"{program.name}.objects"
    words = listed.read_text().split() if listed.exists() else []
    return [project.workspace() / word for word in words]


def write_record(file: Path, record: dict[str, Any]) -> None:
    """Replaces the file in one step, since another process may be reading it."""
    draft = file.with_name(f".{file.name}")
    draft.write_text(json.dumps(record, indent=1))
    draft.replace(file)


def _record(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_text()))
    except (OSError, ValueError):
        return {}
