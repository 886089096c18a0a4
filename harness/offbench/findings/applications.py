"""The whole applications: each one's speed beside CUDA and the CPU, and on more GPUs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from offbench.analysis.cases import Place, grouped, representatives
from offbench.analysis.programs import PLAIN, STANDARD
from offbench.findings import Figure, by_place, fastest, select, size_of

ROLES = (PLAIN, STANDARD)
_OWN_METRIC = "message_ms"  # Only they divide their time so.


@dataclass(frozen=True)
class ApplicationScore:
    """`shares` are of CUDA's speed, by role. `over_cpu` is the speed-up of `standard`."""

    name: str
    place: Place
    shares: dict[str, float]
    over_cpu: float | None
    figure: Figure


def names(found: Sequence[Figure]) -> set[str]:
    return {figure.row.benchmark for figure in select(found, metric=_OWN_METRIC)}


def _alone(found: Sequence[Figure]) -> list[Figure]:
    whole = names(found)
    rates = select(found, metric="rate", ranks=1)
    return [figure for figure in rates if figure.row.benchmark in whole and figure.value > 0]


def scores(found: Sequence[Figure]) -> Iterator[ApplicationScore]:
    """On one GPU of each model and config, at the largest size that has CUDA and `standard`."""
    rates = _alone(found)
    on_gpus = by_place(select(rates, device_kind="gpu"))
    for place in representatives(on_gpus):
        for name, own in grouped(on_gpus[place], lambda f: f.row.benchmark).items():
            peers = [f for f in select(rates, benchmark=name) if f.place.hostname == place.hostname]
            for best in sorted(select(own, variant=STANDARD), key=size_of, reverse=True):
                alike = select(peers, size=best.row.size)
                on_this_gpu = select(alike, device_kind="gpu", device_name=best.row.device_name)
                if not (cuda := fastest(f for f in on_this_gpu if f.row.reference)):
                    continue
                mine = {
                    role: fastest(select(own, size=best.row.size, variant=role)) for role in ROLES
                }
                shares = {role: f.value / cuda.value for role, f in mine.items() if f}
                cpu = fastest(select(alike, device_kind="host"))
                over_cpu = best.value / cpu.value if cpu else None
                yield ApplicationScore(name, place, shares, over_cpu, best)
                break


def solves(found: Sequence[Figure], name: str) -> tuple[Figure, float] | None:
    """The fastest `standard` on one rank at the largest size, with its seconds of launching."""
    own = select(_alone(found), benchmark=name, variant=STANDARD)
    if not (own := select(own, device_kind="gpu") or own):
        return None
    best = max(own, key=lambda figure: (size_of(figure), figure.value))
    parts = select(by_place(found)[best.place], benchmark=name, variant=STANDARD, ranks=1)
    launching = select(parts, size=best.row.size, metric="launch_ms")
    return best, min((figure.value / 1e3 for figure in launching), default=0)
