"""Which changes in a program's output count as another result."""

import pytest

from offbench.trace.reruns import outputs


@pytest.fixture
def agreement(tmp_path):
    def read(text, code=0, is_parallel=False, **files):
        paths = {}
        for name, content in {"output": text, "messages": "", **files}.items():
            paths[name] = tmp_path / name
            paths[name].write_bytes(content if isinstance(content, bytes) else content.encode())
        return outputs.read(code, paths, is_parallel=is_parallel)

    def make(references, tolerance=None):
        given = [read(each) if isinstance(each, str) else each for each in references]
        return outputs.Agreement(given, tolerance)

    make.read = read
    return make


@pytest.mark.parametrize(
    ("references", "other"),
    [
        (["sum 1.2345678 in 2.1 s", "sum 1.2345678 in 2.2 s"], "sum 1.2345679 in 900 ms"),
        (["Elapsed: 0.1"] * 2, "Elapsed: 0.0"),
        (["Copy 2900.1 0.00102", "Copy 1400.7 0.00211"], "Copy 5000.0 0.00051"),
        (["Lookups/s: 1,234,567", "Lookups/s: 1,239,001"], "Lookups/s: 987,654"),
        (["at 10:59:58 on 2026-12-31", "at 10:59:59 on 2026-12-31"], "at 00:00:01 on 2027-01-01"),
        (["sum 1.00001", "sum 1.00002"], "sum 1.00004"),
        (["x 1.0\nx 1e-17"] * 2, "x 1.0\nx -3e-17"),
        (["job qzx\nsum 5", "job wvy\nsum 5"], "job kkk\nsum 5"),
        (["e 1.0D+00"] * 2, "e  1.0000001D+00"),
    ],
)
def test_these_agree(agreement, references, other):
    assert agreement(references).difference(agreement.read(other)) == ""


@pytest.mark.parametrize(
    ("references", "other"),
    [
        (["sum 1.23456 in 2.1 s", "sum 1.23456 in 2.2 s"], "sum 1.23459 in 2.1 s"),
        (["took 2.1 s, checksum 42", "took 2.2 s, checksum 42"], "took 2.1 s, checksum 43"),
        (["count 123456789"] * 2, "count 123456790"),
        (["hash 18446744073709551615"] * 2, "hash 18446744073709551614"),
        (["flight time 3.14159 s"] * 2, "flight time 3.15159 s"),
        (["sum 1.5"] * 2, "sum nan"),
        (["sum 1.5"] * 2, "sum -1.5"),
        (["sum 1e-20"] * 2, "sum 2e-20"),
        (["sum 1e308"] * 2, "sum 1e999"),
        (["PASSED"] * 2, "FAILED"),
        (["PASSED"] * 2, "PASSED\nwarning"),
        (["step 1\nstep 2"] * 2, "step 1"),
        (["v 1\nv 2"] * 2, "v 2\nv 1"),
        (["1,2,3"] * 2, "1,2,4"),
        (["sum 1.00001", "sum 1.00002"], "sum 1.1"),
        (["job qzx\nsum 5", "job wvy\nsum 5"], "job kkk\nsum 6"),
    ],
)
def test_these_differ(agreement, references, other):
    assert agreement(references).difference(agreement.read(other))


def test_a_tolerance_holds_in_both_directions(agreement):
    changed = agreement.read("sum 1.0000001 after 1001 steps")
    assert not agreement(["sum 1.0 after 1000 steps"] * 2, 0.01).difference(changed)
    assert agreement(["sum 1.0 after 1001 steps"] * 2, 0).difference(changed)


def test_ranks_may_print_in_any_order(agreement):
    first, swapped = (agreement.read(t, is_parallel=True) for t in ("r 0\nr 1", "r 1\nr 0"))
    assert not agreement([first, first]).difference(swapped)


def test_files_and_the_exit_code_count(agreement):
    def run(code=0, field=b"\0\1", table="1.5"):
        return agreement.read("", code, field=field, table=table)

    found = agreement([run(), run()])
    assert not found.difference(run(table="1.50000001"))
    assert "field" in found.difference(run(field=b"\0\2"))
    assert "table" in found.difference(run(table="1.6"))
    assert found.difference(agreement.read("", table="1.5"))
    assert found.difference(run(code=1))
    assert not found.unsteady_file
    assert agreement([run(), run(field=b"\0\3")]).unsteady_file == "field"
