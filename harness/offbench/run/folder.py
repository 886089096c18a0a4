"""The run folder: results.csv, run.json, and the record of progress that lets a run resume."""

import contextlib
import fcntl
import hashlib
import itertools
import json
import os
import time
from collections import Counter
from operator import attrgetter
from pathlib import Path
from typing import Any

from offbench import project
from offbench.errors import UsageError
from offbench.results import reader, writer
from offbench.results.row import COLUMNS, Row

RESULTS = "results.csv"
DESCRIPTION = "run.json"
PROGRESS = "progress.txt"
LOG = "log.txt"
REPORT = "report.html"

_measurement = attrgetter("variant", "type", "size", "params", "device", "metric", "status")


def _append(path: Path, text: str) -> None:
    """Appends all of `text` or none of it, so that a full disk leaves no half of a line."""
    data = text.encode(errors="replace")
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        try:
            while data:
                data = data[file.write(data) :]
        except BaseException:
            file.truncate(size)
            raise


def _whole_lines(path: Path) -> str:
    """The file's text, once a last line that a kill cut short is taken off it."""
    data = path.read_bytes()
    data = data[: data.rfind(b"\n") + 1]
    os.truncate(path, len(data))
    return data.decode(errors="replace")


def _new_folder(suite: str) -> Path:
    """A folder that is this run's alone, even if another starts in the same second."""
    project.results_folder().mkdir(parents=True, exist_ok=True)
    stem = project.results_folder() / f"{time.strftime('%Y%m%d-%H%M%S')}-{Path(suite).stem}"
    for attempt in itertools.count(1):
        path = stem if attempt == 1 else Path(f"{stem}-{attempt}")
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            break
    return path


def _point_latest_at(path: Path) -> None:
    link = path.with_name(f".latest-{path.name}")
    try:
        link.symlink_to(path.name)
        link.replace(path.with_name("latest"))
    except OSError:  # a file system without links, or a folder of that name: not worth the run
        link.unlink(missing_ok=True)


def write_description(path: Path, description: dict[str, Any]) -> None:
    draft = path / f".{DESCRIPTION}"
    try:
        draft.write_text(json.dumps(description, indent=2) + "\n")
        draft.replace(path / DESCRIPTION)
    finally:
        draft.unlink(missing_ok=True)


def start_run(output: Path | None, suite: str, description: dict[str, Any]) -> Path:
    """Makes the folder of a run in which no step is finished yet."""
    try:
        path = output or _new_folder(suite)
        path.mkdir(parents=True, exist_ok=True)
        (path / RESULTS).touch(exist_ok=False)
    except OSError as error:
        raise UsageError(
            f"can't start a run at {error.filename}: {error.strerror}. "
            "Give --output a new folder, or finish an earlier run with --resume."
        ) from None
    try:
        _append(path / RESULTS, writer.header_line())
        (path / PROGRESS).write_text("")
        write_description(path, description)
    except OSError as error:
        (path / RESULTS).unlink()
        raise UsageError(
            f"can't write to {path}: {error.strerror}. Make room, or use --output."
        ) from None
    if not output:
        _point_latest_at(path)
    return path


def _lock(path: Path) -> None:
    """The file stays open, and so locked, until the run ends."""
    results = os.open(path / RESULTS, os.O_RDWR)
    try:
        fcntl.flock(results, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UsageError(f"{path} is in use by a run that is still going.") from None
    except OSError:
        pass  # some cluster file systems have no locks


def _digest(job: str, launch: int) -> str:
    return hashlib.sha256(f"{launch} {job}".encode(errors="replace")).hexdigest()[:16]


class RunFolder:
    """Each line of progress.txt has a finished step, the count of rows by then, and its time."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.finished_rows: list[Row] = []
        self._steps: dict[str, list[Row]] = {}
        self._seconds: dict[str, float] = {}
        try:
            _lock(path)
            self._recover()
        except (OSError, ValueError) as error:
            raise UsageError(f"can't resume {path}: {error}") from None

    def _recover(self) -> None:
        progress = (self.path / PROGRESS).read_text().split("\n")[:-1]
        text = _whole_lines(self.path / RESULTS)
        self._columns = COLUMNS[: text.partition("\n")[0].count(",") + 1]  # an older run has fewer
        is_empty = text == writer.csv_line(self._columns)
        self.rows = [] if is_empty else reader.parse_rows(text, str(self.path / RESULTS))
        kept = 0
        for line in progress:
            digest, end, seconds = [*line.split(), "0"][:3]  # an older run has no times
            if int(end) > len(self.rows):
                break  # the node went down before these rows reached the disk
            self._close(digest, int(end), float(seconds))
            kept += len(line) + 1
        os.truncate(self.path / PROGRESS, kept)
        self._already_written = Counter(map(_measurement, self.rows[len(self.finished_rows) :]))

    def _close(self, step: str, end: int, seconds: float) -> list[Row]:
        self._seconds[step] = seconds
        self._steps[step] = self.rows[len(self.finished_rows) : end]
        self.finished_rows += self._steps[step]
        return self._steps[step]

    def add(self, row: Row) -> None:
        """Appends a row, unless this step wrote it before the run was interrupted."""
        if self._already_written[_measurement(row)]:
            self._already_written[_measurement(row)] -= 1
            return
        _append(self.path / RESULTS, writer.row_line(row, self._columns))
        self.rows.append(row)

    def log(self, text: str) -> None:
        _append(self.path / LOG, text)

    def rows_of(self, job: str, launch: int) -> list[Row] | None:
        """The rows of a finished step; None if it is still to do."""
        return self._steps.get(_digest(job, launch))

    def seconds_of(self, job: str, launch: int) -> float:
        """How long a step took; 0 if it never ran."""
        return self._seconds.get(_digest(job, launch), 0.0)

    def finish(self, job: str, launch: int, seconds: float) -> list[Row]:
        """Records that every row since the last step is this step's, and returns them."""
        step, seconds = _digest(job, launch), round(seconds, 3)
        _append(self.path / PROGRESS, f"{step} {len(self.rows)} {seconds}\n")
        self._already_written.clear()
        return self._close(step, len(self.rows), seconds)


def shown(path: Path) -> str:
    """The path as a user would type it here."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
