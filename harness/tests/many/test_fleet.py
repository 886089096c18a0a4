"""`offbench fleet` on seeded nodes."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
import support
from report.wording import carries
from seeded_fleets import FAULTS, NOISES, named_slow
from seeded_runs import SMALL_SUITE, measured, run_folder

from offbench.analysis.cases import FAILED


def nodes(count, speed=lambda row: 1, change=lambda row: row, gpus=2, first=0, **how):
    """`change` may give None, for a row that is lost."""
    paths = []
    for n in range(first, first + count):
        rows = [replace(row, device=str(gpu)) for gpu in range(gpus) for row in SMALL_SUITE]
        own = map(change, measured(rows, n, speed, hostname=f"n{n}", **how))
        paths.append(run_folder(Path(f"run{n}"), filter(None, own)))
    return paths


def at(row, hostname="n3", device="1"):
    return (row.hostname, row.device) == (hostname, device)


def failed(row, status="wrong", **columns):
    return replace(row, status=status, value=None, **columns)


def halved(row):
    return replace(row, value=row.value * (2 if row.unit == "us" else 0.5))


def fleet(offbench, *words, expect=0):
    return json.loads(offbench("fleet", *words, "--format", "json", expect=expect))


def outliers(offbench, *words):
    found = fleet(offbench, *words, expect=1)["outliers"]
    return [(each["hostname"], each["device"], each["verdict"]) for each in found]


def not_ok(offbench, *words, expect):
    found = fleet(offbench, *words, expect=expect)["devices"]
    return sorted((d["hostname"], d["device"], d["verdict"]) for d in found if d["verdict"] != "ok")


def describe(run, **description):
    (run / "run.json").write_text(json.dumps(description))


@pytest.mark.parametrize("count", [4, 20])
def test_a_slow_gpu_is_named_first_and_nothing_else(offbench, count):
    runs = nodes(count, lambda row: 0.92 if at(row) else 1)
    found = fleet(offbench, *runs, expect=1)
    assert found["outliers"] == found["devices"][:1]
    assert found["outliers"][0]["ratio"] == pytest.approx(0.92, abs=0.012)
    assert (len(found["devices"]), found["notes"]) == (2 * count, [])
    lines = offbench("fleet", *runs, expect=1).splitlines()
    assert carries(lines[0], "1 outlier", f"{2 * count} devices", f"{count} nodes")
    assert lines[3].split()[:3] == ["n3", "gpu", "1"]
    assert fleet(offbench, *runs, "--threshold", "15")["outliers"] == []


@pytest.mark.parametrize("noise", [0.01, 0.15])
def test_a_healthy_fleet_passes_however_noisy(offbench, noise):
    found = fleet(offbench, *nodes(30, noise=noise))
    assert {device["verdict"] for device in found["devices"]} == {"ok"}


@pytest.mark.parametrize("noise", ["3%", "strays", "unlike"])
def test_healthy_fleets_pass_19_times_in_20(noise):
    fleets = [(gpus, launches) for gpus in (3, 8) for launches in (1, 3)] * 10
    assert sum(bool(named_slow(n, *each, NOISES[noise])) for n, each in enumerate(fleets)) <= 2


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("gpus", "launches"), [(3, 3), (8, 1), (40, 3)])
def test_a_fault_fails_its_gpus_and_no_other(fault, gpus, launches):
    wanted = list(range((gpus + 1) // 2)) if fault == "15% on half" else [0]
    assert named_slow(0, gpus, launches, NOISES["1%"], FAULTS[fault]) == wanted


@pytest.mark.parametrize(
    ("speeds", "wanted"),
    [
        ([0.8] * 7 + [1], 7),
        ([0.5, 0.6, 0.7, 0.8, 0.9, 1, 1, 1], 5),
        ([0.8, 1], 1),
        ([0.97] * 4 + [1] * 4, 0),
    ],
)
def test_the_fastest_population_sets_the_mark(speeds, wanted):
    def fault(case, gpu, launch):
        return speeds[round(gpu * len(speeds))]

    assert named_slow(0, len(speeds), 3, NOISES["1%"], fault) == list(range(wanted))


@pytest.mark.parametrize(
    ("is_hit", "wanted"),
    [
        (lambda case, gpu: gpu < 0.7, 6),
        (lambda case, gpu: not gpu and case.benchmark == "stream", 1),
        (lambda case, gpu: gpu < 0.5 and case.benchmark == "matmul", 4),  # in device_us too
        (lambda case, gpu: gpu < 0.5 and case.benchmark == "transfer", 0),  # its own two levels
        (lambda case, gpu: not gpu and case[:3] == ("matmul", "tuned", "f32"), 0),  # a stray
    ],
)
def test_slow_launches_fail_a_gpu_unless_they_are_a_stray_or_a_habit(is_hit, wanted):
    def fault(case, gpu, launch):
        return 0.5 if launch == 1 and is_hit(case, gpu) else 1

    assert named_slow(0, 8, 3, NOISES["1%"], fault) == list(range(wanted))


@pytest.mark.parametrize(
    ("is_slow", "part"),
    [
        (lambda row: row.size == "70x70x70", "matmul tuned f32 n = 70 gflops"),
        (lambda row: row.variant == "region4", "overhead region4 us"),
        (lambda row: row.launch == 3 and row.unit == "us", "overhead us (worst launch)"),
    ],
)
def test_the_slow_part_is_named_with_its_own_ratio(offbench, is_slow, part):
    runs = nodes(
        4,
        gpus=1,
        launches=3,
        change=lambda row: halved(row) if at(row, device="0") and is_slow(row) else row,
    )
    (outlier,) = fleet(offbench, *runs, expect=1)["outliers"]
    assert outlier["ratios"][part] == outlier["ratio"] == pytest.approx(0.5, abs=0.02)


def test_gpus_that_are_slow_and_erratic_do_not_hide_in_their_own_noise():
    def fault(case, gpu, launch):
        return (0.3, 0.5, 0.7)[launch] if gpu < 0.5 and case.benchmark == "transfer" else 1

    assert named_slow(0, 8, 3, NOISES["1%"], fault) == [0, 1, 2, 3]


def test_a_node_of_two_models_that_lost_a_gpu(offbench):
    def change(row):
        return None if at(row) else replace(row, device_name=f"model {row.device}")

    assert outliers(offbench, *nodes(4, change=change)) == [("n3", "", "failed")]


def test_ratios_are_to_the_healthy_gpus_though_they_are_few(offbench):
    runs = nodes(5, lambda row: 1 if row.hostname in ("n0", "n1") else 0.7, gpus=1)
    ratios = [device["ratio"] for device in fleet(offbench, *runs, expect=1)["devices"]]
    assert ratios == pytest.approx([0.7] * 3 + [1] * 2, abs=0.025)


def test_a_gpu_that_is_slow_in_one_benchmark_alone(offbench):
    runs = nodes(6, lambda row: 0.9 if at(row) and row.benchmark == "overhead" else 1)
    (outlier,) = fleet(offbench, *runs, expect=1)["outliers"]
    assert outlier["ratios"] == pytest.approx({"overhead us": 0.9, "matmul gflops": 1}, abs=0.015)


def test_each_model_is_held_to_its_own_median(offbench):
    older = nodes(3, lambda _: 0.4, lambda row: replace(row, device_name="A100"), first=4)
    lone = nodes(1, change=lambda row: replace(row, device_name="V100"), first=7)
    runs = [*nodes(4), *older]
    assert not_ok(offbench, *runs, expect=0) == []
    assert not_ok(offbench, *runs, *lone, expect=3) == [("n7", n, "not-judged") for n in "01"]
    marks = limited('[[limit]]\ndevice_name = "V100"\nsize = 70\nmin = 1')
    assert not_ok(offbench, *runs, *lone, *marks, expect=0) == []
    assert not_ok(offbench, *runs, *lone, "--only", "device_name=A100", expect=0) == []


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
        (lambda row: failed(row, "skipped") if at(row) and row.type else row, "1"),
        (lambda row: None if at(row) else row, ""),
        (lambda row: failed(row, ranks=2) if at(row) and not row.type else row, ""),
        (lambda row: failed(row, device="all") if at(row) and not row.type else row, ""),
    ],
    ids=["wrong", "fallback", "host only", "skipped", "missing", "ranks", "all devices"],
)
def test_a_gpu_that_fails_or_is_gone_is_an_outlier(offbench, change, device):
    runs = nodes(4, change=change)
    assert outliers(offbench, *runs) == [("n3", device, "failed")]
    assert outliers(offbench, *runs, "--only", "variant=tuned,region2,device_kind=gpu") == [
        ("n3", device, "failed")
    ]
    assert not_ok(offbench, *runs, "--only", "hostname=n0,n1,n2", expect=0) == []


@pytest.mark.parametrize("status", FAILED)
@pytest.mark.parametrize("kind", ["gpu", ""])
def test_a_case_that_fails_everywhere_fails_every_gpu(offbench, status, kind):
    runs = nodes(3, change=lambda row: failed(row, status, device_kind=kind), gpus=1)
    assert outliers(offbench, *runs) == [(f"n{n}", "0", "failed") for n in range(3)]


def test_skips_that_blame_no_gpu(offbench):
    def change(row):
        if row.variant == "region1":
            row = replace(row, metric="device_us")
        is_skipped = row.variant == "region2" or (row.variant == "region1" and at(row, "n1"))
        return failed(row, "skipped") if is_skipped else row

    assert not_ok(offbench, *nodes(3, change=change), expect=0) == []
    idle = nodes(3, change=lambda row: failed(row, "skipped"), gpus=1, first=3)
    assert len(not_ok(offbench, *idle, expect=3)) == 3


def test_heat_fails_a_gpu_and_a_power_cap_does_not(offbench):
    def change(row):
        is_hot = at(row) and (row.launch, row.variant) == (2, "region5")
        return replace(row, throttled="power heat" if is_hot else "power")

    assert outliers(offbench, *nodes(4, change=change, launches=2)) == [("n3", "1", "throttled")]


@pytest.mark.parametrize(
    "change",
    [
        lambda row: None if at(row) and row.variant == "region1" else row,
        lambda row: None if at(row) and row.launch == 2 else row,
        lambda row: replace(row, compiler="other") if at(row) and row.type else row,
        lambda row: replace(row, value=0.0) if at(row) and row.type else row,
    ],
    ids=["a case", "a launch", "the build", "a figure"],
)
def test_a_gpu_that_lacks_what_its_peers_have_is_not_judged(offbench, change):
    runs = nodes(4, change=change, launches=2)
    assert not_ok(offbench, *runs, expect=3) == [("n3", "1", "not-judged")]


def test_a_suite_may_give_the_first_gpu_more_cases(offbench):
    runs = nodes(3, change=lambda row: row if row.type or row.device == "0" else None)
    assert len(fleet(offbench, *runs)["devices"]) == 6
    assert len(fleet(offbench, *runs, "--only", "benchmark=overhead")["devices"]) == 3


def test_what_run_json_says_is_missing(offbench):
    runs = nodes(3, gpus=1)
    describe(runs[0], finished=None)
    describe(runs[1], finished="2026-01-01", gpus=[{}, {}])
    describe(runs[2], finished="2026-01-01", gpus=[{}, {}], options={"device": "0"})
    wanted = [("n0", "0", "not-judged"), ("n1", "", "not-judged")]
    assert not_ok(offbench, *runs, expect=3) == wanted


def test_a_lone_driver_is_named_and_fails_nothing(offbench):
    runs = nodes(3)
    for run, driver in zip(runs, ["535.1", "580.2", "580.2"], strict=True):
        describe(run, driver=driver)
    found = fleet(offbench, *runs)
    assert {d["hostname"] for d in found["devices"] if "535.1" in d["note"]} == {"n0"}
    assert carries(found["notes"][0], "535.1", "n0", "580.2")


def test_a_run_with_no_rows_is_an_outlier(offbench):
    runs = *nodes(3), run_folder(Path("hung"), [])
    assert outliers(offbench, *runs) == [("hung", "", "failed")]
    assert outliers(offbench, *runs, "--only", "type=f32") == [("hung", "", "failed")]


def limited(text, encoding="utf-8"):
    Path("limits.toml").write_text(text, encoding=encoding, newline="\r\n")
    return "--limits", "limits.toml"


def test_limits_catch_a_fleet_that_is_slow_throughout(offbench):
    runs = nodes(1, gpus=1)
    assert not_ok(offbench, *runs, expect=3) == [("n0", "0", "not-judged")]
    marks = '[[limit]]\nsize = 70\nmin = {}\n[[limit]]\ndevice_name = "*A100*"\nmin = 1e9\n'
    found = fleet(offbench, *runs, *limited(marks.format(650), "utf-8-sig"))
    assert found["devices"][0]["verdict"] == "ok"
    assert "limit 2" in found["notes"][-1]
    assert "under 750" in offbench("fleet", *runs, *limited(marks.format(750)), expect=1)
    slowest = limited('[[limit]]\nvariant = ["region0", "region9"]\nmax = 20')
    (outlier,) = fleet(offbench, *runs, *slowest, expect=1)["outliers"]
    assert "region9" in outlier["note"] and "region0" not in outlier["note"]


def test_a_limit_means_the_time_on_the_device_only_if_it_names_it(offbench):
    def traced(row):
        return replace(row, metric="device_us", unit="us", value=3.0, hostname="n0")

    runs = [*nodes(1, gpus=1), *nodes(1, gpus=1, first=1, change=traced)]
    marks = "[[limit]]\nsize = 70\nmin = 650\n"
    assert fleet(offbench, *runs, *limited(marks))["outliers"] == []
    named = limited(f"{marks}metric = 'device_us'")
    assert outliers(offbench, *runs, *named) == [("n0", "0", "limit")]


@pytest.mark.parametrize("without", [lambda row: failed(row, "skipped"), lambda row: None])
def test_a_case_with_no_figure_does_not_pass_a_limit(offbench, without):
    runs = nodes(
        3, change=lambda r: without(r) if r.type and (r.device == "1" or without(r)) else r
    )
    found = not_ok(offbench, *runs, *limited("[[limit]]\nsize = 70\nmin = 1"), expect=3)
    assert ("n2", "1", "not-judged") in found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "[[limit]]"),
        ("[limit]\nmin = 1", "[[limit]]"),
        ("[[limit]\n", "TOML"),
        ("[[limit]]\nsize = 70", "min or max"),
        ('[[limit]]\nmin = "50"', "min or max"),
        ("[[limit]]\nmin = nan", "min or max"),
        ("[[limit]]\nmin = 2\nmax = 1", "min above its max"),
        ('[[limit]]\nmin = 1\nkernel = "x"', "'kernel'"),
        ("[[limit]]\nmin = 1\nsize = 1.5", "size must be text"),
        ('[[limit]]\nmin = 1\nvariant = "tunde"', "variant=tunde"),
        ('[[limit]]\nmin = 1\ndevice_name = "H100"', "device_name=H100"),
        ("[[limit]]\nmin = 1", "gflops and us"),
    ],
)
def test_bad_limits_exit_2(offbench, text, message):
    assert message in offbench("fleet", *nodes(2), *limited(text), expect=2)


def test_runs_with_no_device_exit_2(offbench):
    runs = nodes(3, change=lambda row: replace(row, device="host", device_kind="host"))
    assert "offbench doctor" in offbench("fleet", *runs, expect=2)


def test_emulated_devices_are_never_called_gpus(offbench):
    text = offbench("fleet", *nodes(3, change=lambda row: replace(row, device_kind="emulated")))
    assert "emulated devices" in text and " gpu " not in text


def test_junit_has_a_test_for_each_gpu(offbench):
    def change(row):
        return replace(row, hostname="<a>&\x1b") if row.hostname == "n3" else row

    runs = nodes(4, lambda row: 0.9 if at(row) else 1, change)
    root = ElementTree.fromstring(offbench("fleet", *runs, "--format", "junit", expect=1))
    assert (root.get("tests"), root.get("failures")) == ("8", "1")
    assert [case.get("name") for case in root.findall(".//testcase[failure]")] == ["<a>&  gpu 1"]


def test_junit_has_an_error_where_the_exit_code_is_3(offbench):
    root = ElementTree.fromstring(offbench("fleet", *nodes(1), "--format", "junit", expect=3))
    assert [root.get(name) for name in ("tests", "errors", "failures")] == ["2", "2", "0"]


@pytest.mark.parametrize(
    ("kind", "hosts", "code", "outlying"),
    [
        ("gpu", "n0 n1 n2", 0, []),
        ("gpu", "n0 n1 n2 dead", 1, ["dead"]),
        ("emulated", "n0 n1", 2, []),
    ],
)
def test_the_batch_script_on_a_mock_slurm(tmp_path, monkeypatch, kind, hosts, code, outlying):
    monkeypatch.chdir(tmp_path)
    Path("results/fleet-7").mkdir(parents=True)
    for n, run in enumerate(nodes(3, change=lambda row: replace(row, device_kind=kind))):
        run.rename(f"results/fleet-7/n{n}")
    mocks = {
        "srun": "",
        "scontrol": f"echo {hosts}",
        "offbench": f'{sys.executable} -m offbench "$@"',
    }
    for name, text in mocks.items():
        Path(name).write_text(f"#!/bin/sh\n{text}\n")
        Path(name).chmod(0o755)
    job = {"JOB_ID": "7", "JOB_NUM_NODES": "3", "JOB_NODELIST": hosts, "GPUS_PER_NODE": "2"}
    env = os.environ | {f"SLURM_{name}": value for name, value in job.items()}
    env |= {"PATH": f"{tmp_path}:{env['PATH']}", "PYTHONPATH": str(support.ROOT / "harness")}
    script = ["bash", support.ROOT / "integrations/fleet.sbatch", "--format=json"]
    done = subprocess.run(script, env=env, capture_output=True, text=True, check=False)
    found = json.loads(done.stdout or "{}").get("outliers", [])
    assert (done.returncode, [each["hostname"] for each in found]) == (code, outlying)
