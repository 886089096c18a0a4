"""The scoreboard's words, and the advice that follows from its scores."""

from collections.abc import Sequence

from offbench.analysis.cases import Place, cases_label
from offbench.findings.scoreboard import Gain, Gap, Score, gains, gaps
from offbench.report.content import Advice, costliest
from offbench.words import joined, percent, sentence, times_text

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


def column_names(places: Sequence[Place]) -> list[str]:
    """Their compilers where those tell them apart, and else their configs."""
    compilers = [place.compiler for place in places]
    is_telling = all(compilers) and len(set(compilers)) == len(places)
    return compilers if is_telling else [place.config for place in places]


def _on_gap(gap: Gap) -> Advice:
    times, slow, fast, rows = gap
    why = ("Only the build differs.", f"Build such loops as {fast.config} does.")
    if slow.is_gcc and not fast.is_gcc:
        why = (_ONE_LANE, "Put it on an inner loop.")
    cases = cases_label(rows)
    scope = cases and f"{'As a mean of' if len(rows) > 1 else 'For'} {cases},"
    loop = f"the same “{rows[0].variant}” loop of {rows[0].benchmark}"
    slower = f"is {times_text(times)} slower under {slow.config} than under {fast.config}"
    return Advice(times, sentence(joined(scope, loop, slower)), *why)


def _on_gain(gain: Gain) -> Advice:
    kernel, *others = {score.kernel for score in gain.scores}
    over = f"means of {1 + len(others)} kernels"
    if not others:
        rows = [figure.row for score in gain.scores for figure in score.figures]
        over = joined(kernel, "means of " * (len(rows) > 2) + cases_label(rows), by=", ")
    return Advice(
        gain.standard / gain.plain,
        f"Under {gain.place.config}, a plain loop has {percent(gain.plain)} of the reference's "
        f"speed, and a rewrite in standard OpenMP {percent(gain.standard)} ({over}).",
        _ONE_LANE if gain.place.is_gcc else "One directive does not tile or reuse data.",
        "Copy the “standard” kernel that is most like yours.",
    )


def advice(found: Sequence[Score]) -> list[Advice]:
    """The widest gap between compilers, and the least that rewriting gains under any."""
    least_gain = sorted(map(_on_gain, gains(found)))[:1]
    return [*costliest(map(_on_gap, gaps(found))), *costliest(least_gain)]
