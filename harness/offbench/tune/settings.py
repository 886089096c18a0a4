"""The settings, the file that keeps them, and `--apply`, which must start quickly."""

import hashlib
import json
import os
import shutil
import signal
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from offbench.errors import UsageError
from offbench.trace.recording import launch

TEAMS = "teams"
_FORMAT = 1
_MOST_BYTES = 1 << 20

# Each setting's variable and value.
VARIABLES = {
    "polling": ("OFFBENCH_TUNE_POLL", "1"),
    "binding": ("OFFBENCH_TUNE_BIND", "1"),
    "pinning": ("OFFBENCH_TUNE_PIN", "1"),
    "helper-threads": ("LIBOMP_USE_HIDDEN_HELPER_TASK", "0"),
    "memory-pool": ("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", str(1 << 30)),
}


class Shape(NamedTuple):
    """For the region at this offset in the file of this name. With 0 threads, those stay."""

    file: str
    offset: int
    teams: int
    threads: int


class Setting(NamedTuple):
    name: str
    shapes: Sequence[Shape] = ()  # of `teams`


class Binary(NamedTuple):
    """A file with regions. `is_named` says that the command has it among its words."""

    path: str
    sha256: str
    is_named: bool


def environment(settings: Iterable[Setting], folder: Path, **probes: int) -> dict[str, str]:
    """`probes` are more of the library's variables. `folder` may get a link to the library."""
    env = {launch.SETTING + name.upper(): str(value) for name, value in probes.items()}
    for name, shapes in settings:
        lines = "".join(f"{s.offset} {s.teams} {s.threads} {s.file}\n" for s in shapes)
        env.update([(f"{launch.SETTING}SHAPES", lines) if name == TEAMS else VARIABLES[name]])
    needs_library = any(name.startswith(launch.SETTING) for name in env)
    return env | (launch.preloading(folder) if needs_library else {})


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _files_among(words: Sequence[str]) -> list[Path]:
    return [Path(found).resolve() for found in map(shutil.which, words) if found]


def binary(path: Path, words: Sequence[str]) -> Binary:
    return Binary(str(path), _digest(path), path in _files_among(words))


def save(path: Path, settings: Sequence[Setting], binaries: Sequence[Binary]) -> None:
    record = {
        "offbench_tune": _FORMAT,
        "binaries": [each._asdict() for each in binaries],
        "settings": [
            {"name": name, "regions": [shape._asdict() for shape in shapes]}
            for name, shapes in settings
        ],
    }
    path.write_text(json.dumps(record, indent=2) + "\n")


def _shape(said: dict[str, Any]) -> Shape:
    shape = Shape(**said)
    numbers = shape.offset, shape.teams, shape.threads
    is_whole = all(type(number) is int and number >= 0 for number in numbers)
    if not is_whole or max(numbers[1:]) >= 1 << 31 or not shape.file.isprintable():
        raise ValueError(f"{json.dumps(said)} is no region's setting")
    return shape


def _load(path: Path) -> tuple[list[Setting], list[Binary]]:
    try:
        with path.open("rb") as file:
            record = json.loads(file.read(_MOST_BYTES))
        if record["offbench_tune"] != _FORMAT:
            raise ValueError("it is of a newer format")
        settings = [Setting(s["name"], list(map(_shape, s["regions"]))) for s in record["settings"]]
        for name in {setting.name for setting in settings} - {*VARIABLES, TEAMS}:
            raise ValueError(f"there is no setting {name!r}")
        said = record["binaries"]
        return settings, [Binary(str(b["path"]), str(b["sha256"]), b["is_named"]) for b in said]
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        why = error if isinstance(error, ValueError) else "it lacks their fields"
        raise UsageError(f"{path} is not what `offbench tune -o` saves: {why}.") from error


def _found(wanted: Binary, words: Sequence[str], saved: Path) -> Path:
    """One that the command named may have been moved or renamed since."""
    candidates = _files_among(words) if wanted.is_named else [Path(wanted.path)]
    for path in candidates:
        if _digest(path) == wanted.sha256:
            return path
    how = "the command runs no such file" if wanted.is_named else "that has changed or is gone"
    raise UsageError(
        f"{saved} is for the binary {wanted.path} as it was when it was tuned, and {how}. "
        "Run `offbench tune` again."
    )


def apply(path: Path, words: Sequence[str]) -> NoReturn:
    """Becomes the command, so that its input, output, signals and exit code are its own."""
    settings, binaries = _load(path)
    names = {Path(each.path).name: _found(each, words, path).name for each in binaries}
    settings = [
        Setting(name, [shape._replace(file=names.get(shape.file, shape.file)) for shape in shapes])
        for name, shapes in settings
    ]
    env = os.environ | environment(settings, path.resolve().parent)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(words[0], list(words), env)
    except OSError as error:
        raise UsageError(f"{words[0]} can't be run: {error.strerror}.") from error
