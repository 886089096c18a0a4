"""A run's build.csv has what each program cost to build, and `compare` and `history` follow it."""

import json
import shutil
import sys
from dataclasses import replace

import pytest
import support

from offbench.binaries import images
from offbench.build import costs
from offbench.results import reader, writer


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    support.program("clang-emulated", "stream")
    folder = tmp_path_factory.mktemp("build-rows") / "run"
    words = ("--no-build", "--config", "clang-emulated", "--device", 0, "--program", "stream")
    words += ("--variant", "triad", "--size", 99, "--launches", 1, "--output", folder)
    done = support.run(sys.executable, support.ROOT / "offbench", "run", *words)
    assert done.returncode == 0, done.stderr
    return folder


def grown(run, folder, factor):
    shutil.copytree(run, folder)
    rows = reader.read_rows(run / "build.csv")
    scaled = ("value", "ci_low", "ci_high")
    rows[-1] = replace(rows[-1], **dict.fromkeys(scaled, rows[-1].value * factor))
    (folder / "build.csv").write_text(writer.header_line() + "".join(map(writer.row_line, rows)))
    return folder / "build.csv"


def test_a_run_has_three_figures_for_its_program_and_none_among_its_results(run):
    rows = reader.read_rows(run / "build.csv")
    assert [row.metric for row in rows] == ["compile_s", "link_s", "device_code_kib"]
    assert all(row.variant == "stream" and row.value > 0 for row in rows)
    assert {row.benchmark for row in reader.read_rows(run)} == {"stream"}


def test_compare_and_history_see_device_code_grow(run, offbench, tmp_path):
    nights = [grown(run, tmp_path / f"n{i}", 1 + (i >= 6)) for i in range(10)]
    said = offbench("compare", nights[0], nights[-1], "--format", "json", "--fail-slower", expect=1)
    assert [case["verdict"] for case in json.loads(said)["cases"]] == ["unclear"] * 2 + ["slower"]
    assert "n6" in offbench("history", *nights, "--fail-slower", expect=1)


def test_only_a_programs_own_files_count_and_only_their_compilers_time(tmp_path):
    files = [tmp_path / "obj" / "omp" / part / "a.o" for part in ("bench/toy", "common/base")]
    for file in files:
        file.parent.mkdir(parents=True)
        file.with_suffix(".o.times").write_text("0m9.0s 0m9.0s\n1m2.500000s 0m0,25s\n")
    (tmp_path / "obj" / "toy.objects").write_text(" ".join(map(str, files)))
    (tmp_path / "obj" / "toy.link-seconds").write_text("1.5")
    (tmp_path / "toy").write_bytes(b"host\0" + images.PTX_START.ljust(2048) + b"\0host")
    costs.record(tmp_path, [tmp_path / "toy"])
    expected = {"compile_s": 62.75, "link_s": 1.5, "device_code_kib": 2}
    assert json.loads((tmp_path / "costs.json").read_text()) == {"toy": expected}
