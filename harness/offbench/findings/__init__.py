"""From rows to figures: one number, with its interval, for each metric of each experiment."""

import statistics
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from offbench.analysis.cases import Place, experiments, grouped, kind_rank, place_of
from offbench.analysis.sizes import magnitude
from offbench.analysis.threshold import DEFAULT_THRESHOLD
from offbench.results.row import Row
from offbench.words import number as number

_LAUNCHES_WITH_A_RANGE = 3
_LAUNCH_NOISE = 1.3  # Two launches of one case on a shared host differ by up to this factor.


@dataclass(frozen=True, slots=True)
class Figure:
    """One metric of one case, over its launches. `row`, the first of them, names the case.

    `low` and `high` are the range of the launches or, with one launch, its 95% interval.
    `shares` has its median speed over that of each variant that was sampled in turns with it.
    """

    row: Row
    value: float
    low: float
    high: float
    launches: int
    shares: Mapping[str, float] = field(default_factory=dict, compare=False)

    @property
    def place(self) -> Place:
        return place_of(self.row)

    def param(self, key: str) -> str:
        return self.row.param(key) or ""


def size_of(figure: Figure) -> int:
    return magnitude(figure.row.size)


def _shares(launches: Sequence[Row]) -> dict[str, float]:
    paired = ((row.control, row.share) for row in launches if row.share and row.share > 0)
    by_control = grouped(paired, lambda pair: pair[0])
    return {name: statistics.median(share for _, share in own) for name, own in by_control.items()}


def _figure(launches: Sequence[Row]) -> Figure:
    first = launches[0]
    values = [row.value for row in launches if row.value is not None]
    low, high = min(values), max(values)
    if len(values) == 1 and first.ci_low is not None and first.ci_high is not None:
        low, high = first.ci_low, first.ci_high
    return Figure(first, statistics.median(values), low, high, len(values), _shares(launches))


def figures(rows: Sequence[Row]) -> list[Figure]:
    """The median over launches of each case and metric. A case that was ever wrong has none."""
    found: list[Figure] = []
    for own in experiments(rows):
        if all(row.status != "wrong" for row in own):
            good = (row for row in own if row.status == "ok" and row.value is not None)
            found += map(_figure, grouped(good, lambda row: (row.metric, row.unit)).values())
    return found


def figures_of(benchmark: str, rows: Sequence[Row]) -> list[Figure]:
    return figures([row for row in rows if row.benchmark == benchmark])


def select(found: Iterable[Figure], **columns: object) -> list[Figure]:
    """The figures whose rows have these values: `select(found, benchmark="stream", type="f64")`."""
    chosen = list(found)
    for column, value in columns.items():
        chosen = [figure for figure in chosen if getattr(figure.row, column) == value]
    return chosen


def order(figure: Figure, other: Figure) -> int:
    """1 if it is the larger beyond noise, -1 if the smaller, and else 0.

    A launch's own interval says nothing of the next launch, so few launches need a wide gap.
    """
    has_ranges = min(figure.launches, other.launches) >= _LAUNCHES_WITH_A_RANGE
    margin = 1 + DEFAULT_THRESHOLD if has_ranges else _LAUNCH_NOISE

    def above(high: Figure, low: Figure) -> bool:
        return high.low > low.high and high.value > margin * low.value

    return above(figure, other) - above(other, figure)


def fastest(found: Iterable[Figure]) -> Figure | None:
    return max(found, key=lambda figure: figure.value, default=None)


def by_place(found: Iterable[Figure]) -> dict[Place, list[Figure]]:
    """The figures of each device and config, GPUs first."""
    return grouped(sorted(found, key=lambda f: kind_rank(f.place.kind)), lambda f: f.place)


def by_place_and(found: Iterable[Figure], key: Callable[[Figure], Hashable]) -> list[list[Figure]]:
    """Each place's figures, split by `key`."""
    return [same for own in by_place(found).values() for same in grouped(own, key).values()]


def by_type(found: Iterable[Figure]) -> dict[str, list[Figure]]:
    return grouped(sorted(found, key=lambda f: f.row.type), lambda f: f.row.type)
