"""Any benchmark's findings: its best variant, and how that stands beside the reference."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from offbench.analysis.cases import grouped, variant_label
from offbench.analysis.peaks import is_past_peak
from offbench.analysis.sizes import size_label
from offbench.findings import Figure, by_type, select
from offbench.findings.ranking import Ranking, thread_count
from offbench.words import counted, joined, listed, number, share_text

WITH_PTX = "OpenMP with inline PTX and, under Clang, ompx_bare"


def beside_reference(ranking: Ranking, figure: Figure) -> str:
    """Such as `88% of cuBLAS`, or nothing."""
    share = None if figure.row.reference else ranking.share(figure)
    text = share_text(share) if share else ""
    return text and joined(text, "of" * ("%" in text), ranking.reference_label(figure.place))


def _remark(ranking: Ranking, figure: Figure) -> str:
    if is_past_peak(figure.row):
        return "far past the device's peak"
    if rival := ranking.unfair_reference(figure):
        had = f"{counted(thread_count(rival.row), 'thread')}, not {thread_count(figure.row)}"
        return f"no share of {rival.row.reference}, which had {had}"
    return beside_reference(ranking, figure)


def _result(ranking: Ranking, figure: Figure) -> str:
    row, remark = figure.row, _remark(ranking, figure)
    value = joined(number(figure.value), row.unit, row.type and f"in {row.type}")
    return joined(value, remark and f"({remark})")


def _at(size: str) -> str:
    return size and f" at {'size ' * size.isdecimal()}{size_label(size)}"


def _by_variant_and_size(found: Iterable[Figure]) -> dict[tuple[str, str], list[Figure]]:
    return grouped(found, lambda figure: (variant_label(figure.row), figure.row.size))


def _in_standard_openmp(ranking: Ranking, rivals: Iterable[Sequence[Figure]]) -> str:
    leaders = filter(None, map(ranking.leader, rivals))
    best = [
        f"“{variant}”{_at(size)} has {listed(_result(ranking, figure) for figure in same)}"
        for (variant, size), same in _by_variant_and_size(leaders).items()
    ]
    return f" In standard OpenMP, {'; '.join(best)}." * bool(best)


def verdicts(ranking: Ranking, own: Sequence[Figure], extended: Mapping[str, str]) -> Iterator[str]:
    """Sentences on one place's figures: the best variant or, with no best, every value.

    `extended` has the variants that are not standard OpenMP, each with what it is.
    """
    tasks = (s for typed in by_type(own).values() for s in grouped(typed, ranking.task).values())
    leaders = list(filter(None, map(ranking.leader, tasks)))
    if ranking.higher_is_better is None or not leaders:
        size = ranking.largest(own).row.size
        values = (f"“{variant_label(f.row)}” {_result(ranking, f)}" for f in select(own, size=size))
        yield f"The {ranking.metric or 'result'}{_at(size)}: {listed(values)}."
        return
    by = f" by {ranking.metric}" if ranking.metric else ""
    lower = "" if ranking.higher_is_better else "; lower is better"
    standard = grouped((f for f in own if f.row.variant not in extended), ranking.task)
    for (variant, size), same in _by_variant_and_size(leaders).items():
        results = listed(_result(ranking, figure) for figure in same)
        yield f"The best variant{by}{_at(size)} is “{variant}”: {results}{lower}."
        if what := extended.get(same[0].row.variant):
            rivals = (standard.get(ranking.task(leader), []) for leader in same)
            yield f"That is {what}.{_in_standard_openmp(ranking, rivals)}"


def parts(whole: str, own: Sequence[Figure]) -> Iterator[str]:
    """For a program whose variants are its regions."""
    regions = sorted((f for f in own if f.row.variant != whole), key=lambda f: -f.value)
    for figure in select(own, variant=whole):
        yield f"The whole run takes {number(figure.value)} {figure.row.unit}."
    if costliest := [f"“{f.row.variant}” {number(f.value)} {f.row.unit}" for f in regions[:3]]:
        yield f"Its costliest regions, when traced: {listed(costliest)}."
