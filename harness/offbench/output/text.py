"""Renders a document for a terminal, or as Markdown.

rich measures and wraps the text, but its tables are not used: they take about a millisecond a row,
and cut cells to fit a CI log's 80 columns.
"""

import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text

from offbench.report.content import Block, Heading, Items, Paragraph, Table, Tone, pieces_of
from offbench.words import printable

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#@!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_STYLES: dict[Tone | None, str] = {
    None: "",
    Tone.STRONG: "bold",
    Tone.MUTED: "dim",
    Tone.ACCENT: "cyan",
    Tone.GOOD: "bold green",
    Tone.WARNING: "yellow",
    Tone.BAD: "bold red",
}
_VERDICT_STYLES = dict.fromkeys(("faster", "fixed"), "blue")
_VERDICT_STYLES |= dict.fromkeys(("slower", "broke", "slow", "failed"), "bold red")
_WIDEST = 120  # A longer cell pushes its own row along, and leaves the others compact.
_GAP = "  "  # between columns
_NAME = 12  # the least width of a list's labels where they are names, so that lists line up
_NARROWEST = 16  # to which text is wrapped


def _columns(table: Table) -> list[Sequence[str]]:
    """Each column from its heading down, but for those that are empty in every row."""
    return [column for column in zip(table.header, *table.rows, strict=True) if any(column[1:])]


class Terminal:
    """Unless it `wraps`, each paragraph and each row is one line, so that a log can be searched."""

    def __init__(self, console: Console, *, wraps: bool = False) -> None:
        self._console, self._wraps, self._width = console, wraps, console.width
        self._has_colour = console.color_system is not None and not console.no_color

    def render(self, document: Iterable[Block]) -> Iterator[str]:
        """A blank line follows each block. An empty list or table is left out."""
        for block in document:
            match block:
                case Heading(text, level):
                    style = "bold underline" if level == 1 else "bold"
                    yield self._styled(printable(text), style) + "\n\n"
                case Paragraph(text, title):
                    body = self._filled(text) if self._wraps else self._line(text) + "\n"
                    yield self._filled(title, "bold") + body + "\n"
                case Items(title, entries) if entries:
                    yield self._filled(title, "bold") + "".join(self._entries(entries)) + "\n"
                case Table() if block.rows:
                    yield self._filled(block.title, "bold")
                    yield from self._table(block)
                    yield self._filled(block.caption, "dim") + "\n"

    def _styled(self, text: str, style: str) -> str:
        return Style.parse(style).render(text) if self._has_colour and style else text

    def _line(self, text: str) -> str:
        return "".join(self._styled(printable(p), _STYLES[tone]) for p, tone in pieces_of(text))

    def _wrapped(self, text: str, width: int) -> list[str]:
        whole = Text.assemble(*((printable(p), _STYLES[tone]) for p, tone in pieces_of(text)))
        lines = whole.wrap(self._console, max(width, _NARROWEST), overflow="fold")
        for line in lines:
            line.rstrip()
        return [
            "".join(self._styled(s.text, str(s.style or "")) for s in line.render(self._console))
            for line in lines
        ]

    def _filled(self, text: str, style: str = "") -> str:
        lines = self._wrapped(text, self._width) if text else []
        return "".join(self._styled(line, style) + "\n" for line in lines)

    def _entries(self, entries: Sequence[tuple[str, str]]) -> Iterator[str]:
        widths = [cell_len(printable(label)) for label, _ in entries]
        widest = max(widths)
        are_names = any(label[:1].isalpha() for label, _ in entries)
        indent = max(widest, _NAME) + len(_GAP) if are_names else widest + 1
        indent = min(indent, self._width // 2)
        for (label, text), width in zip(entries, widths, strict=True):
            start = self._line(label) + " " * (indent - width)
            if width >= indent:
                yield self._filled(label)
                start = " " * indent
            yield start + f"\n{' ' * indent}".join(self._wrapped(text, self._width - indent)) + "\n"

    def _padded(
        self, cells: Sequence[str], width: int, *, right: bool, is_verdict: bool
    ) -> list[str]:
        def pad(cell: str) -> str:
            text = printable(cell)
            room = " " * (width - cell_len(text))
            text = text if type(cell) is str else self._line(cell)
            text = self._styled(text, _VERDICT_STYLES.get(cell, "")) if is_verdict else text
            return room + text if right else text + room

        # A long table has few distinct cells. Those with a tone are of a subclass, and not shared.
        plain = {cell: pad(cell) for cell in {cell for cell in cells if type(cell) is str}}
        return [plain[cell] if type(cell) is str else pad(cell) for cell in cells]

    def _folded(self, columns: list[list[str]], width: int) -> list[list[str]]:
        """With the first column wrapped to `width`, and the others blank beside its new lines."""
        rows = (
            zip_longest(self._wrapped(first, width), *([cell] for cell in rest), fillvalue="")
            for first, *rest in zip(*columns, strict=True)
        )
        return list(map(list, zip(*(line for row in rows for line in row), strict=True)))

    def _table(self, table: Table) -> Iterator[str]:
        """One with a title has a rule below its header. One without is indented."""

        def width_of(column: Sequence[str]) -> int:
            widths = map(cell_len, map(printable, set(column)))
            return max((width for width in widths if width <= _WIDEST), default=0)

        whole = _columns(table)
        names = [column[0] for column in whole]
        depth = 1 + max(name.count("\n") for name in names)
        columns = [[*([""] * depth + name.split("\n"))[-depth:], *cells] for name, *cells in whole]
        widths = list(map(width_of, columns))
        rest = sum(width + len(_GAP) for width in widths[1:])
        if self._wraps and widths[0] > max(self._width - rest, _NARROWEST):
            columns = self._folded(columns, self._width - rest)
            widths[0] = width_of(columns[0])
        padded = [
            self._padded(cells, width, right=name in table.numeric, is_verdict=name == "verdict")
            for name, cells, width in zip(names, columns, widths, strict=True)
        ]
        indent, style = ("", "bold") if table.title else (_GAP, "dim")
        dash = "-" if self._console.options.ascii_only else "─"
        for number, cells in enumerate(zip(*padded, strict=True), 1):
            line = (indent + _GAP.join(cells)).rstrip()
            yield self._styled(line, style if number <= depth else "") + "\n"
            if number == depth and table.title:
                yield dash * min(widths[0] + rest, self._width) + "\n"


def terminal(*, stderr: bool = False, colour: bool = True) -> Terminal:
    """For standard output or error, in colour where that is wanted."""
    return Terminal(Console(stderr=stderr, no_color=None if colour else True))


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: "\\" + match[0], printable(text))


