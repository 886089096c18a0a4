"""A model of `cg` and `lbm` on many GPUs, each of which has a slab of the grid's planes."""

import math
from typing import NamedTuple

from offbench.analysis.projection.model import Shape


class Method(NamedTuple):
    """What one step of a solve sends to each neighbour, and sums over all ranks."""

    steps: int
    planes: int
    sums: int
    overlaps: bool


METHODS = {"cg": Method(100, 2, 2, overlaps=False), "lbm": Method(50, 5, 0, overlaps=True)}


class Solve(NamedTuple):
    """On one GPU. `seconds` includes `launching`, which more GPUs don't shorten."""

    method: Method
    shape: Shape
    seconds: float
    launching: float


class Link(NamedTuple):
    latency: float
    bytes_per_second: float


def seconds(solve: Solve, link: Link, gpus: int, planes: int) -> float:
    """Of a solve with this many planes in all. The rank with the most sets the pace."""
    method, (nx, ny, nz) = solve.method, solve.shape
    each_plane = (solve.seconds - solve.launching) / method.steps / nz
    own, working = math.ceil(planes / gpus), min(gpus, planes)
    halos = method.planes * (link.latency + 8 * nx * ny / link.bytes_per_second) * (working > 1)
    hidden = min(halos, max(own - 2, 0) * each_plane) if method.overlaps else 0
    sums = method.sums * math.ceil(math.log2(gpus)) * link.latency
    return solve.launching + method.steps * (own * each_plane + halos - hidden + sums)
