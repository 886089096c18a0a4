"""What the two doctors print, their command lines, and how a probe's word is weighed."""

import errno
import json
import os
import re

import doctor_samples as samples
import pytest
import support
from doctor_node import OFFBENCH, commands, diagnosis, node, private_doctor, run, verdicts

from offbench.build import builds
from offbench.build.built import Build
from offbench.doctor import causes
from offbench.doctor.diagnosis import Diagnosis
from offbench.doctor.node import diagnosis_text, doctors

VERDICTS = [
    *("no-gpu", "no-driver", "no-permission", "driver-library-missing", "devices-hidden"),
    *("offload-disabled", "bad-default-device", "plugin-missing", "no-device-image"),
    *("arch-mismatch", "cubin-abi-too-new", "emulated-only", "probe-failed"),
]


def device_line(number, kind, wrong=0):
    return f"device\t{number}\t{kind}\t{wrong}\t0\t32\t128\t90\tGPU-1\t0000:18:00.0\tH100\n"


def with_scripted_probe(tmp_path, default, *lines):
    """On a node where every other link is broken, so that only the probe's word can give `ok`."""
    text = f"devices\t{len(lines)}\t{default}\n{''.join(lines)}"
    probe = samples.written(tmp_path / "probe", f"#!/bin/sh\nprintf '{text}'\n".encode())
    return diagnosis(private_doctor(tmp_path / "copy", "gcc-host", probe), env=node(tmp_path, []))


def test_a_probe_that_ran_on_a_gpu_outweighs_earlier_links(tmp_path):
    found = with_scripted_probe(tmp_path, 0, device_line(0, "gpu"), device_line(1, "gpu", wrong=1))
    assert (found["verdict"], found["causes"]) == ("ok", [])
    assert "fail" not in [check["status"] for check in found["checks"]]
    assert (found["devices"][0]["teams"], found["devices"][0]["threads"]) == (32, 128)
    assert "wrong results" in found["devices"][1]["error"]


@pytest.mark.parametrize("line", [device_line(0, "gpu", wrong=3), device_line(0, "emulated")])
def test_only_a_right_result_from_gpu_code_is_ok(tmp_path, line):
    assert with_scripted_probe(tmp_path, 0, line)["verdict"] != "ok"


def test_a_default_device_that_is_a_cpu_beside_a_working_gpu(tmp_path):
    found = with_scripted_probe(tmp_path, 0, device_line(0, "emulated"), device_line(1, "gpu"))
    (cause,) = [cause for cause in found["causes"] if cause["verdict"] == "bad-default-device"]
    assert commands(cause) == ["export OMP_DEFAULT_DEVICE=1"]


def test_the_table_has_each_verdict_in_the_order_of_the_chain():
    listed = [entry.verdict for entry in causes.table().values()]
    assert listed == sorted(listed, key=VERDICTS.index)
    assert set(listed) == set(VERDICTS)


def test_the_manual_covers_each_verdict():
    manual = (support.ROOT / "docs" / "doctor.md").read_text()
    assert set(VERDICTS) <= set(re.findall(r"`([a-z-]+)`", manual))


def test_both_doctors_lay_a_diagnosis_out_alike(tmp_path):
    doctor = support.program("gcc-host", "doctor")
    env = node(tmp_path) | {"CUDA_VISIBLE_DEVICES": '\x1b[2J"é\\\udcff'}
    text = run(doctor, "--time-limit", 60, env=env).stdout
    assert text == Diagnosis.from_json(diagnosis(doctor, env=env)).as_text()
    assert "CUDA_VISIBLE_DEVICES='?[2J\"é\\?'" in text
    assert text.splitlines()[-3] == "Verdict: devices-hidden"


def test_offbench_doctor_alone_checks_every_built_config(tmp_path):
    support.program("gcc-host", "doctor")
    found = diagnosis(*OFFBENCH, env=node(tmp_path, []))
    built = {path.parent.name for path in support.BUILD.glob("*/doctor")}
    assert set(found["configs"]) == built - {"gcc-host-12.2.0-aarch64"}  # `make test-compilers`'s
    assert verdicts(found["configs"]["gcc-host"]) == ["no-gpu", "no-device-image"]
    result = run(*OFFBENCH, "--config", "gcc-host", "--time-limit", 60, env=node(tmp_path))
    assert result.returncode == 3
    assert result.stdout.endswith("Summary\n  gcc-host  no-device-image\n")


@pytest.mark.parametrize(
    ("has_sources", "named", "made", "diagnosed"),
    [
        (
            True,
            [],
            ["clang-emulated", "clang-nvptx"],
            ["gcc-host", "clang-emulated", "clang-nvptx"],
        ),
        (True, ["gcc-nvptx"], ["gcc-nvptx"], ["gcc-nvptx"]),
        (True, ["gcc-host"], [], ["gcc-host"]),
        (False, [], [], ["gcc-host"]),
    ],
)
def test_only_missing_doctors_are_built(tmp_path, monkeypatch, has_sources, named, made, diagnosed):
    def with_doctor(config):
        (tmp_path / config).mkdir()
        (tmp_path / config / "doctor").touch()
        return Build(config, tmp_path / config)

    def available(configs=(), build=True, programs=()):
        assert list(programs) == ["doctor"] * build
        return list(map(with_doctor, configs)) if build else existing

    existing = [Build("clang-emulated", tmp_path), with_doctor("gcc-host")]
    monkeypatch.setattr(builds, "available", available)
    monkeypatch.setattr(builds, "missing_for_gpu", lambda _: ["clang-nvptx"])
    monkeypatch.setattr("offbench.project.has_sources", lambda: has_sources)
    assert [build.config for build in doctors(named)] == diagnosed
    assert {path.name for path in tmp_path.iterdir()} == {"gcc-host", *made}


def test_the_text_for_a_run_never_raises(tmp_path):
    built = Build("gcc-host", support.program("gcc-host", "doctor").parent)
    assert "no-device-image" in diagnosis_text(built)
    assert "PROGRAMS=doctor" in diagnosis_text(Build("gcc-host", tmp_path))


def test_examining_the_node_alone_runs_no_probe_and_so_never_exits_0(tmp_path):
    doctor = support.program("gcc-host", "doctor")
    result = run(doctor, "--node", "--json", "--time-limit", 60, env=node(tmp_path, [80, 90]))
    assert result.returncode == 3
    assert [gpu["arch"] for gpu in json.loads(result.stdout)["devices"]] == ["sm_80", "sm_90"]


@pytest.mark.parametrize(
    "flags", [["--fast"], ["./app"], ["--time-limit", "soon"], ["--libcuda", "libcuda.so"]]
)
def test_bad_usage_of_the_program(flags):
    result = run(support.program("gcc-host", "doctor"), *flags)
    assert (result.returncode, result.stdout) == (2, "")
    assert flags[-1] in result.stderr or flags[0] in result.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--arch", "sm_90"], "--arch"),
        (["/bin/sh", "--arch", "h100"], "h100"),
        (["/bin/sh", "--config", "gcc-host"], "--config"),
        (["--config", "nothing"], "nothing"),
        (["--time-limit", "nan"], "'nan'"),
    ],
)
def test_bad_usage_of_the_command(flags, message):
    result = run(*OFFBENCH, *flags)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("flags", ["--help", "--version", "--json", ""])
def test_a_full_disk_is_no_verdict(flags):
    result = run("sh", "-c", f'"$0" {flags} >/dev/full', support.program("gcc-host", "doctor"))
    assert result.returncode == 4
    assert os.strerror(errno.ENOSPC) in result.stderr
