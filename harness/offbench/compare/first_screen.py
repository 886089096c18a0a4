"""The first screen: the cautions, the changes with the slowdowns first, and the gate's outcome."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import case_label, grouped
from offbench.analysis.chance import FEWEST_LAUNCHES
from offbench.analysis.threshold import LARGE_CHANGE
from offbench.compare import text
from offbench.compare.cases import Comparison, Result
from offbench.compare.cautions import cautions
from offbench.compare.gate import Gate, may_be_chance, size
from offbench.output.gate import Check, Outcome
from offbench.report.content import Block, Heading, Paragraph, Table
from offbench.words import counted, joined, listed, ratio_text

# In order: each table's verdict, its title, and its lines on the first screen.
_TABLES = {
    "slower": ("Slower, largest first", 15),
    "broke": ("Newly failing or missing", 10),
    "unclear": ("Large but unclear, slowdowns first", 5),
    "faster": ("Faster, largest first", 5),
    "fixed": ("Began to work", 5),
}
_MOST_GAPS = 10

_Metrics = Sequence[Result]  # those of one case that changed, the one to show first


def _table_of(result: Result) -> str:
    """Whatever else fails the gate goes with the cases that broke."""
    return result.verdict if result.verdict in _TABLES else "broke"


def _changed_cases(comparison: Comparison, gate: Gate) -> list[_Metrics]:
    """Each case once, under its worst metric. What fails the gate leads its table."""
    large = max(LARGE_CHANGE, 1 + comparison.threshold)
    unclear = [r for r in comparison.results if r.verdict == "unclear" and r.estimate]
    changed = gate.changes(comparison) + [result for result in unclear if size(result) > large]

    def rank(result: Result) -> tuple[int, bool, bool, float]:
        is_gain = result.estimate is not None and result.estimate.ratio > 1
        table = list(_TABLES).index(_table_of(result))
        return table, not gate.fails(result), is_gain, -size(result)

    changed.sort(key=rank)
    return list(grouped(changed, lambda result: result.experiment).values())


def _tables(comparison: Comparison, gate: Gate, *, in_full: bool) -> Iterator[Block]:
    label = text.labeller(comparison.groups)
    several = len({group.other or group.base for group in comparison.groups}) > 1

    def with_ratio(metrics: _Metrics) -> Sequence[str]:
        first, *rest = metrics
        *cells, note = text.cells_of(first)
        also = listed(
            joined(r.case.metric, ratio_text(r.estimate.ratio) if r.estimate else r.verdict)
            for r in rest
        )
        note = joined(also and f"also {also}", note, by="; ")
        return first.case.benchmark, *cells, label(first.place) * several, note

    def without(metrics: _Metrics) -> Sequence[str]:
        first = metrics[0]
        return case_label(first.case), label(first.place) * several, first.verdict, first.note

    changed = _changed_cases(comparison, gate)
    for verdict, own in grouped(changed, lambda metrics: _table_of(metrics[0])).items():
        title, most = _TABLES[verdict]
        shown = own if in_full else own[:most]
        yield Heading(title)
        if own[0][0].estimate:
            header = ("benchmark", *text.COLUMNS[:-1], "where", "note")
            yield Table("", header, list(map(with_ratio, shown)), numeric=text.NUMERIC)
        else:
            yield Table("", ("case", "where", "verdict", "note"), list(map(without, shown)))
        if more := len(own) - len(shown):
            yield Paragraph(f"  And {more:,} more, which --changes lists.")


def _on_chance(comparison: Comparison, gate: Gate) -> Iterator[str]:
    slower = [r for r in comparison.results if r.verdict == "slower" and not r.shows_machine]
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


def changes(comparisons: Sequence[Comparison], gate: Gate, *, in_full: bool) -> Iterator[Block]:
    """Of several comparisons, those in which something got worse come first."""

    def is_well(comparison: Comparison) -> tuple[bool, bool]:
        worse = any(result.verdict in ("slower", "broke") for result in comparison.results)
        return not any(map(gate.fails, comparison.results)), not worse

    for comparison in sorted(comparisons, key=is_well):
        yield Heading(text.sides_line(comparison), 1)
        yield from map(Paragraph, cautions(comparison))
        yield from _tables(comparison, gate, in_full=in_full)
        yield Paragraph(text.counts_line(comparison))
        if sentences := joined(*_on_chance(comparison, gate)):
            yield Paragraph(sentences)


def outcome(checks: Sequence[Check]) -> Iterator[Block]:
    """Whether the gate passes, for all the comparisons together."""
    unseen = list(dict.fromkeys(check for check in checks if check.outcome is Outcome.NOT_SEEN))
    if unseen:
        yield Heading("What the gate could not look at")
        lines = [(check.group, check.name, check.message) for check in unseen[:_MOST_GAPS]]
        yield Table("", ("in", "what", "why"), lines)
        if len(unseen) > _MOST_GAPS:
            yield Paragraph(f"  And {len(unseen) - _MOST_GAPS:,} more.")
    if failing := sum(check.outcome is Outcome.FAILED for check in checks):
        yield Paragraph(f"The gate fails on {counted(failing, 'case')}.")
    elif unseen:
        yield Paragraph("The gate can't tell. To leave cases out on purpose, use --only.")
    else:
        yield Paragraph("The gate passes.")
