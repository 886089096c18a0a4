"""Trials see the working folder as it is, and write none of its files."""

import subprocess
from pathlib import Path

import pytest

from offbench.errors import UsageError
from offbench.trace.reruns import workplace


@pytest.fixture
def folder(tmp_path, monkeypatch):
    own = tmp_path / "a user's" / "run"
    (own / "deep").mkdir(parents=True)
    (own / "state").write_text("old\n")
    (own.parent / "input").write_text("beside\n")
    (own / "absolute").symlink_to(own / "state")
    (own / "deep" / "round").symlink_to("../../run/state")
    (own / "outward").symlink_to("../input")
    (tmp_path / "alias").symlink_to(own)
    monkeypatch.chdir(own)
    return own


def test_no_spelling_of_a_file_reaches_the_users_own(folder, tmp_path):
    place = workplace.ScratchCopy(tmp_path / "home")
    spellings = ["state", "absolute", "deep/round", "../run/state", f"{folder}/state"]
    for spelling in [*spellings, f"{tmp_path}/alias/state", f"--out={folder}/state"]:
        place.prepare()
        script = 'cat state ../input outward; echo new >> "${0#--out=}"'
        words = ["sh", "-c", script, place.moved(spelling)]
        assert subprocess.check_output(words, cwd=place.path) == b"old\nbeside\nbeside\n"
        assert place.written() == [Path("state")]
        assert (folder / "state").read_text() == "old\n"
    assert place.moved(f"{folder}2/state") == f"{folder}2/state"


def test_files_that_a_trial_made_or_removed_are_seen_and_undone(folder, tmp_path):
    place = workplace.ScratchCopy(tmp_path / "home")
    for _ in range(2):
        place.prepare()
        subprocess.run("rm state; mkdir out; touch out/new", shell=True, cwd=place.path, check=True)
        assert place.written() == [Path("out"), Path("out/new"), Path("state")]


def test_a_folder_that_is_too_large_is_refused(folder, tmp_path):
    with (folder / "huge").open("wb") as file:
        file.truncate(workplace.MOST_BYTES + 1)
    with pytest.raises(UsageError, match="smaller folder"):
        workplace.ScratchCopy(tmp_path / "home")
