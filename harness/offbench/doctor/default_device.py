"""Whether regions that name no device go to a GPU that can run them."""

import os
import re

from offbench.binaries.offload_code import OffloadCode
from offbench.doctor.diagnosis import Diagnosis

_EMULATED_DEVICES = 4


def check(report: Diagnosis, code: OffloadCode, gpus: list[int], *, here: bool) -> None:
    """The environment counts only `here`, on this node, and not for one that --arch describes."""
    variables = os.environ if here else {}
    name = "ACC_DEVICE_NUM" if code.is_openacc else "OMP_DEFAULT_DEVICE"
    kind = variables.get("ACC_DEVICE_TYPE", "") if code.is_openacc else ""
    if kind.lower() not in ("", "nvidia", "nvptx"):
        report.check("default device", "fail", f"ACC_DEVICE_TYPE={kind}")
        report.blame("OPENACC_ELSEWHERE", kind)
    setting = variables.get(name, "").strip()
    default = int(setting) if re.fullmatch(r"[0-9]{1,9}", setting) else 0
    works = _working_devices(code, gpus)
    usable = [number for number, fine in enumerate(works) if fine]
    # Where another cause leaves no device, only a number beyond the GPUs is a cause of its own.
    if default not in (usable or range(max(len(gpus), len(works), 1))):
        report.check("default device", "fail", str(default))
        report.blame("BAD_DEFAULT_DEVICE", default, min(usable, default=0), name)


def _working_devices(code: OffloadCode, gpus: list[int]) -> list[bool]:
    """GCC numbers every GPU. LLVM numbers the devices that each image fits, image by image."""
    if code.family == "gcc":
        return [any(image.fits(sm) for image in code.images) for sm in gpus]
    works: list[bool] = []
    unnumbered = gpus
    for image in code.images:
        works += [False] * _EMULATED_DEVICES if image.kind == "host" else []
        works += [True for sm in unnumbered if image.fits(sm)]
        unnumbered = [sm for sm in unnumbered if not image.fits(sm)]
    return works
