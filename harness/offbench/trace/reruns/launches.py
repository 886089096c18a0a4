"""Runs a user's command again and again, each time with the same standard input."""

import contextlib
import os
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from offbench.errors import UsageError
from offbench.run import process
from offbench.trace import report
from offbench.trace.recording import folder, launch
from offbench.trace.report import TraceReport
from offbench.trace.reruns.workplace import Workplace


@dataclass(frozen=True)
class Launch:
    """`code` is negative for a signal, and None if time ran out. `ending` says that in words."""

    code: int | None
    seconds: float
    ending: str
    trace: TraceReport | None = None


class Launcher:
    """Keeps the last launch's `output` and `messages` in files of its own folder."""

    def __init__(self, own: Path) -> None:
        self.folder, self.output, self.messages = own, own / "output", own / "messages"
        self._input: Path | None = None
        self._offset = 0

    def run(
        self,
        words: Sequence[str],
        env: Mapping[str, str],
        *,
        traced: bool = False,
        limit: float | None = None,
        cwd: Path | None = None,
    ) -> Launch:
        """`env` is added to our own."""
        if not traced:
            return self._run(words, {**os.environ, **env}, limit, cwd)
        with self.recording(words, env, limit, cwd) as (done, records):
            if done.code != 0:
                return done
            program = (cwd or Path()) / words[0] if "/" in words[0] else launch.program_of(words)
            found = report.recorded(words, program, 0, done.seconds, records, hashing=False)
            return Launch(0, done.seconds, done.ending, found)

    @contextlib.contextmanager
    def recording(
        self, words: Sequence[str], env: Mapping[str, str], limit: float | None, cwd: Path | None
    ) -> Iterator[tuple[Launch, Path]]:
        """A traced launch, with the folder of its records."""
        records = folder.create(words, self.folder)
        try:
            tracing = launch.environment(records.path, events=False, hashing=False)
            yield self._run(words, {**tracing, **env}, limit, cwd), records.path
        finally:
            records.remove()

    def files(self, place: Workplace) -> dict[str, Path]:
        """All that the last launch wrote, by the names that messages give them."""
        files = {"its output": self.output, "its standard error": self.messages}
        return files | {f"its file {name}": place.path / name for name in place.written()}

    def hand_on_input(self) -> None:
        """What a pipe gave to the launches becomes this process's standard input."""
        if self._input == self.folder / "input":
            with self._input.open("rb") as file:
                os.dup2(file.fileno(), 0)

    def _run(
        self, words: Sequence[str], env: Mapping[str, str], limit: float | None, cwd: Path | None
    ) -> Launch:
        with (
            self._opened_input() as given,
            self.output.open("wb") as out,
            self.messages.open("wb") as err,
        ):
            files = {"stdin": given, "stdout": out, "stderr": err}
            try:
                code, seconds = process.timed(words, limit, env=env, cwd=cwd, **files)
            except OSError as error:
                raise UsageError(f"{words[0]} can't be run: {error.strerror}.") from error
        last = _end_of(self.messages) or (_end_of(self.output) if code else "")
        return Launch(code, seconds, process.Process(words, {}, code=code, messages=last).ending)

    @contextlib.contextmanager
    def _opened_input(self) -> Iterator[IO[bytes]]:
        """A pipe may never end, so the first launch reads it, and later ones get what had come."""
        if not self._input:
            self._input, self._offset = _file_behind_input()
        if self._input != _PIPE:
            with self._input.open("rb") as file:
                if self._offset:
                    file.seek(self._offset)
                yield file
            return
        self._input = self.folder / "input"
        reading, writing = os.pipe()
        with self._input.open("wb") as kept, open(reading, "rb") as given:
            # tee writes its standard output first, so the program reads nothing that is not kept.
            words = ["tee", f"/dev/fd/{writing}"]
            with subprocess.Popen(words, stdout=kept, pass_fds=[writing]) as tee:
                os.close(writing)
                try:
                    yield given
                finally:
                    tee.kill()


_PIPE = Path("|")


def _file_behind_input() -> tuple[Path, int]:
    """With the place to start from. A terminal gives nothing, since nobody sees a prompt."""
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return Path(os.devnull), 0
    if stat.S_ISREG(mode):
        return Path("/dev/stdin"), os.lseek(0, 0, os.SEEK_CUR)
    return _PIPE if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) else Path(os.devnull), 0


def _end_of(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - process.KEPT_BYTES, 0))
        return file.read().decode(errors="replace").strip()


@contextlib.contextmanager
def launcher(command: str, home: Path) -> Iterator[Launcher]:
    if launch.place_in_job()[1] > 1:
        raise UsageError(f"put the launcher inside the command, and not in front of `{command}`.")
    process.interrupt_on_signals()
    try:
        own = tempfile.TemporaryDirectory(prefix=".offbench-runs-", dir=home)
    except OSError as error:
        raise UsageError(f"can't write in {home}: {error.strerror}.") from error
    with own:
        yield Launcher(Path(own.name).resolve())


def interleaved(sides: int, rounds: int) -> list[tuple[int, int]]:
    """Each launch's round and side. Every second round runs backwards, which cancels a drift."""
    order = list(range(sides))
    return [(turn, side) for turn in range(rounds) for side in order[:: -1 if turn % 2 else 1]]
