"""Each fault gets its finding at its line, and its cure gets none."""

import pytest
import traced
from doctor import doctor_node
from traced import ARRAY, CLANG, CONTEXT, EMULATED, GCC, built, counts, line_of

LONG = {"STANDIN_KERNEL_NS": "2000000"}
# The stand-in's copies are slow, and these programs do little else.
SLOW_COPIES = {"pageable"}


@pytest.fixture
def run(tmp_path):
    def call(config, *words, source="faults.c", gpus=1, env=None, **options):
        env = traced.node(tmp_path, config, gpus) | (env or {})
        return traced.trace(tmp_path, built(config, source), *words, env=env, **options)

    return call


def cases(configs, source, *rest):
    return [(config, source, *rest) for config in configs]


ALL, GPUS = (EMULATED, CLANG, GCC), (CLANG, GCC)


@pytest.mark.parametrize(
    ("config", "source", "fault", "kind", "comment", "size"),
    [
        *cases(GPUS, "faults.c", "fallback", "fallback", "add", None),
        *cases(GPUS, "faults.c", "repeats", "repeated-transfer", "add", 18 * ARRAY),
        *cases(GPUS, "faults.c", "growing", "growing-memory", "each step", 10 * ARRAY),
        *cases(GPUS, "faults.c", "unfreed", "growing-memory", "unfreed", 10 << 18),
        *cases(GPUS, "faults.c", "narrow", "low-parallelism", "narrow", None),
        (GCC, "faults.c", "no-simd", "low-parallelism", "no simd", None),
        (EMULATED, "faults.c", "early-map", "stray-context", "early", ARRAY),
        (GCC, "faults.f90", "fallback", "fallback", "add", None),
        (GCC, "faults.f90", "repeats", "repeated-transfer", "add", 18 * ARRAY),
        (GCC, "faults.f90", "no-simd", "low-parallelism", "no simd", None),
        (GCC, "faults.f90", "unfreed", "growing-memory", "unfreed", 10 * ARRAY),
    ],
)
def test_a_fault_and_its_cure(run, config, source, fault, kind, comment, size):
    expected = SLOW_COPIES | ({"no-offload"} if config == EMULATED else set())
    if fault == "unfreed" and config != EMULATED:  # No kernel runs, so its array is unchanged.
        expected |= {"needless-transfer"}
    found = run(config, fault, source=source, env=LONG)
    assert set(found.kinds) - expected == {kind}
    finding = found.finding(kind)
    assert finding["file"].endswith(source)
    assert (finding["line"], finding["bytes"]) == (line_of(source, comment), size)
    assert finding["fix"]
    assert f"{kind}: {finding['text']}" in found.said
    assert set(run(config, fault, "mended", source=source, env=LONG).kinds) <= expected


@pytest.mark.parametrize(("config", "source"), [*cases(ALL, "faults.c"), (GCC, "faults.f90")])
def test_counts_and_bytes_are_exact(run, config, source):
    add = run(config, "repeats", source=source).region(source, "add")
    scalars = 10 * 4 * source.endswith(".f90")  # The loop's variable is last-private.
    assert counts(add) == (10, 0, 20 * ARRAY + scalars, 10 * ARRAY + scalars)
    assert add["function"].endswith("add")
    assert counts(run(config, "fallback", source=source).region(source, "add"))[:2] == (1, 1)


@pytest.mark.parametrize("config", GPUS)
def test_data_regions_and_routines_have_their_own_bytes(run, config):
    found = run(config, "repeats", "mended")
    assert counts(found.region("faults.c", "add")) == (10, 0, 0, 0)
    assert counts(found.region("faults.c", "around"))[2] == 2 * ARRAY
    assert sum(region["bytes_from_device"] for region in found["regions"]) == ARRAY
    assert counts(run(config, "unfreed").region("faults.c", "by hand")) == (0, 0, 10 << 18, 0)


@pytest.mark.parametrize("config", GPUS)
def test_a_region_has_what_the_gpu_recorded(run, config):
    add = run(config, "repeats", env=LONG).region("faults.c", "add")
    assert (add["timed_launches"], add["device_seconds"]) == (10, pytest.approx(0.02))
    assert (add["registers"], add["stack_bytes"], len(add["gpus"])) == (40, 48, 1)
    assert 0 <= add["driver_bytes_to_device"] - 20 * ARRAY < 4096
    assert run(config, "narrow").region("faults.c", "narrow")["teams"] == 2


