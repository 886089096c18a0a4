"""Whose GPUs this node has. One counts even if its driver is broken or it is hidden from us."""

import os
import re
from pathlib import Path

from offbench.toolchains import cuda, libraries, recognition

NVIDIA, AMD, INTEL = "NVIDIA", "AMD", "Intel"

_PCI_VENDORS = {"0x10de": NVIDIA, "0x1002": AMD, "0x8086": INTEL}
_PCI_CLASSES = ("0x03", "0x12")  # display controllers and accelerators
_DRIVER_FILES = {"proc/driver/nvidia/gpus/*": NVIDIA, "dev/nvidia[0-9]*": NVIDIA, "dev/kfd": AMD}
_ARCHS = {"sm_|nvidia": NVIDIA, "gfx": AMD, "spir": INTEL}


def vendors() -> set[str]:
    """Guests and containers may show no GPU on the PCI bus, so any trace of a driver counts too."""
    root = Path(os.environ.get("OFFBENCH_DOCTOR_ROOT", "/"))  # where tests keep a node's files
    found = {vendor for files, vendor in _DRIVER_FILES.items() if any(root.glob(files))}
    for device in root.glob("sys/bus/pci/devices/*"):
        vendor = _PCI_VENDORS.get(_value(device / "vendor"))
        if vendor and _value(device / "class").startswith(_PCI_CLASSES):
            found.add(vendor)
    if NVIDIA not in found and (cuda.detected_arch() or libraries.system_folders("libcuda.so.1")):
        found.add(NVIDIA)
    return found | {AMD} if recognition.amd_arch() else found


def vendors_for(arch: str) -> set[str]:
    """Those whose GPUs a config with this DEFAULT_ARCH may be for."""
    named = {vendor for mark, vendor in _ARCHS.items() if re.search(mark, arch)}
    return named or {NVIDIA, AMD, INTEL}


def _value(file: Path) -> str:
    try:
        return file.read_text().strip()
    except OSError:
        return ""