def _markdown_table(table: Table) -> Iterator[str]:
    header, *rows = zip(*_columns(table), strict=True)
    escaped = {cell: _escaped(cell) for cell in set(header).union(*rows)}
    yield f"| {' | '.join(map(escaped.__getitem__, header))} |\n"
    yield f"| {' | '.join('---:' if name in table.numeric else '---' for name in header)} |\n"
    for cells in rows:
        yield f"| {' | '.join(map(escaped.__getitem__, cells))} |\n"


def markdown(document: Iterable[Block]) -> Iterator[str]:
    def title(text: str) -> str:
        return text and f"**{_escaped(text)}**\n\n"

    for block in document:
        match block:
            case Heading(text, level):
                yield f"#{'#' * level} {_escaped(text)}\n\n"
            case Paragraph():
                yield f"{title(block.title)}{_escaped(block.text)}\n\n"
            case Items() if block.entries:
                yield title(block.title)
                yield from (f"- {_escaped(' '.join(entry).strip())}\n" for entry in block.entries)
                yield "\n"
            case Table() if block.rows:
                yield title(block.title)
                yield from _markdown_table(block)
                yield "\n" + (block.caption and f"{_escaped(block.caption)}\n\n")


def write(lines: Iterable[str], form: str) -> None:
    """To standard output. Only a table follows the terminal's encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if form == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=False)
    sys.stdout.writelines(lines)
    sys.stdout.flush()
