"""`trace --check`, and the `crash` finding of every trace."""

import random
import signal
from unittest import mock

import pytest
from checking import mutants
from doctor import doctor_node
from tracing import traced
from tracing.traced import CLANG, EMULATED, GCC

from offbench.trace.kinds import OF_CHECK

HERE = mutants.HERE
WRONG = HERE / "wrong.c"
GATE = ("--fail-on", ",".join(OF_CHECK))


@pytest.fixture
def check(tmp_path):
    (work := tmp_path / "work").mkdir()

    def call(source, *words, config=EMULATED, flags=("--check", *GATE), gpus=1, **options):
        env = traced.node(tmp_path, config, gpus)
        program = traced.built(config, source)
        return traced.trace(work, program, *words, flags=flags, env=env, **options)

    call.folder = work
    return call


def faults(found):
    return [each for each in found["findings"] if each["kind"] in OF_CHECK]


def unchecked(found):
    return set(found["unchecked"]) & set(OF_CHECK)


@pytest.mark.parametrize(
    ("fault", "kind", "array", "comment", "clause"),
    [
        ("argument", "unmapped-pointer", "from", "copy", "map(tofrom: from[0:"),
        ("member", "unmapped-pointer", "f.cells", "member", "map(f.cells[0:"),
        ("private_member", "unmapped-pointer", "f.cells", "private member", "use_device_ptr"),
        ("unsent", "stale-data", "a", "copy", "update to(a[:N])"),
        ("declared", "stale-data", "weights", "declared", "update to(weights)"),
        ("unfetched", "stale-data", "b", "copy", "update from(b[:N])"),
        ("dropped", "stale-data", "b", "dropped", "map(from: b[:N])"),
        ("scalar", "stale-data", "last", "scalar", "map(tofrom: last)"),
        ("unset", "uninitialised", "a", "copy", "map(to: a[:N])"),
        ("overwritten", "uninitialised", "a", "overwritten", "tofrom"),
        ("long_section", "bad-section", "a", "long section", "Shorten"),
        ("long_static", "bad-section", "c", "long static", "Shorten"),
        ("reads_past", "bad-section", "a", "copy", "Widen"),
        ("writes_past", "bad-section", "b", "copy", "Widen"),
        ("writes_before", "bad-section", "a", "writes before", "Widen"),
    ],
)
def test_a_fault_is_named(check, fault, kind, array, comment, clause):
    may_crash = fault.startswith("writes")
    (found,) = faults(check(WRONG, fault, expect=mock.ANY if may_crash else 1))
    assert (found["kind"], found["array"]) == (kind, array)
    assert (found["file"], found["line"]) == (str(WRONG), traced.line_of(WRONG, comment))
    assert clause in found["fix"]


def test_the_cures_pass(check):
    found = check(WRONG, "all", "mended")
    assert (faults(found), unchecked(found)) == ([], set())


def test_correct_habits_pass(check):
    habits = (
        "scratch unfollowed device_pointers halos reused reset temporaries deferred freed_early"
    )
    found = check(HERE / "right.c", *habits.split(), "checks_itself")
    assert (faults(found), unchecked(found)) == ([], set())
    assert len(found.stdout.splitlines()) == 10


@pytest.mark.parametrize("habit", ["next_input", "working_copy"])
def test_what_may_be_meant_is_neither_a_fault_nor_a_pass(check, habit):
    found = check(HERE / "right.c", habit, expect=3)
    assert (faults(found), unchecked(found)) == ([], {"stale-data"})


def test_nine_in_ten_mutants_are_found_with_their_array(tmp_path):
    some = random.Random(1).sample(list(mutants.every()), 28)
    results = list(mutants.outcomes(some, tmp_path))
    missed = [each.change for each, is_found in results if not is_found]
    assert len(results) >= 15
    assert len(missed) <= len(results) // 10, missed


def written(folder, body, top=""):
    (path := folder / "own.c").write_text(
        f"#include <stdio.h>\n#include <stdlib.h>\n{top}\nint main(int count, char **words) {{\n"
        f"double *a = calloc(1000, 8), sum = 0;\n{body}\n}}\n"
    )
    return path


