"""`offbench report`: where it writes, and what it refuses."""

import errno
import os
from pathlib import Path

import pytest
from report_rows import hostile_run, row, write_run

from offbench.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b"):
        write_run(tmp_path / name, [row(benchmark="novel")], {"suite": "quick"})
    write_run(tmp_path / "empty", [])
    Path("bare.csv").write_bytes(Path("a/results.csv").read_bytes())


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("arguments", "page"),
    [
        ("a", "a/report.html"),
        ("bare.csv", "bare.html"),
        ("a b", "report.html"),
        ("a bare.csv -o out.html", "out.html"),
    ],
)
def test_it_writes_one_page(arguments, page, capsys):
    before = files()
    assert main(["report", *arguments.split()]) == 0
    assert files().keys() - before.keys() == {Path(page)}
    assert page in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "missing"),
        ("/", "results.csv"),
        ("a empty", "empty"),
        ("a -o b", "b: it is a folder"),
        ("a -o nowhere/out.html", "folder nowhere"),
        ("a -o a/results.csv", "replace"),
        ("a -o a/run.json", "replace"),
        ("a -o bare.csv", "replace"),
        ("a --figures bare.csv", "folder bare.csv"),
    ],
)
def test_bad_input_is_refused_and_nothing_changes(arguments, message, capsys):
    before = files()
    assert main(["report", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert files() == before


def test_a_full_disk_leaves_the_old_page(monkeypatch, capsys):
    def fill(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Path("a/report.html").write_text("old")
    before = files()
    monkeypatch.setattr(Path, "write_bytes", fill)
    assert main(["report", "a"]) == 4
    assert "a/report.html: No space left" in capsys.readouterr().err
    assert files() == before


def test_figures_are_exported_as_svg_and_png():
    write_run(Path("two"), [row(hostname="node1"), row(hostname="node2")])
    assert main(["report", "two", "--figures", "out/figures"]) == 0
    stems = ("ladder-clang-nvptx-gpu0", "ladder-clang-nvptx-gpu0_2", "compilers-gpu")
    for stem in (*stems, "speed-against-size"):
        assert Path(f"out/figures/{stem}.png").read_bytes().startswith(b"\x89PNG")
        assert "HBM3" in Path(f"out/figures/{stem}.svg").read_text(encoding="utf-8")


def test_a_label_cannot_steer_a_figure_out_of_its_folder():
    write_run(Path("odd"), hostile_run()[0][:1])
    before = files()
    assert main(["report", "odd", "--figures", "out", "-o", "out.html"]) == 0
    new = files().keys() - before.keys() - {Path("out.html")}
    assert {path.parent for path in new} == {Path("out")}
