"""The output for people: what changed, and then every case."""

import functools
from collections.abc import Callable, Iterator, Sequence

from offbench.analysis.cases import Place, case_label
from offbench.analysis.chance import FEWEST_LAUNCHES
from offbench.analysis.series import Series
from offbench.analysis.stats import LEVEL
from offbench.analysis.words import counted, joined
from offbench.compare.cases import VERDICTS, Block, Comparison, Result
from offbench.compare.context import cautions, differences, tally
from offbench.compare.gate import Gate, may_be_chance
from offbench.output.text import Cells, Page, figure_text, ratio_text, table

_COLUMNS = (
    *("variant", "type", "size", "params", "ranks", "metric", "base", "other", "unit"),
    *("ratio", f"{LEVEL:.0%} interval", "verdict", "note"),
)
_NUMERIC = {"base", "other", "ratio"}
_MOST_CHANGES = 15  # before the whole tables


def _value(series: Series | None) -> str:
    if series is None:
        return ""
    return series.status if (median := series.median) is None else figure_text(median)


def _remark(result: Result) -> str:
    doubt = "one launch" if result.weak else "may be chance" * may_be_chance(result)
    control = "control" * result.is_control
    if (correction := result.correction) and not correction.withheld:
        control = f"{ratio_text(correction.raw_ratio)} before correction by {correction.control}"
    return joined(result.note or doubt, result.kernel_change, control, by="; ")


def _cells(result: Result) -> Cells:
    case = result.case
    ratio, low, high = result.estimate or (None, None, None)
    return (
        *(case.variant, case.type, case.size, case.params),
        "" if case.ranks == 1 else str(case.ranks),
        *(case.metric, _value(result.base), _value(result.other), result.unit),
        ratio_text(ratio) if ratio else "",
        f"{ratio_text(low)} to {ratio_text(high)}" if low and high else "",
        result.verdict,
        _remark(result),
    )


def in_one_line(result: Result) -> str:
    """Such as `slower: 100.0 to 80.00 GFLOP/s, ratio 0.800 (0.790 to 0.810)`."""
    *_, base, other, unit, ratio, interval, verdict, remark = _cells(result)
    values = joined(joined(base, other, by=" to "), unit * bool(ratio))
    ratio = joined(ratio and f"ratio {ratio}", interval and f"({interval})")
    return f"{verdict}: {joined(values, ratio, remark, by=', ')}"


def _telling_fields(places: set[Place]) -> list[str]:
    """The fields that it takes, beside config and device, to tell the places of a side apart."""
    fields: list[str] = []

    def distinct(names: Sequence[str]) -> int:
        return len({(p.config, p.short_label, *(getattr(p, n) for n in names)) for p in places})

    for name in ("hostname", "compiler", "flags", "name"):
        if distinct([*fields, name]) > distinct(fields):
            fields.append(name)
    return fields


def _labeller(blocks: Sequence[Block]) -> Callable[[Place], str]:
    fields = dict.fromkeys(
        _telling_fields({block.base for block in blocks if block.base})
        + _telling_fields({block.other for block in blocks if block.other})
    )

    @functools.cache
    def label(place: Place) -> str:
        details = joined(*(getattr(place, name) for name in fields), by=", ")
        return f"{place.config} on {place.short_label}" + (f" ({details})" if details else "")

    return label


def _title(block: Block, label: Callable[[Place], str]) -> str:
    labels = [label(place) for place in (block.other, block.base) if place]
    title = f"{block.benchmark}: {' against '.join(dict.fromkeys(labels))}"
    if len(labels) == 1:
        title += f", only in the {'base' if block.base else 'other'}"
    return title + (" (different kinds of device)" if block.crosses_kinds() else "")


def _sides(comparison: Comparison) -> str:
    return f"Base: {comparison.base.name}. Other: {comparison.other.name}."


def _counts(comparison: Comparison, threshold: float) -> str:
    counts = tally(comparison).items()
    said = ", ".join(f"{count} {name}" for name, count in counts if count or name in VERDICTS)
    return f"{said}. Threshold {threshold * 100:g}%; a ratio above 1 is better."


