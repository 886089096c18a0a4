"""Follows the pointers in a 64-bit file's data, as they will be once it is loaded."""

import struct
from collections.abc import Iterator

from offbench.binaries.elf import Elf

_WORD = struct.Struct("<Q")
_RELOCATION = struct.Struct("<Q4xIq")  # address, symbol, addend


class Pointers:
    """Everything here is an address. What lies outside the file reads as nothing, or as 0."""

    def __init__(self, file: Elf) -> None:
        self._file = file
        table = file.data[file.relocations.start : file.relocations.stop]
        rows = _RELOCATION.iter_unpack(table[: len(table) - len(table) % _RELOCATION.size])
        self._relocated = {address: addend for address, symbol, addend in rows if not symbol}

    def read(self, address: int, size: int) -> bytes:
        for start, span in self._file.loaded.items():
            if 0 <= address - start < len(span):
                part = span[address - start :][:size]
                return self._file.data[part.start : part.stop]
        return b""

    def number(self, address: int, size: int) -> int:
        return int.from_bytes(self.read(address, size), "little")

    def pointer(self, address: int) -> int:
        return int(self._relocated.get(address, self.number(address, _WORD.size)))

    def text(self, address: int) -> str:
        return self.read(address, 4096).partition(b"\0")[0].decode(errors="replace")

    def address_of(self, offset: int) -> int:
        loaded = self._file.loaded.items()
        return next((start + offset - span.start for start, span in loaded if offset in span), 0)

    def find(self, content: bytes) -> Iterator[int]:
        for start, span in self._file.loaded.items():
            offset = span.start - 1
            while (offset := self._file.data.find(content, offset + 1, span.stop)) >= 0:
                yield start + offset - span.start

    def holders_of(self, target: int) -> Iterator[int]:
        """Where a pointer to `target` lies, and whatever else happens to look like one."""
        yield from (address for address, value in self._relocated.items() if value == target)
        yield from self.find(_WORD.pack(target % 2**64))
