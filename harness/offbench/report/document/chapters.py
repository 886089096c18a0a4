"""Finding each benchmark's section: that of a module in `report/sections/`, or the generic one."""

import importlib
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import ModuleType

from offbench.analysis.cases import grouped
from offbench.analysis.programs import Programs, declared_for
from offbench.analysis.runs import in_order
from offbench.findings import figures
from offbench.report import sections
from offbench.report.content import Finding, Section
from offbench.report.sections import generic
from offbench.results.row import Row


@dataclass(frozen=True, eq=False)
class Chapter:
    """A section, and the benchmarks that it presents."""

    benchmarks: Sequence[str]
    section: Section
    is_generic: bool = False


def apology(benchmarks: Sequence[str], error: Exception) -> Section:
    """Rows that a section can't make sense of cost that section, and no more."""
    name = ", ".join(benchmarks)
    message = f"The section on {name} could not be drawn ({error!r}); see its table of values."
    print(f"offbench: {message}", file=sys.stderr)
    return Section(name, [Finding(None, message)])


def _modules() -> Iterator[ModuleType]:
    for _, name, _ in pkgutil.iter_modules(sections.__path__):
        try:
            module = importlib.import_module(f"{sections.__name__}.{name}")
        except Exception as error:
            print(f"offbench: the section {name}.py was left out: {error!r}", file=sys.stderr)
        else:
            if hasattr(module, "BENCHMARKS") and hasattr(module, "section"):
                yield module


def _section(module: ModuleType, rows: Sequence[Row]) -> Section | None:
    """None if it has nothing to show, as for a user's benchmark that only shares its name."""
    try:
        section: Section = module.section(rows)
        drawn = any(panel.figures for chart in section.charts for panel in chart.panels)
        return (
            section if section.findings or section.top_findings or section.tables or drawn else None
        )
    except Exception as error:
        return apology(module.BENCHMARKS, error)


def chapters_of(rows: Sequence[Row], programs: Programs) -> list[Chapter]:
    """One for each benchmark with a value. The kernels, which have a ranking, come first."""
    rows = in_order(rows, programs)
    measured = list(dict.fromkeys(figure.row.benchmark for figure in figures(rows)))
    found = []
    for module in _modules():
        names = [name for name in measured if name in module.BENCHMARKS]
        if names and (section := _section(module, rows)):
            found.append(Chapter(names, section))
    found.sort(key=lambda chapter: measured.index(chapter.benchmarks[0]))
    presented = {name for chapter in found for name in chapter.benchmarks}
    rows_of = grouped(rows, lambda row: row.benchmark)
    for name in measured:
        if name not in presented:
            section = generic.section(name, declared_for(name, programs), rows_of[name])
            found.append(Chapter([name], section, is_generic=True))
    return sorted(found, key=lambda chapter: not chapter.section.ranking)
