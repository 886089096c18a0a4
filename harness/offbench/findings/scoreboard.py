"""Every kernel under every compiler: the speed of each role, as a share of the best reference."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from offbench.analysis.cases import ALL_DEVICES, Place, grouped, representatives
from offbench.analysis.programs import SCORED_ROLES, STANDARD, TUNED, Programs, declared_for
from offbench.findings import Figure, applications, by_place, select
from offbench.findings.ranking import Ranking

MEAN = "geometric mean"  # the `kernel` of a score that is over all kernels
_LARGE = 1 / 4  # of the largest size


@dataclass(frozen=True)
class Score:
    kernel: str
    role: str
    share: float  # over the kernel's types, params and large sizes, as their geometric mean
    figures: Sequence[Figure]

    @property
    def place(self) -> Place:
        return self.figures[0].place


def _best_at_large_sizes(ranking: Ranking, found: Sequence[Figure]) -> list[Figure]:
    """The largest first. Sizes near it count too, so that a ragged one shows beside a round one."""
    kind, most = ranking.extent(ranking.largest(found).row.size)
    best = [ranking.largest(same) for same in grouped(found, lambda f: f.row.size).values()]
    large = (f for f in best if ranking.extent(f.row.size) >= (kind, most * _LARGE))
    return sorted(large, key=lambda figure: ranking.extent(figure.row.size), reverse=True)


def _kernel_scores(
    ranking: Ranking, places: Sequence[Place], programs: Programs
) -> Iterator[Score]:
    def role_of(figure: Figure) -> str:
        return declared_for(figure.row.benchmark, programs).role(figure.row.variant)

    scored = (own for place, own in ranking.by_place.items() if place in places)
    shares = {figure: ranking.fair_share(figure) or 0 for own in scored for figure in own}
    rated = (figure for figure, share in shares.items() if share > 0)
    for (_, role), own in grouped(rated, lambda f: (f.place, role_of(f))).items():
        if role in SCORED_ROLES:
            tasks = grouped(own, ranking.task).values()
            best = [figure for same in tasks for figure in _best_at_large_sizes(ranking, same)]
            yield Score(own[0].row.benchmark, role, geometric_mean(shares[f] for f in best), best)


def _means(found: Sequence[Score]) -> Iterator[Score]:
    """For each place and role, over the kernels that every place has, if there are several."""
    places = grouped(found, lambda score: score.place).values()
    for role in SCORED_ROLES:
        wanted = (STANDARD, TUNED) if role == TUNED else (role,)
        # A kernel's tuned score replaces its standard one.
        each = [{s.kernel: s for w in wanted for s in own if s.role == w} for own in places]
        shared = set.intersection(*map(set, each)) if each else set()
        for own in each if len(shared) > 1 else ():
            if any(own[kernel].role == role for kernel in shared):
                mean = geometric_mean(own[kernel].share for kernel in shared)
                yield Score(MEAN, role, mean, own[min(shared)].figures)


def scores(
    measured: Sequence[Figure], rankings: Iterable[Ranking], programs: Programs
) -> list[Score]:
    """Of the rankings that are rates, on one GPU of each model and config. The means come last."""
    found = [f for f in select(measured, device_kind="gpu") if f.row.device != ALL_DEVICES]
    places = representatives(by_place(found))
    whole = applications.names(measured)
    of_kernels = (
        each for each in rankings if not any(f.row.benchmark in whole for f in each.found)
    )
    rates = (replace(each, across_kinds=False) for each in of_kernels if each.higher_is_better)
    own = [score for ranking in rates for score in _kernel_scores(ranking, places, programs)]
    return sorted(own, key=lambda s: places.index(s.place)) + list(_means(own))
