"""Prints the table "Verdicts" of results/reference/README.md from runs of this folder's suite.

PYTHONPATH=harness python3 harness/tests/verdicts/count.py RUN [RUN_ON_ANOTHER_MACHINE]

Any run with ten launches of clang-nvptx and clang-nvptx-again together gives the gate's figure.
"""

import itertools
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from offbench.analysis.cases import locate
from offbench.analysis.runs import read
from offbench.analysis.threshold import DEFAULT_THRESHOLD
from offbench.compare.cases import VERDICTS, Side, compare
from offbench.compare.gate import Gate, allow_for_chance

BUILD, AGAIN = "clang-nvptx", "clang-nvptx-again"


def side(run, takes):
    """Under one config's name, so that launches of identical builds can be mixed."""
    rows = [replace(row, config=BUILD, flags="") for row in run.rows if takes(row)]
    return Side("side", locate(rows), run.programs)


def of_config(run, config):
    return side(run, lambda row: row.config == config)


def counts(comparison):
    judged = (r for r in comparison.results if r.estimate and not r.base.rows[0].reference)
    return Counter(result.verdict for result in judged)


def show(title, found):
    shares = (f"{v} {found[v]} ({found[v] / found.total():.1%})" for v in VERDICTS)
    print(f"{title}: {found.total()} cases, {', '.join(shares)}")


def resample(run):
    """Every way to deal the launches of the identical builds to two sides of five."""
    launches = sorted({(r.launch, r.config) for r in run.rows if r.config in (BUILD, AGAIN)})[:10]
    deals, passed, verdicts = list(itertools.combinations(launches, 5)), 0, Counter()
    for deal in deals:
        sides = (set(deal), set(launches) - set(deal))
        dealt = (side(run, lambda r, s=s: (r.launch, r.config) in s) for s in sides)
        comparison = compare(*dealt, by="config")
        allow_for_chance([comparison], DEFAULT_THRESHOLD)
        passed += not any(map(Gate(slower=True).fails, comparison.results))
        verdicts += counts(comparison)
    show("Every deal of the identical launches", verdicts)
    print(f"The gate passes {passed} of {len(deals)} deals")


def main(first, second=None):
    run = read(Path(first))
    configs = dict.fromkeys(row.config for row in run.rows if row.config != BUILD)
    pairs = {f"{config} against {BUILD}": (BUILD, of_config(run, config)) for config in configs}
    for config in (BUILD, AGAIN) if second else ():
        pairs[f"The other machine against {config}"] = config, of_config(read(Path(second)), BUILD)
    for title, (config, other) in pairs.items():
        by = "" if title.startswith("The other machine") else "config"
        show(title, counts(compare(of_config(run, config), other, by=by)))
        show("  with --no-control", counts(compare(of_config(run, config), other, controls=False)))
    resample(run)


if __name__ == "__main__":
    main(*sys.argv[1:])
