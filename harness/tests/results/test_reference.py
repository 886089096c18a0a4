"""The committed reference run, and that of release 0.1.0, stay readable, whole."""

import csv

import pytest
import support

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
