"""`spmv --matrix` reads what SciPy reads, or names the line that it can't."""

import gzip
import re
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import support
from application_cases import all_ok, outcomes, run
from hypothesis import given, settings
from hypothesis import strategies as st

BANNER = "%%MatrixMarket matrix coordinate real general\n"
TEXT = BANNER + "% a comment\n3 4 3\n1 1 1.5\n3 4 -2e-3\n2 2 7\n"
CLOCK = """#include <time.h>
int clock_gettime(clockid_t clock, struct timespec *now) { // Each reading is a second later.
    static int seconds;
    *now = (struct timespec){.tv_sec = ++seconds};
    return (void)clock, 0;
}
"""
DENSE = [[1.5, 0, 0, 0], [0, 7, 0, 0], [0, 0, 0, -2e-3]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("market")
    sources = [
        "bench/spmv/matrix_market.c",
        *(f"common/base/{n}.c" for n in ("allocate", "message", "text")),
    ]
    program = support.compile_c(
        folder / "print", Path(__file__).with_name("print_matrix.c"), *sources
    )

    def of(data):
        (folder / "a.mtx").write_bytes(data.encode() if isinstance(data, str) else data)
        return support.run(program, folder / "a.mtx", errors="replace")

    return of


def dense(done):
    assert done.returncode == 0, done.stderr
    shape, *entries = (line.split() for line in done.stdout.splitlines())
    places = [(int(row), int(column)) for row, column, _ in entries]
    assert places == sorted(set(places))
    matrix = np.zeros(tuple(map(int, shape)))
    for place, entry in zip(places, entries, strict=True):
        matrix[place] = float(entry[2])
    return matrix.tolist()


@pytest.mark.parametrize("field", ["real", "integer", "pattern", "array"])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_it_reads_what_scipy_writes(read, tmp_path, field, symmetry):
    rng = np.random.default_rng(1)
    matrix = rng.uniform(-99, 99, (9, 9)) * (rng.random((9, 9)) < 0.3)
    matrix = matrix.astype(int) if field == "integer" else matrix
    matrix = {"general": matrix[:7], "symmetric": matrix + matrix.T}.get(
        symmetry, matrix - matrix.T
    )
    written = matrix if field == "array" else scipy.sparse.coo_array(matrix)
    path = tmp_path / "scipy.mtx"
    scipy.io.mmwrite(path, written, field=field.replace("array", "real"), symmetry=symmetry)
    expected = scipy.sparse.coo_array(scipy.io.mmread(path)).toarray()
    assert dense(read(path.read_bytes())) == expected.tolist()


FORMS = {
    "CR LF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "a byte-order mark": "\ufeff" + TEXT,
    "no last line break": TEXT.rstrip(),
    "blank lines": "\n" + TEXT.replace("\n", "\n \n"),
    "tabs and spaces": TEXT.replace(" ", " \t").replace("\n", "  \n "),
    "capitals": TEXT.upper(),
    "Fortran's exponent": TEXT.replace("e-3", "D-03"),
    "a Latin-1 comment": TEXT.replace("a comment", "é").encode("latin-1"),
    "repeated entries": TEXT.replace("3 4 3", "3 4 4").replace("2 2 7", "2 2 3\n2 2 4"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_matrix(read, form):
    assert dense(read(FORMS[form])) == DENSE


REFUSED = [
    ("", 1, "no banner"),
    (TEXT.removeprefix(BANNER), 1, "no banner"),
    (gzip.compress(TEXT.encode(), mtime=0), 1, "Unpack it"),
    (TEXT.encode("utf-16"), 1, "UTF-16"),
    (TEXT.replace("real", "complex"), 1, "complex"),
    (TEXT.replace("general", "lower"), 1, "'lower'"),
    (BANNER + "%" * 70000, 2, "longer than"),
    (BANNER, 1, "before its line of sizes"),
    (TEXT.replace("general", "symmetric"), 3, "not square"),
    (TEXT.replace("3 4 3", "0 4 3"), 3, "number of rows"),
    (TEXT.replace("3 4 3", "3 4 99999999999"), 3, "number of entries"),
    (TEXT.replace("3 4 3", "2000000000 4 3"), 3, "of memory"),
    (TEXT.replace("3 4 3", "3 4 2000000000"), 3, "of memory"),
    (TEXT.replace("3 4 3", "3 4 5"), 6, "after 3 of its 5"),
    (TEXT.replace("3 4 3", "3 4 2"), 6, "more than the 2"),
    (TEXT.replace("1 1 1.5", "0 1 1.5"), 4, "the row is '0'"),
    (TEXT.replace("1 1 1.5", "1 5 1.5"), 4, "from 1 to 4"),
    (TEXT.replace("1 1 1.5", "1 1"), 4, "found 2 fields"),
    (TEXT.replace("1.5", "1,5"), 4, "decimal mark"),
    (TEXT.replace("1.5", "nan"), 4, "no finite number"),
    (TEXT.replace("1.5", "1e999"), 4, "no finite number"),
]


@pytest.mark.parametrize(("data", "line", "cause"), REFUSED, ids=[case[2] for case in REFUSED])
def test_a_refusal_names_the_line_and_the_cause(read, data, line, cause):
    done = read(data)
    assert done.returncode == 2, done.stderr
    assert re.search(rf"a\.mtx, line {line}: .*{re.escape(cause)}", done.stderr)


SEEDS = [TEXT, "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n"]
SEEDS += ["%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n"]
DAMAGE = st.tuples(
    st.integers(0, 95), st.integers(0, 6), st.text("0123459 \n\r\0%-.eDx", max_size=5)
)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from(SEEDS), st.lists(DAMAGE, min_size=1, max_size=3))
def test_damage_gives_a_matrix_or_a_line(read, text, damage):
    for back, length, insert in damage:
        start = max(len(text) - back // 2, 0) if back % 3 else back
        text = text[:start] + insert + text[start + length :]
    done = read(text)
    assert (done.returncode, done.stderr) == (0, "") or re.fullmatch(
        r".*, line \d+: .*\n", done.stderr
    )
    assert done.returncode in (0, 2)


def spmv(path, *args):
    return run(support.program("clang-emulated", "spmv"), "--device", 1, "--matrix", path, *args)


def test_a_trial_on_part_of_a_large_matrix_may_meet_a_long_row(tmp_path):
    scipy.io.mmwrite(tmp_path / "wide.mtx", scipy.sparse.coo_array(np.ones((40, 5000))))
    args = ("--device", 0, "--variant", "standard", "--matrix", tmp_path / "wide.mtx")
    assert all_ok(run(support.program("clang-emulated", "spmv"), *args), "standard")


def test_a_file_gives_one_case_under_its_name(tmp_path):
    path = tmp_path / "my =matrix.mtx"
    scipy.io.mmwrite(path, scipy.sparse.random_array((700, 3000), density=0.05, rng=1) * 1e6)
    rows = spmv(path, "--variant", "plain,standard", "--type", "f32")
    assert all_ok(rows, "plain", "standard"), outcomes(rows)
    assert [(row["size"], row["params"]) for row in rows] == [("700", "matrix=my__matrix.mtx")] * 2


def test_only_the_elements_of_x_that_are_read_count_as_bytes(tmp_path):
    (tmp_path / "a.mtx").write_text(BANNER + "3 1000000 4\n1 7 1\n2 7 1\n2 999999 1\n3 5 1\n")
    (tmp_path / "clock.c").write_text(CLOCK)
    flags = ["-shared", "-fPIC", "-fno-sanitize=all"]
    clock = support.compile_c(tmp_path / "clock.so", tmp_path / "clock.c", flags=flags)
    args = ("--device", "host", "--matrix", tmp_path / "a.mtx", "--type", "f64", "--time-limit", 99)
    (row,) = run(support.program("gcc-host", "spmv"), *args, env={"LD_PRELOAD": str(clock)})
    entries, starts, x, y = 4 * 12, 4 * 4, 3 * 8, 3 * 8
    assert float(row["value"]) * 1e9 == pytest.approx(entries + starts + x + y)


@pytest.mark.parametrize(
    ("text", "statuses"),
    [(BANNER + "5 5 0\n", ["ok", "ok"]), (TEXT.replace("1.5", "1e300"), ["skipped", "ok"])],
    ids=["no entries", "too large for f32"],
)
def test_extreme_matrices(tmp_path, text, statuses):
    (tmp_path / "a.mtx").write_text(text)
    assert [row["status"] for row in spmv(tmp_path / "a.mtx", "--variant", "standard")] == statuses
