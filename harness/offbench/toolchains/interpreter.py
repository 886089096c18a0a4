"""Leaves a Python that is too old for a newer one: from PATH, or else from conda-forge.

This and all that it imports run under Python 3.6, which can't read `store`. It keeps to the lock
that `store` uses.
"""

import contextlib
import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Dict, Iterator, Optional, Sequence, Tuple

from offbench import project
from offbench.errors import OffbenchError
from offbench.toolchains import conda_client, places

LEAST = (3, 11)
_LEAST_TEXT = "{}.{}".format(*LEAST)
_ADVICE = "Load a module that has one, or put one on PATH."
_PROGRAM = "bin/python3"
_PROBE_SECONDS = 60  # a cold start from a cluster's file system is slow


def is_too_old() -> bool:
    return sys.version_info[:2] < LEAST


def version_of(python: Path) -> Optional[Tuple[int, ...]]:
    """Its major and minor version, or None if it does not start."""
    command = [str(python), "-I", "-S", "-c", "import os, sys; print(*sys.version_info[:2])"]
    try:
        said = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_PROBE_SECONDS
        )
        return tuple(map(int, said.split())) or None
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def require_newer(arguments: Sequence[str], *, may_fetch: bool = True) -> None:
    """Under a Python that is too old, gives `arguments` to a newer one, or exits with one line."""
    if not is_too_old():
        return
    try:
        python = str(next(filter(_is_new_enough, _on_path()), None) or _fetched(may_fetch))
        os.execve(python, [python, *arguments], _without_this_python())
    except (OffbenchError, OSError) as error:
        sys.exit(
            f"offbench needs Python {_LEAST_TEXT} or later, but {sys.executable} is "
            f"{sys.version.split()[0]}, PATH has none newer, and none was fetched: {error}. "
            + _ADVICE
        )
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _is_new_enough(python: Path) -> bool:
    return (version_of(python) or ()) >= LEAST


def _on_path() -> Iterator[Path]:
    """In each folder the oldest comes first, as the likeliest to have the pinned libraries."""
    for folder in os.get_exec_path():
        with contextlib.suppress(OSError):
            found = (re.fullmatch(r"python3\.(\d+)", name) for name in os.listdir(folder or "."))
            minors = sorted(int(match.group(1)) for match in found if match)
            names = [f"python3.{minor}" for minor in minors if minor >= LEAST[1]]
            yield from (Path(folder, name).absolute() for name in [*names, "python3", "python"])


def _without_this_python() -> Dict[str, str]:
    """The environment, less what a module sets to lead this Python to its own libraries."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
    own = re.compile(r"python{}\.{}\b".format(*sys.version_info))
    if "PYTHONPATH" in env:
        folders = env["PYTHONPATH"].split(os.pathsep)
        env["PYTHONPATH"] = os.pathsep.join(folder for folder in folders if not own.search(folder))
    return env


def _fetched(may_fetch: bool) -> Path:
    def starts(prefix: Path) -> bool:
        return _is_new_enough(prefix / _PROGRAM)

    name = f"python-{_LEAST_TEXT}"
    prefix = places.of_tool(name, starts)
    if places.is_complete(prefix):
        return prefix / _PROGRAM
    if os.environ.get("FETCH") == "0":
        raise OffbenchError("FETCH=0")
    if not conda_client.create_command(prefix):
        raise OffbenchError("there is no micromamba, mamba or conda")
    if not may_fetch:
        raise OffbenchError("--help and --version fetch nothing, though a command would")
    lock = project.tools_folder() / "locks" / "conda"
    lock.parent.mkdir(parents=True, exist_ok=True)
    with lock.open("a") as file:
        with contextlib.suppress(OSError):  # Some cluster file systems have no locks.
            fcntl.flock(file, fcntl.LOCK_EX)
        prefix = places.of_tool(name, starts)
        if not places.is_complete(prefix):
            _create(prefix)
            if not starts(prefix):
                raise OffbenchError(f"{prefix / _PROGRAM} does not start on this machine")
            places.mark_complete(prefix)
    return prefix / _PROGRAM


def _create(prefix: Path) -> None:
    command = conda_client.create_command(prefix)
    title = f"Python {_LEAST_TEXT} (about 50 MB)"
    print(f"setup: fetching {title} from conda-forge into {prefix}", file=sys.stderr, flush=True)
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        subprocess.check_output(
            [*command, f"python={_LEAST_TEXT}"],
            env={**_without_this_python(), **conda_client.settings()},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
        )
    except subprocess.CalledProcessError as error:
        ending = " ".join(error.output.decode(errors="replace").strip().splitlines()[-3:])
        cause = " ".join(ending.split()) or f"exit code {error.returncode}"
        raise OffbenchError(f"{Path(command[0]).name} failed ({cause})") from error
