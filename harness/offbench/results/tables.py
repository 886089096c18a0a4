"""From text to tables of cells. Each header starts a table, so joined files keep their own form."""

import csv
import io
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field

from offbench.errors import UsageError
from offbench.results.files import NOT_TEXT, line_error
from offbench.results.row import COLUMNS, SCHEMA, STATUSES

# Without any one of these, rows of different cases or devices would be taken for launches of one.
REQUIRED = (
    *("schema", "benchmark", "variant", "type", "size", "params", "ranks", "config"),
    *("device", "device_kind", "status", "metric", "unit", "value"),
)
# A result may leave these empty, and its figure stands if one of them loses its end.
_HARMLESS = {"note", *COLUMNS[COLUMNS.index("error") :]}
_DELIMITERS = ",;\t|"
_HEADER_MIN_COLUMNS = 4
_TITLE_MAX_CELLS = 3
_MOST_SHARED = 4096  # Few enough to stay in the processor's cache.
_CUT_SHORT = "Remove the line, or copy the file again."


@dataclass
class CsvTable:
    """A header and the records under it, each as wide as the header."""

    source: str
    header_line: int
    delimiter: str
    names: list[str]
    records: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def error(self, line: int, cause: str) -> UsageError:
        return line_error(self.source, line, cause)


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().strip("\"'#").strip().lower())


def _header(line: str) -> tuple[str, list[str]] | None:
    """The delimiter and the column names, if the line is a header."""
    lower = line.lower()
    if not ("schema" in lower or "variant" in lower) or len(line) > csv.field_size_limit():
        return None
    for delimiter in _DELIMITERS:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        names = [_column_name(cell) for cell in cells]
        if len(set(names).intersection(COLUMNS)) >= _HEADER_MIN_COLUMNS:
            return delimiter, names
    return None


