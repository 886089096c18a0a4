"""Tries each setting on top of those that were kept, and keeps it only for a proven gain."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from offbench.analysis.stats import Estimate, Measurement, estimate_ratios
from offbench.errors import DeviceUnavailableError, OffbenchError
from offbench.trace.report import TraceReport
from offbench.trace.reruns.launches import interleaved
from offbench.trace.reruns.outputs import Agreement, telling_delay_ns
from offbench.tune import candidates
from offbench.tune.settings import TEAMS, Setting, Shape
from offbench.tune.trials import DroppedError, OutOfTimeError, Trial, Trials
from offbench.words import counted, joined

ROUNDS, FEWEST_ROUNDS = 5, 3  # of launches with and without a setting
FIRST_LAUNCHES = 6  # that come before any setting, with the slowed one counted twice
SHAPE_LAUNCHES = 7
_PROMISING = 0.97  # of the time so far, for a first look to be followed up
_BETTER_SHAPE = 0.9  # of a region's time
_OUT_OF_TIME = "not tried: the budget ran out"


@dataclass
class Search:
    """`outcomes` says what became of each setting, and `doubt` why results could not be checked."""

    trials: Trials
    tolerance: float | None
    tell: Callable[[str], None]
    kept: list[Setting] = field(default_factory=list)
    gains: dict[str, Estimate] = field(default_factory=dict)  # each on top of those before it
    whole: Estimate | None = None
    outcomes: dict[str, str] = field(default_factory=dict)
    regions: list[candidates.Tunable] = field(default_factory=list)
    binaries: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubt: str = ""

    @property
    def is_cut_short(self) -> bool:
        return _OUT_OF_TIME in self.outcomes.values()

    def _plain(self, *, traced: bool = False, **probes: int) -> Trial:
        trial = self.trials.run([], traced=traced, **probes)
        if trial.launch.code != 0 and not probes:
            raise OffbenchError(f"with no setting, the command failed, {trial.launch.ending}")
        return trial

    def look(self) -> tuple[Trial, list[str]]:
        """The first launch, and the names of the settings that are worth trying."""
        first = self._plain(traced=True)
        trace = first.launch.trace
        assert trace
        offloaded = [r for r in trace.regions.longest_first() if r.sites and r.on_device]
        if not offloaded:
            raise DeviceUnavailableError(
                joined(
                    "no OpenMP region from Clang or GCC ran on a device, so nothing can be tuned.",
                    *trace.coverage.gaps[:1],
                    "`offbench trace` says why.",
                )
            )
        modules = dict.fromkeys(Path(region.module) for region in offloaded)
        self.binaries = list(map(self.trials.workplace.users_path, modules))
        self.trials.plain_seconds = first.launch.seconds
        self.regions, alone = candidates.tunable(trace)
        self.notes += [alone] if alone else []
        names = [name for name in candidates.names(trace) if name != TEAMS or self.regions]
        self.outcomes = dict.fromkeys(names, _OUT_OF_TIME)
        return first, names

    def learn_results(self, first: Trial) -> None:
        """A launch in which no kernel runs shows whether the check can fail."""
        trials, trace = self.trials, first.launch.trace
        assert trace
        references = [self._plain()]
        trials.plain_seconds = references[0].launch.seconds
        calls = sum(region.calls for region in trace.regions.longest_first()) / trace.time.processes
        slowed = self._plain(delay_ns=telling_delay_ns(trials.plain_seconds, calls))
        empty = self._plain(skip=1) if trials.workplace.is_copy else None
        references += [self._plain(), first, *([slowed] if slowed.launch.code == 0 else [])]
        trials.agreement = agreement = Agreement([t.output for t in references], self.tolerance)
        self.doubt = agreement.doubt(empty.output if empty else None)
        if ignored := list(dict.fromkeys(agreement.ignored)):
            self.notes.append(
                f"What varies with no setting is not compared: {counted(len(ignored), 'kind')} of "
                f"line, such as `{ignored[0]}`."
            )

    def try_all(self, names: Sequence[str]) -> None:
        with contextlib.suppress(OutOfTimeError):
            for name in names:
                try:
                    self.outcomes[name] = self._try(name)
                except DroppedError as error:
                    self.outcomes[name] = f"dropped: {error}"
                self.tell(f"{name}: {self.outcomes[name]}")
        self._confirm_whole()

    def _rounds(self, base: Sequence[Setting], other: Sequence[Setting], reserve: float) -> int:
        pair = self.trials.cost(base) + self.trials.cost(other)
        return min(int((self.trials.seconds_left - reserve) / pair), ROUNDS)

    def _reserve(self) -> float:
        """Several settings must be measured together in the end."""
        pair = self.trials.cost([]) + self.trials.cost(self.kept)
        return FEWEST_ROUNDS * pair * bool(self.kept)

    def _affords(self, launches: int) -> bool:
        """These, and then a measurement."""
        needed = launches * self.trials.cost(self.kept) + self._reserve()
        return self._rounds(self.kept, self.kept, needed) >= FEWEST_ROUNDS

    def _try(self, name: str) -> str:
        if self.doubt and name not in candidates.HARMLESS:
            return "not tried: it could change a result"
        if not self._affords(3 if name == TEAMS else 1):
            return _OUT_OF_TIME
        setting = self._best_shapes() if name == TEAMS else Setting(name)
        with_it = [*self.kept, setting]
        if (name == TEAMS and not setting.shapes) or not self._is_promising(with_it):
            return "no gain"
        if (rounds := self._rounds(self.kept, with_it, self._reserve())) < FEWEST_ROUNDS:
            return _OUT_OF_TIME
        gain = self._measured(self.kept, with_it, rounds)
        if gain.verdict() != "faster":
            return "no gain beyond noise"
        self.kept, self.gains[name] = with_it, gain
        return f"kept: {gain.ratio:.2f} times as fast"

    def _is_promising(self, chosen: Sequence[Setting]) -> bool:
        """A first look that is not far off gets a second."""
        so_far = self.trials.typical(self.kept)
        seconds = self.trials.checked(chosen).seconds
        if _PROMISING * so_far < seconds < so_far * 1.2:
            seconds = self.trials.checked(chosen).seconds
        return seconds <= _PROMISING * so_far

    def _measured(self, base: Sequence[Setting], other: Sequence[Setting], rounds: int) -> Estimate:
        """In fresh launches, so that the luck that made a setting look good is not counted."""
        seconds: tuple[list[float], list[float]] = [], []
        for _, side in interleaved(2, rounds):
            seconds[side].append(self.trials.checked((base, other)[side]).seconds)
        return estimate_ratios([(Measurement(seconds[1]), Measurement(seconds[0]))])[0]

    def _best_shapes(self) -> Setting:
        """Each shape gets a whole launch, since the calls of one region may do unequal work."""
        plain = _region_seconds(self.trials.checked(self.kept, traced=True).trace)
        best: dict[tuple[str, int], tuple[float, Shape]] = {}
        failures = []
        for setting in candidates.shapes_to_try(self.regions):
            if not self._affords(2):
                self.notes.append("The budget did not allow for every number of teams.")
                break
            try:
                launch = self.trials.checked([*self.kept, setting], traced=True)
            except DroppedError as error:
                failures.append(error)
                continue
            seconds = _region_seconds(launch.trace)
            for shape in setting.shapes:
                key = shape.file, shape.offset
                limit = best[key][0] if key in best else _BETTER_SHAPE * plain.get(key, 0)
                if seconds.get(key, limit) < limit:
                    best[key] = seconds[key], shape
        if failures and not best:
            raise failures[0]
        return Setting(TEAMS, [shape for _, shape in best.values()])

    def _confirm_whole(self) -> None:
        """One setting's own measurement stands if there is no time for another."""
        if not self.kept:
            return
        first = self.kept[0]
        self.whole, why = self.gains[first.name], _OUT_OF_TIME
        try:
            if (rounds := self._rounds([], self.kept, 0)) >= FEWEST_ROUNDS:
                whole = self._measured([], self.kept, rounds)
                if whole.verdict() == "faster":
                    self.whole = whole
                    self.gains |= {first.name: whole} if len(self.kept) == 1 else {}
                    return
                self.whole, why = None, "no gain beyond noise in the last measurement"
        except DroppedError as error:
            self.whole, why = None, f"dropped in the last measurement: {error}"
        except OutOfTimeError:
            pass
        standing = 1 if self.whole else 0
        self.outcomes |= {setting.name: why for setting in self.kept[standing:]}
        del self.kept[standing:]


def _region_seconds(trace: TraceReport | None) -> dict[tuple[str, int], float]:
    """Under LLVM, teams change only the kernel's time. GCC also allocates stacks for them."""
    return {
        (Path(region.module).name, region.sites[0][1].offset): (
            region.seconds if region.is_gomp else region.device_seconds or region.seconds
        )
        for region in (trace.regions.longest_first() if trace else ())
        if region.construct == "target"
    }
