"""The kernels that a file's host code will ask for, and those that its images hold."""

import itertools
import re
import struct
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from offbench.binaries import compilers, images, kernel_names
from offbench.binaries.elf import Elf
from offbench.binaries.kernel_names import LLVM_KERNEL, KernelName
from offbench.binaries.pointers import POINTER_BYTES, Pointers

_LLVM_NAME = re.compile(rb"(" + LLVM_KERNEL + rb")(?:_debug__)?\0")

# The flags and the data of an offload entry, whose layout LLVM 20 changed along with its section.
_LLVM_ENTRIES = {
    "omp_offloading_entries": struct.Struct("<24xII"),
    "llvm_offload_entries": struct.Struct("<12xI24xQ8x"),
}
_LLVM_REQUIRES, _LLVM_UNIFIED_MEMORY = 0x10, 0x8
_GCC_UNIFIED_MEMORY = 0x20 | 0x40  # unified_shared_memory, and self_maps, which implies it
_PAIR_BYTES = 2 * POINTER_BYTES
# GCC's table for the device has a pointer and a count for each of these three lists.
_GCC_TEXTS, _GCC_VARIABLES, _GCC_KERNELS = range(3)
_MOST_KERNELS, _MOST_TRIES = 1 << 16, 8


@dataclass(frozen=True)
class Kernels:
    asked: list[KernelName] = field(default_factory=list)  # by the host's code
    absent: dict[range, list[KernelName]] = field(default_factory=dict)  # from LLVM's images
    host_only: list[KernelName] = field(default_factory=list)  # Clang compiled no kernel
    unequal: str = ""  # how GCC's tables for the host and the device differ
    emptied: bool = False  # GCC's table for the host holds no kernel
    unread: str = ""  # why the two sides could not be compared
    needs_unified_memory: bool = False


def of_llvm(file: Elf, *, launches: bool) -> Kernels:
    """The host looks each kernel up by a name in its data, so stripping hides none of those."""
    spans = [image.span for image in images.every_llvm_image(file.data)]
    held: dict[range, set[bytes]] = {span: set() for span in spans}
    asked, unloaded = {}, {}
    for match in _LLVM_NAME.finditer(file.data):
        inside = next((span for span in spans if match.start() in span), None)
        if inside:
            held[inside].add(match[1])
        elif not file.is_loaded(match.start()):
            unloaded[match[1]] = kernel_names.parse(match[1].decode())
        elif launches:
            asked[match[1]] = kernel_names.parse(match[1].decode())
    return Kernels(
        asked=list(asked.values()),
        absent={span: [asked[n] for n in asked if n not in names] for span, names in held.items()},
        host_only=[parsed for name, parsed in unloaded.items() if name not in asked],
        unread="" if asked or not launches else "their names are in an unknown form",
        needs_unified_memory=llvm_requires_unified_memory(file),
    )


def llvm_kernels_at(file: Elf, addresses: Iterable[int]) -> dict[int, str]:
    """The kernels of the regions at these addresses. Clang's offload entries pair the two."""
    memory, found = Pointers(file), {}
    for address in addresses:
        names = (memory.text_at(entry + POINTER_BYTES) for entry in memory.holders_of(address))
        if name := next((each for each in names if re.fullmatch(LLVM_KERNEL, each.encode())), ""):
            found[address] = name
    return found


def llvm_asks_for(file: Elf, kernel: str) -> bool:
    """Whether the kernel's name is in the file's loaded data, where the host looks it up."""
    return any(Pointers(file).find(f"{kernel}\0".encode()))


def llvm_requires_unified_memory(file: Elf) -> bool:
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
    table = _gcc_device_table(memory)
    if not table:
        return Kernels(unread="the table of its PTX was not found")
    variables, count = (_gcc_count(memory, table, part) for part in (_GCC_VARIABLES, _GCC_KERNELS))
    held = list(map(kernel_names.parse, _gcc_device_kernels(memory, table)))
    has_requires = compilers.newest_gcc(file) >= 13  # The flags of `requires` precede the table.
    unified = has_requires and bool(memory.number(table - POINTER_BYTES, 4) & _GCC_UNIFIED_MEMORY)
    if not file.sections:
        return Kernels(held, unread="it has no section headers", needs_unified_memory=unified)
    # A linker that splits such a section leaves libgomp the empty part.
    functions, pairs = (
        min(file.named(f".gnu.offload_{kind}"), key=len, default=range(0))
        for kind in ("funcs", "vars")
    )
    counts = {"kernel": (len(functions) // POINTER_BYTES, count)}
    counts["declared variable"] = (len(pairs) // _PAIR_BYTES, variables)
    unequal = ", and ".join(
        f"the host's table has {host} {what}{'s' * (host != 1)} and the device's has {device}"
        for what, (host, device) in counts.items()
        if host != device
    )
    if unequal and functions:
        addresses = set(_gcc_host_functions(memory, functions))
        outlined = file.symbols(kernel_names.is_outlined_by_gcc).items()  # Empty if stripped.
        asked = Counter(kernel_names.parse(name) for at, name in outlined if at in addresses)
        lacking = list(asked - Counter(held))
        unequal += f", without {kernel_names.listing(lacking)}" if lacking else ""
    emptied = count > 0 and not functions
    return Kernels(held, unequal=unequal, emptied=emptied, needs_unified_memory=unified)


def gcc_kernels_at(file: Elf) -> dict[int, str]:
    """The kernel of each outlined function, by its address. This works on a stripped file too."""
    memory = Pointers(file)
    table = _gcc_device_table(memory)
    spans = file.named(".gnu.offload_funcs")
    hosts = [address for span in spans for address in _gcc_host_functions(memory, span)]
    kernels = _gcc_device_kernels(memory, table) if table else []
    return dict(zip(hosts, kernels, strict=True)) if len(hosts) == len(kernels) else {}


def _gcc_host_functions(memory: Pointers, section: range) -> list[int]:
    return [memory.pointer(memory.address_of(offset)) for offset in section[::POINTER_BYTES]]


def _gcc_count(memory: Pointers, table: int, part: int) -> int:
    return memory.number(table + part * _PAIR_BYTES + POINTER_BYTES, 4)


def _gcc_device_kernels(memory: Pointers, table: int) -> list[str]:
    first = memory.pointer(table + _GCC_KERNELS * _PAIR_BYTES)
    count = min(_gcc_count(memory, table, _GCC_KERNELS), _MOST_KERNELS)
    return [memory.text_at(first + index * _PAIR_BYTES) for index in range(count)]


def _gcc_device_table(memory: Pointers) -> int:
    """The address of the table that lists the file's PTX texts, or 0."""

    def texts_from(entry: int, step: int) -> int:
        starts = (memory.pointer(at) for at in itertools.count(entry, step))
        texts = itertools.takewhile(lambda at: memory.starts_with(at, images.PTX_START), starts)
        return len(list(texts))

    for text in itertools.islice(memory.find(images.PTX_START), _MOST_TRIES):
        for entry in itertools.islice(memory.holders_of(text), _MOST_TRIES):
            first = entry - _PAIR_BYTES * texts_from(entry - _PAIR_BYTES, -_PAIR_BYTES)
            count = texts_from(first, _PAIR_BYTES)
            for table in itertools.islice(memory.holders_of(first), _MOST_TRIES):
                if _gcc_count(memory, table, _GCC_TEXTS) == count:
                    return table
    return 0
