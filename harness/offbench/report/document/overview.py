"""What a reader must know before any figure: where the code ran, and what would mislead."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from offbench.analysis.cases import (
    ALL_DEVICES,
    Place,
    case_key,
    case_label,
    experiments,
    grouped,
    places,
)
from offbench.analysis.programs import Programs
from offbench.analysis.readings import RunReadings
from offbench.analysis.runs import Results
from offbench.findings import Figure
from offbench.findings.versions import VersionChange, largest_changes
from offbench.report.content import WORTH_ADVICE, Advice, past_peak_warning
from offbench.results.row import Row
from offbench.words import counted, first_few, joined, listed, times_text

MOST_CONFIGS = 3  # named beside a device; the compilers are named anyway
MOST_NAMED = 4  # GPUs or programs, in one sentence


def warning(runs: Sequence[Results]) -> str:
    """That no result is a GPU's, or that a run was cut short."""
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


def _version_change(changes: Sequence[VersionChange]) -> Advice:
    times, is_slower, old, new = changes[0]
    way, row = "slower" if is_slower else "faster", new.row
    others = len({case_key(change.new.row) for change in changes}) - 1
    on_cpu = " on the CPU" * (row.device_kind == "host")
    return Advice(
        times,
        f"{row.compiler} is {times_text(times)} {way} than {old.row.compiler} in "
        f"{case_label(row)} ({row.metric}){on_cpu}.",
        "Their flags differ too." * (old.row.flags != row.flags),
        f"offbench compare shows {counted(others, 'more such case')}."
        if others
        else "offbench compare shows what changed.",
    )


def version_changes(found: Sequence[Figure], programs: Programs) -> list[Advice]:
    """Each compiler's largest loss and largest gain between versions. The largest loss leads."""
    return list(map(_version_change, largest_changes(found, programs, WORTH_ADVICE)))


def run_notes(runs: Sequence[RunReadings]) -> Iterator[str]:
    """What a history's or a fleet's reader must know of its runs."""
    yield from past_peak_warning(row for run in runs for row in run.past_peak)
    suites = Counter(run.suite for run in runs if run.suite)
    if len(suites) > 1:
        each = [f"{name} ({counted(count, 'run')})" for name, count in suites.most_common()]
        yield (
            f"The runs are of different suites: {first_few(each, 4)}. A case is judged over the "
            "runs that have it, though suites sample it differently."
        )
