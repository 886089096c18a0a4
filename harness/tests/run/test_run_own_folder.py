"""A user's folder, as `offbench new` writes it, named by --program or by a suite."""

import json

import pytest
import support
from mock_node import forked

from offbench.errors import UsageError
from offbench.run import suite

OWN_SUITE = "min_time = 0.001\n[[case]]\non = 'host'\nsizes = 16\nquick = { sizes = 8 }"


def offbench(*args, cwd, expect=0):
    result = forked(cwd, *args, root=support.ROOT)
    assert result.returncode == expect, result.stdout + result.stderr
    return result


def rows(run, *names):
    return [
        tuple(map(row.get, names)) for row in support.parse_csv((run / "results.csv").read_text())
    ]


def test_it_runs_and_resumes_and_compare_notices_when_it_no_longer_builds(tmp_path):
    support.program("gcc-host", "matmul")
    offbench("new", "mine", cwd=tmp_path)
    (tmp_path / "mine/suite.toml").write_text(OWN_SUITE)
    flags = ("run", "--program", "./mine", "--config", "gcc-host", "--output")
    offbench(*flags, "good", cwd=tmp_path)
    assert rows(tmp_path / "good", "benchmark", "size", "status") == [("mine", "16", "ok")] * 2
    assert list(json.loads((tmp_path / "good/run.json").read_text())["programs"]) == ["mine"]
    again = offbench("run", "--resume", tmp_path / "good", "--dry-run", cwd="/")
    assert again.stdout.count("/mine --device host") == 2

    with (tmp_path / "mine/mine.c").open("a") as source:
        source.write("#error unfinished\n")
    offbench(*flags, "bad", cwd=tmp_path, expect=1)
    key = ("benchmark", "variant", "type", "size", "params", "device", "metric", "unit")
    assert rows(tmp_path / "bad", *key) == rows(tmp_path / "good", *key)
    for status, note in rows(tmp_path / "bad", "status", "note"):
        assert status == "build-failed"
        assert "unfinished" in note
    offbench("compare", "good", "bad", "--fail-slower", cwd=tmp_path, expect=1)


@pytest.fixture
def folder(tmp_path):
    """It has the name of a shipped benchmark, which it must hide."""
    (tmp_path / "stream").mkdir()
    (tmp_path / "stream/suite.toml").write_text(OWN_SUITE)
    return tmp_path.resolve() / "stream"


def chosen(name, *programs):
    programs = list(map(str, programs))
    entries = suite.load(name and str(name), programs).entries
    return [(entry.program, entry.folder, *entry.sizes, entry.time_limit) for entry in entries]


def test_its_own_suite_is_the_default_and_a_shipped_one_lends_its_settings(folder):
    assert chosen(None, folder) == [("stream", folder, "16", 10)]
    assert chosen(folder / "suite.toml", folder) == [("stream", folder, "16", 10)]
    assert chosen("quick", folder) == [("stream", folder, "8", 1)]


def test_a_suite_names_it_by_its_path_or_with_program_by_its_name(folder):
    file = folder.with_name("s.toml")
    file.write_text("[[case]]\nprogram = './stream'\nsizes = 3")
    assert chosen(file) == [("stream", folder, "3", 10)]
    file.write_text("[[case]]\nprogram = 'stream'\nsizes = 4\n[[case]]\nprogram = 'matmul'")
    assert chosen(file, folder) == [("stream", folder, "4", 10)]


def test_two_programs_of_one_name_are_refused(folder):
    file = folder.with_name("s.toml")
    file.write_text("[[case]]\nprogram = './stream'\n[[case]]\nprogram = 'stream'")
    with pytest.raises(UsageError, match=f"{folder} .*bench/stream"):
        chosen(file)
