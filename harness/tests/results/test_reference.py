"""The committed reference run is whole and is the README's. That of 0.1.0 stays readable too."""

import csv
import re

import pytest
import support

from offbench.analysis import runs
from offbench.analysis.opening import opening_of
from offbench.analysis.words import percent
from offbench.results import reader


@pytest.mark.parametrize("run", [support.REFERENCE, support.OLD_REFERENCE])
def test_every_row_of_the_reference_run_is_read(run):
    with (run / "results.csv").open(newline="", encoding="utf-8") as file:
        written = list(csv.DictReader(file))
    rows = reader.read_rows(run)
    assert len(rows) > 1000
    assert [(row.variant, row.status, row.value) for row in rows] == [
        (row["variant"], row["status"], float(row["value"]) if row["value"] else None)
        for row in written
    ]


def test_the_reference_run_has_every_program_on_a_gpu_under_every_compiler():
    rows = [row for row in reader.read_rows(support.REFERENCE) if row.device_kind == "gpu"]
    programs = {suite.parent.name for suite in support.ROOT.glob("bench/*/suite.toml")}
    for compiler in {row.compiler for row in rows if row.compiler}:
        assert {r.benchmark for r in rows if r.compiler == compiler and r.value} >= programs


def test_the_readme_shows_the_reference_runs_scoreboard():
    scores = opening_of(runs.load([support.REFERENCE])).scores
    table = (support.ROOT / "README.md").read_text(encoding="utf-8").split("| Kernel |")[1]
    lines = table.split("\n\n")[0].splitlines()[2:]
    kernels = dict.fromkeys(score.kernel for score in scores)
    assert [re.findall(r"[\d.]+", line) for line in lines] == [
        [percent(score.share).rstrip("%") for score in scores if score.kernel == kernel]
        for kernel in kernels
    ]
