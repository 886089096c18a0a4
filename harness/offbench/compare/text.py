"""The output for people: a case as a line of a table, and the tables of every case."""

import functools
from collections.abc import Callable, Iterator, Sequence

from offbench.analysis.cases import Place
from offbench.analysis.series import Series
from offbench.analysis.stats import LEVEL
from offbench.compare.cases import VERDICTS, Block, Comparison, Result
from offbench.compare.context import cautions, differences, tally
from offbench.compare.gate import may_be_chance
from offbench.output.text import Cells, Page, figure_text, ratio_text, table
from offbench.words import counted, joined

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


def cells_of(result: Result) -> Cells:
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


def _telling_fields(places: set[Place]) -> list[str]:
    """The fields that it takes, beside config and device, to tell the places of a side apart."""
    fields: list[str] = []

    def distinct(names: Sequence[str]) -> int:
        return len({(p.config, p.short_label, *(getattr(p, n) for n in names)) for p in places})

    for name in ("hostname", "compiler", "flags", "name"):
        if distinct([*fields, name]) > distinct(fields):
            fields.append(name)
    return fields


def labeller(blocks: Sequence[Block]) -> Callable[[Place], str]:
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


def sides_line(comparison: Comparison) -> str:
    return f"Base: {comparison.base.name}. Other: {comparison.other.name}."


def counts_line(comparison: Comparison, threshold: float) -> str:
    counts = tally(comparison).items()
    said = ", ".join(f"{count} {name}" for name, count in counts if count or name in VERDICTS)
    return f"{said}. Threshold {threshold * 100:g}%; a ratio above 1 is better."


def _details(comparison: Comparison, page: Page, *, with_cases: bool) -> Iterator[str]:
    if differing := differences(comparison):
        yield from page.table(("differs", "base", "other"), differing, set())
    label = labeller(comparison.blocks)
    for block in comparison.blocks:
        mean = block.geometric_mean()
        if with_cases or mean:
            yield page.heading(_title(block, label), 2)
        if with_cases:
            yield from table(page, COLUMNS, map(cells_of, block.results), NUMERIC)
        if mean:
            cases = counted(len(block.ratios()), "case")
            yield page.paragraph(f"  Geometric mean of {cases}: {ratio_text(mean)}")


def overview(comparisons: Sequence[Comparison], page: Page, threshold: float) -> Iterator[str]:
    """All that the cases' own records lack."""
    for comparison in comparisons:
        yield page.heading(sides_line(comparison), 1)
        yield from map(page.paragraph, cautions(comparison))
        yield from _details(comparison, page, with_cases=False)
        yield page.paragraph(counts_line(comparison, threshold))


def every_case(comparisons: Sequence[Comparison], page: Page, threshold: float) -> Iterator[str]:
    """How the sides differ, and each benchmark's cases and mean."""
    for comparison in comparisons:
        yield page.heading(f"Every case. {sides_line(comparison)}", 1)
        yield from _details(comparison, page, with_cases=True)
        yield page.paragraph(counts_line(comparison, threshold))
