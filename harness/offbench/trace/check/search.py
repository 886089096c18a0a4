"""Finds, by halving, the alterations that change what a program gives."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from offbench.trace.check.runs import Run, Runner
from offbench.trace.records.layout import Probe
from offbench.trace.reruns.outputs import Agreement, telling_delay_ns

_MOST_RUNS, _MOST_SURPRISES, _CALM_RUNS = 60, 3, 6
_LEAST_DELAY_NS = 1000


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
        self._surprises = self._calm = 0  # differences that came and went, and runs since the last
        self._runs: dict[frozenset[Alteration], Run] = {frozenset(): self.first}

    def _add_reference(self, **settings: int) -> None:
        self._references.append(run := self.runner.run({}, **settings))
        is_surprise = len(self._references) > 2 and self._differs(run)
        self._surprises += is_surprise
        self._calm = 0 if is_surprise else self._calm + 1
        self.agreement = Agreement([each.output for each in self._references], None)

    @property
    def is_noisy(self) -> bool:
        return self._surprises >= _MOST_SURPRISES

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
        """A slowed reference shows which numbers are timings. An alteration takes time too."""
        if len(self._references) == 1 and self._differs(run):
            calls = max(sum(site.calls for site in each.constructs) for each in self.first.ledgers)
            delay = telling_delay_ns(self.first.launch.seconds, calls)
            self._add_reference(delay_ns=max(delay, _LEAST_DELAY_NS))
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
            if self._is_confirmed(found, test):
                yield found
                left = [each for each in left if each not in found]
            elif self.is_noisy:
                return
            else:
                self.run(left, anew=True)

    def _is_confirmed(self, found: list[Alteration], test: Test) -> bool:
        """An output that still changes by itself proves nothing, but another ending does."""
        self._add_reference()
        once, again = self.run(found), self.run(found, anew=True)
        if not (test(once) and test(again)):
            self._surprises += 1
            return False
        self._surprises += self._said(once) != self._said(again)
        if once.launch.code == again.launch.code != self.first.launch.code and self.is_steady:
            return True
        while 0 < self._surprises < _MOST_SURPRISES and self._calm < _CALM_RUNS:
            self._add_reference()
        return not self.is_noisy and test(once) and test(again)

    def _said(self, run: Run) -> str:
        return self.agreement.difference(run.output)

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
