"""The function, source file and line of an address, from a file's symbols and line tables."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from offbench.binaries import elf


class Location(NamedTuple):
    """With debugging information, `symbol` may be of a function that was inlined."""

    symbol: str
    file: str | None
    line: int | None


def locations(
    path: Path, addresses: Sequence[int], function_starts: Collection[int] = ()
) -> dict[int, Location]:
    """Those of the addresses that addr2line finds in a function.

    Where a function starts, addr2line may give the line of its first statement. So the addresses
    in `function_starts` get the first line that they have, which for a function that GCC outlined
    is the directive's.
    """
    answers = _addr2line(path, addresses)
    first_lines = _first_lines(path, function_starts) if function_starts and answers else {}
    found = {}
    for address, (symbol, where) in zip(addresses, answers, strict=False):
        known = re.match(r"(.+):([1-9]\d*)", where)
        file, line = first_lines.get(address, (known[1], int(known[2])) if known else (None, None))
        if symbol != "??":
            found[address] = Location(symbol, file, line)
    return found


def _addr2line(path: Path, addresses: Sequence[int]) -> list[tuple[str, str]]:
    if not addresses or not shutil.which("addr2line") or not path.is_file():
        return []
    asked = "".join(f"{address:#x}\n" for address in addresses).encode()
    command = ["addr2line", "--functions", "--exe", str(path)]
    answer = subprocess.run(command, input=asked, capture_output=True, check=False).stdout
    said = os.fsdecode(answer).splitlines()
    return list(zip(said[::2], said[1::2], strict=False))


def _first_lines(path: Path, addresses: Collection[int]) -> dict[int, tuple[str, int]]:
    try:
        dwarf = elf.read(path).parser.get_dwarf_info(False, follow_links=False)
        ranges = dwarf.get_aranges()
        units = set(map(ranges.cu_offset_at_addr, addresses)) if ranges else set()
        known = (dwarf.get_CU_at(at) for at in units if at is not None)
        rows = [row for unit in known for row in _rows(dwarf, unit, addresses)]
    except Exception:  # On damaged input, pyelftools raises errors of every kind.
        return {}
    return dict(reversed(rows))


def _rows(
    dwarf: Any, unit: Any, addresses: Collection[int]
) -> Iterator[tuple[int, tuple[str, int]]]:
    table = dwarf.line_program_for_CU(unit)
    counts_from_one = table["version"] < 5
    home = unit.get_top_DIE().attributes["DW_AT_comp_dir"].value
    folders = [home] * counts_from_one + list(table["include_directory"])
    for row in (entry.state for entry in table.get_entries()):
        if row and row.is_stmt and not row.end_sequence and row.address in addresses:
            file = table["file_entry"][row.file - counts_from_one]
            path = Path(*map(os.fsdecode, (home, folders[file.dir_index], file.name)))
            yield row.address, (str(path), row.line)
