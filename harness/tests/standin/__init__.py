"""A stand-in for NVIDIA's driver libraries, for tests that need GPUs to be there.

    node = standin.Node(tmp_path, gpus=2)
    support.run(program, env=node.env)
    assert node.gpus_with("primary-context") == {0, 1}

LLVM's and GCC's offload runtimes initialise on it. Device memory is host memory, and no kernel
ever runs, so nothing that a kernel should have written is there afterwards.
"""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

SOURCES = Path(__file__).parent
CUDA_PARTS = ("context.c", "device.c", "idle.c", "memory.c", "module.c", "node.c")
CONTEXT_MIB = 512
OTHER_RUNTIMES = {"amd": "libhsa-runtime64.so.1", "intel": "libze_loader.so.1"}


@dataclass(frozen=True)
class Gpu:
    """`foreign_mib` is in use by some other job. The UUID and address default to distinct ones."""

    name: str = "Stand-in H100"
    sm: int = 90
    memory_mib: int = 81920
    foreign_mib: int = 0
    uuid: str = ""
    pci: str = ""


def _placed(gpu, index):
    uuid = gpu.uuid or f"GPU-{0xA0 + index:02x}5ad100-0000-4000-8000-{index:012x}"
    pci = gpu.pci or f"0000:{0x18 + index:02X}:00.0"
    return Gpu(gpu.name, gpu.sm, gpu.memory_mib, gpu.foreign_mib, uuid, pci)


def instances(count):
    """MIG instances of one card. List them after the whole cards."""
    uuid = "MIG-{:02x}5ad100-0000-5000-8000-000000000000"
    return [Gpu(uuid=uuid.format(0xB0 + index), pci="0000:40:00.0") for index in range(count)]


def _built(parts_of):
    compiler = shutil.which("cc") or shutil.which("gcc") or pytest.skip("no C compiler")
    folder = Path(tempfile.mkdtemp(prefix="offbench-standin-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    folder.chmod(0o755)
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-Wl,-Bsymbolic"]
    for name, parts in parts_of.items():
        output = [f"-Wl,-soname,{name}", "-pthread", "-o", folder / name]
        subprocess.run([compiler, *flags, *parts, *output], cwd=SOURCES, check=True)
    return folder


@functools.cache
def libraries():
    """The folder with the driver, NVML and CUPTI, built on first use."""
    folder = _built(
        {
            "libcuda.so.1": (*CUDA_PARTS, "-ldl"),
            "libnvidia-ml.so.1": ("nvml.c", "node.c"),
            "libcupti.so.13": ("cupti.c", "node.c", "-ldl"),
        }
    )
    (folder / "libcuda.so").symlink_to("libcuda.so.1")
    return folder


@functools.cache
def _other_runtime(vendor):
    return _built({OTHER_RUNTIMES[vendor]: ("others.c",)})


def other_node(folder, vendor, gpus):
    """The environment of a node whose GPUs are "amd" or "intel". They can only be counted."""
    env = Node(folder, gpus=0).env
    path = f"{_other_runtime(vendor)}:{env['LD_LIBRARY_PATH']}"
    return env | {"LD_LIBRARY_PATH": path, "STANDIN_OTHER_GPUS": str(gpus)}


class Node:
    """A pretended node. Processes started with `env` share its GPUs and see each other's memory.

    gpus:       a count, or a list of Gpu.
    processes:  what NVML says of processes: "all", "none", "no-figures" or "other-pids".
    init:       what cuInit does: "ok", "abort", "hang", or an error code to return.
    launch:     what a kernel launch does: "nothing", "fail" or "hang". With "probe", LLVM's
                programs take a device for a GPU, though no other kernel does anything. With
                "writes", it changes a byte in each large allocation.
    owner:      "unknown" makes the driver disown OpenMP's memory, as on another vendor's GPU.
    cupti:      what CUPTI does: "refuses", "is-held", "traces", "drops" or "sees-nothing".
    throttling: NVML's bits for the reasons why the clocks are held back.
    pageable:   whether the GPUs say that they can reach pageable memory.
    """

    def __init__(
        self,
        folder,
        gpus=1,
        *,
        processes="all",
        init="ok",
        launch="nothing",
        owner="",
        cupti="refuses",
        throttling=0,
        pageable=False,
    ):
        listed = [Gpu()] * gpus if isinstance(gpus, int) else gpus
        self.gpus = [_placed(gpu, index) for index, gpu in enumerate(listed)]
        state = Path(tempfile.mkdtemp(prefix="standin-", dir=folder))
        state.chmod(0o755)
        self._log = state / "log"
        for file in (self._log, state / "ledger"):
            file.touch()
            file.chmod(0o666)
        search_path = [str(libraries()), os.environ.get("LD_LIBRARY_PATH")]
        self.env = {
            "LD_LIBRARY_PATH": ":".join(filter(None, search_path)),
            "STANDIN_GPUS": ";".join(
                f"{gpu.name},{gpu.sm},{gpu.memory_mib},{gpu.foreign_mib},{gpu.uuid},{gpu.pci}"
                for gpu in self.gpus
            ),
            "STANDIN_CONTEXT_MIB": str(CONTEXT_MIB),
            "STANDIN_LEDGER": str(state / "ledger"),
            "STANDIN_LOG": str(self._log),
            "STANDIN_PROCESSES": processes,
            "STANDIN_INIT": str(init),
            "STANDIN_LAUNCH": launch,
            "STANDIN_OWNER": owner,
            "STANDIN_CUPTI": cupti,
            "STANDIN_THROTTLING": str(throttling),
            "STANDIN_PAGEABLE": str(int(pageable)),
        }

    def events(self):
        """(pid, event, GPU index) for each "primary-context", "context", "allocation", "launch",
        "device-copy", "pin", "unpin" and "tracing"."""
        lines = (line.split() for line in self._log.read_text().splitlines())
        return [(int(pid), event, int(gpu)) for pid, event, gpu in lines]

    def gpus_with(self, *events):
        """The indices of the GPUs on which any of these events happened."""
        return {gpu for _, event, gpu in self.events() if event in events}
