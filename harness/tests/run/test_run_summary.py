"""What a run prints."""

import re

from mock_node import Node, case

SWEEP = case("tuned cublas host-tuned", "sizes = [50, 200]\ntogether = ['sizes', 'variants']")


def test_the_summary_sets_compilers_and_the_cpu_side_by_side(tmp_path):
    text = Node(tmp_path, {"clang-nvptx": "gpu", "gcc-nvptx": "gpu"}).run(SWEEP).stdout
    assert re.search(r"tuned +200 +3,000 +75% +3,000 +75%", text)
    assert re.search(r"CPU +clang-nvptx +gcc-nvptx", text)
    assert re.search(r"^ *50 +100 +50.0 +50.0", text, re.MULTILINE)
    assert " ".join(text.split()).count("from n = 200") == 2
    assert len(re.findall(r"^Findings on GPU 0 .* under \w+-nvptx$", text, re.MULTILINE)) == 2
    assert "No GPU" not in text
    assert "\x1b" not in text


def test_with_no_gpu_the_run_says_so_first_and_last(tmp_path):
    text = Node(tmp_path, {"clang-emulated": "emulated", "clang-nvptx": ""}).run(SWEEP).stdout
    lines = text.splitlines()
    assert lines[0] == lines[-1]
    assert lines[0].startswith("No GPU was found")
    assert "emulated device 0 (a CPU)" in text
    assert "from n = " not in " ".join(text.split())


def test_a_gpu_that_was_left_out_is_not_called_missing(tmp_path):
    text = Node(tmp_path).run(SWEEP, "--device", "host").stdout
    assert text.startswith("No GPU was asked for")


def test_notes_are_printed_as_text(tmp_path):
    assert "[bold]room[/x]" in Node(tmp_path).run(case("skip")).stdout
