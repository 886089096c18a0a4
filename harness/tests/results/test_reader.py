"""The reader gives the same rows for every form of a file, or says where and why it can't."""

import csv
import dataclasses
import gzip
import io
import math
import re
import shutil
import subprocess
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from offbench.errors import UsageError
from offbench.results import files
from offbench.results.reader import parse_rows, read_rows
from offbench.results.row import COLUMNS, Row
from offbench.results.writer import header_line, row_line

FIRST = Row(
    **{"benchmark": "matmul", "variant": "tuned", "type": "f32", "size": "64x64x64"},
    **{"config": "clang-nvptx", "flags": "-O3 --offload-arch=sm_80,sm_90", "hostname": "nœud-1"},
    **{"device": "0", "device_kind": "gpu", "status": "ok", "metric": "gflops", "unit": "GFLOP/s"},
    **{"value": 45012.5, "samples": 1200, "ci_low": 44900.0, "ci_high": 45100.25},
    **{"error": 1.23e-05, "teams": 4096, "threads": 256, "device_uuid": "GPU-0a1b2c3d"},
)
NO_RESULT = dict.fromkeys(("value", "samples", "ci_low", "ci_high", "error", "teams", "threads"))
ROWS = [
    FIRST,
    dataclasses.replace(FIRST, status="skipped", note='no "BLAS"; 5 µs, so\n=1+1', **NO_RESULT),
    dataclasses.replace(FIRST, size="1048576", value=1.234, ci_low=1.2, ci_high=1.25),
    dataclasses.replace(FIRST, metric="held_mib", unit="MiB", **{**NO_RESULT, "value": -2.0}),
]
TEXT = header_line() + "".join(map(row_line, ROWS))
GRID = list(csv.reader(io.StringIO(TEXT, newline="")))


