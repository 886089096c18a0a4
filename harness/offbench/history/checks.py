"""The gate: a check for each case, of how it stands after the last run."""

from collections.abc import Iterator, Sequence

from offbench.analysis.cases import case_label, collected
from offbench.history import tables
from offbench.history.broken import MISSING, Broken, Experiment
from offbench.history.changes import History
from offbench.output.gate import Check, Outcome
from offbench.words import joined, ratio_text

_ORDER = (Outcome.FAILED, Outcome.NOT_SEEN, Outcome.PASSED, Outcome.SKIPPED)

Finding = tuple[Outcome, str]


def _of_breakage(history: History, broken: Broken) -> Finding:
    said = f"{broken.state} ({tables.nights(history, broken)}): {broken.latest.note}"
    if broken.state == "mended":
        return Outcome.SKIPPED, said
    is_unseen = broken.latest.status in (MISSING, "skipped")
    return Outcome.NOT_SEEN if is_unseen else Outcome.FAILED, said


def _check(key: Experiment, findings: Sequence[Finding]) -> Check:
    where = "host" if key.device == "host" else f"device {key.device}"
    name = joined(case_label(key.case), f"{key.family} on {where}", key.hostname, by=", ")
    outcome = min((outcome for outcome, _ in findings), key=_ORDER.index)
    said = joined(*dict.fromkeys(said for _, said in findings), by="; ")
    return Check(key.case.benchmark, name, outcome, said or "not slower")


def _findings(history: History) -> Iterator[tuple[Experiment, Finding]]:
    for key, broken in history.broken.items():
        yield key, _of_breakage(history, broken)
    for change in filter(history.is_still_slower, history.changes):
        what = f"{change.shape.kind} of {ratio_text(change.ratio)} in {change.curve.case.metric}"
        said = f"slower: {what}, {tables.when(history, change)}"
        yield history.experiment(change.curve), (Outcome.FAILED, said)
    for curve in history.curves:
        if curve not in history.not_judged:
            yield history.experiment(curve), (Outcome.PASSED, "")
    for curve, why in history.not_judged.items():
        said = f"{curve.case.metric} is not judged, {why}"
        yield history.experiment(curve), (Outcome.SKIPPED, said)


def _of_last_run(history: History) -> Finding:
    last, run = len(history.runs) - 1, history.runs[-1]
    if run.is_finished is False:
        return Outcome.NOT_SEEN, f"{run.path} is unfinished"
    if not any(c.points[-1].run == last and c not in history.not_judged for c in history.curves):
        return Outcome.NOT_SEEN, f"no case of {run.path} could be judged"
    return Outcome.PASSED, str(run.path)


def checks_of(history: History) -> list[Check]:
    cases = [_check(key, own) for key, own in collected(_findings(history)).items()]
    return [Check("runs", "the last run", *_of_last_run(history)), *cases]
