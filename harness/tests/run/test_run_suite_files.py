"""Benchmarks' own suite files, and the limits on any suite."""

import json
import re
import time

import pytest
from mock_node import Node, case, parsed

from offbench.errors import UsageError

OWN = """
variants = "tuned"
sizes = 1
full = { sizes = 2, launches = 7 }

[[case]]

[[case]]
suites = ["quick", "full"]
sizes = 3
quick = { sizes = 4, time_limit = 9 }
"""


def included(name, text):
    return parsed(f"include = '{name}'\nlaunches = 5", {"mine": text}).entries


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("default", [("1", 5, 10)]),
        ("quick", [("1", 5, 10), ("4", 5, 9)]),
        ("full", [("2", 7, 10), ("3", 7, 10)]),
    ],
)
def test_the_nearest_key_wins(name, expected):
    entries = included(name, OWN)
    assert [(*entry.sizes, entry.launches, entry.time_limit) for entry in entries] == expected
    assert {(entry.program, entry.variants) for entry in entries} == {("mine", ("tuned",))}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[case]]\nsuites = 'ful'", 'case 1: suites = .*one of "default", "full", "quick"'),
        ("[[case]]\nful = { sizes = 1 }", "'ful'.*full"),
        ("[[case]]\nfull = { size = 1 }", "'size'.*sizes"),
        ("quick = 3", "bench/mine/suite.toml: quick = 3"),
    ],
)
def test_a_mistake_is_refused_whichever_suite_it_is_for(text, message):
    with pytest.raises(UsageError, match=message):
        included("default", text)


def test_a_new_folder_joins_the_shipped_suites_with_its_default_cases(tmp_path):
    node = Node(tmp_path)
    node.script("bench/matmul/suite.toml", OWN)
    node.script("bench/new/new.c", "")
    node.program("build/clang-nvptx/new")
    lines = node.run(None, "--dry-run").stdout.splitlines()
    assert sum("/new --device 0 --variant cublas --time-limit 2" in line for line in lines) == 5
    assert sum("/new --device host --variant host-tuned" in line for line in lines) == 5


def test_resume_takes_the_included_cases_from_the_run(tmp_path):
    node = Node(tmp_path)
    node.script("bench/matmul/suite.toml", OWN)
    node.run(None, "--suite", "quick")
    run = tmp_path / "results/latest"
    assert json.loads((run / "run.json").read_text())["suite"]["programs"] == {"matmul": OWN}
    (run / "results.csv").write_text((run / "results.csv").read_text().splitlines()[0] + "\n")
    node.script("bench/matmul/suite.toml", "variants = 'cublas'")
    node.run(None, "--resume", run)
    assert node.column("variant", "size") == ["tuned 1x1x1", "tuned 4x4x4"]


HUNDRED = list(range(1, 101))


@pytest.mark.parametrize(
    "text",
    [
        ".".join(["a"] * 200_000) + " = 1",
        "[" + " . ".join(['"a.b"'] * 5000) + "]",
        "x = { y = 1, " + ".".join(["'a'"] * 5000) + " = 1 }",
        "x = " + "{ a = " * 50_000,
    ],
    ids=["dotted", "header", "inline", "tables"],
)
def test_deep_keys_are_refused_at_once(text):
    start = time.process_time()
    with pytest.raises(UsageError, match="TOML"):
        parsed(text)
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            f"options = {{ a = {HUNDRED}, b = {HUNDRED} }}",
            "1,000,000 .* 100,000",
        ),
        (
            f"ranks = {HUNDRED}\nlaunches = 101",
            "1,010,000 .* 1,000,000",
        ),
        ("".join(f"options.o{n} = [1, 2]\n" for n in range(20_000)), f"{10**18:,} "),
    ],
    ids=["cases", "launches", "countless"],
)
def test_too_many_cases_are_refused_before_any_build_is_looked_for(tmp_path, keys, message):
    text = case("tuned", f"sizes = {HUNDRED}\n{keys}")
    assert re.search(message, Node(tmp_path).run(text, "--config", "unbuilt", expect=2).stderr)


def test_variants_and_devices_count_towards_the_limit(tmp_path):
    text = f"[[case]]\nprogram = 'matmul'\nsizes = {HUNDRED}\noptions.seed = {HUNDRED}"
    assert "270,000 cases" in Node(tmp_path, {"clang-nvptx": "gpu gpu"}).run(text, expect=2).stderr
