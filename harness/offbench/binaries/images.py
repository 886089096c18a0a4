"""The device images in a host binary, the GPUs that they run on, and the runtimes that read them.

They are found by content, so stripping hides none. This needs only the standard library.
"""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from mmap import mmap

Bytes = bytes | mmap
Release = tuple[int, ...]  # Of LLVM, as far as it is known: (21, 1, 8), (21,) or ().

# LLVM wraps images in an "offload binary": a header, entries, and each entry's key-value strings.
# Version 1 has one entry. Version 2, from LLVM 23, counts them, and gives each value a size.
_LLVM_MAGIC = re.compile(rb"\x10\xff\x10\xad[\x01\x02]\0\0\0")
_LLVM_HEADER = struct.Struct("<4xIQQQ")  # version, size, the entries' offset, and their count
_LLVM_ENTRY = struct.Struct("<2xH4xQQQQ")  # model, strings offset and count, image offset and size
_LLVM_STRING = {1: struct.Struct("<QQ"), 2: struct.Struct("<QQQ")}
_LONGEST_TEXT, _MOST_ENTRIES, _MOST_STRINGS = 128, 256, 64
_OPENMP = 1

# GCC embeds PTX as text, and code for AMD GPUs as an ELF file.
PTX_START = b"// BEGIN PREAMBLE"
_GCC_PTX = re.compile(PTX_START + rb"\s+\.version\s+\d+\.\d+\s+\.target\s+sm_(\d{2,3})\b")
_GCC_AMD = re.compile(rb"\x7fELF\x02\x01\x01\x40.{10}\xe0\0", re.DOTALL)

_CUBIN = re.compile(rb"\x7fELF\x02\x01\x01.{11}\xbe\0.{32}", re.DOTALL)  # Its machine is EM_CUDA.
_CUBIN_HEADER = struct.Struct("<8xB11xI24xI")  # ABI version, e_version, flags
_PTXAS_NOTE = re.compile(rb"ptxas\0+Cuda compilation tools, release [\d.]+, V([\d.]+)")
_HOST_TRIPLES = ("x86_64", "aarch64", "powerpc64", "ppc64", "s390x", "riscv64", "loongarch64")

# Every LLVM reads cubins of ABI 7 and older. GPUs from sm_100 on have only ABI 8. CUDA 13 writes
# it for older GPUs too, which the first releases of LLVM 21 did not expect.
_NEW_ABI, _FIRST_SM_OF_NEW_ABI = 8, 100
_READS_NEW_GPUS, _READS_NEW_ABI = (21, 1, 0), (21, 1, 2)


def release_in(text: str) -> Release:
    """From what Clang or Flang says of itself."""
    match = re.search(r"lang version (\d+(\.\d+)*)", text)
    return tuple(map(int, match[1].split("."))) if match else ()


def major_in(soname: str) -> int:
    """The release of LLVM in a name such as libomptarget.so.19.1 or libomptarget.so.18git, or 0."""
    match = re.search(r"\.so\.(\d{2})(?!\d)", soname)
    return int(match[1]) if match else 0


def runtime_release(compilers: str, soname: str) -> Release:
    """A runtime is taken to have come with the program's Clang, unless its name says otherwise."""
    compiler = release_in(compilers)
    named = (major,) if (major := major_in(soname)) else ()
    return compiler if compiler[: len(named)] == named else named


def dotted(release: Release) -> str:
    return ".".join(map(str, release))


@dataclass(frozen=True)
class DeviceImage:
    """The kind is `cubin`, `ptx`, `bitcode`, `host` (for LLVM's emulated devices) or `other`."""

    kind: str
    arch: str
    sm: int = 0
    abi: int = 0
    span: range = field(default=range(0), compare=False)  # Where LLVM's lies in the file.

    def fits(self, gpu_sm: int) -> bool:
        """PTX runs on any later GPU; a cubin within its generation; sm_90a and the like on one."""
        if self.kind == "ptx":
            return self.sm <= gpu_sm
        if self.kind != "cubin" or self.arch.endswith("a"):
            return self.kind == "cubin" and self.sm == gpu_sm
        return self.sm // 10 == gpu_sm // 10 and self.sm <= gpu_sm

    def first_reader(self) -> Release:
        """The oldest LLVM that reads it, or () if any does."""
        if self.abi < _NEW_ABI:
            return ()
        return _READS_NEW_GPUS if self.sm >= _FIRST_SM_OF_NEW_ABI else _READS_NEW_ABI

    def is_read_by(self, llvm: Release) -> bool | None:
        """None where that can't be told: too little is known of the release, or of the ABI."""
        first = self.first_reader()
        if llvm < first[: len(llvm)]:
            return False
        return True if llvm >= first and self.abi <= _NEW_ABI else None

    def __str__(self) -> str:
        forms = {"cubin": f"cubin, ABI {self.abi}", "ptx": "PTX", "host": "CPU"}
        forms |= {"bitcode": "LLVM bitcode", "other": "not for NVIDIA GPUs"}
        return f"{self.arch} ({forms[self.kind]})"


