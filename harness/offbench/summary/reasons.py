"""Why cases failed or were skipped, a line for each cause."""

import re
import textwrap
from collections.abc import Callable, Sequence

from rich.table import Table
from rich.text import Text

from offbench.analysis.cases import case_label, grouped, shared_note
from offbench.results.row import Row
from offbench.summary.printing import labelled
from offbench.summary.tables import plain
from offbench.words import first_few

MOST_REASONS = 8
MOST_VARIANTS = 4
NOTE_WIDTH = 220


def _cases(rows: Sequence[Row]) -> str:
    """One case in full; several by their variants."""
    configs = ", ".join(dict.fromkeys(row.config for row in rows))
    if len(rows) == 1 and rows[0].status != "skipped":
        case = case_label(rows[0]).removeprefix(f"{rows[0].benchmark} ")
        return f"{case} ({configs}, device {rows[0].device})"
    names = first_few(list(dict.fromkeys(row.variant for row in rows)), MOST_VARIANTS)
    host = " on the CPU" if all(row.device == "host" for row in rows) else ""
    return f"{names}{host} ({configs})"


def _reason(rows: Sequence[Row]) -> str:
    """The rows' note. Notes that differ in figures give their words before a colon, if any."""
    notes_differ = len({row.note for row in rows}) > 1
    stem = re.match(r"[^\d:]+(?=:)", rows[0].note)
    note = stem.group() if notes_differ and stem else shared_note(rows)
    return f"{_cases(rows)}: {textwrap.shorten(note, NOTE_WIDTH, placeholder='...')}"


def table(cases: Sequence[Row], label: Callable[[Row], Text]) -> Table:
    alike = grouped(cases, lambda r: (label(r).plain, re.sub(r"[\d.,]+", "", r.note)))
    groups = list(alike.values())
    lines = [(label(rows[0]), plain(_reason(rows))) for rows in groups[:MOST_REASONS]]
    if rest := sum(map(len, groups[MOST_REASONS:])):
        lines.append((Text(), Text(f"and {rest} more cases, each with its reason in results.csv")))
    return labelled(lines)
