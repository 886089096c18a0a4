"""Any kind of program is traced, and runs as it would alone."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest
import standin
import support
import traced
from doctor import doctor_node, doctor_samples
from traced import CLANG, EMULATED, GCC, TRACE, built, counts, trace

from offbench.trace.kinds import KINDS, OF_CHECK

DATA = 4000  # The bytes that a region of lives.c maps.


@pytest.fixture
def run(tmp_path):
    def call(config, *words, env=None, cupti="traces", **options):
        env = traced.node(tmp_path, config, cupti=cupti) | (env or {})
        return trace(tmp_path, built(config, "lives.c"), *words, env=env, **options)

    return call


def ran(found, comment="region"):
    return counts(found.region("lives.c", comment))


def times(count):
    return count, 0, count * DATA, count * DATA


@pytest.mark.parametrize("config", [CLANG, GCC])
def test_threads_and_deferred_regions_lose_no_call(run, config):
    assert ran(run(config, "threads", 500)) == times(2000)
    found = run(config, "nowait", 50)
    assert ran(found, "deferred") == times(50)
    assert [each["timed_launches"] for each in found["regions"]] == [50]
    assert ("Under GCC, the bytes of a `nowait`" in found.said) == (config == GCC)


def test_gccs_deferred_regions_have_one_row_each(tmp_path):
    """Even in a stripped program, two of whose files have regions of the same name."""
    other = built(GCC, "lives.c", "-O2 -c -Dmain=unused -Dregions=others")
    program = built(GCC, "lives.c", f"-O2 -s {other}")
    (row,) = trace(tmp_path, program, "nowait", 20, env=traced.node(tmp_path, GCC))["regions"]
    assert (row["function"], row["on_device"], row["timed_launches"]) == ("deferred", 20, 20)


@pytest.mark.parametrize("config", [EMULATED, GCC])
def test_each_library_has_its_own_regions_after_dlclose(tmp_path, config):
    library, names = built(config, "plugin.c", "-O2 -g -shared -fPIC"), ["a.so", "b.so", "c.so"]
    for name in names:
        shutil.copy(library, tmp_path / name)
    loader = built(config, "plugin.c", "-DLOADER -Wl,--no-as-needed")
    order = (f"./{name}" for name in [*names, "a.so"])
    found = trace(tmp_path, loader, *order, env=traced.node(tmp_path, config))
    assert found.stdout == "1\n" * 4, "the trace keeps none of them loaded"
    rows = {(r["construct"], os.path.basename(r["module"])): r for r in found["regions"]}
    assert {key: row["calls"] for key, row in rows.items()} == {
        (construct, name): 1 + (name == "a.so")
        for construct in ("data", "target")
        for name in names
    }
    launches = [rows["target", name]["timed_launches"] for name in names]
    assert launches == ([2, 1, 1] if config == GCC else [0, 0, 0])


def test_the_maps_of_gcc_16s_iterators(tmp_path):
    source, runtime = traced.HERE / "iterator.c", tmp_path / "libgomp.so.1"
    for words in (("-DRUNTIME", "-shared", "-fPIC", source, "-o", runtime), (source, runtime)):
        assert support.run("gcc", *words, cwd=tmp_path).returncode == 0
    (region,) = trace(tmp_path, "./a.out", env={"FETCH": "0"})["regions"]
    assert counts(region) == (1, 0, 3 * DATA, 3 * DATA)


@pytest.mark.parametrize("how", ["next", "named"])
def test_the_cupti_that_is_used(run, tmp_path, how):
    """One that is too new for the driver is passed over, and a named one comes first."""
    other = shutil.copy(standin.libraries() / "libcupti.so.13", tmp_path / "libcupti.so.12")
    env = {"LD_LIBRARY_PATH": f"{standin.libraries()}:{tmp_path}"}
    env |= {"OFFBENCH_CUPTI": str(other)} if how == "named" else {}
    found = run(GCC, cupti="13-refuses" if how == "next" else "13-is-held", env=env)
    assert found["regions"][0]["timed_launches"] == 3


def test_a_forked_child_adds_only_its_own_calls(tmp_path):
    env = traced.node(tmp_path, GCC, gpus=0)
    found = trace(tmp_path, built(GCC, "lives.c"), "fork", 5, env=env)
    assert (ran(found), len(found["processes"])) == ((0, 8, 0, 0), 2)


@pytest.mark.parametrize("config", [EMULATED, GCC])
def test_a_python_extension_that_a_script_starts(tmp_path, config):
    library = built(config, "lives.c", "-O2 -g -shared -fPIC")
    code = f"import ctypes; ctypes.CDLL('{library}').regions(ctypes.c_long(7))"
    script = ("sh", "-c", '"$0" -c "$1" && "$0" -c "$1"', sys.executable, code)
    assert ran(trace(tmp_path, *script, env=traced.node(tmp_path, config))) == times(14)


@pytest.mark.parametrize(("config", "flags"), [(EMULATED, "-O2 -s"), (GCC, "-O2"), (GCC, "-O2 -s")])
def test_without_debugging_information_a_region_has_a_symbol(tmp_path, config, flags):
    found = trace(tmp_path, built(config, "lives.c", flags), env=traced.node(tmp_path, config))
    (region,) = found["regions"]
    assert (region["file"], region["function"], counts(region)) == (None, "regions", times(3))


def test_openacc_is_seen_through_the_gpus_records(tmp_path):
    program = doctor_samples.gcc(
        doctor_samples.GCC_FLAGS.replace("-fopenmp", "-fopenacc -g"), source=traced.OPENACC
    )
    found = trace(tmp_path, program, env=traced.node(tmp_path, GCC))
    (kernel,) = (each for each in found["regions"] if each["construct"] == "kernel")
    assert (kernel["function"], kernel["line"], kernel["on_device"]) == ("main", 5, 3)
    assert found.finding("repeated-transfer")["bytes"] == 8 << 20
    assert found["unchecked"] == ["fallback", "growing-memory"]


def test_input_output_and_exit_code_pass_through(tmp_path):
    script = 'cat; echo "$1" >&2; exit 42'
    found = trace(tmp_path, "sh", "-c", script, "sh", "$(é) --json", input="given\n", expect=42)
    assert (found.stdout, found["exit_code"]) == ("given\n", 42)
    assert found.said.startswith("$(é) --json ")


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL])
def test_a_crash_is_reported_and_passed_on(run, number):
    found = run(GCC, "signal", 3, int(number), expect=-number)
    assert (ran(found), found["signal"], found.kinds) == (times(3), number, ["crash"])
    assert [each["exited"] for each in found["processes"]] == [False]
    assert any("normally" in limit for limit in found["limits"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_and_a_schedulers_signal_end_the_program_and_leave_a_report(tmp_path, number):
    keyboard, terminal = pty.openpty()
    path = tmp_path / "trace.json"
    words = ("setsid", "--ctty", *TRACE, "--json", path, "--", built(EMULATED, "lives.c"), "wait")
    with subprocess.Popen(words, stdin=terminal, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "waiting\n"
        os.write(keyboard, b"\x03") if number == signal.SIGINT else process.send_signal(number)
        assert process.wait(30) == -number
    os.close(keyboard)
    os.close(terminal)
    assert ran(traced.Trace(json.loads(path.read_text()))) == times(3)


def test_a_static_program_is_not_called_clean(tmp_path):
    (tmp_path / "a.c").write_text("int main(void) { return 0; }\n")
    assert support.run("gcc", "-static", "a.c", cwd=tmp_path).returncode == 0
    found = trace(tmp_path, "./a.out", flags=["--fail-on", "fallback"], expect=3)
    assert (found.kinds, len(found["unchecked"])) == ([], len(KINDS) - len(OF_CHECK))
    assert any("a.out" in limit and "static" in limit for limit in found["limits"])


@pytest.mark.parametrize(
    ("cupti", "env", "message"),
    [
        ("is-held", {}, "another profiler"),
        ("refuses", {}, "CUPTI did not start"),
        ("sees-nothing", {}, "CUPTI lost records"),
        ("traces", {"CUDA_INJECTION64_PATH": "libother.so"}, "CUDA_INJECTION64_PATH"),
    ],
)
def test_without_cupti_the_hooks_still_count(run, cupti, env, message):
    found = run(GCC, cupti=cupti, env=env, flags=["--fail-on", "pageable"], expect=3)
    assert (ran(found), found.kinds) == (times(3), [])
    assert found["regions"][0]["device_seconds"] is None
    assert message in found.said
    assert "pageable" in found["unchecked"]


def test_lost_records_and_another_ompt_tool_are_admitted(run):
    of_times = ["host-bound", "launch-bound", "low-parallelism", "pageable"]
    assert run(GCC, cupti="drops")["unchecked"] == of_times
    found = run(EMULATED, env={"OMP_TOOL_LIBRARIES": "libother.so"})
    assert ran(found) == (3, 0, None, None)
    assert {"repeated-transfer", "growing-memory"} <= set(found["unchecked"])


def test_memory_does_not_grow_with_the_calls(run):
    few, many = (run(GCC, "empty", count) for count in (1000, 200_000))
    assert many["regions"][0]["timed_launches"] == 200_000
    assert int(many.stdout.split()[-2]) - int(few.stdout.split()[-2]) < 2 << 10


def test_asking_the_doctor_leaves_the_trace_small(tmp_path):
    peak = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    peak += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss >> 10)"
    program, env = built(EMULATED, "lives.c"), traced.node(tmp_path, EMULATED)
    found = traced.trace(tmp_path, program, before=(sys.executable, "-c", peak), env=env)
    assert found.finding("no-offload")["diagnosis"]
    assert int(found.stdout) < 120


@pytest.mark.parametrize("clock", ["usual", "wsl"])
def test_the_timeline_has_calls_kernels_copies_and_memory(run, tmp_path, clock):
    run(GCC, flags=["--timeline", "time line.json"], env={"STANDIN_CLOCK": clock})
    events = json.loads((tmp_path / "time line.json").read_text())["traceEvents"]
    tracks = {each["tid"]: each["args"]["name"] for each in events if each["name"] == "thread_name"}
    spans = [(tracks.get(e["tid"], "host").split()[-1], e) for e in events if e["ph"] == "X"]
    calls, kernels = ([e for track, e in spans if track == kind] for kind in ("host", "kernels"))
    assert len(calls) == len(kernels) == 3
    for call, kernel in zip(calls, kernels, strict=True):
        assert call["name"] == kernel["name"]
        assert call["ts"] <= kernel["ts"] <= call["ts"] + call["dur"]
    assert sum(e["args"]["bytes"] for _, e in spans if "from" in e["name"]) == 3 * DATA
    assert max(e["args"]["bytes"] for e in events if e["ph"] == "C") > traced.CONTEXT


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "the command to run"),
        ("-- absent", "absent"),
        ("-- app", "./app"),
        ("--fail-on slow -- ./app", "'slow'"),
        ("--json absent/x.json -- ./app", "absent/x.json"),
        ("--json app -- ./app", "--json"),
        ("--folder absent -- ./app", "--folder"),
        ("--no-hash --fail-on repeated-transfer -- ./app", "--no-hash"),
    ],
)
def test_bad_input_is_refused_before_the_program_runs(tmp_path, words, message):
    doctor_samples.written(tmp_path / "app", b"#!/bin/sh\ntouch ran\n")
    result = doctor_node.run(*TRACE, *words.split(), cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "ran").exists()
