"""A case's kernel in bench/, and the program of one file that repeats the case."""

import re
from collections.abc import Sequence
from pathlib import Path

from offbench import project
from offbench.results.row import Row

_COMMON = project.ROOT / "common"
_HEADER = "offbench_kernel.h"
_INCLUDE = f'#include "{_HEADER}"\n'
_GEOMETRY = """
/* As in the suite. LLVM and GCC take 0 as no clause, but compile the kernel for any number. */
__attribute__((weak)) int any_number = 0;
#define SUITE_GEOMETRY num_teams(any_number) SUITE_THREAD_LIMIT
#define SUITE_THREAD_LIMIT thread_limit(any_number)
"""
_COMPANY = """
/* These, and the kernels below, are never called. As in the suite, where there are eight
 * reductions, they share the runtime's code with the one above. */
#define OTHER_REDUCTION(number)                                                  \\
    double other_##number(int n, const double *x) {                              \\
        double sum = 0;                                                          \\
        _Pragma("omp target teams distribute parallel for reduction(+ : sum)")   \\
        for (int i = 0; i < n; i++) sum += x[i];                                 \\
        return sum;                                                              \\
    }
OTHER_REDUCTION(1) OTHER_REDUCTION(2) OTHER_REDUCTION(3) OTHER_REDUCTION(4) OTHER_REDUCTION(5)
"""
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


def _params(row: Row) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("=") for word in row.params.split())}


def is_copyable(file: Path) -> bool:
    return re.findall(r'#include ".*\n', file.read_text()) == [_INCLUDE]


def kernel_named(variant: str, source: str) -> str:
    """The source's kernel that has the variant's own name, as a feature's does, or nothing."""
    name = variant.replace("-", "_")
    return name if f"\nKERNEL({name}," in source else ""


def files_of(row: Row, *, is_gcc: bool) -> list[Path]:
    """The one file of a kernel that stands alone, or else all that have the variant's name."""
    if not (_NAME.fullmatch(row.benchmark) and _NAME.fullmatch(row.variant)):
        return []
    stem = row.variant.replace("-", "_")
    found = sorted((project.ROOT / "bench" / row.benchmark / "variants").glob("*.c"))
    if defining := [file for file in found if kernel_named(row.variant, file.read_text())]:
        return defining
    named = {file.stem: file for file in found if f"{file.stem}_".startswith(f"{stem}_")}
    stems = [*(f"{stem}_{value}" for value in _params(row).values()), stem]
    wanted = (each + suffix for each in stems for suffix in ("_gcc", "")[not is_gcc :])
    best = next((named[each] for each in wanted if each in named), None)
    if best and is_copyable(best):
        return [best]
    return [file for name, file in named.items() if is_gcc or not name.endswith("_gcc")]


def with_callees(files: Sequence[Path]) -> list[Path]:
    callees = (file.parents[1] / "callees" / file.name for file in files)
    return [*files, *filter(Path.exists, callees)]


def bits_of(row: Row) -> int:
    return 32 if row.type == "f32" else 64


def _header_for_any_program() -> str:
    text = (_COMMON / _HEADER).read_text()
    text = text[text.index("#if defined(REAL_BITS)") : text.rindex("#endif\n#endif")]
    return text.replace("#define SUITE_GEOMETRY\n#define SUITE_THREAD_LIMIT\n", _GEOMETRY)


def _company(file: Path) -> list[str]:
    """Under Clang 21, a reduction is the slower for each other one in its program."""
    others = [other.read_text() for other in sorted(file.parent.glob("plain*.c")) if other != file]
    return [_COMPANY, *others] if others and file.stem.startswith("plain") else []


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
    first = re.findall(r"^KERNEL\((\w+),", kernel, re.MULTILINE)[0]
    macros = [f"SIZES {row.size.replace('x', ', ')}"]
    macros += [f"CALLED {kernel_named(row.variant, kernel) or first}", f"COLUMNS {columns}"]
    macros += [f"IS_{word.upper()}" for word in file.stem.split("_") + ["skewed"] * skewed]
    on_host = re.findall(r"^ON_HOST\((\w+_(\w+)),", kernel, re.MULTILINE)
    macros += [f"{role.upper()} {name}" for name, role in on_host]
    head = f"#include <omp.h>\n#include <stdint.h>\n\n#define REAL_BITS {bits_of(row)}\n"
    body = [kernel, *_company(file), "".join(f"#define {macro}\n" for macro in macros)]
    body += [(_COMMON / "alone" / "alone.h").read_text(), main.read_text()]
    how = "Build it with -O3, your offload flags, -lm and -ldl. It prints a checked time."
    for callee in with_callees([file])[1:]:
        how += (
            "\n * First compile it with -DCALLEE -c, and link that object, or a library of it, too."
        )
        body = ["#ifdef CALLEE", callee.read_text(), "#else", *body, "#endif\n"]
    return "\n".join([f"/* {how} */", head, _header_for_any_program(), *body]).replace(_INCLUDE, "")
