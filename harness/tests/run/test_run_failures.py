"""A case that fails costs that case, and still leaves rows that name it."""

import pytest
from mock_node import Node, case, is_gone, outcome, planned, wait_until

from offbench.analysis.cases import locate
from offbench.build.built import Build
from offbench.compare.cases import Side, compare
from offbench.run.process import Process

IDENTITY = ("benchmark", "type", "size", "params", "ranks", "config", "compiler", "flags")
IDENTITY += ("hostname", "device", "device_kind", "device_name", "metric", "unit")


@pytest.mark.parametrize(
    ("variant", "status", "note", "code"),
    [
        ("wrong", "wrong", "off", 1),
        ("fallback", "fallback", "on the host", 1),
        ("segv", "crashed", "signal 9 (Killed): omptarget error: illegal address", 1),
        ("silent", "crashed", "wrote no result", 1),
        ("huge", "skipped", "needs 99 bytes, but 9 are free", 0),
        ("noisy", "ok", "", 0),
    ],
)
def test_a_failed_case_is_named_as_a_good_one_is(tmp_path, variant, status, note, code):
    node = Node(tmp_path)
    keys = "sizes = [4]\ntypes = ['f32']\noptions = { scratch = [16] }"
    result = node.run(case(f"tuned {variant} cublas", keys), expect=code)
    rows = node.rows(metric=None)
    assert [row["status"] for row in rows] == ["ok", "ok", status, status, "ok", "ok"]
    for good, bad in zip(rows[:2], rows[2:4], strict=True):
        assert [bad[column] for column in IDENTITY] == [good[column] for column in IDENTITY]
        assert note in bad["note"]
        assert bool(bad["value"]) == (status == "ok")
    assert ("Failed" in result.stdout) == bool(code)


def test_a_hang_times_out_and_leaves_no_process(tmp_path):
    node = Node(tmp_path)
    node.run(case("hang", "timeout = 2\nlaunches = 3") + case("tuned"), expect=1)
    assert node.column("status") == ["timeout", "ok"]
    assert "2 s" in node.rows()[0]["note"]
    wait_until(lambda: all(map(is_gone, node.stuck_processes())))


def test_a_dead_case_takes_no_other_benchmarks_compiler(tmp_path):
    node = Node(tmp_path)
    node.program("build/clang-nvptx/fortran")
    dead, live = (
        case(variant, "env.MOCK_COMPILER = 'fc'", "fortran") for variant in ("segv", "tuned")
    )
    node.run(case("tuned") + dead + live + dead.replace("segv", "silent"), expect=1)
    assert node.column("status", "compiler") == ["ok cc 1", "crashed ", "ok fc", "crashed fc"]


def test_a_crash_in_a_sweep_costs_one_size(tmp_path):
    node = Node(tmp_path)
    node.run(case("segv-at-2", "sizes = [1, 2, 3]\ntogether = 'sizes'"), expect=1)
    assert node.column("size", "status") == ["1x1x1 ok", "2x2x2 crashed", "3x3x3 ok"]
    assert len(node.rows(metric=None)) == 6


def test_a_crash_among_the_programs_default_sizes_costs_one_size(tmp_path):
    node = Node(tmp_path)
    node.run(case("segv-at-2"), expect=1, env={"MOCK_SIZES": "1,2,3"})
    assert node.column("type", "size", "status") == [
        "f64 1x1x1 ok",
        "f64 2x2x2 crashed",
        "f64 3x3x3 ok",
    ]


def test_a_crash_after_the_last_row_is_recorded(tmp_path):
    node = Node(tmp_path)
    node.run(case("late-segv", "sizes = [1]"), expect=1)
    assert [row["status"] for row in node.rows(metric=None)] == ["ok", "ok", "crashed"]


