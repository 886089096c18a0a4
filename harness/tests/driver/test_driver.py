"""The driver's own guards, on the shipped programs and on a benchmark made to test them."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import sabotage
import support
from mpi import mpi_jobs

QUIET = {"OMP_WAIT_POLICY": "passive"}
NOWAIT = [
    ("overhead", "--variant", "nowait-chain"),
    ("transfer", "--variant", "pipeline-pageable", "--size", 4096),
    ("matmul", "--variant", "multi-device", "--size", 8),
]


def rows(config, name, *args, env=None, **options):
    program = support.program(config, name)
    return support.rows(program, *args, env=QUIET | (env or {}), timeout=30, **options)


def outcomes(found):
    return {(row["status"], row["value"]) for row in found}


@pytest.mark.parametrize("command", [("matmul", "collapse"), ("stream", "triad")])
def test_half_of_the_launches_are_not_enough(command):
    name, variant = command
    args = ("--variant", variant, "--size", 13, "--type", "f64", "--repeat", 6)
    found = rows("clang-emulated", name, *args, env=sabotage.planted("every-other"), expect=1)
    assert outcomes(found) == {("wrong", "")}
    assert support.numbers(found[0]["note"]) == [3, 6]


def test_the_copies_of_a_product_with_transfers_are_checked():
    args = ("--variant", "collapse", "--size", 13, "--type", "f64", "--repeat", 1)
    env = sabotage.env(cut_copies=13 * 13 * 8, good_copies=7)
    assert outcomes(rows("clang-emulated", "matmul", *args, env=env, expect=1)) == {("wrong", "")}


@pytest.mark.parametrize("command", NOWAIT, ids=lambda command: command[0])
@pytest.mark.parametrize(
    "setting",
    [
        "OMP_DYNAMIC=true",
        "OMP_THREAD_LIMIT=1",
        "OMP_THREAD_LIMIT=7",
        "OMP_MAX_ACTIVE_LEVELS=0",
        "KMP_LIBRARY=serial",
        "KMP_DEVICE_THREAD_LIMIT=4",
    ],
)
def test_nowait_that_would_hang_is_skipped(command, setting):
    env = dict([setting.split("=")])
    (row, *_) = rows("clang-emulated", *command, "--repeat", 1, env=env)
    assert row["status"] == "skipped"
    assert row["note"].endswith("LIBOMP_USE_HIDDEN_HELPER_TASK=0")


@pytest.mark.parametrize("command", NOWAIT, ids=lambda command: command[0])
@pytest.mark.parametrize("setting", [{"OMP_DYNAMIC": "true"}, {"OMP_THREAD_LIMIT": "1"}], ids=str)
def test_the_remedy_for_nowait_works(command, setting):
    env = setting | {"LIBOMP_USE_HIDDEN_HELPER_TASK": "0"}
    cured = rows("clang-emulated", *command, "--repeat", 1, env=env)
    assert {row["status"] for row in cured} == {"ok"}


@pytest.mark.parametrize("config", ["gcc-host", "clang-emulated"])
def test_more_threads_than_a_cpu_can_start(config):
    args = ("--device", "all", "--size", 9, "--type", "f32", "--repeat", 1)
    found = rows(config, "matmul", *args, "--variant", "host-naive,host-tuned", "--threads", 65536)
    assert outcomes(found) == {("skipped", "")}
    assert all(word in found[0]["note"] for word in ("--threads", "65536"))
    found = rows(config, "stream", *args, env={"OMP_NUM_THREADS": "65536"})
    assert outcomes(found) == {("skipped", "")}


@pytest.mark.parametrize("config", ["gcc-host", "clang-emulated"])
@pytest.mark.parametrize(
    "command",
    [
        ("matmul", "--variant", "collapse,blocked", "--size", 9, "--type", "f32"),
        ("stream", "--variant", "triad,dot", "--size", 9),
        ("overhead", "--variant", "teams,reduction"),
        ("scratch", "--variant", "team-private", "--size", 4, "--scratch", 16),
    ],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize("geometry", [("--teams", 2**31 - 1), ("--threads", 65536)], ids=str)
def test_any_geometry_ends_within_the_time_limit(config, command, geometry):
    found = rows(config, *command, *geometry, "--time-limit", 0.3, "--min-time", 0.001)
    assert all(row["status"] == "ok" or "too slow" in row["note"] for row in found)


def test_a_slow_distributed_product_is_skipped():
    flags = ("--size", 3000, "--type", "f32", "--variant", "summa", "--time-limit", 0.01)
    found = mpi_jobs.rows("gcc-host", 2, "mpi-matmul", "--device", "host", *flags)
    assert outcomes(found) == {("skipped", "")}
    assert found[0]["note"].startswith("too slow")


def test_ranks_describe_their_cases_once():
    command = ("mpi-exchange", "--variant", "staged", "--size", "4096", "--device", "auto")
    cases = json.loads(mpi_jobs.run("clang-emulated", (2, *command, "--describe")).stdout)["cases"]
    written = mpi_jobs.rows("clang-emulated", 2, *command)[::2]
    assert [(c["size"], c["params"], c["ranks"]) for c in cases] == [
        ("4KiB", row["params"], 2) for row in written
    ]


def test_a_size_with_no_room_is_tagged():
    done = support.run(support.program("gcc-host", "matmul"), "--device", "host", "--size", 10**6)
    assert (done.returncode, done.stderr.endswith("[no-room]\n")) == (2, True)


def test_the_first_call_outlives_a_compiler_that_knows_the_function(tmp_path):
    (tmp_path / "known.h").write_text("int omp_get_num_devices(void) __attribute__((const));\n")
    flags = ["-O3", "-fopenmp", "-foffload=disable", "-I.", "-include", tmp_path / "known.h"]
    done = support.run("gcc", *flags, "-S", "bench/footprint/openmp.c", "-o", "-", cwd=support.ROOT)
    assert "omp_get_num_devices" in done.stdout, done.stderr


@pytest.fixture(scope="module")
def relaxed(tmp_path_factory):
    """careless.c as a new folder of bench/, and a matmul with a kernel that writes no C, under
    the most relaxed arithmetic."""
    root = tmp_path_factory.mktemp("relaxed")
    for part in ("common", "configs", "mk", "bench/matmul"):
        shutil.copytree(support.ROOT / part, root / part)
    shutil.copy(support.ROOT / "VERSION", root)
    (root / "bench" / "careless").mkdir()
    shutil.copy(Path(__file__).with_name("careless.c"), root / "bench" / "careless")
    kernel = root / "bench" / "matmul" / "variants" / "collapse.c"
    kernel.write_text(kernel.read_text().replace("c[i * n + j] = sum;", "(void)sum, (void)c;"))
    flags = "-Ofast -ffinite-math-only -O1 -ffast-math"
    make = [
        "make",
        "-j2",
        "-f",
        "mk/programs.mk",
        "CONFIG=gcc-host",
        "CC=gcc",
        "BUILD=build/relaxed",
        f"RUN_MODULE=env PYTHONPATH={support.ROOT / 'harness'} {sys.executable} -m",
    ]
    done = support.run(*make, cwd=root, env={"OFFBENCH_EXTRA_CFLAGS": flags, "MAKEFLAGS": ""})
    assert done.returncode == 0, done.stderr
    return root / "build" / "relaxed"


@pytest.mark.parametrize(
    ("variant", "status", "note"),
    [
        ("right", "ok", "fast math reached the kernel"),
        ("in-place", "ok", "fast math reached the kernel"),
        ("all-nan", "wrong", "element 0 of array 2"),
        ("short", "wrong", "element 98 of array 2"),
        ("off", "wrong", "element 7 "),
        ("only-at-first", "wrong", "element 0 of array 2"),
        ("silent", "wrong", "evidence"),
    ],
)
def test_relaxed_flags_reach_a_kernel_and_weaken_no_check(relaxed, variant, status, note):
    args = ("--variant", variant, "--size", 99, "--repeat", 4)
    found = support.rows(relaxed / "careless", *args, expect=int(status != "ok"))
    assert [row["status"] for row in found] == [status]
    assert note in found[0]["note"]


def test_a_variant_that_declines_the_control_has_no_share_of_it(relaxed):
    done = support.run(relaxed / "careless", "--variant", "right,apart,in-place", "--repeat", 1)
    lines = [line for line in done.stdout.splitlines() if line.endswith(" ok")]
    assert [line.split()[1] for line in lines if "%" in line] == ["right", "in-place"]
    assert len(lines) == 3


def test_a_shipped_check_finds_nan_under_relaxed_flags(relaxed):
    args = ("--variant", "collapse,naive", "--size", 9, "--type", "f32", "--repeat", 1)
    found = support.rows(relaxed / "matmul", *args, expect=1)
    assert {(row["variant"], row["status"]) for row in found} == {
        ("naive", "ok"),
        ("collapse", "wrong"),
    }
