"""Every kernel under every compiler: three ways to write it, beside the best reference."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from statistics import geometric_mean

from offbench.analysis.cases import ALL_DEVICES, Place, case_key, grouped
from offbench.analysis.content import BLUE, GREY, ORANGE, Bars, Chart
from offbench.analysis.contest import WITH_PTX, Contest
from offbench.analysis.figures import Figure, by_place, figures, select
from offbench.analysis.general import opening_places
from offbench.analysis.parts import Part
from offbench.analysis.sections.matmul import ladder
from offbench.results.row import Row

PLAIN, STANDARD, TUNED = WAYS = ("plain", "standard", "tuned")
MEAN = "geometric mean"
TITLE = "Speed as a share of the best reference"
CAPTION = (
    "“plain” is the serial loop under one directive, “standard” the fastest in standard OpenMP, "
    f"and “tuned” {WITH_PTX}. Each is at its largest size. A mean is over the kernels that every "
    "compiler has, with “standard” where there is no “tuned”."
)
_COLOURS = {PLAIN: GREY, STANDARD: BLUE, TUNED: ORANGE}
_WIDE_GAP = 2  # times: far beyond any noise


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
    shares = {f: contest.fair_share(f) or 0 for f in contest.found if f.place in places}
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


def scores(rows: Sequence[Row], every: Iterable[Part]) -> list[Score]:
    """On one GPU of each model and config, with the means last."""
    on_gpus = [row for row in rows if row.device_kind == "gpu" and row.device != ALL_DEVICES]
    found = figures(on_gpus)
    places = opening_places(by_place(found))
    contests = [ladder(select(found, benchmark="matmul"))]
    mains = (part.contests[0] for part in every if part.contests)
    contests += [replace(main, across_kinds=False) for main in mains if main.higher_is_better]
    own = [score for contest in contests for score in _kernel_scores(contest, places)]
    return sorted(own, key=lambda s: places.index(s.place)) + list(_means(own))


def without_scored_headlines(every: Iterable[Part], found: Sequence[Score]) -> list[Part]:
    """A general section's opening would only say again what the scoreboard shows."""
    kernels = {score.kernel for score in found}
    return [
        part._replace(section=replace(part.section, headlines=[]))
        if part.contests and kernels.issuperset(part.benchmarks)
        else part
        for part in every
    ]


def _slowdowns(slow: Sequence[Score], fast: Sequence[Score]) -> dict[str, float]:
    """By kernel, over the cases that both ran."""
    speeds = {case_key(f.row): f.value for score in fast for f in score.figures}
    ratios = {
        score.kernel: [
            speeds[key] / f.value for f in score.figures if (key := case_key(f.row)) in speeds
        ]
        for score in slow
    }
    return {kernel: geometric_mean(each) for kernel, each in ratios.items() if each}


def compiler_gap(found: Sequence[Score]) -> str:
    """The widest gap between two configs on one GPU, for the same plain loop. Or nothing."""
    plain = grouped((s for s in found if s.way == PLAIN and s.kernel != MEAN), lambda s: s.place)
    gaps = [
        (times, kernel, slow, fast)
        for slow, fast in permutations(plain, 2)
        if (slow.hostname, slow.device) == (fast.hostname, fast.device)
        for kernel, times in _slowdowns(plain[slow], plain[fast]).items()
        if times >= _WIDE_GAP
    ]
    if not gaps:
        return ""
    times, kernel, slow, fast = max(gaps)
    said = f"The same plain loop of {kernel} is {times:,.0f} times slower under {slow.config} than "
    said += f"under {fast.config}."
    if slow.compiler.startswith("gcc") and not fast.compiler.startswith("gcc"):
        said += " Without “simd”, GCC uses one of the 32 lanes of each warp: add it to your loops."
    return said


def chart(found: Sequence[Score]) -> Chart:
    def bar(score: Score) -> Figure:
        row = replace(score.figures[0].row, benchmark=score.kernel, variant=score.way, unit="%")
        return Figure(row, 100 * score.share, 100 * score.share, 100 * score.share, 1)

    kernels = list(dict.fromkeys(score.kernel for score in found))
    panels = [
        Bars(
            figures=[
                bar(s)
                for s in sorted(own, key=lambda s: (kernels.index(s.kernel), WAYS.index(s.way)))
            ],
            label=lambda figure: figure.row.benchmark,
            series=lambda figure: figure.row.variant,
            colour=lambda figure: _COLOURS[figure.row.variant],
            axis="% of the best reference",
            log=False,
            reach=100 * max(1, *(score.share for score in found)),
        )
        for own in grouped(found, lambda score: score.place).values()
    ]
    return Chart("scoreboard", TITLE, panels, CAPTION)