def _change_tables(
    comparison: Comparison, page: Page, gate: Gate, most: int | None
) -> Iterator[str]:
    label = _labeller(comparison.blocks)
    several = len({block.other or block.base for block in comparison.blocks}) > 1

    def with_ratio(result: Result) -> Cells:
        *cells, note = _cells(result)
        return result.case.benchmark, *cells, label(result.place) * several, note

    def without(result: Result) -> Cells:
        return case_label(result.case), label(result.place) * several, result.verdict, result.note

    changed = gate.changes(comparison)
    for title, header, cells_of in (
        ("What changed, largest first", ("benchmark", *_COLUMNS[:-1], "where", "note"), with_ratio),
        ("What stopped or began to work", ("case", "where", "verdict", "note"), without),
    ):
        own = (result for result in changed if bool(result.estimate) == (cells_of is with_ratio))
        failing = {cells_of(result): gate.fails(result) for result in own}
        # However many gains outweigh it, what fails the gate is cut last.
        kept = set(sorted(failing, key=failing.__getitem__, reverse=True)[:most])
        if kept:
            yield page.heading(title, 2)
            yield from table(page, header, filter(kept.__contains__, failing), _NUMERIC)
        if more := len(failing) - len(kept):
            yield page.paragraph(f"  And {more:,} more, which --changes lists.")


def _gate_sentences(comparison: Comparison, gate: Gate) -> Iterator[str]:
    slower = [
        result
        for result in comparison.results
        if result.verdict == "slower" and not result.is_control
    ]
    if doubtful := sum(map(may_be_chance, slower)):
        yield (
            f"Among so many cases, chance may explain {doubtful} of the {len(slower)} slower, "
            "which --fail-slower lets pass. More launches would tell."
        )
    if gate.slower and (few := sum(result.chance is None for result in slower)):
        yield (
            f"With under {FEWEST_LAUNCHES} launches on a side, --fail-slower can't allow for "
            f"chance in {counted(few, 'slower case')}."
        )
    if any(gate):
        failing = sum(map(gate.fails, comparison.results))
        yield f"The gate fails on {counted(failing, 'case')}." if failing else "The gate passes."


def changes(
    comparisons: Sequence[Comparison],
    page: Page,
    threshold: float,
    gate: Gate,
    most: int | None = None,
) -> Iterator[str]:
    """The cautions, the largest changes, and the counts."""
    for comparison in comparisons:
        yield page.heading(_sides(comparison), 1)
        yield from map(page.paragraph, cautions(comparison))
        yield from _change_tables(comparison, page, gate, most)
        yield page.paragraph(_counts(comparison, threshold))
        if sentences := joined(*_gate_sentences(comparison, gate)):
            yield page.paragraph(sentences)


def _details(comparison: Comparison, page: Page, *, with_cases: bool) -> Iterator[str]:
    if differing := differences(comparison):
        yield from page.table(("differs", "base", "other"), differing, set())
    label = _labeller(comparison.blocks)
    for block in comparison.blocks:
        mean = block.geometric_mean()
        if with_cases or mean:
            yield page.heading(_title(block, label), 2)
        if with_cases:
            yield from table(page, _COLUMNS, map(_cells, block.results), _NUMERIC)
        if mean:
            cases = counted(len(block.ratios()), "case")
            yield page.paragraph(f"  Geometric mean of {cases}: {ratio_text(mean)}")


def overview(comparisons: Sequence[Comparison], page: Page, threshold: float) -> Iterator[str]:
    """All that the cases' own records lack."""
    for comparison in comparisons:
        yield page.heading(_sides(comparison), 1)
        yield from map(page.paragraph, cautions(comparison))
        yield from _details(comparison, page, with_cases=False)
        yield page.paragraph(_counts(comparison, threshold))


def document(
    comparisons: Sequence[Comparison], page: Page, threshold: float, gate: Gate
) -> Iterator[str]:
    """The largest changes. Then how the sides differ, and each benchmark's cases and mean."""
    yield from changes(comparisons, page, threshold, gate, _MOST_CHANGES)
    for comparison in comparisons:
        yield page.heading(f"Every case. {_sides(comparison)}", 1)
        yield from _details(comparison, page, with_cases=True)
        yield page.paragraph(_counts(comparison, threshold))
