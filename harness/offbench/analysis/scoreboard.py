"""Every kernel under every compiler: three ways to write it, beside the best reference."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from statistics import geometric_mean

from offbench.analysis.cases import ALL_DEVICES, Place, case_key, cases_label, grouped
from offbench.analysis.contest import Contest
from offbench.analysis.general import opening_places
from offbench.analysis.parts import Part
from offbench.findings import Figure, by_place, select
from offbench.report.content import Advice, costliest
from offbench.report.sections.matmul import ladder
from offbench.results.row import Row
from offbench.words import joined, percent, sentence, times_text

PLAIN, STANDARD, TUNED = WAYS = ("plain", "standard", "tuned")
MEAN = "geometric mean"
TITLE = "Speed as a share of the best reference"
KEY = (
    "plain: one directive. standard: best in standard OpenMP. tuned: with inline PTX or ompx_bare. "
    "Geometric means over types and params, at each largest size."
)
CAPTION = (
    f"{KEY} The last mean is over the kernels that every compiler has, with standard where there "
    "is no tuned."
)
_ONE_LANE = "Without “simd”, GCC uses 1 of a warp's 32 lanes."
_USE_SIMD = "Put it on an inner loop."


@dataclass(frozen=True)
class Score:
    kernel: str
    way: str
    share: float  # over the kernel's types and flags, as their geometric mean
    figures: Sequence[Figure]

    @property
    def place(self) -> Place:
        return self.figures[0].place


def _way_of(contest: Contest, row: Row) -> str:
    if row.benchmark != "matmul" or row.variant == TUNED:
        return row.variant
    if row.variant == "collapse":
        return PLAIN
    return "" if row.reference or row.variant in contest.extended else STANDARD


def _kernel_scores(contest: Contest, places: Sequence[Place]) -> Iterator[Score]:
    scored = (own for place, own in contest.by_place.items() if place in places)
    shares = {figure: contest.fair_share(figure) or 0 for own in scored for figure in own}
    rated = (figure for figure, share in shares.items() if share > 0)
    for (_, way), own in grouped(rated, lambda f: (f.place, _way_of(contest, f.row))).items():
        if way in WAYS:
            best = [contest.largest(same) for same in grouped(own, contest.task).values()]
            yield Score(own[0].row.benchmark, way, geometric_mean(shares[f] for f in best), best)


def _means(found: Sequence[Score]) -> Iterator[Score]:
    places = grouped(found, lambda score: score.place).values()
    for way in WAYS:
        wanted = (STANDARD, TUNED) if way == TUNED else (way,)
        # Later ways replace earlier ones.
        each = [{s.kernel: s for w in wanted for s in own if s.way == w} for own in places]
        shared = set.intersection(*map(set, each)) if each else set()
        for own in each if len(shared) > 1 else ():
            if any(own[kernel].way == way for kernel in shared):
                mean = geometric_mean(own[kernel].share for kernel in shared)
                yield Score(MEAN, way, mean, own[min(shared)].figures)


def scores(measured: Sequence[Figure], every: Iterable[Part]) -> list[Score]:
    """On one GPU of each model and config, with the means last."""
    found = [f for f in select(measured, device_kind="gpu") if f.row.device != ALL_DEVICES]
    places = opening_places(by_place(found))
    contests = [ladder(select(found, benchmark="matmul"))]
    mains = (part.contests[0] for part in every if part.contests)
    contests += [replace(main, across_kinds=False) for main in mains if main.higher_is_better]
    own = [score for contest in contests for score in _kernel_scores(contest, places)]
    return sorted(own, key=lambda s: places.index(s.place)) + list(_means(own))


def _slowdowns(slow: Sequence[Score], fast: Sequence[Score]) -> Iterator[tuple[float, list[Row]]]:
    """For each kernel, the geometric mean over the cases that both ran, and those cases."""
    speeds = {case_key(f.row): f.value for score in fast for f in score.figures}
    for score in slow:
        if shared := [f for f in score.figures if case_key(f.row) in speeds]:
            times = geometric_mean(speeds[case_key(f.row)] / f.value for f in shared)
            yield times, [figure.row for figure in shared]


def _gaps(found: Sequence[Score]) -> Iterator[Advice]:
    """Between two configs on one GPU, for the same plain loop."""
    plain = grouped((s for s in found if s.way == PLAIN and s.kernel != MEAN), lambda s: s.place)
    gpus = grouped(plain, lambda place: (place.hostname, place.device)).values()
    for slow, fast in (pair for builds in gpus for pair in permutations(builds, 2)):
        why = ("Only the build differs.", f"Build such loops as {fast.config} does.")
        if slow.is_gcc and not fast.is_gcc:
            why = (_ONE_LANE, _USE_SIMD)
        for times, rows in _slowdowns(plain[slow], plain[fast]):
            scope = "As a mean of" if len(rows) > 1 else "For"
            loop = f"the same “{rows[0].variant}” loop of {rows[0].benchmark}"
            gap = f"{times_text(times)} slower under {slow.config} than under {fast.config}"
            cases = cases_label(rows)
            yield Advice(
                times, sentence(joined(cases and f"{scope} {cases},", loop, "is", gap)), *why
            )


def _rewriting(own: Sequence[Score]) -> Iterator[Advice]:
    """What one place's kernels gain, over those that ran both ways."""
    plain, standard = ({s.kernel: s.share for s in own if s.way == w} for w in (PLAIN, STANDARD))
    if kernels := [kernel for kernel in plain if kernel in standard]:
        before, after = (geometric_mean(shares[k] for k in kernels) for shares in (plain, standard))
        over = f"means of {len(kernels)} kernels"
        if len(kernels) == 1:
            alone = (s for s in own if s.kernel == kernels[0] and s.way != TUNED)
            rows = [figure.row for score in alone for figure in score.figures]
            over = joined(kernels[0], "means of " * (len(rows) > 2) + cases_label(rows), by=", ")
        yield Advice(
            after / before,
            f"Under {own[0].place.config}, a plain loop has {percent(before)} of the reference's "
            f"speed, and a rewrite in standard OpenMP {percent(after)} ({over}).",
            _ONE_LANE if own[0].place.is_gcc else "One directive does not tile or reuse data.",
            "Copy the “standard” kernel that is most like yours.",
        )


def advice(found: Sequence[Score]) -> list[Advice]:
    """The widest gap between compilers, and the least that rewriting gains under any."""
    kernels = grouped((score for score in found if score.kernel != MEAN), lambda s: s.place)
    gains = sorted(gain for own in kernels.values() for gain in _rewriting(own))
    return [*costliest(_gaps(found)), *costliest(gains[:1])]


def column_names(places: Sequence[Place]) -> list[str]:
    """Their compilers where those tell them apart, and else their configs."""
    compilers = [place.compiler for place in places]
    is_telling = all(compilers) and len(set(compilers)) == len(places)
    return compilers if is_telling else [place.config for place in places]
