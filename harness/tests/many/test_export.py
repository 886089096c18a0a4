"""`offbench export`. Google Benchmark's own tool reads its output in the cluster's tests."""

import json
from pathlib import Path

import pytest
import support
from compare.simulated_runs import USUAL, launches, write
from report.wording import carries
from seeded_runs import TIMES

from offbench.results.row import Row

FORMAT = ("--format", "google-benchmark")


def exported(offbench, rows, *words):
    return json.loads(offbench("export", write(Path("a.csv"), rows), *FORMAT, *words))["benchmarks"]


def test_a_launch_is_a_repetition_and_a_rate_becomes_a_time(offbench):
    entries = exported(offbench, launches(2000, 3) + launches(15, 1, **TIMES, params="teams=2"))
    name = "matmul/tuned/f32/64x64x64/gflops/clang-nvptx/gpu:0"
    assert [entry["name"] for entry in entries] == [
        *[name] * 3,
        *(f"{name}_mean", f"{name}_median"),
        "overhead/tuned/teams:2/us/clang-nvptx/gpu:0",
    ]
    assert [(e["real_time"], e["time_unit"], e["value"]) for e in entries[-2:]] == [
        (pytest.approx(500_000), "ns", 2000),
        (15, "us", 15),
    ]


def test_what_has_no_checked_time_is_left_out_and_counted(offbench):
    wrong = [*launches(9, variant="b"), Row(**USUAL | {"variant": "b", "status": "wrong"})]
    entries = exported(offbench, launches(1, 1) + wrong + launches(5, metric="held", unit="MiB"))
    assert len(entries) == 1
    assert carries(offbench.output.err, "1 wrong", "1", "rate")
    assert "a.csv" in offbench("export", "a.csv", *FORMAT, "--only=variant=b", expect=2)
    assert "--only variant=c" in offbench("export", "a.csv", *FORMAT, "--only=variant=c", expect=2)


def test_names_outlast_a_version_but_tell_places_apart(offbench):
    def ends(*places):
        rows = [row for place in places for row in launches(1, 1, **place)]
        return [entry["name"].partition("gflops/")[2] for entry in exported(offbench, rows)]

    old, new = {"config": "clang-nvptx-21.1.8"}, {"config": "clang-nvptx-22.1.0"}
    assert ends(old) == ends(new) == ["clang-nvptx/gpu:0"]
    assert ends(old, new) == ["clang-nvptx-21.1.8/gpu:0", "clang-nvptx-22.1.0/gpu:0"]
    assert ends({}, {"hostname": "b"}) == ["clang-nvptx/gpu:0/node1", "clang-nvptx/gpu:0/b"]


def test_a_run_of_the_release_is_exported(offbench):
    whole = json.loads(offbench("export", support.OLD_REFERENCE, *FORMAT))
    assert whole["context"]["date"].startswith("2026-")
    assert all(entry["real_time"] > 0 for entry in whole["benchmarks"]) and whole["benchmarks"]
