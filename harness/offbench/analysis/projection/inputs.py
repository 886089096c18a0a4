"""The model's inputs, picked from a run's checked figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from offbench.analysis.cases import ALL_DEVICES, where
from offbench.analysis.crossover import RESIDENT
from offbench.analysis.projection import facts
from offbench.analysis.projection.model import Machine
from offbench.analysis.sizes import size_label
from offbench.findings import Figure, by_place, fastest, select, size_of
from offbench.words import joined, number

AS_IN_MPI_MATMUL = ("pinned", "staged")


@dataclass(frozen=True)
class Input:
    value: float
    source: str


@dataclass(frozen=True)
class Inputs:
    """In GFLOP/s, microseconds and GB/s. What is missing, but the kernel, costs nothing."""

    gflops: Input | None
    latency: Input | None
    bandwidth: Input | None
    memory: Input | None
    no_link: str = ""  # why the messages that were measured are no link's
    is_of_a_cpu: bool = False

    def machine(self) -> Machine | None:
        if not self.gflops:
            return None
        link, memory = (i.value * 1e9 if i else math.inf for i in (self.bandwidth, self.memory))
        latency = self.latency.value / 1e6 if self.latency else 0
        return Machine(self.gflops.value * 1e9, latency, link, memory)

    def lines(self) -> list[str]:
        named = (
            ("kernel", self.gflops, "GFLOP/s"),
            ("latency", self.latency, "us"),
            ("bandwidth", self.bandwidth, "GB/s"),
            ("memory", self.memory, "GB/s"),
        )
        known = [f"{name} {number(i.value)} {unit} ({i.source})" for name, i, unit in named if i]
        lacking = [name for name, i, _ in named[1:3] if not i]
        unknown = f"no {' or '.join(lacking)}: {self.no_link}, so their messages crossed no link"
        return known + [unknown] * bool(lacking and self.no_link)


def _measured(figure: Figure | None) -> Input | None:
    if not figure:
        return None
    row = figure.row
    case = joined(row.benchmark, row.variant, row.type, size_label(row.size))
    remarks = (case, where(figure.place), row.param("transport"), facts.sharing([row]))
    return Input(figure.value, joined(*remarks, by=", "))


def _kernel(found: Sequence[Figure], real_type: str) -> Figure | None:
    alone = select(found, metric=RESIDENT, type=real_type, ranks=1, reference="")
    return fastest(
        figure
        for figure in alone
        if figure.row.benchmark in ("matmul", "mpi-matmul") and figure.row.device != ALL_DEVICES
    )


def _link(found: Sequence[Figure], variants: Sequence[str]) -> tuple[Figure | None, Figure | None]:
    """The smallest and the largest message: between nodes if measured, else between GPUs."""
    pairs = [f for f in select(found, benchmark="mpi-exchange") if f.param("pattern") == "pair"]
    chosen = next(filter(None, (select(pairs, variant=name) for name in variants)), [])
    largest = max(
        select(chosen, metric="bandwidth"),
        key=lambda f: (bool(f.param("nodes")), size_of(f), f.value),
        default=None,
    )
    if not largest:
        return None, None
    same = select(by_place(chosen)[largest.place], metric="latency", params=largest.row.params)
    return min(same, key=size_of, default=None), largest


def _shares_a_gpu(figure: Figure) -> bool:
    row = figure.row
    has_own_node = figure.param("nodes") == str(row.ranks)
    return row.device_kind == "gpu" and not (facts.has_own_gpus(row) or has_own_node)


def inputs_of(
    found: Sequence[Figure], real_type: str, variants: Sequence[str] = AS_IN_MPI_MATMUL
) -> Inputs:
    """A GPU's figures are never mixed with a CPU's. `variants` are in order of preference.

    Ranks that share a GPU take turns on it, so their messages say nothing of a link.
    """
    usable = [figure for figure in found if figure.value > 0]
    own = select(usable, device_kind="gpu") or usable
    exchanges = select(own, benchmark="mpi-exchange")
    latency, bandwidth = _link([f for f in exchanges if not _shares_a_gpu(f)], variants)
    memory = fastest(select(own, benchmark="stream", variant="add", unit="GB/s"))
    kernel = _kernel(own, real_type)
    return Inputs(
        gflops=_measured(kernel),
        latency=_measured(latency),
        bandwidth=_measured(bandwidth),
        memory=_measured(memory),
        no_link=facts.sharing(f.row for f in exchanges if _shares_a_gpu(f)),
        is_of_a_cpu=bool(kernel and kernel.place.kind != "gpu"),
    )