def saved(grid=GRID, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(grid)
    return text.getvalue()


def edited(change, columns=("value", "ci_low", "ci_high", "error")):
    def cells(record):
        return [
            change(c) if c and n in columns else c for n, c in zip(COLUMNS, record, strict=True)
        ]

    return [GRID[0], *map(cells, GRID[1:])]


def with_cell(column, text, delimiter=","):
    """One row, with `text` as its only number where `column` is the value."""
    record = dict(zip(COLUMNS, GRID[4], strict=True)) | {column: text}
    return saved([COLUMNS, record.values()], delimiter)


def grouped(thousands, decimal):
    marks = str.maketrans(",.", thousands + decimal)
    return lambda cell: f"{float(cell):,}".translate(marks).upper()


def without(*names):
    return saved([[c for n, c in zip(COLUMNS, r, strict=True) if n not in names] for r in GRID])


GERMAN = saved(edited(lambda cell: cell.replace(".", ",").upper()), ";")
FORMS = {
    "tabs": saved(delimiter="\t"),
    "semicolons": saved(delimiter=";"),
    "decimal commas": GERMAN,
    "quoted decimal commas": saved(edited(lambda cell: cell.replace(".", ","))),
    "thousands commas": saved(edited(grouped(",", "."))),
    "thousands points": saved(edited(grouped(".", ",")), ";"),
    "thousands spaces": saved(edited(grouped("\u202f", ",")), ";"),
    "one cell in another notation": TEXT.replace("45012.5", '"45.012,5"').replace(
        "1.234", "1.2340"
    ),
    "grouped counts": saved(edited(lambda c: f"{int(c):,}", ("samples", "teams"))),
    "grouped size": TEXT.replace("1048576", '"1,048,576"'),
    "counts as reals": saved(edited("{}.0".format, ("schema", "ranks", "launch", "device"))),
    "lost zeros": saved(edited(lambda cell: cell.removesuffix(".0"))),
    "no apostrophe": TEXT.replace("'-O3", "-O3"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "LF": saved(lineterminator="\n"),
    "CR": TEXT.replace("\r\n", "\r"),
    "no last line break": TEXT.rstrip(),
    "sep line": "sep=;\r\n" + GERMAN,
    "title": 'Benchmark "results, Tuesday\r\n,,,\r\n' + TEXT,
    "header case": saved([[f" {name.title().replace('_', ' ')} " for name in COLUMNS], *GRID[1:]]),
    "status case": saved(edited(str.upper, ("status", "device_kind"))),
    "reversed": saved([record[::-1] for record in GRID]),
    "added columns": saved([["mine", *record, "", ""] for record in GRID]),
    "trailing delimiter": saved([GRID[0], *([*record, ""] for record in GRID[1:])]),
    "empty rows": saved([row for record in GRID for row in (record, [], [""] * len(record))]),
    "comments": TEXT + "# a remark\r\n",
}
FORMS["lines in one cell"] = header_line() + "".join(
    saved([[row_line(row).rstrip()]], ";") for row in ROWS
)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_rows(form):
    assert parse_rows(FORMS[form], "f") == ROWS


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_each_encoding_alone_and_joined(tmp_path, encoding):
    for copies in (1, 2):
        (tmp_path / "results.csv").write_bytes(TEXT.encode(encoding) * copies)
        assert read_rows(tmp_path) == ROWS * copies


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["é", "José", "Müller", "ÅÄÖ åäö", "São João", "5 € – “µs”"])
def test_accents_survive_in_a_file_of_one_row(tmp_path, encoding, name):
    row = dataclasses.replace(FIRST, hostname=name, note="coding: latin-1")
    (tmp_path / "results.csv").write_bytes((header_line() + row_line(row)).encode(encoding))
    assert read_rows(tmp_path) == [row]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text", ["\x1b[2J" * 40, "\x01é\x07" * 99, "-O3 ^~~~~~~" * 80, "coding: cp1252 é"]
)
def test_no_text_in_a_cell_changes_the_encoding(tmp_path, encoding, text):
    for variant in (text, text + "x"):  # Only an even number of bytes could be UTF-16.
        row = dataclasses.replace(FIRST, variant=variant)
        (tmp_path / "results.csv").write_bytes((header_line() + row_line(row)).encode(encoding))
        assert read_rows(tmp_path) == [row]


def test_joined_files_keep_their_own_form_and_every_row(tmp_path):
    parts = [
        TEXT.encode(),
        ("sep=;\r\nZweiter Lauf;;\r\n" + GERMAN).encode(),
        FORMS["reversed"].encode("utf-8-sig"),
    ]
    (tmp_path / "all.csv").write_bytes(b"".join(parts))
    assert read_rows(tmp_path / "all.csv") == ROWS * 3


def test_files_without_the_launch_geometry_read():
    rows = parse_rows(without("teams", "threads", "device_uuid"), "f")
    assert rows == [dataclasses.replace(r, teams=None, threads=None, device_uuid="") for r in ROWS]


def test_a_row_with_a_control_may_end_before_its_kernels_columns():
    timed = dataclasses.replace(FIRST, cpu=15, control="cublas", control_us=76.875, share=0.93)
    rows = [timed, dataclasses.replace(FIRST, registers=48, kernel_mode="spmd"), *ROWS]
    text = re.sub(r",+\r\n", "\r\n", header_line() + "".join(map(row_line, rows)))
    assert parse_rows(text, "f") == rows


def test_one_short_row_among_whole_ones_is_refused():
    line = row_line(dataclasses.replace(FIRST, control="cublas", control_us=76.875, share=0.93))
    cut = line[: line.index("76.875") + 1] + "\r\n"
    with pytest.raises(UsageError, match="line 3: the line is cut short"):
        parse_rows(header_line() + line + cut + line, "f")


def test_empty_cells_may_be_left_off_the_end():
    text = re.sub(r",+\r\n", "\r\n", without("device_uuid").replace("-2.0,", "-2.0,1"))
    assert [row.value for row in parse_rows(text, "f")] == [row.value for row in ROWS]


@pytest.mark.parametrize(
    ("cell", "size"), [("1e3", "1000"), ("1.00E+03", "1000"), ("4.096", "4096"), ("8x8x8", "8x8x8")]
)
def test_sizes_that_look_like_numbers_get_one_spelling(cell, size):
    assert parse_rows(with_cell("size", cell), "f")[0].size == size


def test_a_point_in_a_comma_separated_file_is_a_decimal_point():
    assert parse_rows(with_cell("value", "1.234"), "f")[0].value == 1.234


def test_a_wrong_result_keeps_its_error_and_has_no_value():
    wrong = dataclasses.replace(FIRST, status="wrong", error=math.nan)
    (row,) = parse_rows(header_line() + row_line(wrong), "f")
    assert row.value is None
    assert math.isnan(row.error)


REFUSED = [
    (with_cell("value", "1,234"), 2, "ambiguous: it could be 1234 or 1.234"),
    (TEXT.replace("-2.0", '"1,234"'), 6, "ambiguous"),
    (GERMAN.replace("-2,0", "1.234"), 6, "ambiguous"),
    (with_cell("value", "1.234", ";"), 2, "ambiguous"),
    (saved(delimiter=";").replace("45100.25", "45.100.250"), 5, "ambiguous"),
    (with_cell("value", "45.100.250", ";").replace(";;;;;;", ";;;;1.5;;"), 2, "has both"),
    (with_cell("value", "#VALUE!"), 2, "not a number"),
    (with_cell("value", "nan"), 2, "not a number"),
    (with_cell("value", "1_000"), 2, "not a number"),
    (with_cell("value", "1e999"), 2, "too large"),
    (with_cell("value", ""), 2, "value is empty"),
    (with_cell("size", "1.07374E+09"), 2, "rounded by a spreadsheet"),
    (with_cell("status", "fine"), 2, "status 'fine' is not one of ok, wrong"),
    (with_cell("device_kind", "fpga"), 2, "not one of gpu"),
    (with_cell("launch", "1.5"), 2, "not a whole number"),
    (with_cell("schema", "2"), 2, "schema 2 is newer"),
    (with_cell("schema", "2").replace("value", "median"), 2, "schema 2 is newer"),
    (without("value", "size"), 1, "lacks the required columns size, value"),
    (TEXT.replace("note", "Value"), 1, "'value' appears twice"),
    (TEXT.replace("45012.5", "45012,5"), 2, f"found {len(COLUMNS) + 1} fields"),
    (TEXT.replace("1.234,", "1234,"), 5, "does not fit its interval"),
    (TEXT[:-25], 6, "cut short"),
    (TEXT[:-25] + "\r\n", 6, "cut short"),
    (TEXT[:-5], 6, "cut short"),
    (TEXT[: TEXT.index("=1+1")], 3, "cut short"),
    (TEXT[:-25] + TEXT, 6, "cut short"),
    (TEXT.rstrip() + TEXT, 6, "cut short"),
    (TEXT + "1,matmul\r\n" + TEXT, 7, "cut short"),
    (without(*COLUMNS[COLUMNS.index("samples") :]).rstrip(), 6, "add a line break"),
    (row_line(FIRST) + TEXT, 1, "before any header"),
    ("a,b\n1,2\n", 1, "no header"),
    (TEXT + "\0\0", 7, "NUL"),
]


@pytest.mark.parametrize(("text", "line", "cause"), REFUSED, ids=[case[2] for case in REFUSED])
def test_refusals_name_the_file_the_line_and_the_cause(text, line, cause):
    with pytest.raises(UsageError, match=rf"^my\.csv, line {line}: .*{re.escape(cause)}"):
        parse_rows(text, "my.csv")


def zipped(text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", text)
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (zipped(TEXT), "workbook"),
        (gzip.compress(TEXT.encode()), "compressed"),
        (TEXT.encode("utf-16")[:-1], "UTF-16"),
        (b"\x81\x8d\x90", "UTF-8"),
    ],
    ids=["empty", "workbook", "gzip", "half a character", "no encoding"],
)
def test_files_that_are_no_results(tmp_path, data, cause):
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(UsageError, match=cause):
        read_rows(tmp_path / "f")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(UsageError, match="limit of 256 MiB"):
        read_rows(tmp_path / "huge.csv")


