"""The cases that a job lost, and the rows that record their failure."""

import itertools
import socket
from collections.abc import Iterator, Sequence
from dataclasses import replace

from offbench.results.row import Row
from offbench.run import queries
from offbench.run.job import Job, key_of, merged
from offbench.run.process import Process
from offbench.run.queries import DescribedCase
from offbench.run.targets import HOST


def _param_names(cases: list[DescribedCase]) -> set[str]:
    return {key_of(pair) for case in cases for pair in case.key.params.split()}


def _without_device(job: Job, params: str = "") -> list[DescribedCase]:
    """Where `params` may lack what only a device or MPI can tell, the metrics are left open."""

    def ask(device_flag: str) -> list[DescribedCase]:
        arguments = replace(job, device_flag=device_flag).arguments()
        return queries.describe(job.program.path, *arguments).cases

    on_host = [] if job.ranks or job.device_flag == "all" else ask(HOST)
    cases = on_host if on_host and job.device.kind != "gpu" else ask("")  # a CPU has own defaults
    if not cases and job.entry.flags:  # the program may refuse the value of one
        bare = replace(job, options={}, entry=replace(job.entry, args=(), options={}))
        return _without_device(bare, job.params)
    vague = job.ranks or _param_names(on_host) - _param_names(cases)

    def placed(case: DescribedCase) -> DescribedCase:
        key = replace(case.key, device="", params=merged(params, case.key.params, job.device_count))
        return DescribedCase(key, case.given_size, {} if vague else case.units)

    return list(map(placed, cases))


def _from_suite(job: Job) -> Iterator[DescribedCase]:
    """For a program that never built, or that dies before it can describe itself."""
    key = Row(benchmark=job.entry.program, variant="", params=job.params, status="")
    for variant, real_type, size in itertools.product(job.variants, job.types, job.sizes):
        yield DescribedCase(replace(key, variant=variant, type=real_type, size=size), size, {})


def cases_of(job: Job, command: Process | None = None) -> list[DescribedCase]:
    """Asks with the job's own command, where it has one, and else without its device."""
    if not job.program.path:
        return list(_from_suite(job))
    own = queries.describe(*command.words, env=tuple(command.env.items())).cases if command else []
    return own or _without_device(job) or list(_from_suite(job))


def narrowed(job: Job, case: DescribedCase) -> Job:
    """The job that runs this case with the fewest others."""
    key = case.key
    return replace(job, variants=(key.variant,), types=(key.type,), sizes=(case.given_size,))


def was_reached(job: Job, case: DescribedCase, rows: Sequence[Row]) -> bool:
    key = case.key
    params = set(key.params.split()) - set(job.params.split())  # a row may lack the suite's
    alike = (row for row in rows if params <= set(row.params.split()))
    columns = [name for name in ("variant", "type", "size") if getattr(key, name)]
    return any(all(getattr(row, c) == getattr(key, c) for c in columns) for row in alike)


def rows_for(job: Job, cases: Sequence[DescribedCase], status: str, note: str) -> Iterator[Row]:
    """A row for each metric of each case, or one with no metric to stand for them all."""
    for case in cases:
        for metric, unit in case.units.items() or [("", "")]:
            yield replace(
                job.marked(case.key),
                variant=case.key.variant or "all",
                ranks=job.ranks or 1,
                config=job.target.config,
                hostname=socket.gethostname(),
                device=case.key.device or ("all" if job.device_count else job.device.number),
                device_kind="" if job.obstacle else job.device.kind,
                device_name=job.device.name,
                device_uuid=job.device.uuid,
                status=status,
                note=" ".join(note.split()),
                metric=metric,
                unit=unit,
            )
