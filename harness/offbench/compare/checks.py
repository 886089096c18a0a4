"""What the gate looks at, from which come the exit code and JUnit."""

from collections.abc import Sequence

from offbench.analysis.cases import metric_label
from offbench.compare.cases import Comparison, Result
from offbench.compare.cautions import cautions
from offbench.compare.coverage import gaps, is_judged
from offbench.compare.differences import differences
from offbench.compare.formats import Listed
from offbench.compare.gate import Gate
from offbench.compare.text import in_one_line
from offbench.output import junit
from offbench.output.gate import Check, Outcome
from offbench.words import joined

Checks = Sequence[Sequence[Check]]  # for each comparison


def _check(result: Result, gate: Gate) -> Check:
    name = f"{metric_label(result.case)}, {result.place.family} on {result.place.short_label}"
    outcome = Outcome.PASSED if is_judged(result) else Outcome.SKIPPED
    outcome = Outcome.FAILED if gate.fails(result) else outcome
    return Check(result.case.benchmark, name, outcome, in_one_line(result))


def checks_of(comparisons: Sequence[Comparison], listed: Listed, gate: Gate) -> Checks:
    """One for each listed case, and then what could not be looked at."""
    return [
        [*(_check(result, gate) for result in results), *unseen]
        for results, unseen in zip(listed, gaps(comparisons), strict=True)
    ]


def _properties(comparison: Comparison) -> dict[str, str]:
    differing = {name: f"{base} -> {other}" for name, base, other in differences(comparison)}
    return differing | ({"cautions": said} if (said := joined(*cautions(comparison))) else {})


def junit_text(comparisons: Sequence[Comparison], checks: Checks) -> str:
    suites = [
        (f"{c.other.name} against {c.base.name}", own, _properties(c))
        for c, own in zip(comparisons, checks, strict=True)
    ]
    return junit.document("offbench compare", suites)
