"""A history in words and tables, for the terminal and the page, and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from offbench.analysis.cases import Place, case_label, collected, grouped
from offbench.history.broken import NO_DEVICE, Broken, Experiment
from offbench.history.changes import Change, History
from offbench.report.content import Block, Heading, Paragraph, Table
from offbench.words import counted, figure_text, joined, ratio_text


def where(history: History, place: Place) -> str:
    return joined(
        f"{place.config} on {place.short_label}",
        place.hostname * history.has_nodes_side_by_side,
        by=", ",
    )


def when(history: History, change: Change) -> str:
    _, first, last = (history.runs[point.run].name for point in change.ends)
    return " to ".join(dict.fromkeys((first, last)))


def nights(history: History, broken: Broken) -> str:
    """The runs in which it was broken, such as `n5, n7 to n9`."""
    # Along consecutive runs, a run's number less its position in the list stays the same.
    spells = collected((run - position, run) for position, run in enumerate(broken.troubles))
    ends = ((history.runs[own[0]].name, history.runs[own[-1]].name) for own in spells.values())
    return ", ".join(" to ".join(dict.fromkeys(names)) for names in ends)


def _levels(change: Change) -> tuple[float, float]:
    return float(change.fitted[change.shape.start]), float(change.fitted[change.shape.end])


def _remark(history: History, change: Change) -> str:
    if change.ratio < 1 and not history.is_still_slower(change):
        return "no lasting loss"
    lone = change.shape.start + 2 == len(change.curve.points)
    return "one run so far" * lone


def _change_cells(history: History, change: Change) -> Sequence[str]:
    case = change.curve.case
    return (
        *(case_label(case), case.metric, where(history, change.curve.place)),
        *(change.shape.kind, when(history, change), *map(figure_text, _levels(change))),
        *(change.curve.unit, ratio_text(change.ratio), "faster" if change.ratio > 1 else "slower"),
        _remark(history, change),
    )


def _coincidences(history: History) -> Iterator[Sequence[str]]:
    steps = (change for change in history.changes if change.shape.kind == "step")
    for run, own in sorted(grouped(steps, lambda change: change.ends[1].run).items()):
        found = (pair for change in own for pair in history.differences(change).items())
        for name, (before, after) in dict.fromkeys(found):
            yield history.runs[run].name, name, before, after


def _in_order(history: History) -> list[tuple[Experiment, Broken]]:
    """Those that are still broken come first, and the mended last."""
    return sorted(history.broken.items(), key=lambda pair: pair[1].state)


def broken_table(history: History) -> Table:
    rows = [
        (case_label(key.case), where(history, b.place), b.state, nights(history, b), b.latest.note)
        for key, b in _in_order(history)
    ]
    return Table("What broke", ("case", "where", "state", "runs", "latest"), rows)


def change_tables(history: History) -> list[Table]:
    header = (
        *("case", "metric", "where", "kind", "run", "before", "after"),
        *("unit", "ratio", "verdict", "note"),
    )
    changes = [_change_cells(history, change) for change in history.changes]
    others = list(_coincidences(history))
    return [
        Table("What changed, largest first", header, changes, numeric=("before", "after", "ratio")),
        Table("What else changed at a step", ("run", "differs", "before", "after"), others),
    ]


def span(history: History) -> str:
    runs = history.runs
    return f"{counted(len(runs), 'run')}, from {runs[0].name} to {runs[-1].name}"


def breakage(history: History) -> str:
    """Such as `Broken cases: 4 wrong; 8 crashed and mended since.` Empty if there is none."""
    states = {"broken": "", "flaky": "on and off", "mended": "and mended since"}
    alike = Counter(
        joined(each.latest.status.replace(NO_DEVICE, "without their device"), states[each.state])
        for _, each in _in_order(history)
    )
    said = joined(*(f"{count:,} {what}" for what, count in alike.items()), by="; ")
    return said and f"Broken cases: {said}."


def verdict(history: History) -> str:
    kinds = [change.shape.kind for change in history.changes]
    return (
        f"{counted(kinds.count('step'), 'step')} and {counted(kinds.count('drift'), 'drift')} in "
        f"{counted(len(history.curves), 'case')}. Threshold {history.threshold * 100:g}%; "
        "a ratio above 1 is better."
    )


def document(history: History) -> Iterator[Block]:
    yield Heading(span(history), 1)
    for table in (broken_table(history), *change_tables(history)):
        if table.rows:
            yield from (Heading(table.title), replace(table, title=""))
    yield from map(Paragraph, [*history.notes, joined(breakage(history), verdict(history))])


def _change_record(history: History, change: Change) -> dict[str, object]:
    _, first, last = change.ends
    differences = history.differences(change).items()
    return {
        **change.curve.case._asdict(),
        "unit": change.curve.unit,
        **first.place.columns,
        "run": str(history.runs[first.run].path),
        "last_run": str(history.runs[last.run].path),
        "kind": change.shape.kind,
        "ratio": change.ratio,
        **dict(zip(("before", "after"), _levels(change), strict=True)),
        "note": _remark(history, change),
        "differences": [{"name": k, "before": old, "after": new} for k, (old, new) in differences],
    }


def _broken_record(history: History, key: Experiment, broken: Broken) -> dict[str, object]:
    runs = [str(history.runs[run].path) for run in broken.troubles]
    return {
        **key.case._asdict(),
        **broken.place.columns,
        "run": runs[0],
        "runs": runs,
        "state": broken.state,
        **broken.latest._asdict(),
    }


def record(history: History) -> dict[str, object]:
    return {
        "threshold": history.threshold,
        "runs": [str(run.path) for run in history.runs],
        "cases": len(history.curves),
        "changes": [_change_record(history, change) for change in history.changes],
        "broken": [_broken_record(history, *pair) for pair in _in_order(history)],
        "notes": history.notes,
    }
