"""What an executable or a shared library says of itself. The file is read, never run."""

import mmap
import os
import stat
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from offbench.errors import UsageError

_PART_BYTES = 8 << 20
_SYMBOL = struct.Struct("<IBxH16x")  # name, binding and type, section
_WEAK = 2
_WANTED = "Give a linked executable or shared library."
_OTHER_FILES = {
    b"#!": "is a script. Give the executable that it starts.",
    b"!<arch>": "is a static library. Give the executable that it is linked into.",
}


class UnreadableError(UsageError):
    """The file is not a whole executable or shared library."""


@dataclass(frozen=True)
class Elf:
    """`names` is the dynamic string table: every symbol and version that is used or defined.

    Each range is of offsets in the file. `loaded` has the segments' by their addresses.
    """

    path: Path
    data: mmap.mmap
    machine: str
    producers: list[str]
    soname: str
    needed: list[str]
    versions_needed: list[tuple[str, str]]
    rpath: str
    runpath: str
    names: bytes
    loaded: dict[int, range]
    sections: list[tuple[str, range]]
    relocations: range

    def holds(self, text: bytes) -> bool:
        """Gives back each part once it is read: LLVM's libraries alone have 180 MiB."""
        for start in range(0, len(self.data), _PART_BYTES):
            if self.data.find(text, start, start + _PART_BYTES + len(text)) >= 0:
                return True
            self.data.madvise(mmap.MADV_DONTNEED, start, _PART_BYTES)
        return False

    def is_loaded(self, offset: int) -> bool:
        return any(offset in span for span in self.loaded.values())

    def named(self, *names: str) -> list[range]:
        return [span for name, span in self.sections if name in names]


def read(path: Path) -> Elf:
    data = _mapped(path)
    if data[:4] != b"\x7fELF":
        known = (what for start, what in _OTHER_FILES.items() if data[: len(start)] == start)
        raise UnreadableError(f"{path} {next(known, f'is not an ELF file. {_WANTED}')}")
    try:
        return _parse(path, data)
    except UnreadableError:
        raise
    except Exception as error:  # On damaged input, pyelftools raises errors of every kind.
        raise _damaged(path, str(error) or type(error).__name__) from error


def symbols(path: Path, is_wanted: Callable[[str], bool]) -> dict[int, str]:
    """By address. A file that is stripped, or can't be read, has none."""
    try:
        with path.open("rb") as file:
            tables: Any = ELFFile(file).iter_sections("SHT_SYMTAB")
            every = (symbol for table in tables for symbol in table.iter_symbols())
            return {symbol["st_value"]: symbol.name for symbol in every if is_wanted(symbol.name)}
    except Exception:
        return {}


def imports(file: Elf) -> dict[str, bool]:
    """The symbols that it leaves to the loader, and whether each is weak."""
    tables = (span[: len(span) - len(span) % _SYMBOL.size] for span in file.named(".dynsym"))
    every = _SYMBOL.iter_unpack(b"".join(file.data[at.start : at.stop] for at in tables))
    return {
        os.fsdecode(file.names[at : file.names.find(b"\0", at)]): info >> 4 == _WEAK
        for at, info, section in every
        if section == 0
    }


def defines(file: Elf, symbol: str) -> bool:
    return os.fsencode(f"{symbol}\0") in file.names and symbol not in imports(file)


def outlined_functions(path: Path) -> dict[int, str]:
    """Those into which GCC moved the bodies of constructs."""
    return symbols(path, lambda name: "_omp_fn" in name)


def _mapped(path: Path) -> mmap.mmap:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not a regular file"
            raise UnreadableError(f"{path} is {kind}. {_WANTED}")
        if status.st_size == 0:
            raise UnreadableError(f"{path} is empty. {_WANTED}")
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise UnreadableError(f"{path} can't be read: {error.strerror}.") from error


def _damaged(path: Path, how: str) -> UnreadableError:
    return UnreadableError(f"{path} is truncated or damaged ({how}). Copy or build it again.")


def _parse(path: Path, data: Any) -> Elf:
    file: Any = ELFFile(data)
    if file["e_type"] not in ("ET_EXEC", "ET_DYN") or file["e_machine"] in ("EM_CUDA", "EM_AMDGPU"):
        kind = "an object file" if file["e_type"] == "ET_REL" else "not a program for a host"
        raise UnreadableError(f"{path} is {kind}. {_WANTED}")
    segments = _whole_segments(path, file, len(data))
    dynamic = [segment for segment in segments if segment["p_type"] == "PT_DYNAMIC"]
    tags = [tag for segment in dynamic[:1] for tag in segment.iter_tags()]

    def strings(kind: str) -> list[str]:
        return [getattr(tag, kind) for tag in tags if tag["d_tag"] == f"DT_{kind.upper()}"]

    sections = [(s.name, _span(data, s["sh_offset"], s["sh_size"])) for s in file.iter_sections()]
    loads = [segment for segment in segments if segment["p_type"] == "PT_LOAD"]
    names = _dynamic_table(file, data, tags, "DT_STRTAB", "DT_STRSZ")
    return Elf(
        path=path,
        data=data,
        machine=str(file["e_machine"]),
        producers=_producers(sections, data),
        soname="".join(strings("soname")),
        needed=strings("needed"),
        versions_needed=_versions_needed(file),
        rpath=":".join(strings("rpath")),
        runpath=":".join(strings("runpath")),
        names=data[names.start : names.stop],
        loaded={s["p_vaddr"]: _span(data, s["p_offset"], s["p_filesz"]) for s in loads},
        sections=sections,
        relocations=_dynamic_table(file, data, tags, "DT_RELA", "DT_RELASZ"),
    )


def _span(data: mmap.mmap, start: int, size: int) -> range:
    return range(len(data))[start : start + size]


def _whole_segments(path: Path, file: Any, size: int) -> list[Any]:
    """Linkers put the section headers last, so most truncation shows there."""
    end = file["e_shoff"] + file["e_shnum"] * file["e_shentsize"]
    segments = list(file.iter_segments()) if end <= size else []
    end = max([end, *(segment["p_offset"] + segment["p_filesz"] for segment in segments)])
    if end > size:
        raise _damaged(path, f"it has {size:,} bytes, and its headers describe {end:,}")
    if not segments:
        raise _damaged(path, "it has nothing to load")
    return segments


def _producers(sections: list[tuple[str, range]], data: mmap.mmap) -> list[str]:
    """The tools that signed the .comment section, which stripping may have removed."""
    text = b"".join(data[at.start : at.stop] for name, at in sections if name == ".comment")
    return list(dict.fromkeys(os.fsdecode(line) for line in text.split(b"\0") if line.strip()))


def _versions_needed(file: Any) -> list[tuple[str, str]]:
    """Pairs such as (libgomp.so.1, GOMP_4.5)."""
    pairs = []
    for section in file.iter_sections("SHT_GNU_verneed"):
        # Counts come from the file, so they are held to what the section has room for.
        room = range(min(section["sh_size"], 1 << 16) // 16)
        listed = (
            (library.name, version.name)
            for library, versions in section.iter_versions()
            for version in versions
        )
        pairs += [pair for _, pair in zip(room, listed, strict=False)]
    return pairs


def _dynamic_table(file: Any, data: mmap.mmap, tags: list[Any], address: str, size: str) -> range:
    values = {tag["d_tag"]: tag["d_val"] for tag in tags}
    if not values.get(size):
        return range(0)
    return _span(data, next(file.address_offsets(values[address])), values[size])
