"""Comparing within one run: splitting it into sides, and choosing the base."""

from collections.abc import Iterator
from typing import Any

from offbench.analysis.cases import grouped, locate
from offbench.analysis.programs import declared_for
from offbench.analysis.runs import Results
from offbench.analysis.selection import SPLITS
from offbench.compare.cases import Comparison, Side, compare
from offbench.errors import UsageError
from offbench.results.row import Row


def _merit(candidate: Side, by: str) -> tuple[bool, ...]:
    """Ranks a side as the base: best with results from a GPU, then with results from the host."""
    good = [row for _, row in candidate.rows if row.status == "ok"]
    kinds = {row.device_kind for row in good}
    if by == "variant":
        return "gpu" in kinds, "emulated" in kinds, any(row.reference for row in good), bool(kinds)
    return "gpu" in kinds, "host" in kinds, bool(kinds)


def split(whole: Side, by: str, base: str | None = None) -> list[list[Side]]:
    """A side for each value of the column `by`, the base first.

    Variants meet only within their benchmark, so by variant each benchmark has a list of its own.
    """
    families, names = [], {}
    for rows in grouped(whole.rows, lambda pair: by == "variant" and pair[1].benchmark).values():
        parts = grouped(rows, lambda pair: SPLITS[by](*pair) or f"unknown {by}")
        sides = {name: whole._replace(name=name, rows=part) for name, part in parts.items()}
        names.update(sides)
        first = max(sides, key=lambda name: _merit(sides[name], by)) if base is None else base
        if first in sides:
            families.append([sides.pop(first), *sides.values()])
    if not families:
        found = ", ".join(map(repr, names))
        raise UsageError(f"--base {base!r} is not a {by} in these results. Choose from {found}.")
    return families


def compare_within(
    whole: Side,
    by: str = "config",
    base: str | None = None,
    *,
    across_kinds: bool = False,
    controls: bool = True,
    **options: Any,
) -> list[Comparison]:
    """Each value of the column `by` against the base. The options are those of `compare`."""
    families = split(whole, by, base)
    if all(len(sides) == 1 for sides in families):
        lone = ", ".join(repr(sides[0].name) for sides in families)
        each = " for a benchmark" * (by == "variant")
        raise UsageError(
            f"{whole.name} has only one {by}{each} ({lone}), so there is nothing to compare. Give "
            f"a second file or run, or --by {'|'.join(name for name in SPLITS if name != by)}."
        )
    options["across_kinds"] = across_kinds or by == "device"
    # Between devices or nodes the machine is the question, so it is not corrected for.
    options["controls"] = controls and by in ("config", "compiler")
    return [
        compare(first, other, by=by, **options)._replace(base_guessed=base is None)
        for first, *others in families
        for other in others
    ]


def compared_in(run: Results) -> Iterator[tuple[Row, Row, bool]]:
    """A row of the base and of another config for each ratio, and whether it is unclear.

    This guides `run --budget`. References are left out, unless they are controls that are built
    from the program's own source.
    """
    for comparison in compare_within(Side(run.name, locate(run.rows), run.programs)):
        for result in comparison.results:
            if result.base and result.other and result.estimate:
                base, other = result.base.rows[0], result.other.rows[0]
                libraries = declared_for(base.benchmark, run.programs).libraries
                is_own = result.is_control and base.variant not in libraries
                if is_own or not (base.reference or other.reference):
                    yield base, other, result.verdict == "unclear"
