"""Spending `--budget` on more launches of the cases whose verdict is still unclear.

Each choice follows from the rows and the times of the steps before it, which the run folder keeps.
A resumed run therefore makes the same choices again, and goes on where it was stopped.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rich.console import Console

from offbench.analysis.cases import case_key, grouped
from offbench.analysis.runs import Results, results_of
from offbench.errors import UsageError
from offbench.results.row import Row
from offbench.run import runner
from offbench.run.entry import MAX_LAUNCHES
from offbench.run.folder import RunFolder
from offbench.run.job import Job
from offbench.run.plan import Plan
from offbench.words import counted, listed

# A look at fewer launches than this would be one more chance of a false verdict, and little else.
FEWEST_LAUNCHES = 5

Judge = Callable[[Results], Iterable[tuple[Row, Row, bool]]]  # two rows, and if it is unclear
Turn = list[Job]  # the same cases under each config, the base first


def load_judge() -> Judge:
    """Call it before measuring: it needs NumPy and SciPy, which a run may otherwise lack."""
    from offbench.compare.within import compared_in

    return compared_in


def require_several(configs: Iterable[str]) -> None:
    if len(names := list(dict.fromkeys(configs))) < 2:
        raise UsageError(
            f"--budget compares builds, but this run has {f'only {names[0]}' if names else 'none'}"
            ". Name two or more with --config, or leave --budget out."
        )


def require_shared_cases(plan: Plan) -> None:
    jobs = [job for job in plan.jobs if not job.obstacle]
    require_several(job.target.config for job in jobs)
    alike = grouped(jobs, lambda job: (job.entry.program, job.device.kind)).values()
    if all(len({job.target.config for job in same}) == 1 for same in alike):
        raise UsageError(
            f"--budget compares builds, but {listed(job.target.config for job in jobs)} run no "
            "program on the same kind of device. Name others with --config, or leave --budget out."
        )


class Look(NamedTuple):
    """How many verdicts are unclear, and the turns that launch their cases."""

    unclear: int
    turns: list[Turn]


def _origin(row: Row) -> object:
    return row.config, row.device, case_key(row)


class Spending:
    """The launches beyond a finished plan.

    Each look at the verdicts is another chance of a false one. So there is one look for each
    batch, and a batch doubles the launches.
    """

    def __init__(self, plan: Plan, folder: RunFolder, record: dict[str, Any], judge: Judge) -> None:
        self._name, self._budget = plan.suite.name, plan.options.budget or 0.0
        self._folder, self._record, self._judge = folder, record, judge
        self._rows: list[Row] = []
        self._jobs: dict[object, Job] = {}
        self._seconds: defaultdict[str, list[float]] = defaultdict(list)  # of each job's launches
        self._spent, self._launched = 0.0, 0
        for job, launch in plan.steps:
            self._take_in(job, launch)

    def _take_in(self, job: Job, launch: int) -> float:
        """Counts a step's rows from now on, and returns the seconds that it took."""
        rows = self._folder.rows_of(job.key, launch) or []
        self._rows += rows
        self._jobs |= dict.fromkeys(map(_origin, rows), job)
        self._seconds[job.key].append(self._folder.seconds_of(job.key, launch))
        return self._seconds[job.key][-1]

    def _look(self) -> Look:
        verdicts = [
            (self._jobs[_origin(base)], self._jobs[_origin(other)], unclear)
            for base, other, unclear in self._judge(
                results_of(self._name, self._rows, self._record)
            )
        ]
        turns = [
            list({job.key: job for base, other, _ in same for job in (base, other)}.values())
            for same in grouped(verdicts, lambda verdict: verdict[0].key).values()
            if any(unclear for *_, unclear in same)
        ]
        return Look(sum(unclear for *_, unclear in verdicts), turns)

    def _launches(self, turn: Turn) -> int:
        return max(len(self._seconds[job.key]) for job in turn)

    def _fits(self, turn: Turn) -> bool:
        """Each job is expected to take as long as its last launch."""
        expected = sum(self._seconds[job.key][-1] for job in turn)
        return self._spent + expected <= self._budget and self._launches(turn) < MAX_LAUNCHES

    def _batch(self, turns: Sequence[Turn]) -> Iterator[Turn]:
        """Every turn once and then again, so that a budget that runs out is shared among them."""
        more = [max(count, FEWEST_LAUNCHES - count) for count in map(self._launches, turns)]
        for done in range(max(more)):
            yield from (turn for turn, count in zip(turns, more, strict=True) if done < count)

    def _launch(self, turn: Turn, console: Console) -> None:
        steps = [(job, len(self._seconds[job.key]) + 1) for job in turn]
        runner.run(steps, self._folder, console, f"{self._spent:.0f} of {self._budget:g} s")
        self._spent += sum(self._take_in(*step) for step in steps)
        self._launched += len(steps)

    def spend(self, console: Console) -> str:
        """Launches whole turns while any fits, and returns a sentence on what that did."""
        first = look = self._look()
        while any(map(self._fits, look.turns)):
            console.print(f"{counted(look.unclear, 'verdict')} unclear: launching those again")
            for turn in filter(self._fits, self._batch(look.turns)):
                self._launch(turn, console)
            look = self._look()
        if not first.unclear:
            return "not needed: no verdict was unclear"
        if not self._launched:
            why = f"no further launch under each build fits in {self._budget:g} s"
            return f"not used: {why}. Unclear verdicts: {first.unclear}"
        spent = f"{self._spent:.0f} of {self._budget:g} s on {self._launched} more launches"
        return f"{spent}. Unclear verdicts: {first.unclear} before, {look.unclear} now"
