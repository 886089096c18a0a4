"""What `--explain` writes, and that it never shows code other than what was measured."""

import pytest
import support
from simulated_runs import launches

from offbench.compare import device_code

SUM = {"benchmark": "reduce", "variant": "plain", "size": "40003", "params": "operation=sum"}
GCC = {"config": "gcc-nvptx", "compiler": "gcc 12.2.0"}


def hash_of(config):
    words = ("--device", "host", "--variant", "host", "--size", 8, "--min-time", 0.001)
    return support.rows(support.program(config, "reduce"), *words)[0]["program_hash"]


@pytest.fixture
def explained(compare, tmp_path):
    def folder(base, other):
        compare(launches(100, **base), launches(50, **other), "--explain", "why")
        (only,) = (tmp_path / "why").iterdir()
        return only

    return folder


def test_both_compilers_ptx_is_there_with_its_difference_and_counts(explained):
    ours, theirs = ({"program_hash": hash_of(config)} for config in ("clang-nvptx", "gcc-nvptx"))
    folder = explained(SUM | ours, SUM | GCC | theirs)
    said = (folder / "README.txt").read_text()
    codes = [(folder / side / "kernel.ptx").read_text() for side in ("base", "other")]
    assert all("reduce_plain_sum_f32" in code for code in codes)
    for code in codes:
        assert code.count(".entry") == 1
        assert code.count("{") == code.count("}")
    assert "_omp_fn$1" in codes[1]  # the body of its parallel region
    assert "+++ other/kernel.ptx" in (folder / "ptx.diff").read_text()
    before, after = map(device_code.counts, codes)
    assert min(before["loads"], after["loads"], after["runtime calls"]) > 0
    assert f"loads: {before['loads']} to {after['loads']}" in said
    assert "remark" in (folder / "base" / "remarks.txt").read_text()


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"program_hash": "0123456789abcdef"}, "not the one that was measured"),
        ({}, "not the one that was measured"),
        ({"config": "../build/clang-nvptx"}, "does not have that build"),
        ({"benchmark": "../bench/reduce"}, "no kernel file"),
    ],
)
def test_another_build_does_not_pass_for_the_one_that_was_measured(explained, fields, why):
    folder = explained(SUM | fields, SUM | fields)
    assert why in (folder / "README.txt").read_text()
    assert not list(folder.rglob("*ptx*"))


@pytest.mark.parametrize(
    ("case", "source"),
    [
        (SUM, "plain.c"),
        (SUM | {"params": "operation=rows columns=77"}, "plain_rows.c"),
        (
            SUM | GCC | {"variant": "standard", "params": "operation=argmax"},
            "standard_argmax_gcc.c",
        ),
        (SUM | {"benchmark": "histogram", "params": "keys=skewed"}, "plain.c"),
        ({"variant": "teams-only", "size": "9x11x17"}, "teams_only.c"),
    ],
)
def test_the_reproducer_needs_nothing_else(explained, case, source):
    folder = explained(case, case)
    assert [file.name for file in (folder / "other").iterdir()] == [source]
    flags = ("-fopenmp", "-foffload=disable", "-Wall", "-Wextra", "-Werror")
    built = support.run("gcc", *flags, "reproducer.c", "-lm", cwd=folder)
    assert built.returncode == 0, built.stderr
    assert support.run(folder / "a.out", env={"OMP_WAIT_POLICY": "passive"}).stdout.startswith("ok")


@pytest.mark.parametrize(
    "fields", [{"variant": "tuned"}, {"params": "operation=sum teams=8"}, {"size": "1};x"}]
)
def test_a_case_that_it_would_not_repeat_has_no_reproducer(explained, fields):
    assert not (explained(SUM | fields, SUM | fields) / "reproducer.c").exists()


def test_only_changes_are_explained_and_no_file_is_overwritten(compare, tmp_path):
    compare(launches(100), launches(100), "--explain", "why")
    assert not list((tmp_path / "why").iterdir())
    assert "not an empty folder" in compare(launches(100), launches(50), "--explain", ".", expect=2)


def test_instructions_are_counted_by_kind():
    ptx = """ld.param.u64 %rd1, [p]; @%p1 ld.global.f32 %f1, [%rd1]; // ld.global.f32
    st.param.b32 [r], %r1; st.shared.f32 [%rd2], %f1; bar.sync 0; atom.add.u32 %r1, [a], 1;
    bar.red.or.pred %p1, 0, %p2; call.uni (r),\n__kmpc_barrier, (p); call (%v),cosf,(%a);"""
    assert list(device_code.counts(ptx).values()) == [1, 1, 2, 1, 1]


@pytest.mark.parametrize(
    ("times", "change", "is_said"),
    [
        ((5, 9, 14, 20, 30), lambda us: us + 4, True),
        ((5, 9, 14, 20, 30), lambda us: us * 1.5, False),
        ((10, 10.2, 10.4, 10.6, 11), lambda us: us * 1.4, False),
    ],
)
def test_one_shift_of_many_cases_is_named_once(compare, times, change, is_said):
    def side(of):
        timed = {"metric": "us", "unit": "us"}
        return [
            row for n, us in enumerate(times, 1) for row in launches(of(us), size=str(n), **timed)
        ]

    said = " ".join(compare(side(float), side(change)).split())
    assert said.count("of the changed cases take about") == is_said
    assert ("5 of the changed cases take about 4.00 us more" in said) == is_said
