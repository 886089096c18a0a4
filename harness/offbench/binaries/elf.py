"""What an executable or a shared library says of itself. The file is read, never run."""

import functools
import mmap
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from offbench.errors import UsageError

_PART_BYTES = 8 << 20
_WANTED = "Give a linked executable or shared library."
_OTHER_FILES = {
    b"#!": "is a script. Give the executable that it starts.",
    b"!<arch>": "is a static library. Give the executable that it is linked into.",
}


class UnreadableError(UsageError):
    """The file is not a whole executable or shared library."""


@dataclass(frozen=True)
class Elf:
    """Each range is of offsets in the file."""

    path: Path
    data: mmap.mmap
    parser: Any  # pyelftools' view of it
    machine: str
    producers: list[str]  # the tools that signed it
    soname: str
    needed: list[str]
    versions_needed: list[tuple[str, str]]
    rpath: str
    runpath: str
    names: bytes  # the dynamic string table: every symbol and version that it uses or defines
    loaded: dict[int, range]  # the segments, by their addresses
    sections: list[tuple[str, range]]

    def holds(self, text: bytes) -> bool:
        """Frees each part of the mapping once it is searched, since libLLVM alone has 120 MiB."""
        for start in range(0, len(self.data), _PART_BYTES):
            if self.data.find(text, start, start + _PART_BYTES + len(text)) >= 0:
                return True
            self.data.madvise(mmap.MADV_DONTNEED, start, _PART_BYTES)
        return False

    def bytes_at(self, address: int, size: int) -> bytes:
        """Fewer than `size` where the segment ends, and none outside every segment."""
        for start, span in self.loaded.items():
            if 0 <= address - start < len(span):
                part = span[address - start :][:size]
                return self.data[part.start : part.stop]
        return b""

    def is_loaded(self, offset: int) -> bool:
        return any(offset in span for span in self.loaded.values())

    def named(self, *names: str) -> list[range]:
        return [span for name, span in self.sections if name in names]

    def symbols(self, is_wanted: Callable[[str], bool]) -> dict[int, str]:
        """By address. A file that is stripped, or whose table is damaged, has none."""
        try:
            every = self._symbols_in("SHT_SYMTAB")
            return {symbol["st_value"]: symbol.name for symbol in every if is_wanted(symbol.name)}
        except Exception:
            return {}

    @functools.cached_property
    def variables(self) -> list[range]:
        """The addresses of each. A file that is stripped, or whose table is damaged, has none."""
        try:
            every = (
                s for s in self._symbols_in("SHT_SYMTAB") if s["st_info"]["type"] == "STT_OBJECT"
            )
            return [range(each["st_value"], each["st_value"] + each["st_size"]) for each in every]
        except Exception:
            return []

    @functools.cached_property
    def imports(self) -> dict[str, bool]:
        """The symbols that it leaves to the loader, and whether each is weak."""
        try:
            every = (s for s in self._symbols_in("SHT_DYNSYM") if s["st_shndx"] == "SHN_UNDEF")
            return {symbol.name: symbol["st_info"]["bind"] == "STB_WEAK" for symbol in every}
        except Exception as error:
            raise _damaged(self.path, "its dynamic symbols can't be read") from error

    def defines(self, symbol: str) -> bool:
        return os.fsencode(f"{symbol}\0") in self.names and symbol not in self.imports

    @functools.cached_property
    def relocated(self) -> dict[int, int]:
        """The pointers into the file that only its relocations give, by their own addresses.

        Most linkers also write each in its place, though lld does not. The first relocation shows
        which it is, and spares the seconds that pyelftools takes over a large file's table.
        """
        try:
            dynamic = next(self.parser.iter_segments("PT_DYNAMIC"))
            every = dynamic.get_relocation_tables()["RELA"].iter_relocations()
            pairs = ((r["r_offset"], r["r_addend"]) for r in every if not r["r_info_sym"])
            address, value = next(pair for pair in pairs if pair[1])
            is_in_place = int.from_bytes(self.bytes_at(address, 8), "little") == value
            return {} if is_in_place else {address: value, **dict(pairs)}
        except Exception:  # It has no such relocation, or a damaged table.
            return {}

    def _symbols_in(self, kind: str) -> Iterator[Any]:
        return (each for table in self.parser.iter_sections(kind) for each in table.iter_symbols())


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


@functools.lru_cache(maxsize=16)
def read_or_none(path: Path) -> Elf | None:
    """None for a file that `read` refuses. Asking again for the same file costs nothing."""
    try:
        return read(path)
    except UnreadableError:
        return None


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
    return Elf(
        path=path,
        data=data,
        parser=file,
        machine=str(file["e_machine"]),
        producers=_producers(sections, data),
        soname="".join(strings("soname")),
        needed=strings("needed"),
        versions_needed=_versions_needed(file),
        rpath=":".join(strings("rpath")),
        runpath=":".join(strings("runpath")),
        names=_dynamic_strings(file, data, tags),
        loaded={s["p_vaddr"]: _span(data, s["p_offset"], s["p_filesz"]) for s in loads},
        sections=sections,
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


def _dynamic_strings(file: Any, data: mmap.mmap, tags: list[Any]) -> bytes:
    values = {tag["d_tag"]: tag["d_val"] for tag in tags}
    if not values.get("DT_STRSZ"):
        return b""
    start = next(file.address_offsets(values["DT_STRTAB"]))
    return data[start : start + values["DT_STRSZ"]]
