"""Turning a suite and the devices at hand into the processes to run, in order."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from offbench.analysis.cases import KIND_ORDER, grouped
from offbench.run import rivals, suite, targets
from offbench.run.entry import Entry, Words
from offbench.run.job import Job
from offbench.run.program import Program
from offbench.run.queries import OpenMPDevice
from offbench.run.targets import HOST, Target


@dataclass(frozen=True)
class Options:
    """What the command line asked for, which a resumed run takes over."""

    device: str = "all"
    configs: Sequence[str] = ()
    programs: Sequence[str] = ()
    launches: int | None = None
    budget: float | None = None
    no_bind: bool = False


def _batches(entry: Entry, axis: str, values: Words) -> list[Words]:
    unique = tuple(dict.fromkeys(values)) or ("",)
    return [unique] if axis in entry.together else [(value,) for value in unique]


def _split(sweep: Sequence[Job]) -> Iterator[Job]:
    """A job for each process. The places take turns, so that what is compared runs together."""
    entry = sweep[0].entry
    axes = itertools.product(
        _batches(entry, "variants", sweep[0].variants),
        _batches(entry, "types", entry.types),
        _batches(entry, "sizes", entry.sizes),
        itertools.product(*entry.options.values()),
        entry.ranks or (0,),
        sweep,
    )
    for names, types, sizes, values, ranks, job in axes:
        options = dict(zip(entry.options, values, strict=True))
        yield replace(job, variants=names, types=types, sizes=sizes, options=options, ranks=ranks)


class Plan:
    """`steps` has each job with its launch number: every first launch, then every second, ...

    A slow spell of the machine then touches one launch of many cases, not all launches of one.
    """

    def __init__(self, chosen: suite.Suite, options: Options, surveyed: list[Target]) -> None:
        self.suite, self.options = chosen, options
        self.targets = surveyed  # with every device that they see, whichever the run uses
        targets.require_devices(surveyed, options.device, named=bool(options.configs))
        self._used = targets.narrowed(surveyed, options.device)
        by_program = grouped(chosen.entries, lambda entry: entry.program)
        self._programs = {name: Program(own, self._used) for name, own in by_program.items()}
        sweeps = [sweep for entry in chosen.entries for sweep in self._sweeps(entry) if sweep]
        counts = [(s[0].entry, s[0].entry.count(s[0].variants) * len(s)) for s in sweeps]
        suite.require_within_limits(counts, options.launches)
        every = rivals.told_apart([job for sweep in sweeps for job in _split(sweep)])
        repeats = grouped(every, lambda job: job.key).values()
        self.jobs = [max(same, key=lambda job: job.entry.launches) for same in repeats]
        steps = [(j, n + 1) for j in self.jobs for n in range(options.launches or j.entry.launches)]
        self.steps = sorted(steps, key=lambda step: step[1])

    def _sweeps(self, entry: Entry) -> Iterator[list[Job]]:
        """For each kind of device, a job in each place that has all the entry's variants."""
        program = self._programs[entry.program]
        entry = program.checked(entry)
        unbound, named = self.options.no_bind, bool(self.options.configs)
        for kind in entry.on or KIND_ORDER:
            if variants := program.variants_for(entry, kind):
                yield [
                    Job(entry, program, target, device, flag, variants, unbound=unbound)
                    for target in targets.for_entry(entry, kind, self._used, named=named)
                    for device, flag in self._devices(entry, target.of_kind(kind))
                ]

    def _devices(self, entry: Entry, found: list[OpenMPDevice]) -> list[tuple[OpenMPDevice, str]]:
        """The devices to run on, each with its value for `--device`."""
        first = found[0]
        if first.number == HOST or self.options.device != "all":
            return [] if entry.devices == "all" else [(device, device.number) for device in found]
        if entry.ranks or entry.devices == "all":
            return [(first, "auto" if entry.ranks else "all")]  # each rank picks its own
        each = entry.devices == "each" or (not entry.devices and first.kind == "gpu")
        return [(device, device.number) for device in (found if each else [first])]
