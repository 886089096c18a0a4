"""A correct program gets no finding, however much it looks like a faulty one."""

import signal

import pytest
import traced
from traced import CLANG, EMULATED, GCC, built, counts, line_of

ARRAY, FIELD, STEPS = 8 << 20, 4096, 6  # As in habits.c and driver.c.
EXPECTED = {"no-offload", "pageable"}  # The stand-in's copies are slow.
WRITES = {"STANDIN_LAUNCH": "writes"}


@pytest.fixture
def run(tmp_path):
    def call(config, *words, source="habits.c", env=None, cupti="traces", **options):
        env = traced.node(tmp_path, config, cupti=cupti) | (env or {})
        return traced.trace(tmp_path, built(config, source), *words, env=env, **options)

    return call


@pytest.mark.parametrize(
    ("config", "habits"),
    [
        (EMULATED, "resident set_up set_up_early history ever_larger no_mapper reset cheap"),
        (GCC, "resident set_up history reset scratch three_places"),
        (CLANG, "reset scratch three_places"),
    ],
)
def test_correct_programs_get_no_finding(tmp_path, config, habits):
    script = ("sh", "-ec", 'for each; do "$0" "$each"; done', built(config, "habits.c"))
    flags = ["--fail-on", "growing-memory,repeated-transfer,fallback"]
    env = traced.node(tmp_path, config) | WRITES
    found = traced.trace(tmp_path, *script, *habits.split(), env=env, flags=flags)
    assert len(found["processes"]) == len(habits.split())
    assert set(found.kinds) <= EXPECTED


def test_set_up_that_a_crash_cuts_short_is_not_called_a_leak(run):
    found = run(EMULATED, "crash", expect=-signal.SIGSEGV)
    assert found.kinds == ["crash", "no-offload"]
    assert "growing-memory" in found["unchecked"]


@pytest.mark.parametrize(
    ("habit", "comment", "size"),
    [("mapper", "mapper", 40 * 8), ("hoard", "field", 40 * FIELD), ("leak", "field", 8 * FIELD)],
)
def test_memory_that_grows_to_the_end(run, habit, comment, size):
    finding = run(EMULATED, habit).finding("growing-memory")
    assert (finding["line"], finding["bytes"]) == (line_of("habits.c", comment), size)


def test_llvm_releases_the_maps_of_nowait_after_its_call(run):
    found = run(CLANG, "later", env={"STANDIN_STREAMS": "busy"})
    size = sum(FIELD >> k for k in range(8))
    assert counts(found.region("habits.c", "later")) == (8, 0, size, size)
    assert found.kinds == []
    assert found["memory"][0]["mapped_bytes"] == FIELD >> 7, "the pool peaks with the last block"


@pytest.mark.parametrize("config", [EMULATED, GCC])
def test_an_update_of_what_no_kernel_changed_is_a_repeat(run, config):
    found = run(config, "needless_update")
    finding = found.finding("repeated-transfer")
    assert (finding["line"], finding["bytes"]) == (line_of("habits.c", "update"), 5 * ARRAY)
    fetched = sum(each["driver_bytes_from_device"] or 0 for each in found["regions"])
    assert fetched < 1024, "the trace's own reads are not the program's"


@pytest.mark.parametrize("config", [EMULATED, GCC])
def test_nowait_is_checked_for_repeats(run, config):
    found = run(config, "needless_later")
    assert found.finding("repeated-transfer")["bytes"] == 5 * ARRAY
    assert [each["construct"] for each in found["regions"]] == ["target"]


@pytest.mark.parametrize("config", [CLANG, GCC])
def test_a_repeat_costs_what_the_host_spends_on_it(run, config):
    found = run(config, "needless_update", env={"STANDIN_STAGING_US": "4000"})
    assert found.finding("repeated-transfer")["seconds"] >= (STEPS - 1) * 0.004


def test_a_repeat_that_cannot_be_proven_neither_fails_nor_passes(run):
    flags = ["--fail-on", "repeated-transfer"]
    assert run(GCC, "needless_update", cupti="refuses", flags=flags, expect=3).kinds == []


@pytest.mark.parametrize(("is_early", "kinds"), [(True, ["low-parallelism"]), (False, [])])
def test_a_finding_about_speed_costs_a_hundredth_of_the_run_after_start_up(run, is_early, kinds):
    when = "start" if is_early else "end"
    kernel = {"STANDIN_KERNEL_NS": "4500000"}
    found = run(GCC, "idle", 1, when, source="lives.c", env=kernel)
    assert found.kinds == ["host-bound", *kinds]


def test_each_routine_that_copies_has_one_row(run):
    found, box = run(CLANG, "routines"), 64 * 64 * 8
    rows = [found.region("habits.c", comment) for comment in ("rect", "async", "rect async")]
    assert [(row["construct"], row["calls"], *counts(row)[2:]) for row in rows] == [
        ("omp_target_memcpy_rect", 1, box // 2, 0),
        ("omp_target_memcpy_async", 1, ARRAY, 0),
        ("omp_target_memcpy_rect_async", 1, 0, box),
    ]
    assert sum(each["bytes_to_device"] for each in found["regions"]) == ARRAY + box // 2


@pytest.mark.parametrize(
    ("habit", "repeats", "code"),
    [
        ("staged", 0, 0),
        ("generic", 6, 1),
        ("batched", 5, 1),
        ("restored", 0, 3),
        ("unreadable", 0, 3),
    ],
)
def test_copies_that_only_the_driver_sees(run, habit, repeats, code):
    found = run(
        GCC, habit, source="driver.c", flags=["--fail-on", "repeated-transfer"], expect=code
    )
    assert sum(f["bytes"] for f in found["findings"] if f["kind"] != "pageable") == repeats * ARRAY
    assert sum(each["bytes_to_device"] for each in found["regions"]) == STEPS * ARRAY


def test_pitched_and_pooled_allocations_count(run):
    found = run(GCC, "allocations", source="driver.c")
    assert found["memory"][0]["mapped_bytes"] == int(found.stdout) == 1024 * 4096 + ARRAY
