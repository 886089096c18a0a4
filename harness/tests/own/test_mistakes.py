"""A user's mistake gives no figure or a true one, and a kernel that is right keeps its own."""

import shutil
from pathlib import Path

import pytest
import sabotage
import standin
import support

from offbench.build import builds
from offbench.build.built import own_program

HERE = Path(__file__).parent
PLACES = [("clang-emulated", 0), ("clang-emulated", 1), ("clang-emulated", "host")]
PLACES += [("gcc-host", "host")]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Builds from a copy, which gives each of pytest's processes a build folder of its own."""
    programs, copy = {}, shutil.copytree(HERE, tmp_path_factory.mktemp("own") / "own")

    def build(config, name):
        if (config, name) not in programs:
            support.program(config, "doctor")
            (made,) = builds.available([config], folders=[copy / name])
            assert made.program(name), made.obstacle(name)
            programs[config, name] = made.program(name)
        return programs[config, name]

    yield build
    for config, name in programs:
        shutil.rmtree(own_program(support.BUILD / config, copy / name).parent)


@pytest.fixture
def measure(built):
    def rows(config, device, variants, *args, expect=0, env=None):
        words = ("--device", device, "--variant", variants, "--repeat", 4, *args)
        env = {"OMP_WAIT_POLICY": "passive"} | (env or {})
        return support.rows(built(config, "mistakes"), *words, expect=expect, env=env)

    return rows


def outcomes(rows):
    return {(row["status"], row["value"]) for row in rows}


@pytest.mark.parametrize(("config", "device"), PLACES)
def test_unusual_kernels_that_are_right_pass(measure, config, device):
    rows = measure(config, device, "right,with-transfers,reads-input-on-host,input-put-back")
    assert [(row["status"], row["note"]) for row in rows] == [("ok", "")] * 8


@pytest.mark.parametrize(("config", "device"), PLACES)
@pytest.mark.parametrize("variant", ["negates-input", "changes-input-later"])
def test_a_changed_input_is_wrong(measure, config, device, variant):
    rows = measure(config, device, variant, expect=1)
    assert outcomes(rows) == {("wrong", "")}
    assert all(word in rows[0]["note"] for word in ("array 1", "ARRAY_INPUT"))


@pytest.mark.parametrize(("config", "device"), PLACES)
def test_the_time_covers_a_region_that_was_left_running(measure, config, device):
    rows = measure(config, device, "left-running,left-running-in-task")
    times = [float(row["ci_low"]) for row in rows if row["metric"] == "ms"]
    assert len(times) == 2
    assert min(times) >= 20


def test_the_time_covers_other_work_that_was_left_on_a_gpu(measure, tmp_path):
    env = sabotage.posing_as_gpu(standin.Node(tmp_path)) | {"STANDIN_PENDING_US": "20000"}
    rows = measure("clang-emulated", 0, "right", "--no-device-time", env=env)
    assert (rows[1]["metric"], float(rows[1]["value"]) >= 20) == ("ms", True)


@pytest.mark.parametrize(
    "variant", ["false-if", "little-on-host", "little-under-false-if", "plain-loop"]
)
def test_work_on_the_host_is_a_fallback_whatever_the_proof_says(measure, variant):
    assert outcomes(measure("clang-emulated", 1, variant, expect=1)) == {("fallback", "")}
    assert {row["status"] for row in measure("clang-emulated", "host", variant)} == {"ok"}


@pytest.mark.parametrize("variant", ["on-default-device", "work-on-default-device"])
def test_a_region_on_another_device_is_wrong(measure, variant):
    for device in (1, "host"):
        rows = measure("clang-emulated", device, variant, expect=1)
        assert outcomes(rows) == {("wrong", "")}
        assert "device 0" in rows[0]["note"]
    for place in (("clang-emulated", 0), ("gcc-host", "host")):
        assert {row["status"] for row in measure(*place, variant)} == {"ok"}


@pytest.mark.parametrize(("config", "device"), PLACES)
def test_a_scalar_that_only_the_warm_up_wrote_is_wrong(measure, config, device):
    rows = measure(config, device, "loses-sum", expect=1)
    assert outcomes(rows) == {("wrong", "")}
    assert "array 6" in rows[0]["note"]


def test_a_rate_far_past_a_cpus_peak_is_called_out(measure):
    rows = measure("gcc-host", "host", "miscounted")
    marked = {row["metric"]: row["note"].startswith("[past-peak]") for row in rows}
    assert marked == {"gbps": True, "gflops": True, "cells": False}


def test_a_gpus_peak_comes_from_its_driver(measure, tmp_path):
    env = sabotage.posing_as_gpu(standin.Node(tmp_path))
    rows = measure("clang-emulated", 0, "miscounted", "--no-device-time", env=env)
    assert f"at most {round(2 * 2.619 * 5120 / 8)} GB/s" in rows[0]["note"]


def test_fortran_checks_each_kind_as_what_it_is(built):
    sizes = ",".join(map(str, [*range(1, 12), 1001]))
    rows = support.rows(built("gcc-host", "kinds"), "--size", sizes, "--repeat", 2, expect=1)
    assert [row["status"] for row in rows] == ["wrong"] * 10 + ["ok"] * 2
    places = [f"element {n} " for n in (*range(7), 0)]
    for row, start in zip(rows, places, strict=False):
        assert row["note"].startswith(start)
    assert support.numbers(rows[len(places)]["note"]) == [5, 1]  # the lengths that differ