def test_the_users_files_and_input_are_those_of_one_ordinary_run(check, tmp_path):
    body = """if (scanf("%lf", a) != 1) return 9;
#pragma omp target map(alloc: a[:1000]) map(sum)
    sum = a[0] > 1;
    fprintf(fopen("log", "a"), "%g %g\\n", a[0], sum);"""
    found = check(written(tmp_path, body), input="7\n", expect=1)
    assert [each["kind"] for each in faults(found)] == ["uninitialised"]
    (line,) = (check.folder / "log").read_text().splitlines()
    assert line.startswith("7 ")
    assert {path.name for path in check.folder.iterdir()} == {"log", "trace.json"}


@pytest.mark.parametrize(
    ("clauses", "code", "open_kinds"),
    [
        ("map(a[:1000])", 0, set()),
        ("map(from: a[:1000])", 1, set()),
        ("map(to: a[:1000])", 3, {"stale-data", "uninitialised", "bad-section"}),
    ],
)
def test_a_silent_program_is_judged_by_what_it_fetches(check, tmp_path, clauses, code, open_kinds):
    body = f"#pragma omp target {clauses}\nfor (int i = 0; i < 1000; i++) a[i] = a[i] > 0;"
    assert unchecked(check(written(tmp_path, body), expect=code)) == open_kinds


def test_a_lost_scalar_that_is_fetched_needs_no_source(check, tmp_path):
    body = """#pragma omp target data map(to: sum)
    {
#pragma omp target
    sum = 7;
#pragma omp target update from(sum)
    }
    printf("%g\\n", sum);"""
    traced.built(EMULATED, source := written(tmp_path, body))
    source.unlink()
    assert [each["array"] for each in faults(check(source, expect=1))] == ["sum"]


def test_noise_is_no_fault(check, tmp_path):
    body = """#pragma omp target map(from: a[:1000])
    for (int i = 0; i < 1000; i++) a[i] = i;
    printf("%g, drawn %d, %ld\\n", a[9], getpid() * 7919 % 1000, clock());"""
    source = written(tmp_path, body, "#include <time.h>\n#include <unistd.h>")
    assert faults(check(source, flags=["--check"])) == []


def test_nor_is_a_coarse_timing_that_only_the_checks_own_work_moves(check, tmp_path):
    """Looking for poison makes the copy several times as slow."""
    body = """enum { N = 1 << 20 };
    double *b = memset(malloc(8 * N), 1, 8 * N), start = 0, end = 0;
    usleep(200000);
#pragma omp target data map(alloc: b[:N])
    {
#pragma omp target
    for (int i = 0; i < N; i++) b[i] = i;
    start = omp_get_wtime();
#pragma omp target update from(b[:N])
    end = omp_get_wtime();
    }
    printf("%g %d\\n", b[9], end - start > 0.003);"""
    top = "#include <omp.h>\n#include <string.h>\n#include <unistd.h>"
    assert faults(check(written(tmp_path, body, top), flags=["--check"])) == []


def test_kernels_that_were_not_compared_do_not_pass(check, tmp_path):
    body = """#pragma omp target data map(a[:1000])
    for (int step = 0; step < 500; step++)
#pragma omp target
    a[step]++;
    printf("%g\\n", a[9]);"""
    found = check(written(tmp_path, body), flags=("--check", "--slowdown", "1e-6", *GATE), expect=3)
    assert "stale-data" in unchecked(found)


def test_unified_memory_needs_no_map(check, tmp_path):
    body = '#pragma omp target\na[0] = 1;\nprintf("%g\\n", a[0]);'
    found = check(written(tmp_path, body, "#pragma omp requires unified_shared_memory"))
    assert (faults(found), unchecked(found)) == ([], set())


def test_gcc_with_no_gpu_is_not_checked(check):
    found = check(WRONG, "unsent", config=GCC, gpus=0, flags=["--check"], expect=3)
    assert unchecked(found) == set(OF_CHECK)
    assert "Under GCC that takes a GPU" in found.said


