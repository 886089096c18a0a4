"""The transfer program."""

import pytest
import sabotage
import standin
import support

METHODS = ("map", "update", "memcpy")
MANAGED = {"job-managed", "pipeline-managed", "job-mixed", "job-mixed-memcpy"}
QUIET = {"OMP_WAIT_POLICY": "passive"}


def transfer(*args, config="clang-emulated", env=None, **options):
    program = support.program(config, "transfer")
    return support.rows(program, "--repeat", 1, *args, env=QUIET | (env or {}), **options)


def variants_with(status, rows):
    return {row["variant"] for row in rows if row["status"] == status}


@pytest.fixture
def gpu(tmp_path):
    return sabotage.posing_as_gpu(standin.Node(tmp_path))


def test_pageable_memory_works_on_an_emulated_device_and_nothing_passes_for_pinned():
    rows = transfer("--device", 1, "--size", "8,71,200003", "--managed")
    ways = (*METHODS, "job", "pipeline")
    assert variants_with("ok", rows) == {f"{way}-pageable" for way in ways}
    assert not variants_with("ok", rows) & variants_with("skipped", rows)
    assert {row["device_kind"] for row in rows} == {"emulated"}
    assert all("NVIDIA GPU" in row["note"] for row in rows if row["status"] == "skipped")


def test_bandwidth_is_the_size_over_the_time():
    rows = transfer("--variant", "update-pageable", "--size", "1,3KiB")
    metrics = ["h2d_gbps GB/s", "h2d_us us", "d2h_gbps GB/s", "d2h_us us"]
    assert [f"{row['metric']} {row['unit']}" for row in rows] == 2 * metrics
    moved = [
        float(a["value"]) * float(b["value"]) * 1e3
        for a, b in zip(rows[::2], rows[1::2], strict=True)
    ]
    assert moved == pytest.approx([1, 1, 3072, 3072], rel=1e-5)


def test_every_kind_works_where_the_driver_confirms_it(gpu):
    rows = transfer("--size", "8,200003", "--managed", "--work", 3, env=gpu)
    assert len(variants_with("ok", rows)) == 16
    assert variants_with("skipped", rows) == {"update-trait"}
    assert {row["params"] for row in rows if row["metric"] == "job_ms"} == {"work=3"}


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
def test_every_variant_but_the_managed_ones_on_a_gpu(config):
    rows = transfer("--device", support.gpu(config), "--size", "8,200003", config=config)
    assert variants_with("skipped", rows) <= {"update-trait"}
    assert {row["device_kind"] for row in rows} == {"gpu"}
    assert len(variants_with("ok", rows)) >= 12


def test_an_allocator_that_pins_nothing_gets_no_figure(tmp_path):
    env = sabotage.posing_as_gpu(standin.Node(tmp_path), pins=False)
    rows = transfer("--size", 4096, "--variant", "update-pinned,job-pinned,update-trait", env=env)
    assert {(row["status"], row["value"]) for row in rows} == {("skipped", "")}
    assert all("pageable" in row["note"] for row in rows)


def test_gcc_gets_its_pinned_and_managed_memory_from_the_driver(tmp_path):
    """No kernel runs on the stand-in, so each job is wrong. None is skipped for want of memory."""
    args = ("--device", 0, "--size", 4096, "--managed", "--variant", "job-pinned,job-managed")
    rows = transfer(*args, config="gcc-nvptx", env=standin.Node(tmp_path).env, expect=1)
    assert [row["status"] for row in rows] == ["wrong", "wrong"]


def test_managed_memory_is_opt_in(gpu):
    assert not MANAGED & {row["variant"] for row in transfer("--size", 64, env=gpu)}
    rows = transfer("--size", 64, "--variant", ",".join(MANAGED), env=gpu)
    assert variants_with("skipped", rows) == MANAGED
    assert all("--managed" in row["note"] for row in rows)


def test_managed_memory_stops_at_its_limit(gpu):
    program = support.program("clang-emulated", "transfer")
    refused = support.run(program, "--managed", "--size", (256 << 20) + 1, env=gpu)
    assert refused.returncode == 2
    assert "limited to 256MiB" in refused.stderr
    args = ("--managed", "--managed-limit", "4KiB", "--variant", "job-managed")
    rows = transfer(*args, env=gpu)
    assert [row["size"] for row in rows if row["status"] == "ok"] == ["8", "512", "4096"]
    assert all("limit of 4KiB" in row["note"] for row in rows[3:])


