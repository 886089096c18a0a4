"""Each region of a user's file: its kernel's resources, and whether it can fill a GPU."""

from collections.abc import Iterator, Sequence
from typing import Any

from offbench.binaries import cubins, debug_info, kernel_names, kernels, parallelism, ptx
from offbench.binaries.debug_info import Location
from offbench.binaries.offload_code import OffloadCode
from offbench.doctor import advice
from offbench.report.content import Block, Items, Table
from offbench.words import bytes_text, joined


def of(code: OffloadCode, sm: int) -> Iterator[dict[str, Any]]:
    """GCC's files hold PTX, which has no registers until the driver assembles it."""
    path, places = code.file.path, _places(code)
    for kernel in code.kernels.asked:
        built = cubins.kernels(path, sm).get(kernel.symbol, cubins.CubinKernel())
        levels = parallelism.of(path, kernel.symbol, sm)
        is_openmp_ptx = code.family == "gcc" and levels.lanes is not None and not levels.is_openacc
        stack = ptx.private_data(path, kernel.symbol).size if is_openmp_ptx else built.stack_bytes
        place = places.get(kernel.symbol, Location("", None, kernel.line))
        said = advice.of(levels, place.file, place.line, kernel.function)
        yield {
            "file": path.name,
            "function": kernel.function,
            "line": place.line,
            "registers": built.registers,
            "stack_bytes": stack,
            "mode": built.mode,
            "advice": joined(*(each.fault for each in said), *(each.fix for each in said)) or None,
        }


def _places(code: OffloadCode) -> dict[str, Location]:
    """Those of GCC's kernels, whose names have no line."""
    symbols = kernels.gcc_kernels_at(code.file) if code.family == "gcc" else {}
    found = debug_info.locations(code.file.path, list(symbols), symbols)
    return {symbols[address]: place for address, place in found.items()}


def document(regions: Sequence[dict[str, Any]]) -> Iterator[Block]:
    def name(region: dict[str, Any]) -> str:
        line = region["line"] and f"(line {region['line']})"
        return joined(kernel_names.short(region["function"]), line)

    rows = [
        (
            name(each),
            str(each["registers"] or ""),
            "" if each["stack_bytes"] is None else bytes_text(each["stack_bytes"]),
            each["mode"] or "",
        )
        for each in regions
    ]
    if any(any(row[1:]) for row in rows):
        header = ("kernel", "registers", "stack", "mode")
        yield Table("", header, rows, numeric=header[1:3])
    advised = [(f"{name(each)}:", each["advice"]) for each in regions if each["advice"]]
    yield Items("Advice", advised)
