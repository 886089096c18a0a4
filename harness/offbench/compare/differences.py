"""How the two sides differ: in their machines, builds and settings."""

from collections.abc import Iterator
from typing import NamedTuple

from offbench.analysis.runs import Results
from offbench.compare.cases import Comparison, Side
from offbench.errors import UsageError
from offbench.words import first_few, listed

# These differ between any two runs or builds, or follow from what is listed anyway.
_IGNORED = {
    *("started", "finished", "schema", "programs", "text", "uuid"),
    *("compiler_version", "assembler", "built"),
}
_MOST_LISTED, _MOST_PROGRAMS = 6, 3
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


def _by_rows(side: Side) -> dict[str, str]:
    """What the rows themselves say of a side."""
    places = {place for place, _ in side.rows}
    return {
        "GPU": _listed({place.name for place in places if place.kind == "gpu"}),
        **{
            name: _listed({getattr(place, name) for place in places})
            for name in ("hostname", "config", "compiler", "flags")
        },
    }


def _own_programs(side: Side, opposite: Side) -> str:
    """The hashes that only this side has, of the benchmarks for which both record one."""
    ours, theirs = (
        {row.program_hash: row.benchmark for _, row in each.rows if row.program_hash}
        for each in (side, opposite)
    )
    shared = set(theirs.values())
    own = (f"{name} {h[:8]}" for h, name in ours.items() if h not in theirs and name in shared)
    return first_few(sorted(own), _MOST_PROGRAMS) or _ABSENT


def _assemblers(comparison: Comparison) -> Iterator[Difference]:
    """Of each pair of builds that were compared, where both recorded theirs."""
    groups = comparison.groups
    met = dict.fromkeys((b.base.config, b.other.config) for b in groups if b.base and b.other)
    for configs in met:
        base = comparison.base.assemblers.get(configs[0])
        other = comparison.other.assemblers.get(configs[1])
        if base and other:
            builds = f" of {listed(configs)}" * (len(met) > 1)
            yield Difference(f"assembler{builds}", base, other)


def differences(comparison: Comparison) -> list[Difference]:
    """By the sides' rows and, where both have them, by their settings."""
    base, other = comparison.base, comparison.other
    ours, theirs = _by_rows(base), _by_rows(other)
    if base.settings and other.settings:
        ours, theirs = {**ours, **base.settings, **ours}, {**theirs, **other.settings, **theirs}
    found = [Difference(n, ours.get(n, _ABSENT), theirs.get(n, _ABSENT)) for n in ours | theirs]
    versions = [_listed({row.compiler_version for _, row in side.rows}) for side in (base, other)]
    if _ABSENT not in versions:  # Older results do not record it.
        found.append(Difference("compiler_version", *versions))
    found.append(Difference("program_hash", _own_programs(base, other), _own_programs(other, base)))
    found += _assemblers(comparison)
    found.sort(key=lambda each: each.name not in ("driver", "GPU"))
    return [each for each in found if each.base != each.other]
