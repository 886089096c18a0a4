"""What feeds the model of SUMMA, from a run's checked figures, and the link that it asks for."""

import bisect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from offbench.analysis.cases import ALL_DEVICES
from offbench.analysis.projection.model import Machine, Shape, project
from offbench.analysis.projection.ranks import has_own_gpus, sharing
from offbench.findings import Figure, by_place, fastest, select, size_of

AS_IN_MPI_MATMUL = ("pinned", "staged")
NEARLY = 0.8  # of the large GPU's speed. Adding each panel to C keeps even a perfect link from 1.
_DECADES = 15  # The search for a link's speed runs from 1 to 1e15 bytes a second,
_STEPS = 2**40  # in this many steps of equal ratio.


@dataclass(frozen=True)
class Inputs:
    """`gflops`, `latency` in microseconds, and `bandwidth` and `memory` in GB/s, where known."""

    values: Mapping[str, float]
    sources: Mapping[str, Figure]  # of those that were measured, and not given by the user
    no_link: str  # why the messages that were measured are no link's

    @property
    def link_lacks(self) -> list[str]:
        return [name for name in ("latency", "bandwidth") if name not in self.values]

    def machine(self) -> Machine | None:
        """None without a kernel's speed. Whatever else is missing costs nothing."""
        if "gflops" not in self.values:
            return None
        link, memory = (self.values.get(name, math.inf) * 1e9 for name in ("bandwidth", "memory"))
        latency = self.values.get("latency", 0) / 1e6
        return Machine(self.values["gflops"] * 1e9, latency, link, memory)

    def given(self, values: Mapping[str, float]) -> "Inputs":
        """With the user's values in place of the measured ones."""
        sources = {name: figure for name, figure in self.sources.items() if name not in values}
        return Inputs({**self.values, **values}, sources, self.no_link)


def _kernel(found: Sequence[Figure], real_type: str) -> Figure | None:
    alone = select(found, metric="gflops", type=real_type, ranks=1, reference="")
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
    return row.device_kind == "gpu" and not (has_own_gpus(row) or has_own_node)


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
    named = {
        "gflops": _kernel(own, real_type),
        "latency": latency,
        "bandwidth": bandwidth,
        "memory": fastest(select(own, benchmark="stream", variant="add", unit="GB/s")),
    }
    sources = {name: figure for name, figure in named.items() if figure}
    values = {name: figure.value for name, figure in sources.items()}
    return Inputs(values, sources, sharing(f.row for f in exchanges if _shares_a_gpu(f)))


def link_needed(shape: Shape, real_type: str, gpus: int, machine: Machine) -> float:
    """The GB/s from which that many small GPUs nearly match the large one, or infinity."""

    def speed(step: int) -> float:
        return math.pow(10, _DECADES * step / _STEPS)

    def share(step: int) -> float:
        linked = replace(machine, link_bytes_per_second=speed(step))
        return project(shape, real_type, gpus, linked).as_parts

    first = bisect.bisect_left(range(_STEPS), NEARLY, key=share)
    return speed(first) / 1e9 if first < _STEPS else math.inf
