"""The folder in which trials run, and the files that each one writes there."""

import contextlib
import os
import re
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from offbench.errors import UsageError
from offbench.words import bytes_text

MOST_BYTES, MOST_FILES = 1 << 30, 20_000
_OWN = ".offbench-"  # the start of the names of this project's temporary folders

_Listing = dict[Path, os.stat_result]  # by path within the folder


def _entries(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Each folder before what is in it. No link is followed."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(_OWN)]
        for path in (Path(parent, name) for name in (*folders, *files)):
            with contextlib.suppress(FileNotFoundError):
                yield path.relative_to(folder), path.lstat()


def _changed(before: _Listing, after: _Listing) -> list[Path]:
    def state(status: os.stat_result | None) -> object:
        if not status or stat.S_ISDIR(status.st_mode):
            return bool(status)
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    every = sorted(before.keys() | after.keys())
    return [path for path in every if state(before.get(path)) != state(after.get(path))]


class Workplace:
    """The working folder itself."""

    is_copy = False

    def __init__(self) -> None:
        self.original = self.path = Path.cwd()
        self._before: _Listing = {}

    def prepare(self) -> None:
        self._before = dict(_entries(self.path))

    def written(self) -> list[Path]:
        """What the trial since `prepare` made, changed or removed, by its path in the folder."""
        return _changed(self._before, dict(_entries(self.path)))

    def moved(self, text: str) -> str:
        """A word or a variable of the command, as a trial gets it."""
        return text

    def environment(self) -> dict[str, str]:
        """The variables that a trial gets with other values. A library stays where it is."""
        moved = {name: self.moved(value) for name, value in os.environ.items()}
        return {
            n: value for n, value in moved.items() if value != os.environ[n] and n != "LD_PRELOAD"
        }

    def users_path(self, path: Path) -> Path:
        is_inside = path.is_relative_to(self.path)
        return self.original / path.relative_to(self.path) if is_inside else path


class ScratchCopy(Workplace):
    """A copy of the working folder, which is as new for each trial.

    The folders above it are imitated with links, so that a path such as ../input still works.
    """

    is_copy = True

    def __init__(self, home: Path, otherwise: str = "") -> None:
        """`otherwise` is what the user can do if the folder can't be copied."""
        super().__init__()
        self._otherwise = otherwise
        self._source = self._listed()
        self.path = home / "root" / self.original.relative_to("/")
        self._is_fresh = False
        self.path.mkdir(parents=True)
        for real, imitation in zip(self.original.parents, self.path.parents, strict=False):
            with contextlib.suppress(PermissionError):
                for name in set(os.listdir(real)) - set(os.listdir(imitation)):
                    (imitation / name).symlink_to(real / name)
        logical = Path(os.environ.get("PWD", self.original))  # It may lead through a link.
        spellings = {
            self.original,
            logical if logical.resolve() == self.original else self.original,
        }
        either = "|".join(re.escape(str(each)) for each in spellings)
        self._absolute = re.compile(rf"(?<![\w./-])(?:{either})(?![\w.+-])")

    def _listed(self) -> _Listing:
        found, size = {}, 0
        for path, status in _entries(self.original):
            found[path] = status
            size += status.st_size
            if size > MOST_BYTES or len(found) > MOST_FILES:
                raise UsageError(
                    f"the extra runs use a copy of {self.original}, which has over "
                    f"{bytes_text(MOST_BYTES)} or {MOST_FILES:,} files. Start from a smaller "
                    f"folder{self._otherwise}."
                )
        return found

    def _copy(self, path: Path, status: os.stat_result) -> None:
        """A link that leads into the folder, however it gets there, leads into the copy."""
        source, copy = self.original / path, self.path / path
        if stat.S_ISDIR(status.st_mode):
            copy.mkdir()
        elif stat.S_ISLNK(status.st_mode):
            copy.symlink_to(self._within(Path(os.path.realpath(source))))
        elif stat.S_ISREG(status.st_mode):
            shutil.copy2(source, copy)

    def _within(self, path: Path) -> Path:
        is_inside = path.is_relative_to(self.original)
        return self.path / path.relative_to(self.original) if is_inside else path

    def prepare(self) -> None:
        if not self._is_fresh:
            shutil.rmtree(self.path)
            self.path.mkdir()
            for path, status in self._source.items():
                try:
                    with contextlib.suppress(FileNotFoundError):
                        self._copy(path, status)
                except OSError as error:
                    raise UsageError(
                        f"can't copy {path} to {self.path}: {error.strerror}. Set TMPDIR, or "
                        f"start from another folder{self._otherwise}."
                    ) from None
        self._is_fresh = False
        super().prepare()

    def written(self) -> list[Path]:
        found = super().written()
        self._is_fresh = not found
        return found

    def moved(self, text: str) -> str:
        moved = self._absolute.sub(lambda _: str(self.path), text)
        if moved == text and text.startswith("/"):
            real = Path(os.path.realpath(text))
            return str(self._within(real)) if real.is_relative_to(self.original) else text
        return moved
