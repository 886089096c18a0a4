"""`--no-bind`: the programs get it, and a resumed run keeps it."""

import json

from mock_node import Node, case

AGAIN = ("--resume", "results/latest")


def unbound(node):
    return [call.split()[0] for call in node.calls() if "--no-bind" in call]


def forget_progress(node):
    folder = node.root / "results/latest"
    (folder / "progress.txt").write_text("")
    (node.root / "calls").unlink()
    return folder


def test_each_program_gets_the_flag_and_resume_keeps_it(tmp_path):
    node = Node(tmp_path)
    node.run(case("tuned"), "--no-bind")
    assert (unbound(node), len(node.calls())) == (["clang-nvptx"], 1)
    assert json.loads((forget_progress(node) / "run.json").read_text())["options"]["no_bind"]
    node.run(None, *AGAIN)
    assert unbound(node) == ["clang-nvptx"]


def test_a_bound_run_stays_bound(tmp_path):
    node = Node(tmp_path)
    node.run(case("tuned"))
    assert "--no-bind" in node.run(None, *AGAIN, "--no-bind", expect=2).stderr
    assert (unbound(node), len(node.calls())) == ([], 1)
