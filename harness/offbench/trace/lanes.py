"""Whether a kernel of GCC's uses all of a warp. Outside `simd`, only the first lane works."""

import re
from pathlib import Path

from offbench.doctor import elf
from offbench.doctor.elf import Elf

_DEFINITION = rb"// BEGIN (?:GLOBAL )?FUNCTION DEF: "
_NEXT = rb"(?:// BEGIN |\.entry |\0)"
_READS_LANE = re.compile(rb"mov\.u32\s+%r\d+,\s*%laneid")  # Prologues use a named register.
_OUTLINED = re.compile(rb"[\w$]+\$_omp_fn\$[\w$]+")
_CALLED = re.compile(rb"call\s+(?:\([^)]*\),\s*)?([\w$]+)")


def uses_simd(module: str, kernel: str) -> bool | None:
    """From the PTX of the kernel and of all that it calls. None if that is not found."""
    try:
        file = elf.read(Path(module))
    except elf.UnreadableError:
        return None
    names = [f"{kernel}$impl".encode(errors="replace")]
    if not _body(file, names[0]):
        return None
    for name in names:
        body = _body(file, name)
        if _READS_LANE.search(body):
            return True
        found = dict.fromkeys(_OUTLINED.findall(body) + _CALLED.findall(body))
        names += [each for each in found if each not in names and not _is_runtimes(each)]
    return False


def _is_runtimes(name: bytes) -> bool:
    is_fortran_modules = b"_MOD_" in name
    return name.startswith((b"GOMP_", b"gomp_", b"omp_", b"__")) and not is_fortran_modules


def _body(file: Elf, name: bytes) -> bytes:
    match = re.search(_DEFINITION + re.escape(name) + rb"\n(.*?)" + _NEXT, file.data, re.DOTALL)
    return match[1] if match else b""
