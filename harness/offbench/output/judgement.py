"""What `history` and `fleet` print: one judgement of many runs, as a table, JSON or JUnit."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from offbench.output import junit
from offbench.output.gate import Check
from offbench.output.text import terminal, write
from offbench.report.content import Block
from offbench.words import joined


def show(
    command: str,
    form: str,
    document: Iterable[Block],
    record: Mapping[str, Any],
    checks: Sequence[Check],
) -> None:
    """The record is the JSON. Its `notes` also go into the JUnit."""
    if form == "table":
        write(terminal().render(document), form)
    elif form == "json":
        write([json.dumps(record, indent=2), "\n"], form)
    else:
        notes = {"notes": joined(*record["notes"])} if record["notes"] else {}
        write([junit.document(f"offbench {command}", [(command, checks, notes)])], form)