def test_a_config_that_dies_at_start_does_not_stop_the_others(tmp_path):
    node = Node(tmp_path, {"clang-emulated": "emulated", "gcc-nvptx": "gpu"})
    node.script("build/clang-emulated/matmul", "#!/bin/sh\necho no libomptarget >&2; exit 127")
    node.run(case("tuned", "sizes = [1]"), expect=1)
    assert node.column("config", "status") == ["gcc-nvptx ok", "clang-emulated crashed"]
    assert "no libomptarget" in node.rows()[1]["note"]


def test_a_failed_build_lists_its_cases_and_claims_no_kind_of_device(tmp_path):
    Node(tmp_path)
    built = [Build("clang-nvptx", tmp_path / "build/clang-nvptx"), Build("icx", tmp_path, "no ld")]
    rows = outcome(*planned(case("tuned host-tuned", "sizes = [2]\nconfigs = 'icx'"), built))
    assert {(r.variant, r.size, r.device, r.device_kind, r.status, r.note) for r in rows} == {
        ("tuned", "2x2x2", "0", "", "build-failed", "no ld"),
        ("host-tuned", "2x2x2", "host", "", "build-failed", "no ld"),
    }


@pytest.mark.parametrize("keys", ["variants = 'host-tuned'", "on = 'host'"])
def test_compare_fails_a_build_that_left_no_program_to_name_its_cases(tmp_path, keys):
    Node(tmp_path, {"gcc-host": ""})
    text = f"[[case]]\nprogram = 'matmul'\nsizes = 256\n{keys}"
    good = outcome(*planned(text, [Build("gcc-host", tmp_path / "build/gcc-host")]))
    dead = outcome(*planned(text, [Build("gcc-host", tmp_path / "fresh/gcc-host", "no ld")]))
    assert [(row.size, row.device, row.metric) for row in dead] == [("256", "host", "")]
    results = compare(Side("good", locate(good)), Side("dead", locate(dead))).results
    assert [result.verdict for result in results] == ["broke", "broke"]


def test_the_note_is_the_programs_message_and_not_the_launchers():
    said = "matmul: --seed was given 'x'.\n-----\nprterun detected an error\n  Exit code: 2\n"
    ended = Process(["mpirun"], {}, code=2, messages=said)
    assert ended.ending == "exit code 2: matmul: --seed was given 'x'."


def test_without_mpi_its_rows_are_skipped_and_the_rest_runs(tmp_path):
    node = Node(tmp_path)
    node.program("build/clang-nvptx/mpi-matmul")
    node.run(case("tuned", "ranks = [2]\nsizes = [4]", "mpi-matmul") + case("tuned"))
    first, *_, last = node.rows(metric=None)
    assert (first["status"], first["ranks"], first["size"]) == ("skipped", "2", "4x4x4")
    assert "no MPI" in first["note"]
    assert last["status"] == "ok"


def test_the_suite_can_name_its_own_launcher(tmp_path):
    node = Node(tmp_path)
    srun = node.script("srun", '#!/bin/sh\nexport RANKS="${1#--ntasks=}"; shift; exec "$@"')
    node.run(f"launcher = ['{srun}', '--ntasks={{ranks}}']\n" + case("tuned", "ranks = [2, 6]"))
    assert node.column("ranks", "status") == ["2 ok", "6 ok"]
    assert all("--device auto" in call for call in node.calls())


@pytest.mark.parametrize(("gpus", "status", "rows"), [("gpu", "ok", 2), ("gpu gpu", "skipped", 1)])
def test_a_wrapper_never_moves_ranks_off_the_device_that_was_named(tmp_path, gpus, status, rows):
    node = Node(tmp_path, {"clang-nvptx": gpus})
    node.script("build/clang-nvptx/bind-gpu", '#!/bin/sh\nexec "$@"')
    keys = "ranks = 2\nwrapper = 'bind-gpu'\nlauncher = ['env', 'RANKS={ranks}']"
    node.run(case("tuned", keys), "--device", "0")
    assert [row["status"] for row in node.rows(metric=None)] == [status] * rows
