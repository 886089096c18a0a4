"""Pretended nodes for the doctor's tests, and ways to ask for a diagnosis on one."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import standin
import support

from offbench.binaries import images
from offbench.doctor import causes, probe_record

_SETTINGS = ("CUDA_VISIBLE", "NVIDIA_VISIBLE", "OMP_", "LIBOMPTARGET_", "LD_LIBRARY_PATH")
OFFBENCH = (sys.executable, "-m", "offbench", "doctor")


def system_tree(folder, *, gpu=True, driver=True):
    """What /sys, /proc and /dev hold on a node. Every node has a management chip's VGA."""
    files = {"sys/bus/pci/devices/0000:02:00.0/vendor": "0x1a03"}
    files["sys/bus/pci/devices/0000:02:00.0/class"] = "0x030000"
    if gpu:
        files["sys/bus/pci/devices/0000:18:00.0/vendor"] = "0x10de"
        files["sys/bus/pci/devices/0000:18:00.0/class"] = "0x030200"
    if gpu and driver:
        files["proc/driver/nvidia/version"] = "NVRM version: NVIDIA Kernel Module  580.65.06  Sun"
        files |= dict.fromkeys(["dev/nvidiactl", "dev/nvidia0", "dev/nvidia-uvm"], "")
    for name, text in files.items():
        (folder / "root" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "root" / name).write_text(f"{text}\n")
    return {"OFFBENCH_DOCTOR_ROOT": str(folder / "root")}


def node(folder, gpus=(90,), **faults):
    """The environment of a node whose GPUs have these architectures."""
    driver = standin.Node(folder, [standin.Gpu(sm=sm) for sm in gpus], **faults)
    tree = system_tree(folder, gpu=bool(gpus))
    return driver.env | tree | {"LD_LIBRARY_PATH": str(standin.libraries())}


def built_sm():
    """An architecture that the offload configs were built for."""
    probe = support.program("clang-nvptx", "doctor-probe")
    return max(image.sm for image in images.from_llvm(probe.read_bytes()))


def run(*command, env=None, **options):
    """Runs with `env`, and none of the settings that this machine's user may have."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith(_SETTINGS)}
    clean["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    return subprocess.run(
        [str(part) for part in command],
        env=clean | (env or {}),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        **options,
    )


def diagnosis(*command, env=None, limit=60, **options):
    """The JSON that a command prints, once its exit code agrees with its verdict."""
    result = run(*command, "--json", "--time-limit", limit, env=env, **options)
    assert result.returncode in (0, 3), result.stderr
    found = json.loads(result.stdout)
    assert (result.returncode == 0) == (found["verdict"] == "ok")
    assert bool(found["fix"]) == (found["verdict"] != "ok")
    return found


def of_config(config, env, **options):
    return diagnosis(support.program(config, "doctor"), env=env, **options)


def of_file(path, *flags, env=None):
    return diagnosis(*OFFBENCH, path, *flags, env=env)


def verdicts(found):
    return [cause["verdict"] for cause in found["causes"]]


def cause_names(found):
    """The name in causes.def of each cause, told by its wording there."""

    def fits(template, text):
        pattern = ".*".join(map(re.escape, re.split(r"\{\d\}", template)))
        return re.fullmatch(pattern, text, re.DOTALL)

    def name_of(cause):
        table = causes.table().items()
        return next(n for n, entry in table if all(fits(vars(entry)[k], cause[k]) for k in cause))

    return list(map(name_of, found["causes"]))


def statuses(found):
    return {check["name"]: check["status"] for check in found["checks"]}


def detail(found, name):
    return next(check["detail"] for check in found["checks"] if check["name"] == name)


def commands(found):
    """What the fix tells the user to type."""
    return re.findall(r"`([^`]+)`", found["fix"])


def after_fix(found, *command, env):
    """The diagnosis in a shell where the printed fix was typed first."""
    return diagnosis("sh", "-c", f'{commands(found)[0]} && exec "$@"', "sh", *command, env=env)


def private_doctor(folder, config, probe=None, without=""):
    """A copy of a config's doctor, with another probe or without one of its libraries."""
    source = support.program(config, "doctor").parent
    (folder / "lib").mkdir(parents=True)
    for library in (source / "lib").iterdir():
        if not (without and library.name.startswith(without)):
            (folder / "lib" / library.name).symlink_to(library.resolve())
    shutil.copy(probe or source / "doctor-probe", folder / "doctor-probe")
    return shutil.copy(source / "doctor", folder)


def doctor_of(app, folder, config):
    """The doctor that the build would have linked, had its probe come out as `app`."""
    doctor = private_doctor(folder, config, app)
    record = probe_record.c_source(app.read_bytes(), "gcc" if "gcc" in config else "llvm")
    objects = (support.BUILD / config / "obj" / "doctor.objects").read_text().split()
    link = ["gcc", "-no-pie", "-I.", *objects, "-xc", "-", "-lm", "-ldl", "-o", doctor]
    result = run(*link, input=record, cwd=support.ROOT)
    assert result.returncode == 0, result.stderr
    return doctor


def require_system_without(library):
    if not run(sys.executable, "-c", f"import ctypes; ctypes.CDLL({library!r})").returncode:
        pytest.skip(f"this machine has {library} installed, so a test can't take it away")


def drop_privileges():
    """For preexec_fn: root gives up the right to open any file. Others never had it."""
    drop_from_bounding_set, dac_override = 24, 1
    ctypes.CDLL(None).prctl(drop_from_bounding_set, dac_override, 0, 0, 0)
