"""The scoreboard's words, its tables for a terminal, and the advice that follows from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import geometric_mean

from offbench.analysis.cases import Place, case_key, cases_label, grouped
from offbench.analysis.programs import PLAIN, SCORED_ROLES, STANDARD, TUNED
from offbench.findings.scoreboard import MEAN, Score
from offbench.report.content import Advice, Table, Tone, costliest, marked
from offbench.report.sections.generic.tables import CONFIGS_ACROSS, headings, side_by_side
from offbench.words import joined, percent, sentence, times_text

TITLE = "Speed as a share of the best reference"
KEY = (
    "plain: one directive. standard: best in standard OpenMP. tuned: with inline PTX or ompx_bare. "
    "Geometric means over types, params and large sizes."
)
CAPTION = (
    f"{KEY} The last mean is over the kernels that every compiler has, with standard where there "
    "is no tuned."
)
_ONE_LANE = "Without “simd”, GCC uses 1 of a warp's 32 lanes."
_MOST_ACROSS = 5  # configs in 80 columns, with the roles' initials and no percent signs
_SHORT_MEAN = "geo. mean"


def column_names(places: Sequence[Place]) -> list[str]:
    """Their compilers where those tell them apart, and else their configs."""
    compilers = [place.compiler for place in places]
    is_telling = all(compilers) and len(set(compilers)) == len(places)
    return compilers if is_telling else [place.config for place in places]


def _spelt_out(cells: Sequence[str]) -> str:
    return " ".join(cell.rjust(max(map(len, SCORED_ROLES))) for cell in cells)


def _narrow(cells: Sequence[str]) -> str:
    return "{:>4} {:>3} {:>3}".format(*(cell.removesuffix("%") for cell in cells))


def _table(found: Sequence[Score], device: str, places: Sequence[Place]) -> Table:
    is_narrow = len(places) > CONFIGS_ACROSS
    across = _narrow if is_narrow else _spelt_out
    roles = across([role[0] if is_narrow else role for role in SCORED_ROLES])
    shares = {(score.place, score.kernel, score.role): percent(score.share) for score in found}

    def line(kernel: str) -> list[str]:
        cells = [across([shares.get((p, kernel, r), "-") for r in SCORED_ROLES]) for p in places]
        if kernel != MEAN:
            return [kernel, *cells]
        return [marked(cell, Tone.STRONG) for cell in (_SHORT_MEAN if is_narrow else MEAN, *cells)]

    header = ["kernel", *headings([(name, roles) for name in column_names(places)])]
    kernels = dict.fromkeys(score.kernel for score in found if score.place in places)
    title = f"{TITLE}{', in %' * is_narrow}, on {device}"
    return Table(title, header, list(map(line, kernels)), numeric=header[1:])


def tables(found: Sequence[Score]) -> list[Table]:
    """A line for each kernel, and a column for each config. The last table has the key."""
    devices = side_by_side((score.figures[0] for score in found), _MOST_ACROSS)
    every = [_table(found, device, places) for device, places in devices]
    return [*every[:-1], *(replace(last, caption=KEY) for last in every[-1:])]


def _gap(slow: Score, fast: Score) -> Iterator[Advice]:
    """How much slower one score is than the other, over the cases that both ran."""
    speeds = {case_key(figure.row): figure.value for figure in fast.figures}
    if not (shared := [figure for figure in slow.figures if case_key(figure.row) in speeds]):
        return
    times = geometric_mean(speeds[case_key(figure.row)] / figure.value for figure in shared)
    why = ("Only the build differs.", f"Build such loops as {fast.place.config} does.")
    if slow.place.is_gcc and not fast.place.is_gcc:
        why = (_ONE_LANE, "Put it on an inner loop.")
    cases = cases_label([figure.row for figure in shared])
    scope = cases and f"{'As a mean of' if len(shared) > 1 else 'For'} {cases},"
    loop = f"the same “{shared[0].row.variant}” loop of {slow.kernel}"
    slower = f"slower under {slow.place.config} than under {fast.place.config}"
    yield Advice(times, sentence(joined(scope, loop, "is", times_text(times), slower)), *why)


def _gain(own: Sequence[Score]) -> Iterator[Advice]:
    """What rewriting gains in one place, over the kernels that are both plain and standard."""
    kernels = [same for same in grouped(own, lambda score: score.kernel).values() if len(same) > 1]
    if not (both := [score for same in kernels for score in same]):
        return
    plain, standard = (
        geometric_mean(score.share for score in both if score.role == role)
        for role in (PLAIN, STANDARD)
    )
    place, over = both[0].place, f"means of {len(kernels)} kernels"
    if len(kernels) == 1:
        rows = [figure.row for score in both for figure in score.figures]
        over = joined(both[0].kernel, "means of " * (len(rows) > 2) + cases_label(rows), by=", ")
    yield Advice(
        standard / plain,
        f"Under {place.config}, a plain loop has {percent(plain)} of the reference's "
        f"speed, and a rewrite in standard OpenMP {percent(standard)} ({over}).",
        _ONE_LANE if place.is_gcc else "One directive does not tile or reuse data.",
        f"Copy the bench/*/variants/standard{'_gcc' * place.is_gcc}.c most like your loop.",
    )


def advice(found: Sequence[Score]) -> list[Advice]:
    """The widest gap between two configs' plain loops on one GPU, and the least gain of any."""
    untuned = [score for score in found if score.kernel != MEAN and score.role != TUNED]
    plain = (score for score in untuned if score.role == PLAIN)
    loops = grouped(plain, lambda s: (s.kernel, s.place.hostname, s.place.device)).values()
    gaps = (gap for same in loops for pair in permutations(same, 2) for gap in _gap(*pair))
    gains = (gain for own in grouped(untuned, lambda s: s.place).values() for gain in _gain(own))
    return [*costliest(gaps), *costliest(sorted(gains)[:1])]