def test_managed_memory_never_passes_what_is_free(tmp_path):
    node = standin.Node(tmp_path, [standin.Gpu(memory_mib=standin.CONTEXT_MIB + 100)])
    args = ("--managed", "--managed-limit", "1TiB", "--variant", "job-managed", "--size", "101MiB")
    program = support.program("clang-emulated", "transfer")
    result = support.run(program, *args, env=sabotage.posing_as_gpu(node))
    assert result.returncode == 2
    assert "are free" in result.stderr


@pytest.mark.parametrize("method", METHODS)
def test_a_copy_that_loses_one_byte_is_wrong(method):
    args = ("--variant", f"{method}-pageable", "--size", 4099)
    rows = transfer(*args, env=sabotage.env(cut_copies=4099), expect=1)
    for row, side in zip(rows[::2], ("device", "host"), strict=True):
        assert (support.numbers(row["note"]), side in row["note"]) == ([1, 4099], True)
    assert {(row["status"], row["value"]) for row in rows} == {("wrong", "")}


def test_a_copy_that_only_works_at_first_is_wrong():
    args = ("--variant", "update-pageable", "--size", 4096)
    rows = transfer(*args, env=sabotage.env(cut_copies=4096, good_copies=1), expect=1)
    assert (rows[0]["metric"], rows[0]["status"]) == ("h2d_gbps", "wrong")


@pytest.mark.parametrize(("variant", "launch"), [("job-pageable", 3), ("pipeline-pageable", 12)])
def test_a_job_that_loses_a_kernel_is_wrong(variant, launch):
    args = ("--variant", variant, "--size", 4096)
    (row,) = transfer(*args, env=sabotage.env(drop_launch=launch), expect=1)
    assert (row["status"], row["value"]) == ("wrong", "")
    assert 4096 in support.numbers(row["note"])


@pytest.mark.parametrize("first", [1, 2])
def test_a_kernel_on_the_host_is_a_fallback(first):
    args = ("--device", 0, "--size", 64, "--variant", "update-pageable,job-pageable")
    rows = transfer(*args, env=sabotage.env(host_from=first), expect=1)
    assert {(row["status"], row["value"]) for row in rows} == {("fallback", "")}


def test_the_host_has_nothing_to_copy():
    assert {row["status"] for row in transfer("--size", 8, config="gcc-host")} == {"skipped"}


def test_a_job_that_cannot_fit_the_time_limit_is_skipped():
    args = ("--variant", "job-pageable", "--size", 4096, "--work", 1000000, "--time-limit", 0)
    (row,) = transfer(*args)
    assert (row["status"], row["note"][:8]) == ("skipped", "too slow")


def test_the_table_has_a_line_for_a_case_and_each_reason_once():
    program = support.program("clang-emulated", "transfer")
    variants = "update-pageable,driver-pageable,driver-pinned"
    text = support.run(program, "--variant", variants, "--size", "8,64KiB", "--repeat", 1).stdout
    assert [line.split()[2:4] for line in text.splitlines() if line.endswith(" ok")] == [
        ["update-pageable", "8"],
        ["update-pageable", "64KiB"],
    ]
    assert text.count("NVIDIA") == 1
    assert text.splitlines()[-1].split() == ["driver-pageable", "driver-pinned"]


@pytest.mark.parametrize(
    "args",
    [
        *(("--size", size) for size in ("0", "-8", "1.5MiB", "8 B", "1GB", "KiB", "9" * 25, "8,")),
        *(("--size", size) for size in ("1025TiB", "1000TiB", f"{(1 << 54) + 1}KiB")),
        ("--work", 0),
        ("--managed-limit", "much"),
    ],
)
def test_bad_input_is_refused(args):
    result = support.run(support.program("clang-emulated", "transfer"), *args)
    assert (result.returncode, result.stdout) == (2, "")
    assert str(args[1]).rstrip(",") in result.stderr or "''" in result.stderr
