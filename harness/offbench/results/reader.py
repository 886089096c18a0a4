"""Reading result CSVs into rows, as the programs write them and as spreadsheets save them."""

import collections
import dataclasses
import itertools
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from offbench.results import numerals
from offbench.results.files import read_text
from offbench.results.row import COLUMNS, DEVICE_KINDS, SCHEMA, STATUSES, Row
from offbench.results.tables import CsvTable, split_tables
from offbench.results.writer import FORMULA_START

_REALS = ("value", "ci_low", "ci_high", "error", "control_us", "share", "of_peak")
# With what an empty cell means.
_COUNTS = {f.name: f.default for f in dataclasses.fields(Row) if f.type in (int, int | None)}
_NOT_FINITE = re.compile(r"'?([+-]?(nan|inf|infinity))", re.IGNORECASE)
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-"}
# A lost decimal mark moves a number at least this far from its interval.
_MISPLACED = 100
_BATCH = 500  # Rows converted together: few enough to stay in the processor's cache.


def _text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell


def _choice(cell: str, allowed: Sequence[str]) -> str:
    if cell.lower() not in allowed:
        raise ValueError(f"is not one of {', '.join(filter(None, allowed))}")
    return cell.lower()


def _count(cell: str, marks: str) -> int:
    number = numerals.whole(cell, marks)
    if number is None or number < 0:
        raise ValueError("is not a whole number from 0 up")
    return number


def _schema(cell: str, marks: str) -> int:
    if numerals.whole(cell, marks) != SCHEMA:
        raise ValueError(f"is not {SCHEMA}, the schema that this offbench reads")
    return SCHEMA


def _label(cell: str, marks: str) -> str:
    """Text that a spreadsheet reformats where it looks like a number."""
    number = None if "x" in cell else numerals.whole(cell, marks)
    return _text(cell) if number is None else str(number)


def _converter(column: str, notation: numerals.Notation) -> Callable[[str], object]:
    marks = notation.marks

    def real(cell: str) -> float | None:
        if cell.lower() in _MISSING:
            return None
        if column == "error" and (match := _NOT_FINITE.fullmatch(cell)):
            return float(match[1])
        return numerals.real(cell, notation)

    def count(cell: str) -> object:
        return _COUNTS[column] if cell.lower() in _MISSING else _count(cell, marks)

    converters: dict[str, Callable[[str], object]] = {
        **dict.fromkeys(_REALS, real),
        **dict.fromkeys(_COUNTS, count),
        "schema": lambda cell: _schema(cell, marks),
        "size": lambda cell: _label(cell, marks),
        "device": lambda cell: re.sub(r"^(\d+)\.0+$|^(\d+),00+$", r"\1\2", _text(cell)),
        "status": lambda cell: _choice(cell, STATUSES),
        "device_kind": lambda cell: _choice(cell, ("", *DEVICE_KINDS)),
    }
    return converters.get(column, _text)


def _convert(
    table: CsvTable,
    column: str,
    cells: Sequence[str],
    lines: Sequence[int],
    notation: numerals.Notation,
) -> list[Any]:
    """A column's values. Each distinct cell is converted once."""
    if column in _REALS and (reals := numerals.plain_reals(cells, notation)):
        return reals
    convert = _converter(column, notation)
    values: dict[str, object] = dict.fromkeys(cells)
    for cell in values:
        try:
            values[cell] = convert(cell.strip())
        except ValueError as error:
            line = lines[cells.index(cell)]
            raise table.error(line, f"{column} {cell[:60]!r} {error}.") from error
    if len(values) == 1:
        return [*values.values()] * len(cells)
    return list(map(values.__getitem__, cells))


def _flaw(row: Row) -> str:
    """Why an `ok` row can't be what a program wrote, or nothing."""
    if row.value is None:
        return "the status is ok, but the value is empty"
    if row.ci_low is None or row.ci_high is None:
        return ""
    far = row.value > 0 and not row.ci_low / _MISPLACED < row.value < row.ci_high * _MISPLACED
    if row.ci_low > row.ci_high or far:
        return (
            f"the value {row.value:g} does not fit its interval, {row.ci_low:g} to "
            f"{row.ci_high:g}: a decimal mark was lost or the columns have moved"
        )
    return ""


def _assemble(columns: dict[str, list[Any]]) -> list[Row]:
    """Fills the rows' slots a column at a time, which is several times as fast as calling Row."""
    rows = [object.__new__(Row) for _ in columns["status"]]
    for field in dataclasses.fields(Row):
        values = columns.get(field.name, itertools.repeat(field.default))
        collections.deque(map(getattr(Row, field.name).__set__, rows, values), maxlen=0)
    return rows


def _batch(table: CsvTable, part: slice, notation: numerals.Notation) -> list[Row]:
    lines = table.lines[part]
    columns = {
        name: _convert(table, name, cells, lines, notation)
        for name, cells in zip(table.names, zip(*table.records[part], strict=True), strict=True)
        if name in COLUMNS
    }
    columns["value"] = [
        value if status == "ok" else None
        for value, status in zip(columns["value"], columns["status"], strict=True)
    ]
    rows = _assemble(columns)
    for line, row in zip(lines, rows, strict=True):
        if row.status == "ok" and (flaw := _flaw(row)):
            raise table.error(line, f"{flaw}. Use the original file.")
    return rows


def _rows(table: CsvTable) -> list[Row]:
    reals = [index for index, name in enumerate(table.names) if name in _REALS]
    cells = [record[index] for record in table.records for index in reals]
    notation = numerals.notation_of(cells, table.delimiter)
    rows = []
    for start in range(0, len(table.records), _BATCH):
        rows += _batch(table, slice(start, start + _BATCH), notation)
    table.records.clear()
    return rows


def parse_rows(text: str, source: str) -> list[Row]:
    """Every row in `text`, in order. Bad input raises UsageError, naming `source` and the line."""
    return [row for table in split_tables(text, source) for row in _rows(table)]


def read_rows(path: Path) -> list[Row]:
    """The rows of a CSV file or a run folder."""
    file = path / "results.csv" if path.is_dir() else path
    return parse_rows(read_text(file), str(file))
