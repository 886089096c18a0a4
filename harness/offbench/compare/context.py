"""What a reader must know before the numbers: how the sides differ, and how far to trust them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from offbench.analysis.cases import Case
from offbench.analysis.runs import Results
from offbench.compare.cases import CHANGES, OUTCOMES, VERDICTS, Comparison, Side
from offbench.compare.circumstances import disturbances, method_caution
from offbench.errors import UsageError
from offbench.report.content import past_peak_warning
from offbench.words import counted, first_few, listed, printable

# These differ between any two runs or builds, or follow from what is listed anyway.
_IGNORED = {
    *("started", "finished", "schema", "programs", "text", "uuid"),
    *("compiler_version", "assembler"),
}
_MOST_LISTED = 6
_ABSENT = "(none)"


class Difference(NamedTuple):
    name: str
    base: str
    other: str


def _flatten(value: object, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, item in value.items():
            if key not in _IGNORED:
                yield from _flatten(item, f"{name}.{key}" if name else str(key))
    elif isinstance(value, list):
        yield name, ", ".join(map(str, value)) or _ABSENT
    elif value is not None:
        yield name, str(value) or '""'


def settings_of(run: Results) -> dict[str, str]:
    """Its run.json, as `a.b.c` names. Empty if it has none."""
    if not run.description:
        return {}
    try:
        settings = dict(_flatten(run.description, ""))
    except RecursionError as error:
        raise UsageError(f"the run.json of {run.name} is nested too deeply. Restore it.") from error
    return settings | {"run": "unfinished" if run.is_unfinished else "finished"}


def assemblers_of(run: Results) -> dict[str, str]:
    """By config, where its run.json records one."""
    configs = run.description.get("configs")
    return {
        config: str(build["assembler"])
        for config, build in (configs.items() if isinstance(configs, dict) else ())
        if isinstance(build, dict) and build.get("assembler")
    }


def _listed(values: set[str]) -> str:
    return first_few(sorted(values - {""}), _MOST_LISTED, by=" | ") or _ABSENT


def _facts(side: Side) -> dict[str, str]:
    """What the rows themselves say of a side."""
    places = {place for place, _ in side.rows}
    return {
        "GPU": _listed({place.name for place in places if place.kind == "gpu"}),
        **{
            name: _listed({getattr(place, name) for place in places})
            for name in ("hostname", "config", "compiler", "flags")
        },
    }


def _build_differences(base: Side, other: Side) -> Iterator[Difference]:
    """Results from before these were recorded have none."""

    def hashes(side: Side) -> dict[str, str]:
        return {row.program_hash: row.benchmark for _, row in side.rows if row.program_hash}

    def only_in(ours: dict[str, str], theirs: dict[str, str]) -> str:
        shared = set(theirs.values())
        own = (f"{name} {h[:8]}" for h, name in ours.items() if h not in theirs and name in shared)
        return ", ".join(sorted(own)) or _ABSENT

    versions = [_listed({row.compiler_version for _, row in side.rows}) for side in (base, other)]
    if _ABSENT not in versions:
        yield Difference("compiler_version", *versions)
    ours, theirs = hashes(base), hashes(other)
    yield Difference("program_hash", only_in(ours, theirs), only_in(theirs, ours))


def _assembler_differences(comparison: Comparison) -> Iterator[Difference]:
    """Between the builds that met, where both recorded theirs."""
    groups = comparison.groups
    met = dict.fromkeys((b.base.config, b.other.config) for b in groups if b.base and b.other)
    for configs in met:
        base = comparison.base.assemblers.get(configs[0])
        other = comparison.other.assemblers.get(configs[1])
        if base and other and base != other:
            builds = f" of {listed(configs)}" * (len(met) > 1)
            yield Difference(f"assembler{builds}", base, other)


def differences(comparison: Comparison) -> list[Difference]:
    """How the sides differ, by their rows and, where both have them, by their settings."""
    ours, theirs = _facts(comparison.base), _facts(comparison.other)
    if (base := comparison.base.settings) and (other := comparison.other.settings):
        ours, theirs = {**ours, **base, **ours}, {**theirs, **other, **theirs}
    found = [
        Difference(name, ours.get(name, _ABSENT), theirs.get(name, _ABSENT))
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    ]
    found += (d for d in _build_differences(comparison.base, comparison.other) if d.base != d.other)
    found += _assembler_differences(comparison)
    return sorted(found, key=lambda difference: difference.name not in ("driver", "GPU"))


def tally(comparison: Comparison) -> dict[str, int]:
    counts = Counter(result.verdict for result in comparison.results)
    return {verdict: counts[verdict] for verdict in VERDICTS + OUTCOMES}


def _kinds_apart(comparison: Comparison) -> bool:
    """Whether some case went uncompared only because its sides ran on different kinds of device."""
    kinds: dict[str, dict[Case, str]] = {"only-base": {}, "only-other": {}}
    for result in comparison.results:
        if result.verdict in kinds and (series := result.base or result.other):
            case = result.case._replace(variant="") if comparison.across_variants else result.case
            kinds[result.verdict][case] = series.place.kind
    ours, theirs = kinds.values()
    return any(ours.get(case, kind) != kind for case, kind in theirs.items())


def base_warning(comparison: Comparison) -> str:
    if not comparison.base_guessed:
        return ""
    return (
        f"Warning: --base was not given, so offbench chose the {comparison.by} "
        f"{printable(comparison.base.name)}. With the sides swapped, slower would read faster."
    )


def _control_cautions(comparison: Comparison) -> Iterator[str]:
    corrections = [result.correction for result in comparison.results if result.correction]
    if corrected := sum(correction.weight > 0 for correction in corrections):
        withheld = sum(correction.withheld for correction in corrections)
        yield (
            f"Controls corrected the ratio of {counted(corrected, 'case')}"
            + f", and withheld {counted(withheld, 'verdict')}" * bool(withheld)
            + ". --no-control judges the figures as measured."
        )
    controls = [result for result in comparison.results if result.shows_machine and result.estimate]
    if moved := sum(result.verdict in CHANGES for result in controls):
        yield (
            f"The machine, driver or library changed speed in {moved} of "
            f"{counted(len(controls), 'case')} that no compiler touches. These never fail the gate."
        )


def cautions(comparison: Comparison) -> Iterator[str]:
    pairs = [(r.base, r.other) for r in comparison.results if r.base and r.other and r.estimate]
    alike = (
        []
        if comparison.across_variants
        else [p for p in pairs if p[0].place.kind == p[1].place.kind]
    )
    yield from filter(None, (method_caution(alike), base_warning(comparison)))
    runs = dict.fromkeys((comparison.base.unfinished_run, comparison.other.unfinished_run))
    yield from (f"The run {run} has not finished." for run in runs if run)
    yield from past_peak_warning(row for result in comparison.results for row in result.rows)
    yield from _control_cautions(comparison)
    yield from disturbances(pairs)
    crossed = dict.fromkeys(
        f"{group.other.kind} against {group.base.kind}"
        for group in comparison.groups
        if group.base and group.other and group.crosses_kinds()
    )
    if crossed:
        yield f"Different kinds of device are compared, as asked: {', '.join(crossed)}."
    elif _kinds_apart(comparison):
        yield (
            "Some cases ran on different kinds of device (gpu, emulated, host) and are not "
            "compared. --across-kinds compares them."
        )
    if not any(result.base and result.other for result in comparison.results):
        yield "The two sides have no case in common, so nothing was compared."
    if weak := sum(result.weak for result in comparison.results):
        yield (
            f"The evidence is weaker for {counted(weak, 'case')} with one launch on a side: "
            "samples within one process understate the noise. Use offbench run --launches 5."
        )
    if bool(comparison.base.settings) != bool(comparison.other.settings):
        yield "Only one side has a run.json, so driver and settings are not compared."
