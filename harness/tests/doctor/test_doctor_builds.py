"""Faults of a build. The doctor program and `offbench doctor FILE` must find the same."""

import shutil

import doctor_samples as samples
import pytest
import support
from doctor_node import (
    after_fix,
    cause_names,
    commands,
    diagnosis,
    doctor_of,
    node,
    of_config,
    of_file,
    private_doctor,
    require_system_without,
    run,
    verdicts,
)


def both(tmp_path, config, app, env):
    """The two diagnoses of one binary. Returns the file's, once they agree."""
    by_probe = diagnosis(doctor_of(app, tmp_path / "copy", config), env=env)
    by_file = of_file(app, env=env)
    assert by_probe["verdict"] == by_file["verdict"]
    assert commands(by_probe)[0] == commands(by_file)[0]
    return by_file


def offloads(app, env):
    """Whether the real runtime launches the program's region on a stand-in GPU."""
    return "on_host\t-1" in run(app, env=env).stdout


@pytest.mark.parametrize(
    ("config", "flags", "sm", "verdict"),
    [
        ("clang-nvptx", "-fopenmp", 90, "no-device-image"),
        ("gcc-nvptx", "-fopenmp -foffload=disable", 90, "no-device-image"),
        ("clang-nvptx", "-fopenmp --offload-arch=sm_80", 90, "arch-mismatch"),
        ("clang-nvptx", "-fopenmp --offload-arch=sm_86", 80, "arch-mismatch"),
        ("gcc-nvptx", samples.GCC_FLAGS, 75, "arch-mismatch"),
        ("clang-nvptx", samples.EMULATED_FLAGS, 90, "emulated-only"),
    ],
)
def test_wrong_flags_and_the_flags_that_fix_them(tmp_path, config, flags, sm, verdict):
    env = node(tmp_path, [sm])
    faulty = samples.compiled(config, flags)
    found = both(tmp_path, config, faulty, env)
    assert verdicts(found) == [verdict]
    assert not offloads(faulty, env)

    fixed = samples.compiled(config, commands(found)[0])
    assert offloads(fixed, env)
    assert of_file(fixed, env=env)["verdict"] == "ok"


def test_an_image_from_cuda_13(tmp_path):
    env = node(tmp_path)
    found = both(tmp_path, "clang-nvptx", samples.with_new_abi(), env)
    assert cause_names(found) == ["ABI_TOO_NEW"]
    assert not offloads(samples.with_new_abi(), env)


def test_a_gpu_newer_than_the_runtime_needs_a_newer_compiler(tmp_path):
    found = both(tmp_path, "clang-nvptx", samples.with_new_abi(), node(tmp_path, [100]))
    assert cause_names(found) == ["ARCH_BEYOND_RUNTIME", "ABI_TOO_NEW"]


@pytest.mark.parametrize(("gpus", "is_mismatch"), [([70, 80, 90], False), ([70, 90], True)])
def test_one_suitable_gpu_among_others_is_enough(tmp_path, gpus, is_mismatch):
    app = samples.compiled("clang-nvptx", "-fopenmp --offload-arch=sm_80")
    found = diagnosis(doctor_of(app, tmp_path / "copy", "clang-nvptx"), env=node(tmp_path, gpus))
    assert ("arch-mismatch" in verdicts(found)) == is_mismatch
    assert ("ARCH=sm_70,sm_90" in found["fix"]) == is_mismatch


def test_emulated_devices_ahead_of_the_gpu(tmp_path):
    env, app = node(tmp_path), samples.clang(samples.MIXED_FLAGS)
    found = of_file(app, env=env)
    assert verdicts(found) == ["bad-default-device"]
    assert not offloads(app, env)
    assert commands(found) == ["export OMP_DEFAULT_DEVICE=4"]
    assert offloads(app, env | {"OMP_DEFAULT_DEVICE": "4"})
    assert of_file(app, env=env | {"OMP_DEFAULT_DEVICE": "4"})["verdict"] == "ok"
    assert of_file(app, "--arch", "sm_90")["fix"] == found["fix"]


def test_the_host_and_emulated_configs(tmp_path):
    env = node(tmp_path)
    assert verdicts(of_config("gcc-host", env)) == ["no-device-image"]
    found = of_config("clang-emulated", env)
    assert verdicts(found) == ["emulated-only"]
    assert [(d["kind"], d["is_initial_device"]) for d in found["devices"]] == [("emulated", 0)] * 4
    assert min(min(device["teams"], device["threads"]) for device in found["devices"]) >= 1


@pytest.mark.parametrize("settings", [{}, {"OMP_TARGET_OFFLOAD": "disabled"}])
def test_gcc_without_its_plugin(tmp_path, settings):
    require_system_without("libgomp-plugin-nvptx.so.1")
    env = node(tmp_path) | settings
    doctor = private_doctor(tmp_path / "copy", "gcc-nvptx", without="libgomp-plugin")
    expected = ["offload-disabled"] * len(settings) + ["plugin-missing"]
    assert verdicts(diagnosis(doctor, env=env)) == expected
    assert verdicts(of_file(tmp_path / "copy" / "doctor-probe", env=env)) == expected

    env["LD_LIBRARY_PATH"] += f":{support.BUILD / 'gcc-nvptx' / 'lib'}"
    assert "plugin-missing" not in verdicts(diagnosis(doctor, env=env))
    assert "plugin-missing" not in verdicts(of_file(tmp_path / "copy" / "doctor-probe", env=env))


def test_llvm_without_its_plugin(tmp_path):
    """The plugin is part of libomptarget, so the private copy loses its way into the driver."""
    doctor = private_doctor(tmp_path / "copy", "clang-nvptx", without="libomptarget")
    (original,) = (support.BUILD / "clang-nvptx" / "lib").glob("libomptarget.so*")
    crippled = original.read_bytes().replace(b"cuInit\0", b"absent\0")
    (tmp_path / "copy" / "lib" / original.name).write_bytes(crippled)
    env = node(tmp_path)
    assert diagnosis(doctor, env=env)["verdict"] == "plugin-missing"
    assert of_file(tmp_path / "copy" / "doctor-probe", env=env)["verdict"] == "plugin-missing"


def test_a_runtime_that_is_not_found(tmp_path):
    (runtime,) = (support.program("clang-nvptx", "lib")).glob("libomptarget.so*")
    require_system_without(runtime.name)
    doctor = private_doctor(tmp_path / "copy", "clang-nvptx", without="libomptarget")
    env = node(tmp_path)
    for found in diagnosis(doctor, env=env), of_file(tmp_path / "copy" / "doctor-probe", env=env):
        assert cause_names(found)[0] == "LIBRARY_MISSING"
        assert runtime.name in found["cause"]


def test_a_doctor_without_its_probe(tmp_path):
    doctor = shutil.copy(support.program("gcc-host", "doctor"), tmp_path)
    found = diagnosis(doctor, env=node(tmp_path))
    assert cause_names(found) == ["PROBE_MISSING"]


def test_the_variables_count_for_a_file_on_this_node_only(tmp_path):
    env = node(tmp_path) | {"OMP_DEFAULT_DEVICE": "2", "CUDA_VISIBLE_DEVICES": ""}
    found = of_file(samples.clang(), env=env)
    assert verdicts(found) == ["devices-hidden", "bad-default-device"]
    fixed = after_fix(found, support.ROOT / "offbench", "doctor", samples.clang(), env=env)
    assert verdicts(fixed) == ["bad-default-device"]
    assert of_file(samples.clang(), "--arch", "sm_90", env=env)["verdict"] == "ok"
