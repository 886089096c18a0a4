"""The tables that end the page: every value, and the machine's description."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import grouped, places, setting
from offbench.analysis.peaks import is_past_peak
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.runs import Results
from offbench.analysis.sizes import magnitude, size_label
from offbench.findings import Figure, by_place
from offbench.report.content import Table
from offbench.words import bytes_text, joined, number

MOST_VALUES = 3000  # Each takes about 200 bytes.
DEEPEST = 8  # levels of run.json that are shown
_NOT_SHOWN = ("programs", "built")  # keys of run.json that say nothing of the machine
RESULT = ("Variant", "Case", "Value", "Interval", "Metric")
EVIDENCE = ("Where", "Launches", "Teams", "Threads", "Note")


def _value_row(figure: Figure) -> list[str]:
    row = figure.row
    return [
        row.variant,
        joined(row.type, size_label(row.size), setting(row), by=", "),
        f"{number(figure.value)} {row.unit}"
        + " (emulated)" * (row.device_kind == "emulated")
        + " (past peak)" * is_past_peak(row),
        f"{number(figure.low)} to {number(figure.high)}" if figure.low < figure.high else "",
        row.metric,
        joined(figure.place.short_label, row.config, by=", "),
        str(figure.launches),
        str(row.teams or ""),
        str(row.threads or ""),
        row.note,
    ]


def _with_room(found: Sequence[Figure]) -> set[Figure]:
    """Each variant's largest size, then its next, and so on. Times on the device come last."""
    turns: dict[Figure, tuple[bool, int]] = {}
    for own in grouped(found, lambda f: (f.place, f.row.benchmark, f.row.variant)).values():
        sizes = sorted({figure.row.size for figure in own}, key=magnitude, reverse=True)
        turns |= {f: (f.row.metric == DEVICE_TIME, sizes.index(f.row.size)) for f in own}
    return set(sorted(turns, key=turns.__getitem__)[:MOST_VALUES])


def values(found: Sequence[Figure]) -> list[Table]:
    """One table for each program. Its caption says what is left out."""
    kept, tables = _with_room(found), []
    for benchmark, own in grouped(found, lambda figure: figure.row.benchmark).items():
        rows = [_value_row(f) for group in by_place(own).values() for f in group if f in kept]
        cut = (
            f"{len(rows):,} of {len(own):,} values, the largest sizes first. The CSV has them all."
        )
        tables.append(Table(benchmark, (*RESULT, *EVIDENCE), rows, cut * (len(rows) < len(own))))
    return tables


def _flattened(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Nested JSON as pairs of a name and a text, whatever its shape."""
    if depth > DEEPEST:
        yield name, "…"
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            yield name, ", ".join(map(" ".join, _flattened("", item, depth + 1))).strip()
    elif isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _flattened(f"{name} › {key}" if name else key, item, depth + 1)
    elif isinstance(value, list) and value:
        yield name, ", ".join(map(str, value))
    elif name.endswith("_bytes") and isinstance(value, int) and 0 <= value < 2**64:
        yield name.removesuffix("_bytes"), bytes_text(value)
    elif depth:
        yield name, "none" if value in (None, "", [], {}) else str(value)


def machine(run: Results) -> Table:
    """What the rows say of the machine and the builds, then what run.json says."""
    nodes = ", ".join(dict.fromkeys(row.hostname for row in run.rows if row.hostname))
    known = [("node", nodes)] if nodes else []
    known += [("ran on", place.label) for place in places(run.rows)]
    builds = dict.fromkeys((row.config, row.compiler, row.flags) for row in run.rows)
    known += [(config, f"{compiler} {flags}") for config, compiler, flags in builds if compiler]
    settings = {key: value for key, value in run.description.items() if key not in _NOT_SHOWN}
    return Table(run.name, (), [*dict.fromkeys(known), *_flattened("", settings)])
