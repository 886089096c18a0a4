"""Headings, paragraphs and labelled lines, without the padding that a pasted copy would keep."""

from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from offbench.summary.tables import plain

LABEL_WIDTH = len("mpi-exchange")  # so that every part's text starts in one column


def put(console: Console, *parts: RenderableType) -> None:
    with console.capture() as captured:
        console.print(*parts)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), file=console.file)


def section(console: Console, title: str, table: Table) -> None:
    put(console, plain(f"\n{title}", "bold"), table)


def labelled(lines: Iterable[tuple[Text, Text]], width: int = LABEL_WIDTH, gap: int = 2) -> Table:
    grid = Table.grid(padding=(0, gap))
    grid.add_column(no_wrap=True, min_width=width)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row(*line)
    return grid
