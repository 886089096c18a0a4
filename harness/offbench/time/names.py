"""A name for each region that outlasts shifted lines and another compiler, such as `solve#2`."""

import functools
import re
from collections.abc import Collection
from pathlib import Path

from offbench.analysis.cases import grouped
from offbench.binaries import elf, kernel_names, kernels
from offbench.time.samples import Identity, is_kernel

# A kernel's symbol, less its place in its function, is the same for all of that function's kernels.
_PLACE = re.compile(r"_l(\d+)(?:_(\d+))?$|[.$]_omp_fn[.$](\d+)")
_CONSTRUCTS = {"data end": "exit", "omp_target_alloc": "alloc"}


def of(regions: Collection[Identity]) -> dict[Identity, str]:
    """For those of one program. Functions of one name are told apart by parameters or files."""
    functions = grouped(regions, _function_of)
    names: dict[Identity, str] = {}
    for short, alike in grouped(functions.values(), _short_name).items():
        spellings = (
            [short for _ in alike],
            [own[0].source.function for own in alike],
            [f"{Path(own[0].source.file or own[0].module).name}:{short}" for own in alike],
            [f"{short}~{number}" for number in range(1, len(alike) + 1)],
        )
        distinct = next(each for each in spellings if len(set(each)) == len(alike))
        for function, own in zip(distinct, alike, strict=True):
            names |= {region: function + suffix for region, suffix in _ordinals(own).items()}
    return names


def _function_of(region: Identity) -> object:
    if is_kernel(region.construct):
        return region.module, _PLACE.sub("", region.symbol) or region.source.function
    return region.construct, region.module, region.source.file, region.source.function


def _short_name(own: list[Identity]) -> str:
    """A data construct's has the construct, so it meets no kernel's."""
    first = own[0]
    if first.construct == "outside":
        return "outside"
    name = kernel_names.short(first.source.function)
    construct = _CONSTRUCTS.get(first.construct, first.construct.removeprefix("omp_target_"))
    return name if is_kernel(first.construct) else f"{name}:{construct}"


def _place(symbol: str) -> tuple[int, ...]:
    match = _PLACE.search(symbol)
    return tuple(int(number or 0) for number in match.groups()) if match else ()


def _ordinals(own: list[Identity]) -> dict[Identity, str]:
    """A kernel's counts those that never ran too, so that it does not depend on the input."""
    first = own[0]
    if first.construct == "outside":
        return {first: ""}
    if not all(_place(region.symbol) for region in own):
        ordered = sorted(own, key=lambda region: (region.source.line or 0, region.offset))
        return {region: f"#{number}" for number, region in enumerate(ordered, 1)}
    stem = _PLACE.sub("", first.symbol)
    siblings = {symbol for symbol in _kernels_in(first.module) if _PLACE.sub("", symbol) == stem}
    order = sorted(siblings | {region.symbol for region in own}, key=_place)
    return {region: f"#{order.index(region.symbol) + 1}" for region in own}


@functools.cache
def _kernels_in(module: str) -> set[str]:
    if not (file := elf.read_or_none(Path(module))):
        return set()
    of_llvm = kernels.of_llvm(file, launches=True)
    found = {kernel.symbol for kernel in (*of_llvm.asked, *of_llvm.host_only)}
    return found or set(kernels.gcc_kernels_at(file).values())
