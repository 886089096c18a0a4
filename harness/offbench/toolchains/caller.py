"""Keeps set-up apart from a user's build that calls it, and from calling itself.

Such a build may name `offbench cc` as its compiler in any variable, or put a wrapper for it on
PATH under a compiler's name. This runs under Python 3.6 too.
"""

import os
import shutil
import subprocess
from typing import Dict, Mapping, Optional, Sequence

from offbench.errors import UsageError

# Set for every command that offbench starts to find, try or call a compiler.
INSIDE = {"OFFBENCH_INSIDE_COMPILER": "1"}

# A compiler ignores this argument, and it reaches `offbench cc` even through `env -i`.
_QUESTION = "-DOFFBENCH_ASKS_WHO_THIS_IS"
_ANSWER = "offbench cc was started by the compiler that offbench had called"

_STEERS_MAKE = """MAKEFLAGS GNUMAKEFLAGS MFLAGS MAKEOVERRIDES MAKEFILES MAKELEVEL MAKE_RESTARTS
    MAKE MAKECMDGOALS MAKEFILE_LIST VPATH GPATH"""
_STEERS_COMPILING = """CC CXX FC F77 F90 CPP CFLAGS CXXFLAGS FFLAGS FCFLAGS CPPFLAGS LDFLAGS LDLIBS
    DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES"""
_CALLERS_OWN = frozenset(f"{_STEERS_MAKE} {_STEERS_COMPILING}".split())


def environment(settings: Optional[Mapping[str, str]] = None) -> Dict[str, str]:
    """For one of set-up's commands: this process's, less what a caller's build sets."""
    kept = {name: value for name, value in os.environ.items() if name not in _CALLERS_OWN}
    return {**kept, **INSIDE, **(settings or {})}


def refuse_to_nest(arguments: Sequence[str]) -> None:
    """For `offbench cc`, before it starts anything."""
    if _QUESTION in arguments or any(name in os.environ for name in INSIDE):
        raise UsageError(
            f"{_ANSWER}, and would call itself without end. Name a real compiler in OFFBENCH_CC, "
            "or take the wrapper off PATH."
        )


def is_offbench(command: Sequence[str]) -> bool:
    """Whether a compiler's command leads to `offbench cc`, through any number of wrappers."""
    try:
        done = subprocess.run(
            [*command, _QUESTION, "--version"],
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    except OSError:
        return False
    return _ANSWER.encode() in done.stdout


def real_compiler(name: str, path: Optional[str] = None) -> Optional[str]:
    """As `shutil.which`, but it passes over those that lead to `offbench cc`."""
    folders = os.get_exec_path() if path is None else path.split(os.pathsep)
    found = dict.fromkeys(shutil.which(name, path=folder or os.curdir) for folder in folders)
    return next((each for each in found if each and not is_offbench([each])), None)