@pytest.mark.parametrize(("config", "source"), [*cases(GPUS, "faults.c"), (GCC, "faults.f90")])
def test_pageable_copies(run, config, source):
    finding = run(config, "pageable", source=source, flags=["--no-hash"]).finding("pageable")
    assert finding["line"] == line_of(source, "upload")
    assert 0 <= finding["bytes"] - 24 * (64 << 20) - 3 * ARRAY < 4096
    assert run(config, "pageable", "mended", source=source, flags=["--no-hash"]).kinds == []


@pytest.mark.parametrize("source", ["faults.c", "faults.f90"])
def test_gccs_private_array_is_found_though_the_driver_reports_none(run, source):
    found = run(GCC, "matmul", source=source, env={"STANDIN_STACK_BYTES": "0"})
    finding = found.finding("private-memory")
    assert (finding["line"], finding["bytes"]) == (line_of(source, "private"), 40000)
    assert " 128" in finding["text"]
    assert found.region(source, "private")["stack_bytes"] == 40000
    assert "private-memory" not in run(GCC, "matmul", "mended", source=source).kinds


def test_fortran_that_maps_before_it_selects_its_gpu(run):
    found = run(GCC, "early-map", source="faults.f90", gpus=2)
    lines = [each["line"] for each in found["findings"] if each["kind"] == "stray-context"]
    assert line_of("faults.f90", "early") in lines
    assert "stray-context" not in run(GCC, "early-map", "mended", source="faults.f90", gpus=2).kinds


def test_the_maps_of_a_region_that_fails_are_no_leak(tmp_path):
    env = doctor_node.node(tmp_path, [doctor_node.built_sm()], cupti="traces", launch="fail")
    found = traced.trace(tmp_path, built(GCC, "faults.c"), "repeats", env=env, expect=1)
    assert found.region("faults.c", "add")["bytes_to_device"] == 2 * ARRAY
    assert "growing-memory" not in found.kinds


def test_a_matmul_with_a_private_array_on_the_last_of_three_gpus(run):
    found = run(CLANG, "matmul", gpus=3, env={"STANDIN_STACK_BYTES": "40000"})
    reserved = (40000 - 1024) * 132 * 2048
    first = found["findings"][0]
    assert (first["kind"], first["bytes"]) == ("private-memory", reserved)
    assert first["line"] == line_of("faults.c", "private")
    (busy,) = (each for each in found["memory"] if each["gpu"] == 2)
    assert 0 <= busy["context_bytes"] - CONTEXT < 4 << 20, "allocations take whole pages"
    assert busy["mapped_bytes"] == 2 * ARRAY
    assert busy["stack_bytes"] >= reserved
    assert max(held for _, held in busy["over_time"]) == busy["peak_bytes"]
    idle = len(found["memory"]) - 1
    assert ("stray-context" in found.kinds) == (idle > 0)
    assert not idle or found.finding("stray-context")["bytes"] == idle * CONTEXT
    alone = {"CUDA_VISIBLE_DEVICES": "2"}
    assert run(CLANG, "matmul", "mended", gpus=3, env=alone).kinds == []


@pytest.mark.parametrize("config", GPUS)
def test_with_no_gpu_the_doctor_says_why(run, config):
    found = run(config, "repeats", gpus=0)
    assert [each["kind"] for each in found["findings"]] == ["no-offload", "fallback"]
    assert found.finding("no-offload")["diagnosis"]["verdict"] == "no-gpu"
    assert "`offbench doctor " in found.finding("fallback")["fix"]
    assert counts(found.region("faults.c", "add")) == (0, 10, 0, 0)


def test_offload_that_is_turned_off_is_named(run):
    found = run(CLANG, "repeats", env={"OMP_TARGET_OFFLOAD": "disabled"})
    assert "unset OMP_TARGET_OFFLOAD" in found.finding("fallback")["fix"]


def test_fail_on_fails_for_the_named_kinds_alone(run):
    run(EMULATED, "repeats", flags=["--fail-on", "fallback,pageable"])
    found = run(GCC, "repeats", flags=["--fail-on", "fallback,repeated-transfer"], expect=1)
    assert "failed: --fail-on, repeated-transfer" in found.said
    assert "--fail-on, fallback" not in found.said
