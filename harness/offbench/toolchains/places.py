"""Where each tool lies in the tools folder. This runs under Python 3.6 too.

A tool whose fetch finished has a stamp, which holds the path that it was fetched to. It is never
removed or replaced, since another process or node may be using it. Where it does not suit, the
next of NAME, NAME-copy2, NAME-copy3 and so on is taken.
"""

import itertools
import os
import re
from pathlib import Path
from typing import Callable

from offbench import project

_STAMP = ".complete"


def of_tool(name: str, suits: Callable[[Path], bool]) -> Path:
    """The first complete folder that suits, or else the one to fetch into."""
    names = itertools.chain([name], (f"{name}-copy{number}" for number in itertools.count(2)))
    folders = (project.tools_folder() / each for each in names)
    return next(folder for folder in folders if not is_complete(folder) or suits(folder))


def tool_holding(file: Path) -> str:
    """The name of the tool in whose folder a file lies, or nothing."""
    tools = project.tools_folder()
    for folder in file.resolve().parents:
        if is_complete(folder) and folder == (tools / folder.name).resolve():
            return re.sub(r"-copy\d+$", "", folder.name)
    return ""


def is_complete(folder: Path) -> bool:
    return (folder / _STAMP).exists()


def mark_complete(folder: Path) -> None:
    draft = folder / f"{_STAMP}.new"
    draft.write_bytes(bytes(folder))
    draft.replace(folder / _STAMP)


def has_moved(folder: Path) -> bool:
    """Whether it is a tool's, and the path that it was fetched to no longer leads to it."""
    try:
        return not folder.samefile(os.fsdecode((folder / _STAMP).read_bytes()))
    except OSError:
        return is_complete(folder)
