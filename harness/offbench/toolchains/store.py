"""The tools folder, where a fetch either finishes or leaves nothing that will be used.

A tool whose fetch finished has a stamp, which holds the path that it was fetched to. It is never
removed or replaced, since another process or node may be using it. Where it does not suit, the
next of NAME, NAME-copy2, NAME-copy3 and so on is taken.

This runs under Python 3.6 too, to fetch a newer one.
"""

import contextlib
import fcntl
import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import (
    Callable,
    ContextManager,
    Dict,
    Iterator,
    Mapping,
    Optional,
    Sequence,
    Tuple,
    Union,
)

from offbench import project
from offbench.errors import OffbenchError
from offbench.toolchains import caller

OLDEST_PYTHON = (3, 11)

_STAMP = ".complete"
_START_SECONDS = 60  # for a Python: a cold start from a cluster's file system is slow


class UnavailableError(OffbenchError):
    """A tool is not here and could not be fetched. The message says what to install."""


_failed: Dict[str, UnavailableError] = {}


def say(message: str) -> None:
    print(f"setup: {message}", file=sys.stderr, flush=True)


def require_fetching(advice: str) -> None:
    if os.environ.get("FETCH") == "0":
        raise UnavailableError(f"FETCH=0, so nothing is fetched. To install it yourself: {advice}")


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds a lock that the system releases however this process ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another process that holds {path}")
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:
            pass  # Some cluster file systems have no locks, and one process alone needs none.
        yield


def tool_lock(name: str) -> ContextManager[None]:
    return locked(project.notes_folder() / "locks" / name)


def output_of(command: Sequence[Union[str, Path]], env: Optional[Mapping[str, str]] = None) -> str:
    """What a command prints. A failure is raised with the cause that the command gave."""
    name = Path(command[0]).name
    try:
        result = subprocess.run(  # noqa: UP022
            list(map(str, command)),
            env=caller.environment({"LC_ALL": "C", **(env or {})}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise UnavailableError(f"{name} could not be run: {error.strerror}") from error
    if result.returncode != 0:
        raise UnavailableError(_cause(result.stderr or result.stdout) or f"{name} failed")
    return result.stdout


def _cause(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"^E: |(error|fatal)\s*:", line, re.IGNORECASE)]
    return errors[0] if errors else " ".join(lines[-3:])


def python_version(python: Path) -> Tuple[int, ...]:
    """Its major and minor version, or nothing if it does not start."""
    command = [str(python), "-I", "-S", "-c", "import os, sys; print(*sys.version_info[:2])"]
    try:
        said = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_START_SECONDS
        )
        return tuple(map(int, said.split()))
    except (OSError, ValueError, subprocess.SubprocessError):
        return ()


def is_complete(folder: Path) -> bool:
    return (folder / _STAMP).exists()


def is_unmoved(folder: Path) -> bool:
    """False for a tool's folder to which the path of its fetch no longer leads."""
    try:
        return folder.samefile(os.fsdecode((folder / _STAMP).read_bytes()))
    except OSError:
        return not is_complete(folder)


def folder_of(name: str, suits: Callable[[Path], bool]) -> Path:
    """The first complete folder that suits, or else the one to fetch into."""
    names = itertools.chain([name], (f"{name}-copy{number}" for number in itertools.count(2)))
    folders = (project.tools_folder() / each for each in names)
    return next(folder for folder in folders if not is_complete(folder) or suits(folder))


def present(name: str) -> Optional[Path]:
    """The folder of a tool whose fetch finished, by whichever path it was reached then."""
    folder = project.tools_folder() / name
    return folder if is_complete(folder) else None


def tool_holding(file: Path) -> str:
    """The name of the tool in whose folder a file lies, or nothing."""
    tools = project.tools_folder()
    for folder in file.resolve().parents:
        if is_complete(folder) and folder == (tools / folder.name).resolve():
            return re.sub(r"-copy\d+$", "", folder.name)
    return ""


def fetched(
    name: str,
    advice: str,
    fill: Callable[[Path], None],
    suits: Callable[[Path], bool] = Path.is_dir,
) -> Path:
    """The folder of a tool, which `fill` makes afresh unless there is one that suits."""
    folder = folder_of(name, suits)
    if is_complete(folder):
        return folder
    require_fetching(advice)
    if name in _failed:
        raise _failed[name]
    try:
        return made(name, fill, suits)
    except UnavailableError as error:
        _failed[name] = UnavailableError(
            f"{name} could not be fetched ({error}). To install it yourself: {advice}"
        )
        raise _failed[name] from error


def made(name: str, fill: Callable[[Path], None], suits: Callable[[Path], bool]) -> Path:
    """As `fetched`, for a `fill` that needs no network."""
    with tool_lock(name):
        folder = folder_of(name, suits)
        if not is_complete(folder):
            shutil.rmtree(folder, ignore_errors=True)  # Nobody uses what has no stamp.
            fill(folder)
            if not suits(folder):
                raise UnavailableError(f"{folder} does not start on this machine")
            draft = folder / f"{_STAMP}.new"
            draft.write_bytes(bytes(folder))
            draft.replace(folder / _STAMP)
    return folder
