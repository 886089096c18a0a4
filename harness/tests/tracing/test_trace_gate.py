"""`--fail-on fallback` passes only if it looked, and every region ran on a device."""

import os
import signal
import sys

import pytest
import standin
import support
import traced
from doctor import doctor_samples
from traced import EMULATED, GCC, built, counts

from offbench.trace.kinds import KINDS, OF_CHECK

FOR_THE_HOST = 2 * sum(range(10, 30))  # What hosted.c prints of its own teams.
WITH_AMD = """
#include <dlfcn.h>
#include <signal.h>
int main(int argc, char **argv) {
    void *runtime = dlopen("libhsa-runtime64.so.1", RTLD_NOW);
    return !runtime || (argv[1][0] == 'c' ? dlclose(runtime) : argv[1][0] == 'k' && raise(SIGKILL));
}
"""


@pytest.fixture
def gate(tmp_path):
    def call(*command, expect, kinds="fallback", env=None, **options):
        env = env or traced.node(tmp_path, EMULATED)
        flags = ["--fail-on", kinds]
        return traced.trace(tmp_path, *command, env=env, flags=flags, expect=expect, **options)

    return call


def test_a_false_if_clause_under_clang_is_counted_once(gate):
    found = gate(built(EMULATED, "hosted.c"), "if", expect=1)
    rows = [found.region("hosted.c", comment) for comment in ("teams", "threads", "serial")]
    assert [(row["calls"], *counts(row)[:2]) for row in rows] == [(5, 1, 4)] * 3
    assert (len(found["regions"]), found.stdout) == (3, "90\n")


def test_a_file_with_no_offload_flags_and_no_line_tables(gate):
    found = gate(built(EMULATED, "hosted.c", "-O2 -fopenmp-targets="), "both", expect=1)
    teams = next(each for each in found["regions"] if each["function"] == "with_teams")
    assert (teams["line"], counts(teams)[:2]) == (traced.line_of("hosted.c", "teams"), (0, 1))
    assert "--offload-arch" in found.finding("fallback")["fix"]


def test_teams_that_are_written_for_the_host_are_no_fallback(gate):
    found = gate(built(EMULATED, "hosted.c"), "both", expect=0)
    assert [counts(each)[:2] for each in found["regions"]] == [(1, 0)] * 3
    assert int(found.stdout) == FOR_THE_HOST + 18


def test_a_bare_target_is_a_limit_and_stripped_teams_are_not_passed(gate):
    assert "bare `target`" in gate(built(EMULATED, "hosted.c"), "bare", expect=0).said
    assert gate(built(EMULATED, "hosted.c", "-O2 -s"), "host", expect=3).kinds == ["no-offload"]


def python(call):
    return f'"{sys.executable}" -Sc "import os, sys; p = sys.argv[1]; {call}" "$0"'


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ('env -u LD_PRELOAD sh -c "$0"', 3),
        (python("os.waitpid(os.posix_spawn(p, [p], {}), 0)"), 3),
        (python("os.environ.clear(); os.system(p)"), 3),
        ('prlimit --fsize=500000 "$0"', 3),
        ("env -i date", 0),
    ],
)
def test_one_traced_process_does_not_vouch_for_another(gate, script, code):
    program = built(EMULATED, "lives.c")
    script = f'"$0" && {{ {script}; }} > /dev/null 2>&1'
    found = gate("sh", "-c", script, program, expect=code, kinds="fallback,pageable")
    assert found.region("lives.c", "region")["on_host"] == 0
    assert (len(found["unchecked"]) == len(KINDS) - len(OF_CHECK)) == (code == 3)


def test_a_process_that_outlives_the_command_is_not_passed(gate):
    script = '"$0" wait > said 2>&1 & echo $!; until [ -s said ]; do sleep 0.05; done'
    found = gate("sh", "-c", script, built(EMULATED, "lives.c"), expect=3)
    os.kill(int(found.stdout), signal.SIGKILL)
    assert counts(found.region("lives.c", "region"))[:2] == (3, 0)


def test_a_program_that_was_never_traced_is_not_said_to_have_run_nothing(gate):
    found = gate("env", "-i", built(EMULATED, "lives.c"), expect=3, kinds="no-offload")
    assert (found.kinds, found["processes"]) == ([], [])
    gate("true", expect=3)


@pytest.mark.parametrize(("limit", "code"), [(20_000_000, 0), (2_000_000, 3), (0, 3)])
def test_a_limit_on_file_size_never_ends_the_program(tmp_path, limit, code):
    command = ("prlimit", f"--fsize={limit}", built(GCC, "lives.c"), "empty", 5)
    env = traced.node(tmp_path, GCC) if limit else {"FETCH": "0"}  # The stand-in writes files too.
    flags = ["--fail-on", "fallback", "--timeline", "timeline.json"]
    found = traced.trace(tmp_path, *command, env=env, flags=flags, expect=code)
    assert (found["exit_code"], "us a region" in found.stdout) == (0, True)
    assert code or counts(found["regions"][0])[0] == 5


def test_a_static_program_behind_a_script(gate, tmp_path):
    source = "int main(void) {\n#pragma omp target\n;\n}\n"
    words = ("gcc", "-static", "-fopenmp", "-foffload=disable", "-xc", "-")
    assert support.run(*words, input=source, cwd=tmp_path).returncode == 0
    found = gate("sh", "-c", './a.out && "$0"', built(EMULATED, "lives.c"), expect=3)
    assert any("a.out" in limit for limit in found["limits"])


def test_openacc_on_the_host_is_not_passed(gate, tmp_path):
    flags = doctor_samples.GCC_FLAGS.replace("-fopenmp", "-fopenacc -g")
    program = doctor_samples.gcc(flags, source=traced.OPENACC)
    assert gate(program, expect=3, env=traced.node(tmp_path, GCC, gpus=0)).kinds == ["no-offload"]


@pytest.mark.parametrize(("ending", "code"), [("exit", 3), ("close", 3), ("kill", -9)])
def test_work_on_another_vendors_gpu_is_not_seen(gate, tmp_path, ending, code):
    assert support.run("gcc", "-xc", "-", input=WITH_AMD, cwd=tmp_path).returncode == 0
    env = standin.other_node(tmp_path, "amd", 1) | {"FETCH": "0"}
    found = gate("./a.out", ending, kinds="no-offload", env=env, expect=code)
    assert (found.kinds, "no-offload" in found["unchecked"]) == ([], True)
