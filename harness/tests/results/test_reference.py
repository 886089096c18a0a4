"""The committed reference run is whole and is the README's. That of 0.1.0 stays readable too."""

import csv
import re

import pytest
import support

from offbench.analysis import runs
from offbench.analysis.opening import opening_of
from offbench.analysis.scoreboard import WAYS
from offbench.results import reader
from offbench.words import percent


def test_every_row_of_the_reference_run_is_read():
    run = support.REFERENCE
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


def readme_scoreboard():
    readme = (support.ROOT / "README.md").read_text(encoding="utf-8")
    lines = re.search(r"^\| Kernel .*?(?=\n\n)", readme, re.MULTILINE | re.DOTALL)[0].splitlines()
    (_, *compilers), _, *rows = [
        [cell.strip(" `*") for cell in line.lower().split("|")[1:-1]] for line in lines
    ]
    return {
        (kernel, compiler, way): f"{share}%"
        for kernel, *cells in rows
        for compiler, cell in zip(compilers, cells, strict=True)
        for way, share in zip(WAYS, cell.split(" / "), strict=True)
        if share[0].isdigit()
    }


def test_the_readme_shows_the_reference_runs_scoreboard():
    results = runs.load([support.REFERENCE])
    compilers = {row.config: row.compiler.split(".")[0] for row in results[0].rows}
    assert readme_scoreboard() == {
        (score.kernel, compilers[score.place.config], score.way): percent(score.share)
        for score in opening_of(results).scores
    }
