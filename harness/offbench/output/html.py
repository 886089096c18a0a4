"""Renders a document as an HTML page, and saves it without ever losing a file that is there."""

import base64
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from offbench.errors import OffbenchError, UsageError
from offbench.project import version
from offbench.report.content import Block, pieces_of


class Picture(NamedTuple):
    svg: bytes
    description: str  # for readers who can't see it

    @property
    def source(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


class Pictures(NamedTuple):
    """The one kind of block that only a page can show."""

    pictures: Sequence[Picture]


def fill(template: str, **values: object) -> str:
    """One of the files in `templates/`, with all text escaped."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(version=version(), pieces_of=pieces_of, type=type)
    return templates.get_template(template).render(values)


def page(kind: str, subject: str, document: Iterable[Block | Pictures]) -> str:
    """A whole page of that kind, such as `history`."""
    return fill("document.html", kind=kind, subject=subject, document=document)


def check_page(page: Path, inputs: Sequence[Path]) -> None:
    """Refuses, before any drawing, a path that can't or must not be written."""
    target = Path(os.path.realpath(page))
    problem = ""
    if os.path.isdir(target):
        problem = "it is a folder"
    elif not os.path.isdir(target.parent):
        problem = f"there is no folder {page.parent}"
    elif target in map(Path.resolve, inputs) or target.suffix.lower() == ".csv":
        problem = "that name is for results, which the page would replace"
    elif not os.access(page if os.path.exists(page) else target.parent, os.W_OK):
        problem = "permission is denied"
    if problem:
        raise UsageError(f"can't write {page}: {problem}. Name another file with -o.")


def save_page(path: Path, text: str) -> None:
    save(path, text.encode(errors="replace"))


def save(path: Path, data: bytes) -> None:
    """Replaces a file in one step, so that a full disk leaves the old one. A pipe is written to."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(prefix=".offbench-", dir=target.parent) as drafts:
            draft = Path(drafts, target.name)
            draft.write_bytes(data)
            draft.replace(target)
    except OSError as error:
        raise OffbenchError(f"can't write {path}: {error.strerror}.") from error
