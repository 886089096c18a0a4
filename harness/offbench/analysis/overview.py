"""The opening sentences that hold for any program: where the code ran, and what failed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from offbench.analysis.cases import (
    ALL_DEVICES,
    Place,
    case_label,
    cases_with,
    experiments,
    failures,
    grouped,
    places,
    shared_note,
)
from offbench.analysis.runs import Results
from offbench.results.row import Row
from offbench.words import counted, first_few, joined, listed

MOST_CONFIGS = 3  # named beside a device; the compilers are named anyway
MOST_NAMED = 4  # GPUs or programs, in one sentence
MOST_FAILURES = 5  # named in the opening; the grid has them all
OUTCOMES = {
    "wrong": "gave a wrong result",
    "fallback": "fell back to the host",
    "crashed": "crashed",
    "timeout": "ran out of time",
    "build-failed": "did not build",
}


def warning(runs: Sequence[Results]) -> str:
    """What a reader must know before any figure, if anything."""
    kinds = {place.kind for place in places(row for run in runs for row in run.rows)}
    sentences = [] if "gpu" in kinds else ["No result here comes from a GPU."]
    if "emulated" in kinds and "gpu" not in kinds:
        sentences.append(
            "An emulated device is the CPU standing in for a GPU: it tests the code, and says "
            "nothing of a GPU's speed."
        )
    sentences += [
        f"The run {run.name} has not finished: offbench run --resume completes it."
        for run in runs
        if run.is_unfinished
    ]
    return " ".join(sentences)


def circumstances(runs: Sequence[Results]) -> list[str]:
    """The days on which the runs started, and the compilers, where those are recorded."""
    rows = [row for run in runs for row in run.rows]
    starts = [run.description.get("started") for run in runs] + [row.started for row in rows]
    days = sorted({start[:10] for start in starts if start and isinstance(start, str)})
    compilers = dict.fromkeys(row.compiler for row in rows if row.compiler)
    return list(
        filter(None, [" to ".join(dict.fromkeys(days[:1] + days[-1:])), ", ".join(compilers)])
    )


def _some(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return listed(distinct) if len(distinct) <= MOST_NAMED else first_few(distinct, MOST_NAMED)


def _hardware(found: Sequence[Place]) -> str:
    kind, name = found[0].kind, found[0].name
    single = [place for place in found if place.device != ALL_DEVICES] or found
    devices = list(dict.fromkeys(place.device for place in single))
    label = single[0].label
    if len(devices) > 1 and kind == "gpu":
        label = f"GPUs {listed(devices)} ({name})"
    elif len(devices) > 1 and kind == "emulated":
        label = f"emulated devices {listed(devices)} (a CPU)"
    names = {place.config: None for place in found if place.config}
    configs = listed(names) if len(names) <= MOST_CONFIGS else counted(len(names), "config")
    return f"{label} under {configs}" if configs else label


def where_it_ran(rows: Sequence[Row]) -> list[str]:
    sentences = []
    for hostname, found in grouped(places(rows), lambda place: place.hostname).items():
        parts = map(_hardware, grouped(found, lambda place: (place.kind, place.name)).values())
        opening = f"On {hostname}, the" if hostname else "The"
        sentences.append(f"{opening} code ran on {'; on '.join(parts)}.")
    return sentences or ["No case gave a checked result."]


def throttling(rows: Sequence[Row]) -> Iterator[str]:
    """Which GPUs were held back and why, in which programs. One launch of a case is enough."""
    slowed = [row for row in rows if row.throttled not in ("", "no")]
    several_nodes = len({row.hostname for row in rows}) > 1
    for reasons, own in grouped(slowed, lambda row: row.throttled).items():
        single = [row for row in own if row.device != ALL_DEVICES] or own
        gpus = (joined(f"GPU {r.device}", r.hostname * several_nodes, by=" of ") for r in single)
        programs = (row.benchmark for row in own)
        yield (
            f"{counted(len(experiments(own)), 'case')} of {_some(programs)} ran throttled for "
            f"{listed(reasons.split())} on {_some(gpus)}."
        )


def _failure(alike: Sequence[Row]) -> str:
    row = alike[0]
    others = f" and {counted(len(alike) - 1, 'more case')}" if len(alike) > 1 else ""
    device = {"": "", "host": " on the host"}.get(row.device, f" on device {row.device}")
    config = f" under {row.config}" if row.config else ""
    note = shared_note(alike)
    note = note if len(note) <= 200 else note[:200] + "…"
    reason = f": {note.rstrip('.')}" if note else ""
    return f"{case_label(row)}{others} {OUTCOMES[row.status]}{device}{config}{reason}."


def _cause(row: Row) -> tuple[str, ...]:
    """A program's wrong results go together, though each note has its own numbers."""
    return row.status, row.config, row.device, row.benchmark if row.status == "wrong" else row.note


def what_failed(rows: Sequence[Row]) -> tuple[str, list[str]]:
    """A sentence that counts the failures and skips, and one for each of the first causes."""
    failed, skipped = failures(rows), cases_with(rows, ["skipped"])
    summary = "Nothing failed."
    if failed:
        counts = Counter(row.status for row in failed)
        parts = listed(f"{count} {OUTCOMES[status]}" for status, count in counts.items())
        summary = f"{counted(len(failed), 'case')} failed: {parts}."
    if skipped:
        verb = "was" if len(skipped) == 1 else "were"
        summary += f" {counted(len(skipped), 'case')} {verb} skipped."
    causes = grouped(failed, _cause).values()
    return summary, [_failure(alike) for alike in list(causes)[:MOST_FAILURES]]
