"""The exit code of `compare --bisect`, which tells `git bisect run` what a commit is."""

from collections.abc import Sequence

from offbench.compare.cases import Comparison, Result
from offbench.compare.checks import check_of, checks_of
from offbench.compare.gate import Gate, lost_its_trace
from offbench.errors import UNTESTABLE
from offbench.output.gate import Check, Outcome, conclude

_GATE = Gate(slower=True)


def _outcome(result: Result) -> Outcome:
    """Only speed makes a commit bad: one that breaks the case may come before the slowdown."""
    statuses = {side.status for side in result.sides}
    if result.shows_machine or statuses == {"skipped"}:
        return Outcome.SKIPPED
    if result.verdict == "slower" and _GATE.fails(result):
        return Outcome.FAILED
    if result.verdict in ("same", "faster"):
        return Outcome.PASSED
    is_new = result.base is None and statuses == {"ok"}
    return Outcome.SKIPPED if is_new or lost_its_trace(result) else Outcome.NOT_SEEN


def exit_code(comparisons: Sequence[Comparison]) -> int:
    results = (result for comparison in comparisons for result in comparison.results)
    checks = [check_of(result, _outcome(result)) for result in results]
    whole = (check for own in checks_of(comparisons, _GATE) for check in own)
    checks += [check for check in whole if check.outcome is Outcome.NOT_SEEN]
    if all(check.outcome is Outcome.SKIPPED for check in checks):
        checks.append(Check("comparison", "any case", Outcome.NOT_SEEN, "no compiler touches one"))
    code = conclude("compare", checks)
    return UNTESTABLE if code > 1 else code
