"""`offbench tune`, on a stand-in GPU whose slowness some settings cure."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest
import standin
from doctor import doctor_node
from tracing import traced
from tracing.traced import CLANG, GCC

from offbench.tune import settings

SOLVER = Path(__file__).with_name("solver.c")
TUNE = (*traced.TRACE[:2], "tune")
ASKS = "-O2 -w '-DAMOUNT=omp_get_team_num()'"
SLOW_WAKING, SLOW_TEAMS = {"STANDIN_WAKE_US": "2500"}, {"STANDIN_TEAM_NS": "6000"}


def solver(config, flags="-O2 -g -w"):
    return traced.built(config, SOLVER, flags)


@pytest.fixture
def run(tmp_path):
    own = tmp_path / "own"
    own.mkdir()

    def call(*words, env=None, expect=0, **options):
        env = traced.node(tmp_path, GCC) | {"STANDIN_LAUNCH": "writes"} | (env or {})
        result = doctor_node.run(*words, env=env, cwd=own, **{"input": ""} | options)
        assert result.returncode == expect, result.stdout + result.stderr
        return result

    call.own = own
    return call


@pytest.fixture
def tune(run, tmp_path):
    def call(*command, flags=(), **options):
        files = ("--json", tmp_path / "tune.json", "-o", call.saved)
        call.result = run(*TUNE, *files, *flags, "--", *command, **options)
        return json.loads((tmp_path / "tune.json").read_text())

    call.saved = tmp_path / "settings.json"
    return call


def teams_by_line(tmp_path, *command):
    found = traced.trace(tmp_path, *command, env=traced.node(tmp_path, GCC))
    return [found.region(SOLVER, name)["teams"] for name in ("free", "set")]


def test_polling_is_kept_and_the_users_files_are_left_alone(run, tune):
    (run.own / "log").write_text("mine\n")
    script = 'read word; [ "$word" = given ] && echo trial >> log && exec "$0"'
    found = tune("sh", "-c", script, solver(CLANG), env=SLOW_WAKING, input="given\n")
    polling = found["settings"][0]
    assert (polling["name"], found["results_checked"]) == ("polling", True)
    assert "cuCtxSetFlags" in polling["how"]
    assert min(found["speedup"], polling["speedup"]) > 1.2
    assert {path.name: path.read_text() for path in run.own.iterdir()} == {"log": "mine\n"}
    assert "many times" in tune.result.stderr.splitlines()[0]


def test_teams_are_tuned_where_a_region_leaves_them_open_and_then_applied(run, tune, tmp_path):
    program = shutil.copy(solver(GCC), run.own)
    (teams,) = (s for s in tune("./solver", env=SLOW_TEAMS)["settings"] if s["name"] == "teams")
    ((count, line),) = re.findall(r"num_teams\((\d+)\).*? at \S+solver.c:(\d+)", teams["how"])
    assert int(line) == traced.line_of(SOLVER, "free")
    renamed = Path(program).rename(tmp_path / "renamed")
    applied = (*TUNE, "--apply", tune.saved, "--")
    assert teams_by_line(tmp_path, *applied, renamed) == [int(count), 100]
    with renamed.open("ab") as file:
        file.write(b"\0")
    assert "binary" in run(*applied, renamed, expect=2).stderr


def test_llvm_takes_a_shape_but_not_for_a_region_that_has_its_own(tmp_path):
    env = traced.node(tmp_path, CLANG)
    program = solver(CLANG)
    symbols = doctor_node.run("nm", program).stdout
    offsets = [int(at, 16) for at in re.findall(r"(?m)^(\w+) \w \S+\.region_id$", symbols)]
    shapes = [settings.Shape("solver", offset, 7, 64) for offset in offsets]
    settings.save(tmp_path / "saved", [settings.Setting("teams", shapes)], [])
    found = traced.trace(tmp_path, *TUNE, "--apply", "saved", "--", program, env=env)
    regions = [found.region(SOLVER, name) for name in ("free", "set")]
    assert [(each["teams"], each["threads"] == 64) for each in regions] == [(7, True), (100, False)]


def test_a_region_that_asks_for_its_team_is_left_alone(tune):
    found = tune(solver(GCC, ASKS), env=SLOW_TEAMS)
    assert "teams" not in found["tried"]
    assert "2 regions are left alone" in found["notes"][0]


def test_with_only_timings_it_tries_only_what_is_harmless(tune):
    found = tune(solver(GCC), "quiet", env=SLOW_TEAMS)
    assert not found["results_checked"]
    assert found["tried"]["teams"].startswith("not tried")
    assert "can't tell" in tune.result.stdout


def test_a_setting_that_hangs_fails_or_changes_a_result_is_dropped(tune):
    script = """[ -z "$OFFBENCH_TUNE_BIND" ] || sleep 100
        [ -z "$LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD" ] || exit 5
        echo "energy 1.${OFFBENCH_TUNE_POLL:-0}" > result; exec "$0" """
    start = time.monotonic()
    found = tune("sh", "-c", script, solver(CLANG, ASKS), env=SLOW_WAKING)
    assert time.monotonic() - start < 60
    assert "result had `energy 1.1`" in found["tried"]["polling"]
    assert "exit code 5" in found["tried"]["memory-pool"]
    assert "teams" not in found["tried"], "it asks for its team"
    assert "hung" in found["tried"]["binding"]
    assert not {"polling", "memory-pool", "binding"} & {each["name"] for each in found["settings"]}


def test_the_budget_holds_and_an_untried_program_has_no_verdict(run):
    start = time.monotonic()
    assert "budget" in run(*TUNE, "--budget", 1, "--", "sleep", 100, expect=3).stderr
    assert time.monotonic() - start < 30
    assert not run(*TUNE, "--", "true", expect=3).stdout
    assert "exit code 1" in run(*TUNE, "--", "false", expect=1).stderr


def test_apply_passes_everything_through_and_pins_only_while_mapped(run, tmp_path):
    chosen = [settings.Setting(name) for name in settings.VARIABLES]
    settings.save(tmp_path / "saved", chosen, [])
    for config in (CLANG, GCC):
        node = standin.Node(tmp_path, [standin.Gpu(sm=doctor_node.built_sm())])
        script = ("sh", "-c", 'cat; "$0" >/dev/null; echo late >&2; exit 9', solver(config))
        words = (*TUNE, "--apply", tmp_path / "saved", "--", *script)
        result = run(*words, env=node.env, input="given", expect=9)
        assert (result.stdout, result.stderr) == ("given", "late\n")
        events = [event for _, event, _ in node.events() if event in ("pin", "launch", "unpin")]
        assert events == ["pin", *["launch"] * 40, "unpin"]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\xfe\0",
        b"[]",
        b'{"offbench_tune": 2}',
        b'{"offbench_tune": 1, "binaries": [], "settings": [{"name": "PATH", "regions": []}]}',
        b'{"offbench_tune": 1, "binaries": [], "settings": [{"name": "teams", "regions": '
        b'[{"file": "a", "offset": 1, "teams": -1, "threads": 0}]}]}',
    ],
)
def test_damaged_settings_are_refused(offbench, content, monkeypatch):
    monkeypatch.delattr(os, "execvpe")
    Path("saved").write_bytes(content)
    assert "saved is not" in offbench("tune", "--apply", "saved", "--", "true", expect=2)


@pytest.mark.parametrize(
    "flags",
    [("--budget", "0"), ("--tolerance", "nan"), ("-o", "no/where"), ("--apply", "x", "--in-place")],
)
def test_bad_options_are_refused_before_any_run(offbench, flags):
    offbench("tune", *flags, "--", "touch", "ran", expect=2)
    assert not Path("ran").exists()