def _records(table: CsvTable, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each record that holds anything, with the line on which it starts."""
    reader = csv.reader(lines, delimiter=table.delimiter, skipinitialspace=True, strict=True)
    shared: dict[str, str] = {}  # Most cells repeat, and one copy of each saves most of the memory.
    start = table.header_line + 1
    try:
        for record in reader:
            cells = record
            if len(record) == 1 and record[0].count(table.delimiter) >= len(table.names) - 1:
                # A spreadsheet that expected another delimiter kept the whole line in one cell.
                cells = next(csv.reader(record, delimiter=table.delimiter))
            if any(map(str.strip, cells)) and lines[start - table.header_line - 1][0] != "#":
                yield start, list(map(shared.setdefault, cells, cells))
            if len(shared) > _MOST_SHARED:
                shared.clear()
            start = table.header_line + reader.line_num + 1
    except csv.Error as error:
        cause = f"the line is cut short or its quotes don't pair up ({error}). {_CUT_SHORT}"
        raise table.error(start, cause) from error


def _is_title(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(filled) <= _TITLE_MAX_CELLS and filled[0] != str(SCHEMA)


def _check_schema(table: CsvTable) -> None:
    if "schema" not in table.names:
        return
    column = table.names.index("schema")
    for line, record in zip(table.lines, table.records, strict=True):
        found = record[column].strip() if column < len(record) else ""
        if found != "1" and re.fullmatch(r"([2-9]|[1-9]\d+)([.,]0+)?", found, re.ASCII):
            cause = f"schema {found} is newer than schema {SCHEMA}, which this offbench reads."
            raise table.error(line, f"{cause} Update offbench.")


def _check_header(table: CsvTable) -> None:
    if table.names[0].removesuffix("schema").isdigit():
        raise table.error(
            table.header_line,
            "a header is joined to a line that is cut short or has no line break. "
            "Start the header on a line of its own.",
        )
    for name in COLUMNS:
        if table.names.count(name) > 1:
            raise table.error(table.header_line, f"the column '{name}' appears twice. Rename one.")
    if missing := [name for name in REQUIRED if name not in table.names]:
        raise table.error(
            table.header_line,
            f"the header lacks the required column{'s' * (len(missing) > 1)} "
            f"{', '.join(missing)}. Export the results with all of their columns.",
        )


def _pad(table: CsvTable, record: list[str], line: int, *, trusted: bool) -> None:
    """Excel leaves empty cells off the end of some rows, but never the ones that a result fills."""
    lost = set(table.names[len(record) :]).intersection(COLUMNS)
    failed = "status" not in lost and record[table.names.index("status")].strip().lower() != "ok"
    spare = _HARMLESS | {"ci_low", "ci_high"} | ({"value", "samples"} if failed else set())
    if lost and not (trusted and lost <= spare):
        found = f"it has {len(record)} of the header's {len(table.names)} fields"
        raise table.error(line, f"the line is cut short: {found}. {_CUT_SHORT}")
    record += [""] * (len(table.names) - len(record))


def _trim(table: CsvTable, record: list[str], line: int, usual_width: int) -> None:
    if len(record) != usual_width or "".join(record[len(table.names) :]).strip():
        raise table.error(
            line,
            f"found {len(record)} fields, but the header has {len(table.names)}. Put quotes "
            f"around any text or number that holds {table.delimiter!r}, and one row on each line.",
        )
    del record[len(table.names) :]


def _fit_records(table: CsvTable, *, terminated: bool) -> None:
    width, usual_width = len(table.names), statistics.mode(map(len, table.records))
    # A spreadsheet trims rows in blocks. One short row among whole ones has lost its end.
    trimmed = sum(len(record) < width for record in table.records) > 1
    for line, record in zip(table.lines, table.records, strict=True):
        if len(record) > width:
            _trim(table, record, line, usual_width)
        elif len(record) < width:
            _pad(table, record, line, trusted=trimmed and (terminated or line != table.lines[-1]))


def _check_unterminated(table: CsvTable) -> None:
    """With every field there and no line break, only the last field can have lost its end."""
    name, end = table.names[-1], table.records[-1][-1]
    earlier = {record[-1] for record in table.records[:-1]}
    if name in _HARMLESS:
        doubtful = end and end not in earlier and any(cell.startswith(end) for cell in earlier)
    else:
        doubtful = name in COLUMNS and (name == "value" or end not in earlier)
    if doubtful:
        raise table.error(
            table.lines[-1],
            f"the last line has no line break, so its {name} {end!r} may be cut short. "
            "If it is whole, add a line break after it.",
        )


def _fill(table: CsvTable, lines: list[str], *, header_follows: bool) -> None:
    for line, record in _records(table, lines):
        table.lines.append(line)
        table.records.append(record)
    while header_follows and table.records and _is_title(table.records[-1]):
        del table.records[-1], table.lines[-1]
    _check_schema(table)
    _check_header(table)
    if table.records:
        terminated = lines[-1].endswith(("\n", "\r"))
        _fit_records(table, terminated=terminated)
        if not terminated:
            _check_unterminated(table)


def _check_preamble(lines: list[str], source: str) -> None:
    for number, line in enumerate(lines, 1):
        cells = [cell.strip('" \r\n') for cell in re.split(f"[{_DELIMITERS}]", line)]
        if len(cells) >= len(REQUIRED) and set(cells).intersection(STATUSES):
            raise line_error(source, number, "a result comes before any header. Put one above it.")


def _lines(text: str) -> list[str]:
    # splitlines is much the quickest, but it also breaks at characters that are text in a CSV.
    if any(character in text for character in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"):
        return io.StringIO(text, newline="").readlines()
    return text.splitlines(keepends=True)


def split_tables(text: str, source: str) -> Iterator[CsvTable]:
    """The tables in `text`, without titles, `sep=` lines, comments and empty rows."""
    # Byte-order marks turn up mid-file after `cat`, and old Windows tools end a file with Ctrl-Z.
    text = text.replace("\ufeff", "").rstrip("\x1a")
    if not text.strip():
        raise UsageError(f"{source} is empty. Give a result CSV or a run folder.")
    if "\0" in text:
        raise line_error(
            source,
            text.count("\n", 0, text.index("\0")) + 1,
            "found a NUL byte: this is not text, or is UTF-16 cut short or joined to other text. "
            + NOT_TEXT,
        )
    lines = _lines(text)
    tables = [
        CsvTable(source, number, *header)
        for number, line in enumerate(lines, 1)
        if (header := _header(line))
    ]
    if not tables:
        cause = f"found no header. A result CSV has the columns {', '.join(REQUIRED)} and more."
        raise line_error(source, 1, cause)
    _check_preamble(lines[: tables[0].header_line - 1], source)
    ends = [table.header_line - 1 for table in tables[1:]] + [len(lines)]
    for table, end in zip(tables, ends, strict=True):
        _fill(table, lines[table.header_line : end], header_follows=table is not tables[-1])
        yield table
