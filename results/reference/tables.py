"""Writes this run's tables into the README beside it, and its means into the project's.

A table stands between `<!-- NAME -->` and `<!-- /NAME -->`. NAME is `scoreboard`, `means`, or
`medians`, whose opening comment goes on with the `column=value` pairs that choose its rows. Run
this after changing the rows, with the Python in `.tools/venv-*/bin/`.
"""

import re
import statistics
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT / "harness"))

from offbench.analysis.cases import grouped  # noqa: E402
from offbench.analysis.programs import SCORED_ROLES  # noqa: E402
from offbench.analysis.runs import load  # noqa: E402
from offbench.findings.scoreboard import MEAN, Score  # noqa: E402
from offbench.report.document import report_of  # noqa: E402
from offbench.results.row import Row  # noqa: E402
from offbench.words import number, percent  # noqa: E402

_TABLE = re.compile(r"(<!-- (\w+)([^>]*) -->\n).*?(<!-- /\2 -->)", re.DOTALL)


def _markdown(heading: str, cells: dict[tuple[str, str], str]) -> str:
    """Takes each cell by its line's name and its compiler."""
    compilers = sorted({compiler for _, compiler in cells})
    names = (c.partition(".")[0].replace("clang", "Clang").replace("gcc", "GCC") for c in compilers)
    lines = [[heading, *names], ["---", *["---:"] * len(compilers)]]
    for name in dict.fromkeys(name for name, _ in cells):
        label = "**Geometric mean**" if name == MEAN else f"`{name}`"
        lines.append([label, *(cells.get((name, compiler), "–") for compiler in compilers)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _shares(scores: Iterable[Score]) -> str:
    def cell(own: Sequence[Score]) -> str:
        shares = {score.role: percent(score.share).removesuffix("%") for score in own}
        return " / ".join(shares.get(role, "–") for role in SCORED_ROLES)

    cells = grouped(scores, lambda score: (score.kernel, score.place.compiler))
    return _markdown("Kernel", {key: cell(own) for key, own in cells.items()})


def _medians(rows: Iterable[Row], choice: str) -> str:
    def cell(own: Sequence[Row]) -> str:
        values = [row.value for row in own if row.value is not None]
        return number(statistics.median(values)) if len(values) == len(own) else own[0].status

    wanted = [pair.split("=") for pair in choice.split()]
    chosen = (row for row in rows if all(getattr(row, key) == value for key, value in wanted))
    cells = grouped(chosen, lambda row: (row.variant, row.compiler))
    return _markdown("Variant", {key: cell(own) for key, own in cells.items()})


def pages() -> dict[Path, str]:
    """Each README, with the text that it should have."""
    runs = load([HERE])
    scores = report_of(runs).scores

    def renewed(match: re.Match[str]) -> str:
        opening, name, choice, closing = match.groups()
        shown = (score for score in scores if name == "scoreboard" or score.kernel == MEAN)
        table = _medians(runs[0].rows, choice) if name == "medians" else _shares(shown)
        return f"{opening}{table}{closing}"

    files = (HERE / "README.md", ROOT / "README.md")
    return {page: _TABLE.sub(renewed, page.read_text(encoding="utf-8")) for page in files}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
