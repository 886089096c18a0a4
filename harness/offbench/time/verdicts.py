"""Each later command against the first, by `compare`'s statistics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from offbench.analysis.cases import grouped, locate
from offbench.analysis.programs import DEVICE_TIME
from offbench.analysis.stats import LEVEL
from offbench.compare import cases, gate, text
from offbench.compare.cases import Result
from offbench.output.gate import Check, Outcome
from offbench.report.content import Block, Heading, Paragraph, Table
from offbench.results.row import Row
from offbench.time.rows import TIME, WHOLE, Side
from offbench.time.tables import MOST_REGIONS, cost, median
from offbench.words import bytes_text, counted, first_few, joined, percent, ratio_text, seconds_text

_GATE = gate.Gate(slower=True)
_KINDS = ("gpu", "emulated", "host")
_BESIDE = {
    "registers": "registers",
    "stack_bytes": "stack",
    "teams": "teams",
    "threads": "threads",
    "mode": "mode",
    "calls": "calls",
    "bytes_to_device": "to device",
    "bytes_from_device": "from device",
    "on_host": "calls on the host",
}
_COLUMNS = ("region", "place", "base", "other", "of", "ratio", f"{LEVEL:.0%} interval", "verdict")


@dataclass(frozen=True)
class Verdicts:
    """A region has a result for its calls' time and, on a GPU, one for its kernel's."""

    base: Side
    other: Side
    results: dict[str, list[Result]]
    threshold: float

    def _telling(self, name: str) -> Result | None:
        """A slowdown in either comes first. Otherwise the kernel's time is the steadier."""

        def rank(result: Result) -> tuple[bool, ...]:
            kinds = (result.verdict != verdict for verdict in cases.CHANGES[::-1])
            return not _GATE.fails(result), *kinds, result.case.metric != DEVICE_TIME

        return min((r for r in self.results.get(name, []) if r.estimate), key=rank, default=None)

    def _changes(self, name: str) -> Iterator[str]:
        for key, title in _BESIDE.items():
            before, after = (_shown(side, name, key) for side in (self.base, self.other))
            if before and after and before != after:
                yield f"{title} {before} to {after}"

    def _row(self, name: str) -> Sequence[str]:
        launches = self.other.regions.get(name)
        place = next(iter(launches.values())).place if launches else ""
        changes = list(self._changes(name)) if launches else []
        result = self._telling(name)
        if not (result and result.estimate):
            return name, place, "", "", "", "", "", "not timed", ", ".join(changes)
        is_kernel, (ratio, low, high) = result.case.metric == DEVICE_TIME, result.estimate
        times = (seconds_text((s.median or 0) / (1e6 if is_kernel else 1)) for s in result.sides)
        interval = f"{ratio_text(low)} to {ratio_text(high)}" if low and high else ""
        note = joined("may be chance" * gate.may_be_chance(result), *changes, by=", ")
        measure = "kernel" if is_kernel else "calls" if launches else ""
        return name, place, *times, measure, ratio_text(ratio), interval, result.verdict, note

    def document(self) -> Iterator[Block]:
        base, other = self.base, self.other
        both = [name for name in base.regions if name in other.regions]
        both.sort(
            key=lambda name: -max(cost(side.regions[name].values()) for side in (base, other))
        )
        said = {name: result.verdict for name in (WHOLE, *both) if (result := self._telling(name))}
        shown = [n for i, n in enumerate(both) if i < MOST_REGIONS or said.get(n) in cases.CHANGES]
        yield Heading(f"{other.label} against {base.label}")
        rows = list(map(self._row, (WHOLE, *shown)))
        yield Table("", (*_COLUMNS, "changed"), rows, numeric=("base", "other", "ratio"))
        if more := len(both) - len(shown):
            yield Paragraph(f"  And {counted(more, 'shorter region')}, none faster or slower.")
        for side, opposite in (base, other), (other, base):
            yield from _alone(side, opposite)
        counts = Counter(said.values())
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in cases.VERDICTS)
        yield Paragraph(f"{tally}. Threshold {self.threshold * 100:g}%; a ratio above 1 is better.")

    def checks(self) -> Iterator[Check]:
        """Leaving the device comes first, since it explains any slowdown."""
        base, other = self.base, self.other
        for name, share in other.on_host.items():
            if share > base.on_host.get(name, 0) * (1 + self.threshold):
                said = f"{percent(share)} of its calls ran on the host"
                yield Check(other.label, name, Outcome.FAILED, said)
        kinds = base.where.kind, other.where.kind
        if all(kinds) and _KINDS.index(kinds[1]) > _KINDS.index(kinds[0]):
            yield Check(
                other.label, WHOLE, Outcome.FAILED, f"{kinds[1]}, where the base is {kinds[0]}"
            )
        for name in self.results:
            if (result := self._telling(name)) and _GATE.fails(result):
                yield Check(other.label, name, Outcome.FAILED, text.in_one_line(result))
        for side in (side for side in (base, other) if any(each.gaps for each in side.samples)):
            yield Check(side.label, "regions", Outcome.NOT_SEEN, side.caution)
        if len(other.seconds) < 2:
            yield Check(other.label, WHOLE, Outcome.NOT_SEEN, "one launch shows no noise")


def _shown(side: Side, name: str, key: str) -> str:
    """The median over the launches, or nothing if it is not known."""
    values = [each.known[key] for each in side.regions[name].values()]
    if key == "mode":
        return str(values[0] or "")
    value = median(values)
    return "" if value is None else bytes_text(value) if "bytes" in key else f"{value:,.0f}"


def _alone(side: Side, opposite: Side) -> Iterator[Block]:
    """A region that was added to a function renumbers those after it."""
    costs = {n: cost(own.values()) for n, own in side.regions.items() if n not in opposite.regions}
    if not costs:
        return
    names = sorted(costs, key=lambda name: -costs[name])
    listed = [f"{name} ({seconds_text(costs[name])})" if costs[name] else name for name in names]
    functions = {name.rpartition("#")[0] for name in opposite.regions}
    moved = sorted({name.rpartition("#")[0] for name in names} & functions - {""})
    doubt = f" In {first_few(moved, 4)}, equal numbers may not be the same region." * bool(moved)
    yield Paragraph(f"Only in {side.label}: {first_few(listed, MOST_REGIONS)}.{doubt}")


def of(sides: Sequence[Side], rows: Sequence[Row], threshold: float) -> list[Verdicts]:
    """The commands are compared wherever they ran, and on however many ranks."""
    timed = [replace(row, ranks=1) for row in rows if row.metric in (TIME, DEVICE_TIME)]
    by_label = grouped(timed, lambda row: row.config)
    base, *others = (cases.Side(side.label, locate(by_label[side.label])) for side in sides)
    comparisons = [cases.compare(base, other, threshold, across_kinds=True) for other in others]
    gate.allow_for_chance(comparisons, threshold)
    return [
        Verdicts(sides[0], side, grouped(each.results, lambda r: r.case.variant), threshold)
        for side, each in zip(sides[1:], comparisons, strict=True)
    ]
