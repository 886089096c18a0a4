"""Documents of headings, paragraphs and tables, for a terminal or as Markdown.

rich sizes the cells, but its tables are not used: they take about a millisecond a row, and cut
cells to fit a CI log's 80 columns.
"""

import io
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.style import Style

from offbench.words import printable

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#@!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_STYLES = dict.fromkeys(("faster", "fixed"), "blue")
_STYLES |= dict.fromkeys(("slower", "broke", "slow", "failed"), "bold red")
_WIDEST = 120  # A longer cell pushes its own row along, and leaves the others compact.

Cells = Sequence[str]


class Terminal:
    def __init__(self, *, colour: bool) -> None:
        self._colour = colour

    def _styled(self, text: str, style: str | None) -> str:
        return Style.parse(style).render(text) if self._colour and style else text

    def heading(self, text: str, level: int) -> str:
        return self._styled(printable(text), "bold underline" if level == 1 else "bold") + "\n\n"

    def paragraph(self, text: str) -> str:
        return printable(text) + "\n\n"

    def _padded(self, column: Cells, *, right: bool) -> Iterator[str]:
        texts = {cell: printable(cell) for cell in set(column)}
        width = max((n for n in map(cell_len, texts.values()) if n <= _WIDEST), default=0)
        for cell, text in texts.items():
            fitted = text.rjust(width) if right else set_cell_size(text, max(width, cell_len(text)))
            texts[cell] = self._styled(
                fitted, _STYLES.get(text) if column[0] == "verdict" else None
            )
        return map(texts.__getitem__, column)

    def table(
        self, header: Cells, rows: Sequence[Cells], numeric: Collection[str]
    ) -> Iterator[str]:
        columns = zip(header, *rows, strict=True)
        padded = [self._padded(column, right=column[0] in numeric) for column in columns]
        for index, cells in enumerate(zip(*padded, strict=True)):
            yield self._styled("  " + "  ".join(cells).rstrip(), None if index else "dim") + "\n"
        yield "\n"


class Markdown:
    @staticmethod
    def _escaped(text: str) -> str:
        return _MARKUP.sub(lambda match: "\\" + match[0], printable(text))

    def heading(self, text: str, level: int) -> str:
        return f"#{'#' * level} {self._escaped(text)}\n\n"

    def paragraph(self, text: str) -> str:
        return self._escaped(text) + "\n\n"

    def table(
        self, header: Cells, rows: Sequence[Cells], numeric: Collection[str]
    ) -> Iterator[str]:
        escaped = {cell: self._escaped(cell) for cell in set(header).union(*rows)}
        yield f"| {' | '.join(header)} |\n"
        yield f"| {' | '.join('---:' if name in numeric else '---' for name in header)} |\n"
        for cells in rows:
            yield f"| {' | '.join(map(escaped.__getitem__, cells))} |\n"
        yield "\n"


Page = Terminal | Markdown


def terminal(*, stderr: bool = False) -> Terminal:
    """For standard output or error, in colour where that is wanted."""
    console = Console(stderr=stderr)
    return Terminal(colour=console.color_system is not None and not console.no_color)


def table(
    page: Page, header: Cells, rows: Iterable[Cells], numeric: Collection[str] = ()
) -> Iterator[str]:
    """Without the columns that are empty in every row."""
    columns = zip(header, *rows, strict=True)
    header, *cells = zip(*(column for column in columns if any(column[1:])), strict=True)
    return page.table(header, cells, numeric)


def write(lines: Iterable[str], form: str) -> None:
    """To standard output. Only a table follows the terminal's encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if form == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=False)
    sys.stdout.writelines(lines)
    sys.stdout.flush()


def figure_text(value: float) -> str:
    """Four significant digits at least, with no exponent at everyday sizes."""
    return f"{value:.0f}" if value == 0 or 999.9 < abs(value) < 1e9 else f"{value:#.4g}"


def ratio_text(value: float) -> str:
    return f"{value:.3f}" if 0.1 <= value < 10 else figure_text(value)
