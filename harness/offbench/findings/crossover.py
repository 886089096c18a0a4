"""The size from which a GPU's matmul, transfers included, beats the CPU's."""

from collections.abc import Sequence
from dataclasses import dataclass

from offbench.analysis.cases import ALL_DEVICES, Place, grouped
from offbench.analysis.sizes import square_side
from offbench.findings import Figure, fastest, order, select

RESIDENT = "gflops"
WITH_TRANSFER = "gflops_with_transfer"


def side_of(figure: Figure) -> int:
    return square_side(figure.row.size) or 0


def _work(figure: Figure) -> tuple[str, str, str]:
    return figure.row.hostname, figure.row.type, figure.row.size


def challengers(found: Sequence[Figure]) -> dict[Figure, Figure]:
    """Devices' OpenMP figures with transfers at square sizes, each with the CPU's best there."""
    on_host = (f for f in select(found, device_kind="host", metric=RESIDENT) if f.value > 0)
    best = {work: fastest(same) for work, same in grouped(on_host, _work).items()}
    return {
        figure: host
        for figure in select(found, metric=WITH_TRANSFER, reference="")
        if figure.row.device_kind != "host" and figure.row.device != ALL_DEVICES
        if side_of(figure) and (host := best.get(_work(figure)))
    }


@dataclass(frozen=True, slots=True)
class Crossover:
    """A GPU's best OpenMP variant, transfers included, against the CPU's best, size by size."""

    place: Place
    type: str
    leads: dict[int, int]  # its `order`, by the side of each square size that both ran, ascending

    @property
    def wins_from(self) -> int | None:
        """The smallest size at which the GPU clearly wins, and wins at every larger one too."""
        last_loss = max((n for n, lead in self.leads.items() if lead <= 0), default=0)
        return min((n for n in self.leads if n > last_loss), default=None)


def crossovers(found: Sequence[Figure]) -> list[Crossover]:
    """One for each real GPU, config and type that shares a square size with the CPU."""
    hosts, result = challengers(found), []
    on_gpu = sorted(select(hosts, device_kind="gpu"), key=lambda f: (f.row.type, side_of(f)))
    for (place, real_type), own in grouped(on_gpu, lambda f: (f.place, f.row.type)).items():
        sizes = grouped(own, side_of).items()
        leads = {n: max(order(f, hosts[f]) for f in same) for n, same in sizes}
        result.append(Crossover(place, real_type, leads))
    return result
