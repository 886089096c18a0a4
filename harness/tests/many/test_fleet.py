"""`offbench fleet` on seeded nodes."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from seeded_runs import SMALL_SUITE, measured, run_folder


def nodes(count, speed=lambda row: 1, change=lambda row: row, gpus=2, noise=0.01, first=0):
    """`change` may give None, for a row that is lost."""
    paths = []
    for n in range(first, first + count):
        rows = [replace(row, device=str(gpu)) for gpu in range(gpus) for row in SMALL_SUITE]
        own = map(change, measured(rows, n, speed, noise=noise, hostname=f"n{n}"))
        paths.append(run_folder(Path(f"run{n}"), filter(None, own)))
    return paths


def at(row, hostname="n3", device="1"):
    return (row.hostname, row.device) == (hostname, device)


def failed(row, status="wrong", **columns):
    return replace(row, status=status, value=None, **columns)


def fleet(offbench, *words, expect=0):
    return json.loads(offbench("fleet", *words, "--format", "json", expect=expect))


def outliers(offbench, *words):
    found = fleet(offbench, *words, expect=1)["outliers"]
    return [(each["hostname"], each["device"], each["verdict"]) for each in found]


@pytest.mark.parametrize("count", [4, 20])
def test_a_slow_gpu_is_named_first_and_nothing_else(offbench, count):
    runs = nodes(count, lambda row: 0.92 if at(row) else 1)
    found = fleet(offbench, *runs, expect=1)
    assert found["outliers"] == found["devices"][:1]
    assert found["outliers"][0]["ratio"] == pytest.approx(0.92, abs=0.012)
    assert (len(found["devices"]), found["notes"]) == (2 * count, [])
    lines = offbench("fleet", *runs, expect=1).splitlines()
    assert lines[0] == f"1 outlier among {2 * count} devices on {count} nodes"
    assert lines[3].split()[:3] == ["n3", "gpu", "1"]
    assert fleet(offbench, *runs, "--threshold", "15")["outliers"] == []


@pytest.mark.parametrize("noise", [0.01, 0.15])
def test_a_healthy_fleet_passes_however_noisy(offbench, noise):
    found = fleet(offbench, *nodes(30, noise=noise))
    assert {device["verdict"] for device in found["devices"]} == {"ok"}


def test_a_gpu_that_is_slow_in_one_benchmark_alone(offbench):
    runs = nodes(6, lambda row: 0.9 if at(row) and row.benchmark == "overhead" else 1)
    (outlier,) = fleet(offbench, *runs, expect=1)["outliers"]
    assert outlier["ratios"] == pytest.approx({"overhead us": 0.9, "matmul gflops": 1}, abs=0.015)


def test_each_model_is_held_to_its_own_median(offbench):
    older = nodes(3, lambda _: 0.4, lambda row: replace(row, device_name="A100"), first=4)
    lone = nodes(1, change=lambda row: replace(row, device_name="V100"), first=7)
    found = fleet(offbench, *nodes(4), *older, *lone)
    assert [device["verdict"] for device in found["devices"]] == ["ok"] * 14 + ["not-judged"] * 2
    assert found["notes"] == ["Too few of V100 to compare: it takes 3, and got 2."]


def test_joined_files_and_repeated_runs_give_one_line_for_each_gpu(offbench):
    runs = nodes(4, lambda row: 0.9 if at(row) else 1)
    Path("all.csv").write_bytes(b"".join((run / "results.csv").read_bytes() for run in runs))
    assert outliers(offbench, "all.csv") == [("n3", "1", "slow")]
    assert len(fleet(offbench, "all.csv", *runs, expect=1)["devices"]) == 8


def test_gpus_that_share_a_hostname_and_a_number_are_told_apart_by_uuid(offbench):
    def change(row):
        return replace(row, hostname="vm", device_uuid=f"GPU-{row.hostname}")

    runs = nodes(4, lambda row: 0.9 if at(row, device="0") else 1, change, gpus=1)
    assert [o["device_uuid"] for o in fleet(offbench, *runs, expect=1)["outliers"]] == ["GPU-n3"]


@pytest.mark.parametrize(
    ("change", "device"),
    [
        (lambda row: failed(row) if at(row) and row.variant == "region2" else row, "1"),
        (lambda row: failed(row, "fallback", device_kind="host") if at(row) else row, "1"),
        (lambda r: replace(r, device="host", device_kind="host") if r.hostname == "n3" else r, ""),
    ],
)
def test_a_gpu_that_fails_or_is_gone_is_an_outlier(offbench, change, device):
    assert outliers(offbench, *nodes(5, change=change)) == [("n3", device, "failed")]


def test_a_run_with_no_rows_is_an_outlier(offbench):
    assert outliers(offbench, *nodes(3), run_folder(Path("hung"), [])) == [("hung", "", "failed")]


def test_what_no_one_gpu_is_to_blame_for_is_told(offbench):
    def change(row):
        if at(row, "n1") or (at(row, "n2") and row.variant == "region1"):
            return None
        row = replace(row, compiler="other") if at(row, "n4", "0") else row
        return failed(row) if row.variant == "region2" else row

    runs = nodes(6, change=change)
    for run, suite in zip(runs, ["quick", "full"], strict=False):
        (run / "run.json").write_text(json.dumps({"suite": {"name": suite}}))
    notes = " ".join(fleet(offbench, *runs)["notes"])
    for said in ("different suites", "overhead region2", "device 1 of n2", "fewer: n1", "n4 gpu 0"):
        assert said in notes


def limited(text, encoding="utf-8"):
    Path("limits.toml").write_text(text, encoding=encoding, newline="\r\n")
    return "--limits", "limits.toml"


def test_limits_catch_a_fleet_that_is_slow_throughout(offbench):
    runs = nodes(1, gpus=1)
    assert "nothing could be judged" in offbench("fleet", *runs, expect=2)
    marks = '[[limit]]\nsize = 70\nmin = {}\n[[limit]]\ndevice_name = "*A100*"\nmin = 1e9\n'
    found = fleet(offbench, *runs, *limited(marks.format(650), "utf-8-sig"))
    assert found["devices"][0]["verdict"] == "ok"
    assert "No device here is one for limit 2" in found["notes"][-1]
    assert "under 750" in offbench("fleet", *runs, *limited(marks.format(750)), expect=1)
    slowest = limited('[[limit]]\nvariant = ["region0", "region9"]\nmax = 20')
    (outlier,) = fleet(offbench, *runs, *slowest, expect=1)["outliers"]
    assert "region9" in outlier["note"] and "region0" not in outlier["note"]


def test_a_limit_means_the_time_on_the_device_only_if_it_names_it(offbench):
    def traced(row):
        return replace(row, metric="device_us", unit="us", value=3.0)

    runs = [*nodes(1, gpus=1), *nodes(1, gpus=1, first=1, change=traced)]
    marks = "[[limit]]\nsize = 70\nmin = 650\n"
    assert fleet(offbench, *runs, *limited(marks))["outliers"] == []
    named = limited(f"{marks}metric = 'device_us'")
    assert outliers(offbench, *runs, *named) == [("n1", "0", "limit")]


def test_a_skipped_case_does_not_pass_a_limit(offbench):
    runs = nodes(4, change=lambda r: failed(r, "skipped") if at(r) and r.type else r)
    assert outliers(offbench, *runs, *limited("[[limit]]\nsize = 70\nmin = 1")) == [
        ("n3", "1", "limit")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Start each with [[limit]]"),
        ("[limit]\nmin = 1", "Start each with [[limit]]"),
        ("[[limit]\n", "not valid TOML"),
        ("[[limit]]\nsize = 70", "needs min or max"),
        ('[[limit]]\nmin = "50"', "needs min or max"),
        ("[[limit]]\nmin = nan", "needs min or max"),
        ("[[limit]]\nmin = 2\nmax = 1", "min above its max"),
        ('[[limit]]\nmin = 1\nkernel = "x"', "has the key 'kernel'"),
        ("[[limit]]\nmin = 1\nsize = 1.5", "size must be text"),
        ('[[limit]]\nmin = 1\nvariant = "tunde"', "(variant=tunde) matches no case"),
        ("[[limit]]\nmin = 1", "the metrics gflops and us"),
    ],
)
def test_bad_limits_exit_2(offbench, text, message):
    assert message in offbench("fleet", *nodes(2), *limited(text), expect=2)


def test_runs_with_no_device_exit_2(offbench):
    runs = nodes(3, change=lambda row: replace(row, device="host", device_kind="host"))
    assert "no result from a GPU" in offbench("fleet", *runs, expect=2)


def test_emulated_devices_are_never_called_gpus(offbench):
    text = offbench("fleet", *nodes(3, change=lambda row: replace(row, device_kind="emulated")))
    assert "these are emulated devices" in text and " gpu " not in text


def test_junit_has_a_test_for_each_gpu(offbench):
    def change(row):
        return replace(row, hostname="<a>&\x1b") if row.hostname == "n3" else row

    runs = nodes(4, lambda row: 0.9 if at(row) else 1, change)
    root = ElementTree.fromstring(offbench("fleet", *runs, "--format", "junit", expect=1))
    assert (root.get("tests"), root.get("failures")) == ("8", "1")
    assert [case.get("name") for case in root.findall(".//testcase[failure]")] == ["<a>&  gpu 1"]