def oldest_cubin(sm: int) -> DeviceImage:
    """The cubin with the oldest ABI that any CUDA can write for this GPU."""
    return DeviceImage("cubin", f"sm_{sm}", sm, _NEW_ABI if sm >= _FIRST_SM_OF_NEW_ABI else 0)


def listing(found: Sequence[DeviceImage]) -> str:
    return ", ".join(map(str, found)) or "none"


def find(data: Bytes) -> list[DeviceImage]:
    """The images of a file that one compiler built, whichever that was."""
    return from_llvm(data) or from_gcc(data) or cubins(data)


def gcc_modules(data: Bytes) -> list[bytes]:
    return re.findall(PTX_START + rb"[^\0]*", data)


def size_in(data: Bytes) -> int:
    """The bytes of all of LLVM's images, or of GCC's PTX."""
    return sum(len(i.span) for i in every_llvm_image(data)) + sum(map(len, gcc_modules(data)))


def from_llvm(data: Bytes) -> list[DeviceImage]:
    """In the order in which the runtime meets them, with each kind and architecture once."""
    return list(dict.fromkeys(every_llvm_image(data)))


def every_llvm_image(data: Bytes) -> list[DeviceImage]:
    return [image for at in _LLVM_MAGIC.finditer(data) for image in _llvm_images(data, at.start())]


def from_gcc(data: Bytes) -> list[DeviceImage]:
    """All the PTX of a file is linked into one module, so its newest target is the one to meet."""
    sm = max((int(target) for target in _GCC_PTX.findall(data)), default=0)
    images = [DeviceImage("ptx", f"sm_{sm}", sm)] if sm else []
    return images + ([DeviceImage("other", "amdgcn")] if _GCC_AMD.search(data) else [])


def cubins(data: Bytes) -> list[DeviceImage]:
    """Every cubin, however it is wrapped."""
    return [_cubin(header) for header in _CUBIN.findall(data)]


def ptxas_versions(data: Bytes) -> set[str]:
    """Of the assemblers that made the cubins. From ABI 8 on, a note names it in full."""
    headers = map(_CUBIN_HEADER.unpack, _CUBIN.findall(data))
    older = {f"{release // 10}.{release % 10}" for abi, release, _ in headers if abi < _NEW_ABI}
    return older | {version.decode() for version in _PTXAS_NOTE.findall(data)}


def _cubin(header: bytes, suffix: str = "") -> DeviceImage:
    abi, _, flags = _CUBIN_HEADER.unpack(header)
    # The runtime goes by the cubin's own header. ABI 8 moved the SM to the flags' second byte.
    sm = (flags >> 8 if abi >= _NEW_ABI else flags) & 0xFF
    return DeviceImage("cubin", f"sm_{sm}{suffix}", sm, abi)


def _llvm_images(data: Bytes, start: int) -> list[DeviceImage]:
    try:
        version, size, first, count = _LLVM_HEADER.unpack_from(data, start)
        count = 1 if version == 1 else count
        if count > _MOST_ENTRIES or size > len(data) - start:
            return []
        binary = range(start, start + size)
        entries = (start + first + i * _LLVM_ENTRY.size for i in range(count))
        return [image for at in entries if (image := _llvm_image(data, binary, version, at))]
    except (struct.error, OverflowError):
        return []


def _llvm_image(data: Bytes, binary: range, version: int, entry: int) -> DeviceImage | None:
    model, strings_at, count, image_at, image_size = _LLVM_ENTRY.unpack_from(data, entry)
    if model != _OPENMP or count > _MOST_STRINGS or not 0 < image_size <= len(binary) - image_at:
        return None
    layout, start = _LLVM_STRING[version], binary.start
    pairs = (layout.unpack_from(data, start + strings_at + i * layout.size) for i in range(count))
    strings = {_text(data, start + key): _text(data, start + at, *size) for key, at, *size in pairs}
    span = binary[image_at : image_at + image_size]
    header = data[span.start : span.start + min(image_size, _CUBIN_HEADER.size)]
    image = _classify(strings.get("triple", ""), strings.get("arch", ""), header)
    return image and replace(image, span=span)


def _text(data: Bytes, start: int, size: int = _LONGEST_TEXT) -> str:
    text = data[start : start + min(size, _LONGEST_TEXT)]
    return text.partition(b"\0")[0].decode("ascii", "replace")


def _classify(triple: str, arch: str, header: bytes) -> DeviceImage | None:
    if triple.startswith(_HOST_TRIPLES):
        return DeviceImage("host", triple.partition("-")[0])
    if not triple.startswith("nvptx"):
        return (
            DeviceImage("other", arch or triple) if triple.startswith(("amdgcn", "spir")) else None
        )
    if header.startswith(b"BC\xc0\xde"):
        return DeviceImage("bitcode", arch)
    return _cubin(header, "a" if arch.endswith("a") else "") if _CUBIN.match(header) else None
