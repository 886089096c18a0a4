"""A case's kernel in bench/, and the program of one file that repeats the case."""

import re
from pathlib import Path

from offbench import project
from offbench.results.row import Row

_HEADER = "offbench_kernel.h"
_INCLUDE = f'#include "{_HEADER}"\n'
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


def _params(row: Row) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("=") for word in row.params.split())}


def is_copyable(file: Path) -> bool:
    return re.findall(r'#include ".*\n', file.read_text()) == [_INCLUDE]


def files_of(row: Row, *, is_gcc: bool) -> list[Path]:
    """The one file of a kernel that stands alone, or else all that have the variant's name."""
    if not (_NAME.fullmatch(row.benchmark) and _NAME.fullmatch(row.variant)):
        return []
    stem = row.variant.replace("-", "_")
    found = sorted((project.ROOT / "bench" / row.benchmark / "variants").glob(f"{stem}*.c"))
    named = {file.stem: file for file in found if f"{file.stem}_".startswith(f"{stem}_")}
    stems = [*(f"{stem}_{value}" for value in _params(row).values()), stem]
    wanted = (each + suffix for each in stems for suffix in ("_gcc", "")[not is_gcc :])
    best = next((named[each] for each in wanted if each in named), None)
    if best and is_copyable(best):
        return [best]
    return [file for name, file in named.items() if is_gcc or not name.endswith("_gcc")]


def bits_of(row: Row) -> int:
    return 32 if row.type == "f32" else 64


def _header_for_any_program() -> str:
    text = (project.ROOT / "common" / _HEADER).read_text()
    return text[text.index("#if defined(REAL_BITS)") : text.rindex("#endif\n#endif")]


def reproducer(file: Path, row: Row) -> str:
    """Empty where the kernel, or the case's input, can't do without the suite."""
    main, params = file.parents[1] / "alone" / "main.c", _params(row)
    columns = params.pop("columns", "1")
    skewed = params.pop("keys", "") == "skewed" or params.get("rows") in ("skewed", "power-law")
    is_known = params.keys() <= {"rows", "operation"}
    has_numbers = re.fullmatch(r"[0-9]+(x[0-9]+){0,2} [0-9]+", f"{row.size} {columns}")
    if not (main.exists() and is_copyable(file) and is_known and has_numbers):
        return ""
    kernel = file.read_text()
    (called,) = re.findall(r"^KERNEL\((\w+),", kernel, re.MULTILINE)
    macros = [f"REAL_BITS {bits_of(row)}", f"SIZES {row.size.replace('x', ', ')}"]
    macros += [f"CALLED {called}", f"COLUMNS {columns}", *["IS_SKEWED"] * skewed]
    macros += [f"IS_{word.upper()}" for word in file.stem.split("_")]
    parts = (
        "/* Build it with -O3, your offload flags and -lm. It prints a checked time. */",
        "#include <omp.h>\n#include <stdint.h>\n",
        *(f"#define {macro}" for macro in macros),
        "",
        _header_for_any_program(),
        kernel.replace(_INCLUDE, ""),
        (project.ROOT / "common" / "alone" / "alone.h").read_text(),
        main.read_text(),
    )
    return "\n".join(parts)
