"""Finds, by halving, the alterations that change what a program gives."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from offbench.trace.check.runs import Run, Runner
from offbench.trace.records.layout import Probe
from offbench.trace.reruns.outputs import Agreement

_MOST_RUNS = 60


class Alteration(NamedTuple):
    key: int
    probes: Probe


class TooManyRunsError(Exception):
    """The search gave up."""


Test = Callable[[Run], bool]


class Search:
    """`first` is a run with no alteration. More of those are added when a difference shows."""

    def __init__(self, runner: Runner) -> None:
        self.runner, self.first = runner, runner.run({})
        self._references = [self.first]
        self.agreement = Agreement([self.first.output], None)
        self.watches_fetches = False  # for a program whose output shows nothing
        self.is_noisy = False  # A difference came and went.
        self._runs: dict[frozenset[Alteration], Run] = {frozenset(): self.first}

    def _add_reference(self, **settings: int) -> None:
        self._references.append(self.runner.run({}, **settings))
        self.agreement = Agreement([each.output for each in self._references], None)

    @property
    def is_steady(self) -> bool:
        return len({each.launch.code for each in self._references}) == 1

    @property
    def steady_fetches(self) -> dict[tuple[int, int], int | None]:
        return dict(set.intersection(*(set(each.fetched.items()) for each in self._references)))

    def _differs(self, run: Run) -> bool:
        fetched, steady = run.fetched, self.steady_fetches if self.watches_fetches else {}
        has_other_data = any(fetched.get(key, 0) not in (None, steady[key]) for key in steady)
        return has_other_data or bool(self.agreement.difference(run.output))

    def differs(self, run: Run) -> bool:
        """A reference whose constructs are slowed shows which numbers are timings."""
        if len(self._references) == 1 and self._differs(run):
            self._add_reference(delay_ns=1000)
        return self._differs(run)

    def run(self, alterations: Sequence[Alteration], *, anew: bool = False) -> Run:
        chosen = frozenset(alterations)
        if anew or chosen not in self._runs:
            if self.runner.count >= _MOST_RUNS:
                raise TooManyRunsError
            plan: dict[int, Probe] = {}
            for key, probes in chosen:
                plan[key] = plan.get(key, Probe(0)) | probes
            self._runs[chosen] = self.runner.run(plan)
        return self._runs[chosen]

    def culprits(self, every: Sequence[Alteration], test: Test) -> Iterator[list[Alteration]]:
        """Sets that pass the test and have none to spare, each confirmed against fresh noise."""
        left = list(every)
        while left and test(self.run(left)):
            found = self._fewest([], left, test)
            self._add_reference()
            if test(self.run(found)) and test(self.run(found, anew=True)):
                yield found
                left = [each for each in left if each not in found]
            elif test(self.run(left, anew=True)):
                self.is_noisy = True
                return

    def _fewest(
        self, context: list[Alteration], among: list[Alteration], test: Test
    ) -> list[Alteration]:
        if len(among) == 1:
            return among
        front, back = among[: len(among) // 2], among[len(among) // 2 :]
        for half in front, back:
            if test(self.run(context + half)):
                return self._fewest(context, half, test)
        needed = self._fewest(context + back, front, test)
        return needed + self._fewest(context + needed, back, test)
