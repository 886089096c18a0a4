"""Prints, as C, what a build's probe holds and how that suits each GPU.

The build links this into the doctor program, which so needs neither Python nor a scanner of its
own. tools/doctor/images.h declares the result. This runs with the standard library alone.
"""

import json
import re
import sys
from pathlib import Path

from offbench.binaries import images
from offbench.doctor import causes, image_checks
from offbench.doctor.causes import Cause

_SM_LIMIT = 256  # As in images.h.
_NAME = "this build"


def c_source(probe: bytes, family: str) -> str:
    """`family` is `llvm` or `gcc`: whose flags a fix names."""
    found = images.find(probe)
    library = re.search(rb"libomptarget\.so[\w.]*", probe)
    llvm = images.runtime_release(probe.decode("latin-1"), library[0].decode() if library else "")
    rows = []
    for sm in range(_SM_LIMIT):
        gpus = [sm] if sm else []
        flags = image_checks.offload_flags(family, gpus)
        faults = image_checks.of_images(_NAME, found, gpus, llvm, flags)
        # Where the file can't tell, running the probe will.
        listed = ", ".join(_c_fault(fault) for fault in faults if fault.name != "CANNOT_TELL")
        rows.append(f"        {{{json.dumps(flags)}, {{{listed or '{0}'}}}}},")
    lines = [
        '#include "tools/doctor/images.h"',
        "const struct probe_images probe_images = {",
        f"    .listing = {json.dumps(images.listing(found))},",
        f"    .need_cuda = {any(image.kind in ('cubin', 'ptx') for image in found):d},",
        f"    .for_other_vendor = {any(image.kind == 'other' for image in found):d},",
        "    .on_gpu = {",
        *rows,
        "    },",
        "};",
    ]
    return "".join(f"{line}\n" for line in lines)


def _c_fault(fault: Cause) -> str:
    first, *rest = fault.arguments
    if causes.table()[fault.name].cause.startswith("{0}"):
        first = first[0].upper() + first[1:]
    return f"{{{fault.name}, {{{', '.join(json.dumps(each) for each in (first, *rest) if each)}}}}}"


if __name__ == "__main__":
    print(c_source(Path(sys.argv[1]).read_bytes(), sys.argv[2]), end="")
