"""A kernel that fails to compile or link costs only its own rows."""

import shutil
import sys

import pytest
import support
from toy_project import Toy

HOST = ("CONFIG=gcc-host", "EXTRA_CFLAGS=-O0", "PROGRAMS=matmul,overhead,scratch,stream,mpi-matmul")
SMALL = ("--device", "host", "--repeat", 1)
NOT_IN_F32 = "#if REAL_BITS == 32\n#error no floats today\n#endif\n"
NO_LINK = "void nowhere(void);\nvoid TYPED(calls_nowhere)(void) { nowhere(); }\n"
FAULTS = {
    "bench/matmul/variants/collapse.c": NOT_IN_F32,
    "bench/matmul/variants/host_tuned.c": NOT_IN_F32,
    "bench/matmul/variants/nested.c": NO_LINK,
    "bench/scratch/variants/firstprivate.c": "not C\n",
    "bench/overhead/constructs/reduction.c": "not C\n",
    "bench/stream/stream.c": "not C\n",
}


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """The real programs with those faults, and what make printed."""
    toy = Toy.create(tmp_path_factory.mktemp("broken") / "checkout")
    for part in ("common", "bench"):
        shutil.rmtree(toy.root / part)
        shutil.copytree(support.ROOT / part, toy.root / part)
    for name, fault in FAULTS.items():
        (toy.root / name).write_text((toy.root / name).read_text() + fault)
    toy.log = toy.make(*HOST, expect=2)
    return toy


def failed_rows(toy, program, *args):
    """The note of each case that did not build, once every other is known to be well."""
    rows = support.rows(toy.root / "build" / "gcc-host" / program, *SMALL, *args, expect=1)
    assert {row["status"] for row in rows} - {"skipped"} == {"ok", "build-failed"}
    failed = (row for row in rows if row["status"] == "build-failed")
    return {f"{row['variant']} {row['type']}".strip(): row["note"] for row in failed}


def test_a_variant_fails_for_one_type_or_both_with_its_own_error(broken):
    variants = "naive,collapse,nested,simd,multi-device"
    notes = failed_rows(broken, "matmul", "--size", 9, "--variant", variants)
    assert set(notes) == {"collapse f32", "nested f32", "nested f64", "multi-device f32"}
    assert notes["collapse f32"].startswith("bench/matmul/variants/collapse.c:")
    assert "no floats today" in notes["collapse f32"]
    assert "undefined reference to" in notes["nested f64"]
    assert "host_tuned.c" in notes["multi-device f32"]


def test_so_do_those_in_a_process_of_their_own_without_a_type_or_under_mpi(broken):
    assert set(failed_rows(broken, "scratch", "--size", 4, "--scratch", 16)) == {"firstprivate f64"}
    assert set(failed_rows(broken, "overhead", "--variant", "reduction,map-1")) == {"reduction"}
    support.program("gcc-host", "mpi-matmul")
    assert set(failed_rows(broken, "mpi-matmul", "--size", 9)) == {"summa f32", "no-overlap f32"}


def test_make_says_which_each_time_and_links_nothing_again(broken):
    again = broken.make(*HOST, expect=2)
    assert " LD " not in again
    for log in (broken.log, again):
        notices = "\n".join(line for line in log.splitlines() if line.startswith("setup: "))
        for file in ("collapse.c (f32)", "nested.c (f64)", "bench/stream/stream.c:"):
            assert file in notices
    broken.make(*HOST[:2], "PROGRAMS=matmul")


def test_a_program_that_fails_costs_no_other_in_a_run(broken, tmp_path):
    suite = tmp_path / "suite.toml"
    case = '[[case]]\nprogram = "{}"\nvariants = "{}"\non = "host"\nsizes = 8\nlaunches = 1\n'
    suite.write_text(case.format("stream", "triad") + case.format("matmul", "host-naive"))
    options = ["--suite", suite, "--no-build", "--output", tmp_path / "run"]
    done = support.run(sys.executable, broken.root / "offbench", "run", *options)
    assert done.returncode == 1, done.stderr
    rows = support.parse_csv((tmp_path / "run" / "results.csv").read_text())
    outcomes = {(row["benchmark"], row["status"]) for row in rows}
    assert outcomes == {("stream", "build-failed"), ("matmul", "ok")}


def test_a_mended_kernel_comes_back(broken):
    name = "bench/overhead/constructs/reduction.c"
    shutil.copy(support.ROOT / name, broken.root / name)
    assert "reduction.c" not in broken.make(*HOST[:2], "PROGRAMS=overhead", "V=")
    program = broken.root / "build" / "gcc-host" / "overhead"
    assert support.rows(program, *SMALL, "--variant", "reduction")[0]["status"] == "ok"


def test_openacc_kernels_in_their_library_fail_alone_too(toy):
    support.program("gcc-nvptx", "matmul")
    main = "void acc_f32(void), acc_f64(void);\nint main(void) { acc_f32(), acc_f64(); }\n"
    missing = "#include <stdio.h>\nvoid kernel_is_missing(const char *error) { puts(error); }\n"
    toy.write({"bench/acc/main.c": main, "bench/acc/variants/openacc.c": "#error no OpenACC\n"})
    toy.write({"common/missing.c": missing})
    toy.make("CONFIG=gcc-nvptx", "PROGRAMS=acc")
    assert ["no OpenACC" in line for line in toy.lines("gcc-nvptx", "acc")] == [True, True]


def test_with_warnings_as_errors_any_failure_fails(toy):
    toy.write({"bench/toy/variants/unused.c": "not C\n"})
    assert "unused.c (f64)" in toy.make("CONFIG=gcc-host")
    toy.make("CONFIG=gcc-host", "WERROR=1", expect=2)


def test_a_kernel_that_builds_shows_its_warning_once(toy):
    toy.write({"bench/toy/variants/odd.c": "#if REAL_BITS == 32\n#warning odd\n#endif\n"})
    assert toy.make("CONFIG=gcc-host", "V=").count("warning: #warning odd") == 1
