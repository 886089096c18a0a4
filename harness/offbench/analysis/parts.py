"""Finding each benchmark's section: a shipped one, a user's, or else the general one."""

import importlib
import pkgutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType

from offbench.analysis import general
from offbench.analysis.cases import grouped
from offbench.analysis.contest import Contest
from offbench.analysis.programs import Declared
from offbench.analysis.runs import in_order
from offbench.findings import figures
from offbench.report.content import Finding, Section
from offbench.results.row import Row

_FOLDER = "offbench.report.sections"
_SHIPPED = "footprint matmul mpi_exchange mpi_matmul overhead scratch stream transfer"


@dataclass(frozen=True, eq=False)
class Part:
    """A section, and the benchmarks that it presents."""

    benchmarks: Sequence[str]
    section: Section
    contests: Sequence[Contest] = ()  # those of a general section
    is_users: bool = False  # a user wrote the section's code


def apology(benchmarks: Sequence[str], error: Exception) -> Section:
    """Rows that a section can't make sense of cost that section, and no more."""
    name = ", ".join(benchmarks)
    message = f"The section on {name} could not be drawn ({error!r}); see its table of values."
    print(f"offbench: {message}", file=sys.stderr)
    return Section(name, [Finding(None, message)])


def _modules() -> Iterator[ModuleType]:
    for folder in (_FOLDER,):
        for module in pkgutil.iter_modules(importlib.import_module(folder).__path__):
            try:
                found = importlib.import_module(f"{folder}.{module.name}")
                if hasattr(found, "BENCHMARKS") and hasattr(found, "section"):
                    yield found
            except Exception as error:
                print(
                    f"offbench: the section {module.name}.py was left out: {error!r}",
                    file=sys.stderr,
                )


def _section(module: ModuleType, rows: Sequence[Row]) -> Section | None:
    """None if it has nothing to show, as for a user's benchmark that only shares its name."""
    try:
        section: Section = module.section(rows)
        drawn = any(panel.figures for chart in section.charts for panel in chart.panels)
        return section if section.findings or section.opening or section.tables or drawn else None
    except Exception as error:
        return apology(module.BENCHMARKS, error)


def parts(rows: Sequence[Row], programs: Mapping[str, Declared]) -> list[Part]:
    """For each benchmark with a value: matmul, the other kernels, and then the rest."""
    rows = in_order(rows, programs)
    measured = list(dict.fromkeys(figure.row.benchmark for figure in figures(rows)))
    measured.sort(key=lambda benchmark: benchmark != "matmul")
    found = []
    for module in _modules():
        names = [name for name in measured if name in module.BENCHMARKS]
        if names and (section := _section(module, rows)):
            found.append(
                Part(
                    names,
                    section,
                    is_users=module.__name__.rpartition(".")[2] not in _SHIPPED.split(),
                )
            )
    rows_of = grouped(rows, lambda row: row.benchmark)
    for name in set(measured).difference(*(part.benchmarks for part in found)):
        contests = general.contests(name, programs.get(name, Declared()), rows_of[name])
        found.append(Part([name], general.section(name, contests), contests))
    step = {name: index for index, name in enumerate(measured)}
    found.sort(key=lambda part: step[part.benchmarks[0]])
    return sorted(found, key=lambda part: not (part.contests or "matmul" in part.benchmarks))
