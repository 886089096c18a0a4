"""`--budget`: more launches, in turns, of the cases that are unclear between builds."""

import json
import re
import signal
from collections import Counter

import pytest
from mock_node import Node, case

BUILDS = ("clang-nvptx", "clang-nvptx-ab")
SUITE = "launches = 3\n" + case("tuned noisy cublas")
AT_FIRST = {"MOCK_SCATTER": "tuned 8 3"}
ALWAYS = {"MOCK_SCATTER": "tuned 8 1000"}


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path, dict.fromkeys(BUILDS, "gpu"))


def beyond_the_plan(node):
    return node.column("variant", "launch", "config")[18:]


def budget_numbers(result):
    """Seconds used and allowed, launches added, and unclear verdicts before and after."""
    (line,) = re.findall(r"^Budget.*", result.stdout, re.MULTILINE)
    return list(map(int, re.findall(r"\d+", line)))


def turns(last):
    return [f"tuned {launch} {build}" for launch in range(4, last + 1) for build in BUILDS]


def resume_as_if_each_launch_took(node, seconds, env):
    """Takes a finished run back to the end of its plan."""
    folder = node.root / "results/latest"
    steps = [line.split() for line in (folder / "progress.txt").read_text().splitlines()][:18]
    (folder / "progress.txt").write_text("".join(f"{s} {end} {seconds}\n" for s, end, _ in steps))
    return node.run(None, "--resume", folder, env=env)


def give_budget(node, seconds):
    path = node.root / "results/latest/run.json"
    record = json.loads(path.read_text())
    record["options"]["budget"] = seconds
    path.write_text(json.dumps(record))


def test_unclear_cases_get_doubling_batches_until_they_are_clear(node):
    result = node.run(SUITE, "--budget", 9000, env=AT_FIRST)
    launches = 3 + len(beyond_the_plan(node)) // 2
    assert launches in (6, 12, 24)
    assert beyond_the_plan(node) == turns(launches)
    assert 3 * 2 ** result.stderr.count("1 verdict unclear") == launches
    said = budget_numbers(result)
    assert said[1:] == [9000, 2 * launches - 6, 1, 0]
    calls = node.calls()
    assert budget_numbers(node.run(None, "--resume", "results/latest", env=AT_FIRST)) == said
    assert node.calls() == calls


@pytest.mark.parametrize("env", [{}, {"MOCK_SCATTER": "cublas 8 1000"}])
def test_clear_cases_and_unclear_controls_earn_no_launch(node, env):
    result = node.run(SUITE, "--budget", 9000, env=env)
    assert budget_numbers(result) == []
    assert len(node.calls()) == 18


def test_a_turn_that_would_not_fit_whole_is_not_started(node):
    node.run(SUITE, env=ALWAYS)
    give_budget(node, 150)
    result = resume_as_if_each_launch_took(node, 100, ALWAYS)
    assert budget_numbers(result) == [150, 1]
    assert beyond_the_plan(node) == []


def test_time_spent_before_a_resume_still_counts(node):
    node.run(SUITE, "--launches", 5, env=ALWAYS)
    give_budget(node, 500)
    path = node.root / "results/latest/run.json"
    path.write_text(path.read_text().replace('"launches": 5', '"launches": 3'))
    progress = path.with_name("progress.txt")
    steps = [line.rsplit(maxsplit=1)[0] for line in progress.read_text().splitlines()]
    progress.write_text("".join(f"{step} 100\n" for step in steps))
    result = node.run(None, "--resume", "results/latest", env=ALWAYS)
    assert budget_numbers(result) == [400, 500, 4, 1, 1]
    assert len(node.calls()) == 30


def test_resume_completes_the_turn_that_ctrl_c_cut(node):
    node.env |= AT_FIRST | {"MOCK_STUCK": f"{BUILDS[1]} 5"}
    run = node.start(SUITE, "--budget", 9000)
    node.stuck_processes()
    run.send_signal(signal.SIGINT)
    assert "offbench run --resume" in run.communicate(timeout=30)[1]
    assert run.returncode == 130
    assert beyond_the_plan(node) == turns(5)[:-1]
    assert budget_numbers(node.run(None, "--resume", "results/latest"))[-1] == 0
    launches = max(Counter(node.column("variant", "config")).values())
    assert launches in (6, 12, 24)
    assert beyond_the_plan(node) == turns(launches)
    again = node.run(None, "--resume", "results/latest", "--budget", 5, expect=2)
    assert "--budget" in again.stderr


@pytest.mark.parametrize("value", ["0", "-1", "nan", "inf", "5m", "", "86401"])
def test_a_bad_budget_is_refused(node, value):
    assert repr(value) in node.run(SUITE, f"--budget={value}", expect=2).stderr


def test_a_run_with_nothing_to_compare_is_refused_before_it_starts(node, tmp_path_factory):
    alone = Node(tmp_path_factory.mktemp("alone"))
    apart = case("tuned", f"configs = '{BUILDS[0]}'") + case("host-tuned", "configs = '*-ab'")
    for where, suite, flags, words in (
        (node, SUITE, ["--config", "not-built-yet"], "not-built-yet"),
        (alone, SUITE, [], "clang-nvptx"),
        (node, apart, [], " and ".join(BUILDS)),
    ):
        assert words in where.run(suite, "--budget", 60, *flags, expect=2).stderr
        assert not (where.root / "results").exists()
