"""The run folder: interruptions, resuming, runs side by side and a full disk."""

import json
import re
import signal

import pytest
from mock_node import Node, case, is_gone, wait_until

from offbench.results import reader

STUCK = case("tuned") + case("waits-at-2", "sizes = [1, 2, 3]\ntogether = 'sizes'") + case("cublas")
FINISHED = ["tuned 8x8x8", *(f"waits-at-2 {n}x{n}x{n}" for n in (1, 2, 3)), "cublas 8x8x8"]


def stuck_run(node):
    run = node.start(STUCK)
    pids = node.stuck_processes()
    wait_until(lambda: len(node.rows(metric=None)) == 4)
    return run, pids


def test_a_run_writes_its_rows_description_and_report(tmp_path):
    node = Node(tmp_path, report=True)
    node.run(case("tuned host-tuned"), env={"OMP_PLACES": "cores", "SECRET": "hidden"})
    folder = tmp_path / "results/latest"
    record = json.loads((folder / "run.json").read_text())
    assert record["environment"]["OMP_PLACES"] == "cores"
    assert "SECRET" not in record["environment"]
    assert record["suite"]["text"] == case("tuned host-tuned")
    assert record["finished"] >= record["started"]
    assert record["configs"]["clang-nvptx"]["devices"][0]["kind"] == "gpu"
    assert "host-tuned" in (folder / "report.html").read_text()


def test_without_matplotlib_the_run_says_why_there_is_no_report(tmp_path):
    node = Node(tmp_path)
    assert re.search("matplotlib.*offbench report results/", node.run(case("tuned")).stdout)
    assert node.column("status") == ["ok"]


def test_a_library_that_is_there_but_does_not_load_is_not_called_missing(tmp_path):
    node = Node(tmp_path)
    node.script("harness/matplotlib.py", "raise ImportError('GLIBCXX_3.4.29 not found')")
    assert "GLIBCXX_3.4.29 not found" in node.run(case("tuned")).stdout
    assert node.column("status") == ["ok"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_resume_neither_repeats_nor_loses_a_case(tmp_path, number):
    node = Node(tmp_path)
    run, pids = stuck_run(node)
    run.send_signal(number)
    _, errors = run.communicate(timeout=30)
    if number != signal.SIGKILL:
        assert run.returncode == 128 + number
        assert "offbench run --resume results/" in errors
    wait_until(lambda: all(map(is_gone, pids)))
    with (tmp_path / "results/latest/results.csv").open("a") as results:
        results.write("1,matmul,waits-a")
    (tmp_path / "suite.toml").unlink()
    for _ in range(2):
        node.run(None, "--resume", "results/latest")
        assert node.column("variant", "size") == FINISHED
        assert len(node.calls()) == 4


def test_resume_repeats_a_case_whose_rows_never_reached_the_disk(tmp_path):
    node = Node(tmp_path)
    node.run(case("tuned cublas"))
    results = tmp_path / "results/latest/results.csv"
    results.write_bytes(b"".join(results.read_bytes().splitlines(keepends=True)[:3]))
    node.run(None, "--resume", "results/latest")
    assert node.column("variant") == ["tuned", "cublas"]


def test_resume_refuses_what_would_mix_results(tmp_path):
    node = Node(tmp_path)
    run, _ = stuck_run(node)
    again = ("--resume", "results/latest")
    assert "results/latest" in node.run(None, *again, expect=2).stderr
    run.terminate()
    run.communicate(timeout=30)
    assert "--launches" in node.run(None, *again, "--launches", 2, expect=2).stderr
    assert "OMP_X" in node.run(None, *again, expect=2, env={"OMP_X": "1"}).stderr
    assert "run.json" in node.run(None, "--resume", "build", expect=2).stderr
    with (tmp_path / "build/clang-nvptx/matmul").open("a") as program:
        program.write("# rebuilt\n")
    assert "programs.matmul" in node.run(None, *again, expect=2).stderr
    assert len(node.rows()) == 2


def test_runs_started_at_once_get_a_folder_each(tmp_path):
    node = Node(tmp_path)
    (tmp_path / "s.toml").write_text(case("tuned cublas"))
    runs = [node.start(None, "--suite", "s.toml") for _ in range(3)]
    for run in runs:
        run.communicate(timeout=60)
        assert run.returncode == 0
    folders = [path for path in (tmp_path / "results").iterdir() if path.name != "latest"]
    assert [len(node.rows(folder)) for folder in folders] == [2, 2, 2]
    assert (tmp_path / "results/latest").resolve() in folders


def test_output_never_overwrites_a_run(tmp_path):
    node = Node(tmp_path)
    node.run(case("tuned"), "--output", "mine")
    assert "--resume" in node.run(case("cublas"), "--output", "mine", expect=2).stderr
    assert [row["variant"] for row in node.rows("mine")] == ["tuned"]


def test_a_full_disk_leaves_whole_rows_and_the_run_can_resume(tmp_path):
    node = Node(tmp_path)
    sweep = case("tuned", f"sizes = {list(range(1, 61))}\ntogether = 'sizes'")
    result = node.run(sweep, expect=4, file_limit=6000)
    kept = reader.read_rows(tmp_path / "results/latest")
    assert 0 < len(kept) < 120
    assert f" {len(kept)} rows" in result.stderr
    node.run(None, "--resume", "results/latest")
    assert len(node.rows(metric=None)) == 120
    assert node.column("size") == [f"{n}x{n}x{n}" for n in range(1, 61)]
