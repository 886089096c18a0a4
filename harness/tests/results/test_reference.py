"""The committed reference run is whole, and the READMEs show its scoreboard."""

import csv
import runpy

import support

from offbench.results import reader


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


def test_the_readmes_have_the_reference_runs_scoreboard():
    script = support.REFERENCE / "tables.py"
    for page, text in runpy.run_path(script)["pages"]().items():
        assert page.read_text(encoding="utf-8") == text, f"{page} is stale: run {script}"
