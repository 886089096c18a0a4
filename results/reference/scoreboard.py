"""Writes this run's scoreboard into the README beside it, and its means into the project's.

Run it after changing the rows, with a Python that has offbench's libraries, such as the one in
`.tools/venv-*/bin/`.
"""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT / "harness"))

from offbench.analysis.programs import SCORED_ROLES  # noqa: E402
from offbench.analysis.runs import load  # noqa: E402
from offbench.findings.scoreboard import MEAN, Score  # noqa: E402
from offbench.report.document import report_of  # noqa: E402
from offbench.words import percent  # noqa: E402


def _table(scores: Sequence[Score]) -> str:
    places = list(dict.fromkeys(score.place for score in scores))
    shares = {(s.kernel, s.place, s.role): percent(s.share).removesuffix("%") for s in scores}
    compilers = (place.compiler.partition(".")[0] for place in places)
    lines = [
        ["Kernel", *(name.replace("clang", "Clang").replace("gcc", "GCC") for name in compilers)],
        ["---", *["---:"] * len(places)],
    ]
    for kernel in dict.fromkeys(score.kernel for score in scores):
        cells = (" / ".join(shares.get((kernel, p, r), "–") for r in SCORED_ROLES) for p in places)
        lines.append(["**Geometric mean**" if kernel == MEAN else f"`{kernel}`", *cells])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _with_table(page: Path, marker: str, scores: Sequence[Score]) -> str:
    start, end = f"<!-- {marker} -->\n", f"<!-- /{marker} -->"
    before, after = re.split(f"{start}.*{end}", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return before + start + _table(scores) + end + after


def pages() -> dict[Path, str]:
    """Each README, with the text that it should have."""
    scores = report_of(load([HERE])).scores
    means = [score for score in scores if score.kernel == MEAN]
    own, projects = HERE / "README.md", ROOT / "README.md"
    return {
        own: _with_table(own, "scoreboard", scores),
        projects: _with_table(projects, "means", means),
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
