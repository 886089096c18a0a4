"""The kernels that a file's host code will ask for, and those that its images hold."""

import itertools
import re
import struct
from collections import Counter
from dataclasses import dataclass, field

from offbench.binaries import elf, images
from offbench.binaries.elf import Elf
from offbench.binaries.kernel_names import LLVM_KERNEL, Place, place_of
from offbench.binaries.pointers import Pointers
from offbench.words import first_few

_LLVM_NAME = re.compile(rb"(" + LLVM_KERNEL + rb")(?:_debug__)?\0")

# The flags and the data of an offload entry, whose layout LLVM 20 changed along with its section.
_LLVM_ENTRIES = {
    "omp_offloading_entries": struct.Struct("<24xII"),
    "llvm_offload_entries": struct.Struct("<12xI24xQ8x"),
}
_LLVM_REQUIRES, _LLVM_UNIFIED_MEMORY = 0x10, 0x8
_GCC_UNIFIED_MEMORY = 0x20 | 0x40  # unified_shared_memory, and self_maps, which implies it
_POINTER, _PAIR = 8, 16
_MOST_KERNELS, _MOST_TRIES = 1 << 16, 8


@dataclass(frozen=True)
class Kernels:
    """`absent` has what each of LLVM's images lacks, by its span.

    `host_only` are regions that Clang compiled with no kernel, and whose names are left.
    `unequal` says how GCC's tables for the host and the device differ, and `emptied` that the
    host's holds no kernel. `unread` says why the two sides could not be compared.
    """

    asked: list[Place] = field(default_factory=list)
    absent: dict[range, list[Place]] = field(default_factory=dict)
    host_only: list[Place] = field(default_factory=list)
    unequal: str = ""
    emptied: bool = False
    unread: str = ""
    needs_unified_memory: bool = False


def listing(places: list[Place]) -> str:
    return first_few([str(place) for place in places], 8)


def of_llvm(file: Elf, *, launches: bool) -> Kernels:
    """The host looks each kernel up by a name in its data, so stripping hides none of those."""
    spans = [image.span for image in images.every_llvm_image(file.data)]
    held: dict[range, set[bytes]] = {span: set() for span in spans}
    asked, traces = {}, {}
    for match in _LLVM_NAME.finditer(file.data):
        inside = next((span for span in spans if match.start() in span), None)
        if inside:
            held[inside].add(match[1])
        elif not file.is_loaded(match.start()):
            traces[match[1]] = place_of(match[1].decode())
        elif launches:
            asked[match[1]] = place_of(match[1].decode())
    return Kernels(
        asked=list(asked.values()),
        absent={span: [asked[n] for n in asked if n not in names] for span, names in held.items()},
        host_only=[place for name, place in traces.items() if name not in asked],
        unread="" if asked or not launches else "their names are in an unknown form",
        needs_unified_memory=_llvm_requires_unified_memory(file),
    )


def _llvm_requires_unified_memory(file: Elf) -> bool:
    return any(
        flags == _LLVM_REQUIRES and data & _LLVM_UNIFIED_MEMORY
        for section, layout in _LLVM_ENTRIES.items()
        for span in file.named(section)
        for offset in span[: len(span) - len(span) % layout.size : layout.size]
        for flags, data in [layout.unpack_from(file.data, offset)]
    )


def of_gcc(file: Elf) -> Kernels:
    """libgomp pairs two tables entry by entry, and stops the program unless they are as long."""
    memory = Pointers(file)
    table = gcc_device_table(memory)
    if not table:
        return Kernels(unread="the table of its PTX was not found")
    variables, count = (memory.number(table + at * _PAIR + _POINTER, 4) for at in (1, 2))
    first = memory.pointer(table + 2 * _PAIR)
    entries = range(first, first + _PAIR * min(count, _MOST_KERNELS), _PAIR)
    held = [place_of(memory.text(memory.pointer(entry))) for entry in entries]
    releases = re.findall(r"GCC: \(.*?\) (\d{1,3})\.", " ".join(file.producers))
    has_requires = max(map(int, releases), default=0) >= 13  # It then lies ahead of the table.
    unified = has_requires and bool(memory.number(table - _POINTER, 4) & _GCC_UNIFIED_MEMORY)
    if not file.sections:
        return Kernels(held, unread="it has no section headers", needs_unified_memory=unified)
    # A linker that splits such a section leaves libgomp the empty part.
    functions, pairs = (
        min(file.named(f".gnu.offload_{kind}"), key=len, default=range(0))
        for kind in ("funcs", "vars")
    )
    counts = {"kernel": (len(functions) // _POINTER, count)}
    counts["declared variable"] = (len(pairs) // _PAIR, variables)
    unequal = ", and ".join(
        f"the host's table has {host} {what}{'s' * (host != 1)} and the device's has {device}"
        for what, (host, device) in counts.items()
        if host != device
    )
    if unequal and functions:
        asked = Counter(_gcc_host_kernels(file, memory, functions))
        lacking = list(asked - Counter(held))
        unequal += f", without {listing(lacking)}" if lacking else ""
    emptied = count > 0 and not functions
    return Kernels(held, unequal=unequal, emptied=emptied, needs_unified_memory=unified)


def gcc_device_table(memory: Pointers) -> int:
    """mkoffload writes a list and a count for each of PTX texts, variables and kernels."""

    def texts_from(entry: int, step: int) -> int:
        starts = (memory.pointer(at) for at in itertools.count(entry, step))
        heads = (memory.read(start, len(images.PTX_START)) for start in starts)
        return len(list(itertools.takewhile(images.PTX_START.__eq__, heads)))

    for text in itertools.islice(memory.find(images.PTX_START), _MOST_TRIES):
        for entry in itertools.islice(memory.holders_of(text), _MOST_TRIES):
            first = entry - _PAIR * texts_from(entry - _PAIR, -_PAIR)
            count = texts_from(first, _PAIR)
            for table in itertools.islice(memory.holders_of(first), _MOST_TRIES):
                if memory.number(table + _POINTER, 4) == count:
                    return table
    return 0


def _gcc_host_kernels(file: Elf, memory: Pointers, table: range) -> list[Place]:
    """Empty for a stripped file."""
    addresses = {memory.pointer(memory.address_of(offset)) for offset in table[::_POINTER]}
    outlined = elf.outlined_functions(file.path)
    return [place_of(name) for address, name in outlined.items() if address in addresses]