@pytest.mark.parametrize(
    ("config", "source", "fault", "kinds"),
    [
        (GCC, "wrong.c", "scalar", ["stale-data"]),
        (GCC, "wrong.c", "long_section", ["bad-section"]),
        (GCC, "wrong.c", "private_member mended", []),
        (GCC, "wrong.f90", "dropped mended", []),
        (CLANG, "wrong.c", "member mended", []),
    ],
)
def test_on_a_stand_in_gpu_each_block_gets_guards(check, config, source, fault, kinds):
    """No kernel runs there, so only what needs none is found."""
    found = check(HERE / source, *fault.split(), config=config, flags=["--check"])
    assert [each["kind"] for each in faults(found)] == kinds
    assert not [limit for limit in found["limits"] if "guards" in limit or "died" in limit]


@pytest.mark.parametrize(
    "flags",
    ["--fail-on stale-data", "--slowdown 2", "--check --slowdown 0", "--check --slowdown x"],
)
def test_options_that_make_no_sense(flags):
    result = doctor_node.run(*traced.TRACE, *flags.split(), "--", "true")
    assert result.returncode == 2
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("config", "fault", "code", "comment", "texts"),
    [
        (EMULATED, "far_index", -signal.SIGSEGV, "far", ["outside its data"]),
        (EMULATED, "on_host", -signal.SIGABRT, "before the host", ["in the host's code"]),
        (EMULATED, "partly_present", -signal.SIGABRT, "whole", ["a[:N]", "extension not allowed"]),
        (GCC, "partly_present", 1, "whole", ["Trying to map"]),
    ],
)
def test_every_trace_says_where_a_program_died(check, config, fault, code, comment, texts):
    found = check(WRONG, fault, config=config, flags=(), expect=code)
    crash = found["findings"][0]
    assert (crash["kind"], crash["line"]) == ("crash", traced.line_of(WRONG, comment))
    if fault == "partly_present":
        texts = [*texts, "0 to 8,000", "0 to 4,000", f"wrong.c:{traced.line_of(WRONG, 'half')} "]
    assert [text for text in texts if text not in crash["text"]] == []
    assert not unchecked(found)


def test_absent_data_is_named_behind_a_script(tmp_path):
    body = "#pragma omp target map(present, alloc: a[:1000])\na[0] = 1;"
    program = traced.built(EMULATED, written(tmp_path, body))
    found = traced.trace(tmp_path, "sh", "-c", f"{program}; exit $?", expect=128 + signal.SIGABRT)
    assert (found.finding("crash")["array"], found.finding("crash")["line"]) == ("a", 6)
    assert "8,000 bytes" in found.finding("crash")["text"]


def test_a_process_that_became_another_program_did_not_die(check, tmp_path):
    body = f'#pragma omp target\n;\nexecl("{traced.built(EMULATED, WRONG)}", "", "on_host", NULL);'
    found = check(written(tmp_path, body, "#include <unistd.h>"), flags=(), expect=-signal.SIGABRT)
    assert found.finding("crash")["file"] == str(WRONG)


def test_a_pointer_that_is_unmapped_late_is_found_with_no_time_to_compare(check, tmp_path):
    body = """#pragma omp target enter data map(to: a[:1000])
    for (int step = 0; step < 100; step++) {
#pragma omp target exit data map(delete: a[:1000]) if(step == 99)
#pragma omp target map(sum)
    sum += a[0] + 1;
    }
    printf("%g\\n", sum);"""
    found = check(written(tmp_path, body), flags=("--check", "--slowdown", "1e-6", *GATE), expect=1)
    assert [(each["kind"], each["array"]) for each in faults(found)] == [("unmapped-pointer", "a")]


def test_a_failure_of_its_own_is_no_crash(check):
    assert "crash" not in check(WRONG, "unset", flags=()).kinds
    assert "crash" not in check(HERE / "wrong.f90", "none", config=GCC, flags=(), expect=2).kinds
