"""The line on which a function starts. For one that GCC outlined, that is its directive's.

addr2line gives the last line that an address has, which may be the first statement's.
"""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile


def of_starts(module: str, addresses: Collection[int]) -> dict[int, tuple[str, int]]:
    """The file and line of each address for which the module's own line table has them."""
    try:
        with Path(module).open("rb") as file:
            dwarf = ELFFile(file).get_dwarf_info(False, follow_links=False)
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
    is_from_one = table["version"] < 5
    home = unit.get_top_DIE().attributes["DW_AT_comp_dir"].value
    folders = [home] * is_from_one + list(table["include_directory"])
    for row in (entry.state for entry in table.get_entries()):
        if row and row.is_stmt and not row.end_sequence and row.address in addresses:
            file = table["file_entry"][row.file - is_from_one]
            path = Path(*map(os.fsdecode, (home, folders[file.dir_index], file.name)))
            yield row.address, (str(path), row.line)
