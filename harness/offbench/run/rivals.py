"""Telling apart jobs that measure the same case under different settings.

Only what differs within a suite goes into `params`. A setting with no rival leaves the key as it
is, so that a run with it can still be compared with a run without it.
"""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote_plus

from offbench.run.entry import BIND_GPU, TYPES
from offbench.run.job import Job, key_of
from offbench.words import differing


def _flag_values(args: Sequence[str]) -> dict[str, str]:
    name = "args"
    values: defaultdict[str, list[str]] = defaultdict(list)
    for arg in args:
        if arg.startswith("--"):
            name, *given = arg.removeprefix("--").split("=", 1)
            values[name] += given
        else:
            values[name].append(arg)
    return {name: " ".join(words) if words else "yes" for name, words in values.items()}


def _settings(job: Job) -> list[str]:
    """How it is started, as pairs that are fit for `params`."""
    entry = job.entry
    # A program that notices bind-gpu says so in these words itself.
    start = {"bound": "yes"} if entry.wrapper == BIND_GPU else {"wrapper": entry.wrapper}
    if job.ranks:
        start["launcher"] = " ".join(entry.launcher)
        start["launcher_args"] = " ".join(entry.launcher_args)
    flags = job.options | _flag_values(entry.args)
    found = flags | dict(sorted(entry.env.items())) | {k: v for k, v in start.items() if v}
    return [quote_plus(f"{name}={value}", safe="=,:/{}()") for name, value in found.items()]


def _cases(job: Job) -> Iterator[Hashable]:
    """Each case that the job may write. Default sizes may be any that the suite names."""
    spellings = job.program.spellings
    given = ["", *spellings] if job.sizes == ("",) else job.sizes
    sizes = {size for each in given for size in spellings.get(each, [each])}
    types = TYPES if job.types == ("",) else job.types
    place = (job.entry.program, job.target.config, job.device.number, job.ranks or 1)
    return itertools.product([place], job.variants, types, sizes)


def told_apart(jobs: Sequence[Job]) -> list[Job]:
    """The jobs, each marked with those of its settings in which its entry has a rival."""
    settings = list(map(_settings, jobs))
    by_case = defaultdict(list)
    for index, job in enumerate(jobs):
        for case in _cases(job):
            by_case[case].append(index)
    disputed: defaultdict[str, set[str]] = defaultdict(set)
    for group in set(map(tuple, by_case.values())):
        names = {key_of(pair) for pair in differing(settings[index] for index in group)}
        for index in group:
            disputed[jobs[index].entry.origin] |= names
    return [
        replace(job, marks=" ".join(p for p in own if key_of(p) in disputed[job.entry.origin]))
        for job, own in zip(jobs, settings, strict=True)
    ]
