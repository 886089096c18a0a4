"""Follows the pointers in a 64-bit file's data, as they will be once it is loaded."""

from collections.abc import Iterator

from offbench.binaries.elf import Elf

POINTER_BYTES = 8


class Pointers:
    """Everything here is an address. What lies outside the file reads as nothing, or as 0."""

    def __init__(self, file: Elf) -> None:
        self._file = file

    def number(self, address: int, size: int) -> int:
        return int.from_bytes(self._file.bytes_at(address, size), "little")

    def pointer(self, address: int) -> int:
        return self._file.relocated.get(address, self.number(address, POINTER_BYTES))

    def text_at(self, pointer_address: int) -> str:
        """The C string that the pointer at this address points to."""
        text = self._file.bytes_at(self.pointer(pointer_address), 4096)
        return text.partition(b"\0")[0].decode(errors="replace")

    def address_of(self, offset: int) -> int:
        loaded = self._file.loaded.items()
        return next((start + offset - span.start for start, span in loaded if offset in span), 0)

    def starts_with(self, address: int, content: bytes) -> bool:
        return self._file.bytes_at(address, len(content)) == content

    def find(self, content: bytes) -> Iterator[int]:
        """The last segment is searched first, since a large file's pointers lie behind its code."""
        for start, span in reversed(self._file.loaded.items()):
            offset = span.start - 1
            while (offset := self._file.data.find(content, offset + 1, span.stop)) >= 0:
                yield start + offset - span.start

    def holders_of(self, target: int) -> Iterator[int]:
        """Where a pointer to `target` lies, and whatever else happens to look like one."""
        yield from (address for address, value in self._file.relocated.items() if value == target)
        yield from self.find((target % 2**64).to_bytes(POINTER_BYTES, "little"))
