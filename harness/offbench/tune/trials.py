"""Launches the user's command under settings, within the budget, and checks its results."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from offbench.trace.reruns import outputs
from offbench.trace.reruns.launches import Launch, Launcher
from offbench.trace.reruns.outputs import Agreement, Output
from offbench.trace.reruns.workplace import Workplace
from offbench.tune import settings
from offbench.tune.settings import Setting
from offbench.words import seconds_text

_PATIENCE, _LEAST_PATIENCE_SECONDS = (
    3,
    2,
)  # A trial may take this many times as long, and then more.


class OutOfTimeError(Exception):
    """The budget ran out in a launch."""


class DroppedError(Exception):
    """A setting made the program hang, crash or give other results. The message says which."""


class Trial(NamedTuple):
    launch: Launch
    output: Output


class Trials:
    def __init__(
        self,
        words: Sequence[str],
        launcher: Launcher,
        workplace: Workplace,
        deadline: float,
        on_launch: Callable[[], None],
    ) -> None:
        self.workplace, self.count = workplace, 0
        self.agreement: Agreement | None = None
        self.is_parallel = False
        self.plain_seconds = 0.0  # of a launch with no setting, once that is known
        self._words, self._launcher = list(map(workplace.moved, words)), launcher
        self._env = workplace.environment()
        self._deadline, self._on_launch = deadline, on_launch
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._overhead = 0.0  # of copying and reading, in the last trial with no tracing

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def typical(self, chosen: Sequence[Setting]) -> float:
        return statistics.median(self._seconds[repr(chosen)] or [self.plain_seconds])

    def cost(self, chosen: Sequence[Setting]) -> float:
        """Of one more trial, with some room."""
        return 1.1 * self.typical(chosen) + self._overhead

    def run(self, chosen: Sequence[Setting], *, traced: bool = False, **probes: int) -> Trial:
        start, launcher, place = time.monotonic(), self._launcher, self.workplace
        place.prepare()
        patience = _PATIENCE * self.plain_seconds * (2 if traced or probes else 1)
        patience = patience + _LEAST_PATIENCE_SECONDS if patience else self.seconds_left
        if (limit := min(patience, self.seconds_left)) <= 0:
            raise OutOfTimeError
        env = self._env | settings.environment(chosen, launcher.folder, **probes)
        self.count += 1
        done = launcher.run(self._words, env, traced=traced, limit=limit, cwd=place.path)
        self._on_launch()
        if done.code is None and self.seconds_left <= 0:
            raise OutOfTimeError
        if done.trace:
            self.is_parallel |= done.trace.time.processes > 1.2
        output = outputs.read(done.code, launcher.files(place), is_parallel=self.is_parallel)
        if not (traced or probes) and done.code == 0:
            self._seconds[repr(chosen)].append(done.seconds)
            self._overhead = time.monotonic() - start - done.seconds
        return Trial(done, output)

    def checked(self, chosen: Sequence[Setting], *, traced: bool = False) -> Launch:
        assert self.agreement
        done, output = self.run(chosen, traced=traced)
        if done.code is None:
            raise DroppedError(
                f"it hung, or was far slower: stopped after {seconds_text(done.seconds)}"
            )
        if done.code:
            raise DroppedError(f"it failed, {done.ending}")
        if difference := self.agreement.difference(output):
            raise DroppedError(f"the results changed: {difference}")
        return done
