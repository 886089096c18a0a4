"""A Python that is too old leads to a newer one, and a question fetches nothing."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import support

from offbench import cli, project
from offbench.toolchains import conda, python, store

LAUNCHER = support.ROOT / "offbench"
NEW = os.path.realpath(sys.executable)
VERSION = f"offbench {project.version()}\n"
# Each gets as far as code that needs a new Python, and is then refused for its usage.
ENTRIES = {
    "make": (["-m", "offbench.build", "lint", "--bogus"], "usage: python -m offbench.build"),
    "offbench": ([LAUNCHER, "new"], "usage: offbench new"),
}


@pytest.fixture(scope="module")
def old():
    """A real Python 3.6, which stays among the tools."""
    try:
        return conda.environment("python-3.6", "Python 3.6", ["python=3.6"], "-") / "bin/python3"
    except store.UnavailableError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


class Machine:
    """A PATH with nothing on it but what a test puts there, and no tools."""

    def __init__(self, folder):
        self.bin, self.tools, self.fetches = folder / "bin", folder / "tools", folder / "fetches"
        self.bin.mkdir()
        self.fetches.touch()

    def script(self, name, body):
        (self.bin / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n")
        (self.bin / name).chmod(0o755)

    def add_python(self, name):
        self.script(name, f'exec "{sys.executable}" "$@"')

    def add_client(self):
        self.add_python("packaged")
        fill = f'mkdir -p "$8/bin" && cp "{self.bin}/packaged" "$8/bin/python3"'
        self.script("micromamba", f'echo "$9" >> "{self.fetches}"; {fill}')

    def run(self, *command, **env):
        settings = {"PATH": str(self.bin), "OFFBENCH_TOOLS": str(self.tools), "FETCH": ""}
        settings |= {"PYTHONPATH": str(support.ROOT / "harness"), "CONDA_EXE": "", "MAMBA_EXE": ""}
        return support.run(*command, env=settings | env)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_newer_python_on_path_comes_before_a_fetch(old, machine, entry):
    words, usage = ENTRIES[entry]
    (machine.bin / "python3").symlink_to(old)
    machine.script("python3.11", "echo 'a shim with no Python behind it' >&2; exit 127")
    machine.add_python("python3.12")
    machine.add_client()
    assert machine.run(old, *words).stderr.startswith(usage)
    assert not machine.tools.exists()


def test_the_old_pythons_settings_do_not_reach_the_new_one(old, machine, tmp_path):
    libraries = tmp_path / "lib" / "python3.6" / "site-packages"
    libraries.mkdir(parents=True)
    (libraries / "tomllib.py").write_text("raise SystemExit('a library of the old Python')")
    machine.add_python("python3")
    words, usage = ENTRIES["offbench"]
    result = machine.run(old, *words, PYTHONHOME=str(old.parents[1]), PYTHONPATH=str(libraries))
    assert result.stderr.startswith(usage)


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_python_is_fetched_once_and_again_when_it_is_gone(old, machine, entry):
    words, usage = ENTRIES[entry]
    machine.add_client()
    with ThreadPoolExecutor(3) as pool:
        assert all(usage in r.stderr for r in pool.map(lambda _: machine.run(old, *words), "abc"))
    assert machine.fetches.read_text() == "python=3.11\n"
    assert machine.run(old, *words, FETCH="0").stderr.startswith(usage)
    (machine.tools / "python-3.11" / "bin" / "python3").unlink()
    assert usage in machine.run(old, *words).stderr
    assert machine.fetches.read_text() == "python=3.11\n" * 2
    assert (machine.tools / "python-3.11" / ".complete").exists()
    moved = str(machine.tools.rename(machine.tools.with_name("moved")))
    assert machine.run(old, *words, FETCH="0", OFFBENCH_TOOLS=moved).stderr.startswith(usage)


def test_a_client_that_is_a_shell_function_is_found(old, machine):
    machine.add_client()
    client = (machine.bin / "micromamba").rename(machine.bin / "elsewhere")
    words, usage = ENTRIES["make"]
    assert usage in machine.run(old, *words, CONDA_EXE=str(client)).stderr


@pytest.mark.parametrize("entry", ENTRIES)
def test_with_no_newer_python_one_line_says_why(old, machine, entry):
    def refusal(**env):
        result = machine.run(old, *ENTRIES[entry][0], **env)
        (line,) = (line for line in result.stderr.splitlines() if "setup: fetching" not in line)
        assert result.returncode == 1
        assert line.startswith(f"offbench needs Python 3.11 or later, but {old} is 3.6.")
        return line

    assert "there is no micromamba, mamba or conda" in refusal()
    machine.script("conda", "printf 'no\\nnetwork\\n'; exit 1")
    assert "FETCH=0" in refusal(FETCH="0")
    assert not any(machine.tools.glob("python-*"))
    assert "no network" in refusal()
    machine.script("conda", 'mkdir "$8"')
    assert "does not start" in refusal()


def test_an_old_python_fetches_nothing_for_a_question(old, machine):
    machine.add_client()
    assert machine.run(old, LAUNCHER, "--version").stdout == VERSION
    assert "run a suite" in machine.run(old, LAUNCHER, "--help").stdout
    assert machine.run(old, LAUNCHER).returncode == 2
    assert "fetch nothing" in machine.run(old, LAUNCHER, "run", "--help").stderr
    machine.add_python("python3.13")
    assert "--suite" in machine.run(old, LAUNCHER, "run", "--help").stdout
    assert not machine.tools.exists()


@pytest.mark.parametrize(
    "words",
    [
        ["--version"],
        ["-h"],
        ["run", "--suite", "x", "--he"],
        *([c, "--help"] for c in cli.COMMANDS),
    ],
    ids=" ".join,
)
def test_a_question_needs_no_library_and_fetches_none(machine, words):
    bare = machine.run(NEW, "-S", LAUNCHER, *words)
    assert (bare.returncode, bare.stderr) == (0, "")
    assert bare.stdout == machine.run(sys.executable, LAUNCHER, *words).stdout != ""
    assert not machine.tools.exists()


def test_a_command_names_the_library_that_it_lacks(machine):
    result = machine.run(NEW, "-S", LAUNCHER, "summary", "--", "--help", FETCH="0")
    assert result.returncode == 1
    assert re.search("Python library (rich|charset_normalizer)", result.stderr)


@pytest.mark.parametrize("fault", ["gone", "not executable", "another version"])
def test_an_environment_whose_python_does_not_start_is_left_for_other_nodes(
    machine, monkeypatch, fault
):
    monkeypatch.setenv("OFFBENCH_TOOLS", str(machine.tools))
    monkeypatch.delenv("FETCH", raising=False)
    interpreter = python.environment_with([])
    (libraries,) = interpreter.parents[1].glob("lib/*/site-packages")
    (libraries / "kept.py").write_text("print('kept')")
    base = machine.bin / "base"
    if fault == "not executable":
        shutil.copyfile(LAUNCHER, base)
    elif fault == "another version":
        machine.script("base", "echo 3 9")
    for link in interpreter.parent.glob("python*"):
        link.unlink()
        link.symlink_to(base)
    monkeypatch.setenv("FETCH", "0")
    working = python.environment_with([])
    assert support.run(working, "-c", "import kept").stdout == "kept\n"
    assert (working.resolve(), interpreter.readlink()) == (Path(NEW), base)
    assert python.environment_with([]) == working
