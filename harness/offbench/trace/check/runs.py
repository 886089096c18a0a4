"""Runs the command in a scratch copy, with the probes that a plan gives to each suspect."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from offbench.trace.recording import launch
from offbench.trace.records import ledger
from offbench.trace.records.layout import Construct, Probe
from offbench.trace.records.ledger import Ledger
from offbench.trace.records.regions import Region, Regions
from offbench.trace.reruns import outputs
from offbench.trace.reruns.launches import Launch, Launcher
from offbench.trace.reruns.outputs import Output
from offbench.trace.reruns.workplace import ScratchCopy

Plan = Mapping[int, Probe]  # by a suspect's key

_COMPARING = Probe.SUPPLY_DEVICE | Probe.SUPPLY_HOST | Probe.UNDO_HOST | Probe.TRAP | Probe.DECOY
_GUARDS_SHARE = 0.1  # of the slowdown, for a run that only reads guards
_PATIENCE, _LEAST_PATIENCE_SECONDS = 4, 5
_OF_LLVM = {
    "LIBOMP_USE_HIDDEN_HELPER_TASK": "0",  # The thread that meets a construct runs it.
    "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD": "0",  # Each block has its own allocation.
}


@dataclass(frozen=True)
class Run:
    launch: Launch
    output: Output
    ledgers: list[Ledger]

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.ledgers)

    def count(self, name: str) -> int:
        return sum(getattr(each.head.check, name) for each in self.ledgers)

    @property
    def fetched(self) -> dict[tuple[int, int], int | None]:
        """A hash of what came to the host, by rank and suspect. None if some of it was poison."""
        return {
            (each.head.rank, it.key): None if it.fetched_unset else it.fetched_hash
            for each in self.ledgers
            for it in each.suspects
            if it.fetches
        }

    @property
    def kernels(self) -> int:
        """Those that ended."""
        return sum(site.on_device for each in self.ledgers for site in each.sites)

    @property
    def died_in(self) -> Region | None:
        """A construct. A kernel comes first."""
        places = [(each, each.open_site) for each in self.ledgers if each.open_site]
        places.sort(key=lambda at: at[0].sites[at[1]].construct != Construct.TARGET)
        found = (self.regions.of_site.get((each.path, index)) for each, index in places)
        return next(found, None) if self.launch.code else None


class Runner:
    """The first run has no time limit, and sets that of the others."""

    def __init__(
        self, words: Sequence[str], launcher: Launcher, slowdown: float, on_run: Callable[[], None]
    ) -> None:
        self._place = ScratchCopy(launcher.folder)
        self._words = list(map(self._place.moved, words))
        self._launcher, self._slowdown, self._on_run = launcher, slowdown, on_run
        self._env = self._place.environment() | _OF_LLVM
        self._env["LD_PRELOAD"] = launch.preloading_heap(launcher.folder)
        self._env["OFFBENCH_CHECK_PLAN"] = str(launcher.folder / "plan")
        self._first: Run | None = None
        self.count = 0

    def run(self, plan: Plan, **settings: int) -> Run:
        """tools/trace/check/plan.c reads the plan."""
        compares = any(probes & _COMPARING for probes in plan.values())
        allowance = self._slowdown * (1 if compares else _GUARDS_SHARE)
        lines = [allowance, *(f"{key} {int(probes)}" for key, probes in plan.items())]
        (self._launcher.folder / "plan").write_text("".join(f"{line}\n" for line in lines))
        limit = None
        if self._first:
            seconds = self._first.launch.seconds + 0.5
            limit = (_PATIENCE + 2 * allowance) * seconds + _LEAST_PATIENCE_SECONDS
            limit = seconds + 0.5 if "skip" in settings else limit  # It may never converge.
        env = self._env | {launch.SETTING + name.upper(): str(n) for name, n in settings.items()}
        self._place.prepare()
        with self._launcher.recording(self._words, env, limit, self._place.path) as (done, records):
            ledgers = ledger.read_all(records)
        is_parallel = sum(bool(each.constructs) for each in ledgers) > 1
        is_parallel = self._first.output.is_parallel if self._first else is_parallel
        files = self._launcher.files(self._place)
        run = Run(done, outputs.read(done.code, files, is_parallel=is_parallel), ledgers)
        self._first, self.count = self._first or run, self.count + 1
        self._on_run()
        return run