def test_a_folder_without_results_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"results\.csv: No such file"):
        read_rows(tmp_path)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-O3", "@SUM(A1)", "'=kept"])
def test_formulas_are_written_as_text_and_read_back(text):
    row = dataclasses.replace(ROWS[3], note=text)
    assert f",'{text}," in row_line(row)
    assert ",-2.0," in row_line(row)
    assert parse_rows(header_line() + row_line(row), "f") == [row]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")).map(str.strip),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_any_text_and_number_survive_a_round_trip(text, value):
    row = dataclasses.replace(ROWS[3], note=text, flags=text, value=value)
    assert parse_rows(header_line() + row_line(row), "f") == [row]


def test_no_cut_changes_a_value():
    for length in range(len(TEXT)):
        try:
            rows = parse_rows(TEXT[:length], "f")
        except UsageError:
            continue
        assert [row.value for row in rows] == [row.value for row in ROWS[: len(rows)]]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.text("\",;\r\n\t.'e-19 #", max_size=6))
def test_damage_gives_rows_or_a_message(start, length, insert):
    try:
        outcome = parse_rows(TEXT[:start] + insert + TEXT[start + length :], "f")
    except UsageError as error:
        outcome = str(error)
    assert isinstance(outcome, list) or outcome.startswith("f, line ")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("options", ["44,34,76", "59,34,1", "9,34,65535"])
def test_a_round_trip_through_libreoffice(tmp_path, options):
    """The options are the delimiter, the quote and the encoding (UTF-8, Windows-1252, UTF-16)."""
    (tmp_path / "results.csv").write_bytes(TEXT.encode())
    command = [
        *("soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"),
        *("--infilter=CSV:44,34,76", "--convert-to", f"csv:Text - txt - csv (StarCalc):{options}"),
        *("--outdir", "saved", "results.csv"),
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    assert read_rows(tmp_path / "saved") == ROWS
