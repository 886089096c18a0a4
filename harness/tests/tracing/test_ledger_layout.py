"""Python reads a ledger with the sizes, offsets and values that the library writes it with."""

import ctypes
import enum
import re

import support

from offbench.trace.records import layout


def comparisons():
    for name, value in vars(layout).items():
        if name.isupper() and isinstance(value, int):
            yield f"{name} == {value}"
        elif isinstance(value, enum.EnumMeta):
            yield from (f"{member.name} == {member.value}" for member in value)
        elif isinstance(value, type) and issubclass(value, ctypes.Structure):
            yield from of_struct(value)


def of_struct(struct):
    in_c = "struct" + re.sub("[A-Z]", r"_\g<0>", struct.__name__).lower().replace("_", " ", 1)
    in_c = "struct ledger" if issubclass(struct, layout.Head) else in_c
    if struct is not layout.Head:
        yield f"sizeof({in_c}) == {ctypes.sizeof(struct)}"
    for name, _ in struct._fields_:
        field = getattr(struct, name)
        yield f"offsetof({in_c}, {name}) == {field.offset}"
        yield f"sizeof((({in_c} *)0)->{name}) == {field.size}"


def test_the_structures_match_the_header():
    lines = [f'_Static_assert({each}, "");' for each in comparisons()]
    assert any("struct site, revived" in line for line in lines)
    assert any("HOST_SERIAL" in line for line in lines)
    source = "\n".join(["#include <stddef.h>", '#include "tools/trace/record/layout.h"', *lines])
    result = support.run("gcc", "-fsyntax-only", "-I.", "-xc", "-", input=source, cwd=support.ROOT)
    assert result.returncode == 0, result.stderr
