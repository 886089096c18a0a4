"""`compare --explain`: for each changed case, a folder with what a bug report needs."""

import difflib
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from offbench.analysis.cases import case_label, grouped
from offbench.analysis.series import Series
from offbench.compare import device_code, kernel_source
from offbench.compare.cases import CHANGES, Comparison, Result, Side
from offbench.compare.device_code import DeviceCode
from offbench.compare.text import in_one_line
from offbench.errors import UsageError
from offbench.words import counted, joined, legible

_LONGEST_NAME = 120


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"--explain {folder}: that is not an empty folder. Name a new one.")


def _facts(side: Side, series: Series, code: DeviceCode) -> Iterator[str]:
    row = series.rows[0]
    again = ["offbench", "run", "--config", row.config, "--device", row.device]
    again += ["--program", row.benchmark, "--variant", row.variant, "--size", row.size]
    facts = {
        "Config": row.config,
        "Compiler": row.compiler_version or row.compiler,
        "Assembler": side.assemblers.get(row.config, ""),
        "Flags": row.flags,
        "Device": joined(row.device_name, row.hostname, by=" on "),
        "To run it": shlex.join(again),
        "No PTX": code.lack,
    }
    return (f"  {name}: {value}" for name, value in facts.items() if value)


def _write_side(folder: Path, series: Series) -> tuple[DeviceCode, str]:
    """Returns its device code and its reproducer."""
    row, is_gcc = series.rows[0], series.place.is_gcc
    if not (sources := kernel_source.files_of(row, is_gcc=is_gcc)):
        return DeviceCode(lack="bench/ has no kernel file of this variant's name"), ""
    folder.mkdir()
    for source in sources:
        shutil.copyfile(source, folder / source.name)
    code = device_code.of(row, sources, is_gcc=is_gcc)
    for name, text in (("kernel.ptx", code.ptx), ("remarks.txt", code.remarks)):
        if text:
            (folder / name).write_text(text, encoding="utf-8")
    return code, kernel_source.reproducer(sources[0], row)


def _write_difference(folder: Path, base: str, other: str) -> Iterator[str]:
    """Gives the lines that sum it up."""
    lines = base.splitlines(keepends=True), other.splitlines(keepends=True)
    difference = difflib.unified_diff(*lines, "base/kernel.ptx", "other/kernel.ptx")
    (folder / "ptx.diff").write_text("".join(difference), encoding="utf-8")
    yield "Instructions in the PTX, from base to other:"
    before, after = device_code.counts(base), device_code.counts(other)
    yield from (f"  {kind}: {before[kind]} to {after[kind]}" for kind in before)


def _write_case(folder: Path, comparison: Comparison, metrics: Sequence[Result]) -> None:
    folder.mkdir()
    lines = [case_label(metrics[0].case), *(f"  {r.case.metric} {in_one_line(r)}" for r in metrics)]
    ptx, programs = [], []
    sides = (comparison.base, comparison.other)
    for name, side, series in zip(("base", "other"), sides, metrics[0].sides, strict=True):
        code, program = _write_side(folder / name, series)
        lines += ["", f"{name.title()}: {side.name}", *_facts(side, series, code)]
        ptx.append(code.ptx)
        programs.append(program)
    if all(ptx):
        lines += ["", *_write_difference(folder, *ptx)]
    if programs[1]:
        (folder / "reproducer.c").write_text(programs[1], encoding="utf-8")
    if programs[0] not in ("", programs[1]):
        (folder / "reproducer-base.c").write_text(programs[0], encoding="utf-8")
    text = "".join(f"{legible(line)}\n" for line in lines)
    (folder / "README.txt").write_text(text, encoding="utf-8")


def write(folder: Path, comparisons: Sequence[Comparison]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    for comparison in comparisons:
        results = (r for r in comparison.results if not r.shows_machine)
        changed = (r for r in results if r.verdict in (*CHANGES, "broke", "fixed"))
        for metrics in grouped(changed, lambda result: result.experiment).values():
            count += 1
            name = re.sub(r"[^\w=]+", "-", case_label(metrics[0].case), flags=re.ASCII)
            _write_case(folder / f"{count}-{name[:_LONGEST_NAME]}", comparison, metrics)
    print(f"offbench compare: {folder} explains {counted(count, 'changed case')}.", file=sys.stderr)
