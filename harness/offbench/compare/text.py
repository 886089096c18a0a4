"""The output for people: a case as a line of a table, and the tables of every case."""

import functools
from collections.abc import Callable, Iterator, Sequence

from offbench.analysis.cases import Place, telling_fields
from offbench.analysis.series import Series
from offbench.analysis.stats import LEVEL
from offbench.compare.cases import VERDICTS, Comparison, Group, Result
from offbench.compare.cautions import cautions
from offbench.compare.differences import differences
from offbench.compare.gate import may_be_chance
from offbench.report.content import Block, Heading, Paragraph, Table
from offbench.words import counted, figure_text, joined, ratio_text

COLUMNS = (
    *("variant", "type", "size", "params", "ranks", "metric", "base", "other", "unit"),
    *("ratio", f"{LEVEL:.0%} interval", "verdict", "note"),
)
NUMERIC = {"base", "other", "ratio"}


def _value(series: Series | None) -> str:
    if series is None:
        return ""
    return series.status if (median := series.median) is None else figure_text(median)


def _remark(result: Result) -> str:
    has_interval = result.estimate and result.estimate.low
    doubt = (
        "one launch" if result.weak and has_interval else "may be chance" * may_be_chance(result)
    )
    control = "control" * result.is_control
    if (correction := result.correction) and correction.weight and not correction.withheld:
        control = f"{ratio_text(correction.raw_ratio)} before correction by {correction.control}"
    return joined(result.note, doubt, result.kernel_change, control, by="; ")


def cells_of(result: Result) -> Sequence[str]:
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
    *_, base, other, unit, ratio, interval, verdict, remark = cells_of(result)
    values = joined(joined(base, other, by=" to "), unit * bool(ratio))
    ratio = joined(ratio and f"ratio {ratio}", interval and f"({interval})")
    return f"{verdict}: {joined(values, ratio, remark, by=', ')}"


def labeller(groups: Sequence[Group]) -> Callable[[Place], str]:
    """A function that names a place, with as much as it takes to tell those of a side apart."""
    sides = {g.base for g in groups if g.base}, {g.other for g in groups if g.other}
    fields = dict.fromkeys(
        name for side in sides for name in telling_fields(side, lambda p: (p.config, p.short_label))
    )

    @functools.cache
    def label(place: Place) -> str:
        details = joined(*(getattr(place, name) for name in fields), by=", ")
        return f"{place.config} on {place.short_label}" + (f" ({details})" if details else "")

    return label


def _title(group: Group, label: Callable[[Place], str]) -> str:
    labels = [label(place) for place in (group.other, group.base) if place]
    title = f"{group.benchmark}: {' against '.join(dict.fromkeys(labels))}"
    if len(labels) == 1:
        title += f", only in the {'base' if group.base else 'other'}"
    return title + (" (different kinds of device)" if group.crosses_kinds() else "")


def sides_line(comparison: Comparison) -> str:
    return f"Base: {comparison.base.name}. Other: {comparison.other.name}."


def counts_line(comparison: Comparison) -> str:
    counts = comparison.tally().items()
    said = ", ".join(f"{count} {name}" for name, count in counts if count or name in VERDICTS)
    return f"{said}. Threshold {comparison.threshold * 100:g}%; a ratio above 1 is better."


def _details(comparison: Comparison, *, with_cases: bool) -> Iterator[Block]:
    yield Table("", ("differs", "base", "other"), differences(comparison))
    label = labeller(comparison.groups)
    for group in comparison.groups:
        mean = group.geometric_mean()
        if with_cases or mean:
            yield Heading(_title(group, label))
        if with_cases:
            yield Table("", COLUMNS, list(map(cells_of, group.results)), numeric=NUMERIC)
        if mean:
            cases = counted(len(group.ratios()), "case")
            yield Paragraph(f"  Geometric mean of {cases}: {ratio_text(mean)}")


def overview(comparisons: Sequence[Comparison]) -> Iterator[Block]:
    """Everything but the cases, to go beside a CSV of those."""
    for comparison in comparisons:
        yield Heading(sides_line(comparison), 1)
        yield from map(Paragraph, cautions(comparison))
        yield from _details(comparison, with_cases=False)
        yield Paragraph(counts_line(comparison))


def every_case(comparisons: Sequence[Comparison]) -> Iterator[Block]:
    """How the sides differ, and each benchmark's cases and mean."""
    for comparison in comparisons:
        yield Heading(f"Every case. {sides_line(comparison)}", 1)
        yield from _details(comparison, with_cases=True)
        yield Paragraph(counts_line(comparison))
