"""The doctor program names each fault of a node, and the fix that it prints works."""

import grp
import os
import shutil

import pytest
import standin
import support
from doctor_node import (
    after_fix,
    built_sm,
    cause_names,
    detail,
    diagnosis,
    drop_privileges,
    node,
    of_config,
    require_system_without,
    run,
    system_tree,
    verdicts,
)

OFFLOADING = ["clang-nvptx", "gcc-nvptx"]
NO_DEVICE, SYSTEM_DRIVER_MISMATCH = 100, 803


@pytest.fixture
def healthy(tmp_path):
    return node(tmp_path, [built_sm()])


def reaches_the_gpu(found):
    """As far as the stand-in goes: a kernel was launched on the GPU, where it can't run."""
    return cause_names(found) == ["PROBE_FAILED"] and "wrote nothing" in found["cause"]


@pytest.mark.parametrize("config", OFFLOADING)
def test_a_kernel_that_never_ran_is_not_ok(healthy, config):
    found = of_config(config, healthy)
    assert reaches_the_gpu(found)
    assert [check["name"] for check in found["checks"]] == [
        *("PCI bus", "kernel driver", "device files", "driver library", "CUDA", "variables"),
        *("runtime", "device images", "OpenMP", "default device", "device 0"),
    ]
    assert [check["status"] for check in found["checks"]] == ["ok"] * 10 + ["fail"]
    assert detail(found, "kernel driver") == "version 580.65.06"
    assert found["devices"][0]["kind"] == ""


def test_the_gpu_is_identified_where_openmp_and_cuda_number_differently(tmp_path):
    driver = standin.Node(tmp_path, [standin.Gpu(sm=52), standin.Gpu(sm=built_sm())])
    (device,) = of_config("clang-nvptx", driver.env)["devices"]
    assert (device["device"], device["uuid"]) == (0, driver.gpus[1].uuid)
    assert device["pci"] == driver.gpus[1].pci


@pytest.mark.parametrize("config", OFFLOADING)
def test_no_gpu(tmp_path, config):
    found = of_config(config, node(tmp_path, []))
    assert verdicts(found) == ["no-gpu"]


def test_a_gpu_that_only_cuda_sees_counts(tmp_path, healthy):
    guest = healthy | system_tree(tmp_path / "guest", gpu=False)
    assert reaches_the_gpu(of_config("clang-nvptx", guest))


def test_no_driver(tmp_path):
    env = node(tmp_path, init=NO_DEVICE) | system_tree(tmp_path / "bare", driver=False)
    (tmp_path / "bare/root/sys/bus/pci/devices/0000:18:00.0/driver").symlink_to("../nouveau")
    found = of_config("gcc-nvptx", env)
    assert verdicts(found) == ["no-driver"]
    assert detail(found, "PCI bus") == "NVIDIA 0000:18:00.0 (nouveau)"


@pytest.mark.parametrize("name", ["nvidiactl", "nvidia0", "nvidia-uvm"])
def test_no_permission_names_the_group(tmp_path, name):
    env = node(tmp_path, init=NO_DEVICE)
    file = tmp_path / "root" / "dev" / name
    if os.getuid() == 0:
        os.chown(file, 0, grp.getgrnam("video").gr_gid)
    file.chmod(0o060)
    found = of_config("gcc-nvptx", env, preexec_fn=drop_privileges)
    assert cause_names(found) == ["FILE_OF_GROUP"]
    assert str(file) in found["cause"]
    assert f"usermod -aG {file.group()} " in found["fix"]


def test_one_closed_gpu_among_several_is_no_obstacle(tmp_path):
    env = node(tmp_path, init=SYSTEM_DRIVER_MISMATCH)
    (tmp_path / "root/dev/nvidia1").touch(0o000)
    found = of_config("gcc-nvptx", env, preexec_fn=drop_privileges)
    assert cause_names(found) == ["CUDA_FAILED"]
    assert "error 803" in found["cause"]


def test_a_container_without_the_device_files(tmp_path):
    env = node(tmp_path, init=NO_DEVICE)
    shutil.rmtree(tmp_path / "root" / "dev")
    found = of_config("gcc-nvptx", env)
    assert cause_names(found) == ["FILE_ABSENT"]


def test_no_driver_library(tmp_path):
    require_system_without("libcuda.so.1")
    assert verdicts(of_config("gcc-nvptx", system_tree(tmp_path))) == ["driver-library-missing"]


