"""Leaves a Python that is too old for a newer one: from PATH, or else from conda-forge.

This and all that it imports run under Python 3.6.
"""

import contextlib
import os
import re
import signal
import sys
from pathlib import Path
from typing import Iterator, Sequence

from offbench.errors import OffbenchError
from offbench.toolchains import conda, store
from offbench.toolchains.store import OLDEST_PYTHON

_OLDEST = "{}.{}".format(*OLDEST_PYTHON)


def require_newer(arguments: Sequence[str], *, may_fetch: bool = True) -> None:
    """Under a Python that is too old, gives `arguments` to a newer one, or exits with one line."""
    if sys.version_info[:2] >= OLDEST_PYTHON:
        return
    _forget_this_python()
    try:
        python = str(next(filter(_is_new_enough, _on_path()), None) or _fetched(may_fetch))
        os.execv(python, [python, *arguments])
    except (OffbenchError, OSError) as error:
        sys.exit(
            f"offbench needs Python {_OLDEST} or later, but {sys.executable} is "
            f"{sys.version.split()[0]}, and PATH has none newer: {error}."
        )
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _is_new_enough(python: Path) -> bool:
    return store.python_version(python) >= OLDEST_PYTHON


def _on_path() -> Iterator[Path]:
    """In each folder the oldest comes first, as the likeliest to have the pinned libraries."""
    for folder in os.get_exec_path():
        with contextlib.suppress(OSError):
            found = (re.fullmatch(r"python3\.(\d+)", name) for name in os.listdir(folder or "."))
            minors = sorted(int(match.group(1)) for match in found if match)
            names = [f"python3.{minor}" for minor in minors if minor >= OLDEST_PYTHON[1]]
            yield from (Path(folder, name).absolute() for name in [*names, "python3", "python"])


def _forget_this_python() -> None:
    """Unsets what an environment module sets to lead this Python to its own libraries."""
    os.environ.pop("PYTHONHOME", None)
    own = re.compile(r"python{}\.{}\b".format(*sys.version_info))
    if "PYTHONPATH" in os.environ:
        folders = os.environ["PYTHONPATH"].split(os.pathsep)
        os.environ["PYTHONPATH"] = os.pathsep.join(f for f in folders if not own.search(f))


def _fetched(may_fetch: bool) -> Path:
    def starts(prefix: Path) -> bool:
        return _is_new_enough(prefix / "bin" / "python3")

    name, title = f"python-{_OLDEST}", f"Python {_OLDEST} (about 50 MB)"
    if not (may_fetch or store.is_complete(store.folder_of(name, starts))):
        raise OffbenchError("--help and --version fetch nothing, though a command would")
    advice = "load a module that has one, or put one on PATH"
    return conda.environment(name, title, [f"python={_OLDEST}"], advice, starts) / "bin" / "python3"
