"""The tools folder: locks, commands, and fetches that either finish or leave nothing trusted."""

import contextlib
import fcntl
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from offbench import project
from offbench.errors import OffbenchError
from offbench.toolchains import caller, places


class UnavailableError(OffbenchError):
    """A tool is not here and could not be fetched. The message says what to install."""


_failed: dict[str, UnavailableError] = {}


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


def tool_lock(name: str) -> contextlib.AbstractContextManager[None]:
    return locked(project.notes_folder() / "locks" / name)


def output_of(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> str:
    """What a command prints. A failure is raised with the cause that the command gave."""
    name = Path(command[0]).name
    try:
        result = subprocess.run(
            command,
            env=caller.environment({"LC_ALL": "C", **(env or {})}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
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


def present(name: str) -> Path | None:
    """The folder of a tool whose fetch finished, by whichever path it was reached then."""
    folder = project.tools_folder() / name
    return folder if places.is_complete(folder) else None


def is_unmoved(folder: Path) -> bool:
    """What suits for a tool that has its own path written into it."""
    return not places.has_moved(folder)


def fetched(
    name: str,
    advice: str,
    fill: Callable[[Path], None],
    suits: Callable[[Path], bool] = places.is_complete,
) -> Path:
    """The folder of a tool, which `fill` makes afresh unless there is one that suits."""
    if places.is_complete(folder := places.of_tool(name, suits)):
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
        if not places.is_complete(folder := places.of_tool(name, suits)):
            shutil.rmtree(folder, ignore_errors=True)  # Nobody uses what has no stamp.
            fill(folder)
            places.mark_complete(folder)
    return folder
