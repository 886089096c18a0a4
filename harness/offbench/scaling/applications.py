"""The projection of `cg` and `lbm`, as a document."""

from collections.abc import Iterator, Sequence

from offbench.analysis.projection import slabs
from offbench.analysis.sizes import dimensions
from offbench.findings import Figure, applications
from offbench.report.content import Block, Table
from offbench.words import figure_text

_GPUS = (1, 2, 4, 8, 16, 32, 64)


def measured(found: Sequence[Figure]) -> dict[str, tuple[Figure, float]]:
    every = {name: applications.solves(found, name) for name in slabs.METHODS}
    return {name: each for name, each in every.items() if each and dimensions(each[0].row.size)}


def document(name: str, rate: Figure, launching: float, link: slabs.Link) -> Iterator[Block]:
    method, (nx, ny, nz) = slabs.METHODS[name], dimensions(rate.row.size) or (1, 1, 1)
    alone = nx * ny * nz * method.steps / 1e9 / rate.value
    solve = slabs.Solve(method, (nx, ny, nz), alone, min(launching, alone))

    def line(gpus: int) -> Sequence[str]:
        strong, weak = (alone / slabs.seconds(solve, link, gpus, n) for n in (nz, nz * gpus))
        return str(gpus), figure_text(rate.value * strong), f"{strong / gpus:.1%}", f"{weak:.1%}"

    title = (
        f"PROJECTION, not a measurement: {name} at {rate.row.size}, from `standard` under "
        f"{rate.row.config} on {rate.row.device_name}, with a link of "
        f"{link.latency * 1e6:.3g} µs and {link.bytes_per_second / 1e9:.3g} GB/s"
    )
    header = ("GPUs", rate.row.unit, "Strong", "Weak")
    yield Table(title, header, list(map(line, _GPUS)), numeric=header)
