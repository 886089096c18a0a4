"""Entries that measure one case under different settings give different cases."""

import re

import pytest
from mock_node import Node, case, forked, outcome, planned

from offbench.build.built import Build

RANKS = "ranks = 1\nlauncher = ['env', 'RANKS={ranks}', 'env']\n"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    node = Node(tmp_path_factory.mktemp("node"))
    for wrapper in ("pin", "bind-gpu"):
        node.script(f"build/clang-nvptx/{wrapper}", '#!/bin/sh\nexec "$@"')
    return Build("clang-nvptx", node.root / "build/clang-nvptx")


def params(build, variant, entries):
    rows = outcome(*planned("".join(case(variant, keys) for keys in entries), [build]))
    return [row.params for row in rows if row.metric == "gflops"]


@pytest.mark.parametrize("variant", ["tuned", "segv"])
@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["env = { A = 1, B = 1 }", "env = { B = 1, A = 2 }", "env.B = 1"], ["A=1", "A=2", ""]),
        (["env.A = 'x y'", "env.A = 'x+y'", "env.A = ''"], ["A=x+y", "A=x%2By", "A="]),
        (["args = ['--repeat', 3]", "args = '--repeat=4'"], ["repeat=3", "repeat=4"]),
        (["args = '--repeat'", "args = 'extra'"], ["repeat=yes", "args=extra"]),
        (["options.seed = [1, 2]"], ["seed=1", "seed=2"]),
        (["options.scratch = 1", "args = ['--scratch', 2]"], ["scratch=1", "scratch=2"]),
        (["params = 'isa=a'\nenv.I = 'a'", "params = 'isa=b'"], ["isa=a I=a", "isa=b"]),
        (["params = 'isa=a'\nenv.I = 'a'"], ["isa=a"]),
        (["wrapper = 'pin'", "wrapper = 'bind-gpu'", ""], ["wrapper=pin", "bound=yes", ""]),
        ([RANKS, RANKS + "launcher_args = ['-u', 'X']"], ["", "launcher_args=-u+X"]),
        (["sizes = 8\nenv.A = 1", "sizes = '8x8x8'\ntypes = 'f64'"], ["A=1", ""]),
        (["sizes = 8\nenv.A = 1", "env.A = 2"], ["A=1", "A=2"]),
        # With no rival, a case keeps the key under which earlier runs have it.
        (["sizes = 1\nenv.A = 1", "sizes = 3\nargs = ['--repeat', 3]"], ["", ""]),
    ],
)
def test_params_shows_how_entries_differ_in_live_and_dead_rows(build, variant, entries, expected):
    assert params(build, variant, entries) == expected


def test_compare_says_how_two_runs_differ_and_pairs_them_unless_params_differs(tmp_path):
    node = Node(tmp_path)
    runs = {"a": "env.ISA = 'a'", "b": "args = ['--seed', 2]", "c": "params = 'isa=c'"}
    for name, keys in runs.items():
        node.run(case("tuned", keys), "--output", name)
    paired = forked(tmp_path, "compare", "a", "b", "--fail-missing")
    assert paired.returncode == 0
    assert re.search("suite.settings +ISA=a +--seed 2", paired.stdout)
    assert forked(tmp_path, "compare", "a", "c", "--fail-missing").returncode == 1
