"""Progress on standard error: a bar for a terminal, and lines for a log."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column

_ITEMS_A_LINE = 10

_Item = TypeVar("_Item")


def console() -> Console:
    """It prints any text as it is."""
    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def bar(console: Console) -> Progress:
    label = Column(ratio=1, no_wrap=True, overflow="ellipsis")
    return Progress(
        BarColumn(bar_width=14),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False, table_column=label),
        console=console,
        auto_refresh=False,
        transient=True,
        expand=True,
        disable=not console.is_interactive,
    )


@contextlib.contextmanager
def through(items: Sequence[_Item], label: str) -> Iterator[Iterator[_Item]]:
    """Gives the items, and counts each as done when the next is asked for."""
    log = console()

    def counted(progress: Progress) -> Iterator[_Item]:
        for done, item in enumerate(progress.track(items, description=label), 1):
            yield item
            if not log.is_interactive and done % _ITEMS_A_LINE == 0:
                log.print(f"[{done}/{len(items)}] {label}")

    with bar(log) as progress:
        yield counted(progress)