def test_llvm_needs_the_unversioned_driver_library_and_gcc_does_not(tmp_path, healthy):
    require_system_without("libcuda.so")
    folder = tmp_path / "it's lib"
    folder.mkdir()
    shutil.copy(standin.libraries() / "libcuda.so.1", folder)
    env = healthy | {"LD_LIBRARY_PATH": str(folder), "HOME": str(tmp_path)}
    assert reaches_the_gpu(of_config("gcc-nvptx", env))
    found = of_config("clang-nvptx", env)
    assert verdicts(found) == ["driver-library-missing"]
    assert reaches_the_gpu(after_fix(found, support.program("clang-nvptx", "doctor"), env=env))


def test_a_stub_ahead_of_the_driver_library(tmp_path, healthy):
    stubs = tmp_path / "stubs"
    stubs.mkdir()
    build = ["cc", "-xc", "-", "-shared", "-Wl,-soname,libcuda.so.1", "-o", stubs / "libcuda.so"]
    assert run(*build, input="int cuInit(void) { return 34; }").returncode == 0
    env = healthy | {"LD_LIBRARY_PATH": f"{stubs}/:{standin.libraries()}"}
    found = of_config("clang-nvptx", env)
    assert cause_names(found) == ["STUB_ON_PATH"]
    assert f"{stubs}/libcuda.so" in found["cause"]
    assert reaches_the_gpu(after_fix(found, support.program("clang-nvptx", "doctor"), env=env))


@pytest.mark.parametrize("config", OFFLOADING)
@pytest.mark.parametrize(
    ("name", "value", "verdict"),
    [
        ("CUDA_VISIBLE_DEVICES", "", "devices-hidden"),
        ("CUDA_VISIBLE_DEVICES", "3", "devices-hidden"),
        ("CUDA_VISIBLE_DEVICES", "GPU-dead", "devices-hidden"),
        ("OMP_TARGET_OFFLOAD", "Disabled", "offload-disabled"),
        ("OMP_DEFAULT_DEVICE", "1", "bad-default-device"),
    ],
)
def test_a_variable_and_its_fix(healthy, config, name, value, verdict):
    env = healthy | {name: value}
    found = of_config(config, env)
    assert found["verdict"] == verdict
    assert name in found["fix"]
    assert reaches_the_gpu(after_fix(found, support.program(config, "doctor"), env=env))


def test_harmless_variables_are_not_blamed(tmp_path):
    settings = {"CUDA_VISIBLE_DEVICES": "2,0", "OMP_DEFAULT_DEVICE": "1"}
    env = node(tmp_path, [built_sm()] * 3) | settings | {"OMP_TARGET_OFFLOAD": "MANDATORY"}
    assert reaches_the_gpu(of_config("clang-nvptx", env))


def test_all_causes_are_listed_in_the_order_of_the_chain(healthy):
    settings = {"CUDA_VISIBLE_DEVICES": "-1", "OMP_TARGET_OFFLOAD": "disabled"}
    found = of_config("gcc-host", healthy | settings | {"OMP_DEFAULT_DEVICE": "5"})
    expected = ["devices-hidden", "offload-disabled", "bad-default-device", "no-device-image"]
    assert (found["verdict"], verdicts(found)) == (expected[0], expected)


@pytest.mark.parametrize("config", OFFLOADING)
def test_a_runtime_that_aborts_at_start_up(tmp_path, config):
    found = of_config(config, node(tmp_path, init="abort"))
    assert found["verdict"] == "probe-failed"
    assert "aborting in cuInit" in found["cause"]
    assert "signal 6" in detail(found, "OpenMP")


@pytest.mark.parametrize("fault", ["init", "launch"])
def test_a_runtime_that_hangs(tmp_path, fault):
    found = of_config("clang-nvptx", node(tmp_path, [built_sm()] * 2, **{fault: "hang"}), limit=1)
    assert cause_names(found)[0] == "TOO_SLOW"
    assert " 1 s" in found["cause"]
    assert all("time was up" in device["error"] for device in found["devices"][1:])


@pytest.mark.parametrize("config", OFFLOADING)
def test_a_failed_launch_gives_the_runtimes_message_for_each_device(tmp_path, config):
    found = of_config(config, node(tmp_path, [built_sm()] * 2, launch="fail"))
    assert found["verdict"] == "probe-failed"
    assert "cuLaunchKernel" in found["cause"]
    assert ["error 719" in device["error"] for device in found["devices"]] == [True, True]


@pytest.mark.parametrize("config", OFFLOADING)
def test_ok_on_a_real_gpu(config):
    support.gpu(config)
    inherited = {name: os.environ[name] for name in os.environ if name.startswith(("CUDA", "LD_"))}
    found = diagnosis(support.program(config, "doctor"), env=inherited)
    device = found["devices"][0]
    assert (found["verdict"], device["kind"], device["is_initial_device"]) == ("ok", "gpu", 0)
    assert device["teams"] > 1
    assert device["uuid"].startswith("GPU-")
    assert device["pci"]
