"""Scalars that a region sets in vain, since it has only a private copy.

A compiler drops such a write, so no run can show it. The runtime says which scalars a region gets
by value, and the source whether it sets one that is read only afterwards.
"""

import re
from collections.abc import Iterator

from offbench.binaries import directives
from offbench.binaries.directives import DIRECTIVE
from offbench.trace.check import suspects
from offbench.trace.check.runs import Run
from offbench.trace.records.layout import Sort
from offbench.trace.records.regions import Region

_LARGEST = 16  # bytes of a scalar
_NOT_CODE = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_NOT_FORTRAN = re.compile(r"""!(?!\$).*|"[^"\n]*"|'[^'\n]*'""")
_TOKEN = re.compile(r"#.*|[(){};]")
_END_OF_FUNCTION = re.compile(r"^}|^\s*(contains|end\s*(subroutine|function|program))\b", re.M)
_ASSIGNS = r"(?:[-+*/|&^]?=(?!=)|\+\+|--)"


def lost(run: Run) -> Iterator[tuple[str, Region]]:
    """Without the source, it counts if `update` fetches a mapped twin that no kernel can set."""
    for name, region in dict.fromkeys(_candidates(run)):
        parts = _parts(region)
        if _is_lost(name, *parts) if parts else name in _updated_in_vain(run):
            yield name, region


def _updated_in_vain(run: Run) -> set[str]:
    fetches = ((each.name, each.at("first_fetch")) for each in _unreached(run))
    return {name for name, region in fetches if region and region.construct == "update"}


def has_unread_source(run: Run) -> bool:
    """Whether a scalar was fetched that no kernel could reach, and no source says why."""
    found = (each.at("site") for each in _unreached(run))
    return any(not (at and directives.lines_from(at.source.file, at.source.line)) for at in found)


def _unreached(run: Run) -> Iterator[suspects.Sighting]:
    for each in suspects.of(run, Sort.OF_ARRAY):
        if each.it.bytes <= _LARGEST and each.it.fetches and not each.it.first_kernel:
            yield each


def _candidates(run: Run) -> Iterator[tuple[str, Region]]:
    """GCC names nothing, so there it is any name in a construct that mapped such a scalar."""
    for each in suspects.of(run, Sort.OF_VALUE):
        if (region := each.at("site")) and each.name.isidentifier():
            yield each.name, region
    for each in _unreached(run):
        if not (data := each.at("site")) or not data.is_gomp:
            continue
        directive = "".join(directives.lines_from(data.source.file, data.source.line)[:1])
        whole = directives.source_text(data.source.file)
        names = re.findall(r"(?<=[(:,])\s*([a-zA-Z_]\w*)\s*(?=[,)])", directive)
        for name in (name for name in names if not re.search(rf"\b{name}\s*[(\[]", whole)):
            for region in run.regions.longest_first():
                if region.construct == "target" and region.source.file == data.source.file:
                    yield name, region


def _parts(region: Region) -> tuple[str, str, str] | None:
    """Its directive, its code, and the rest of its function."""
    lines = directives.lines_from(region.source.file, region.source.line)
    if not lines:
        return None
    is_fortran = directives.is_fortran(region.source.file, "")
    code = (_NOT_FORTRAN if is_fortran else _NOT_CODE).sub(" ", "\n".join(lines[1:]))
    end = _end_in_fortran(lines[0], code) if is_fortran else _end_in_c(code)
    return lines[0], code[:end], _END_OF_FUNCTION.split(code[end:], maxsplit=1)[0]


def _end_in_c(code: str) -> int:
    depth = 0
    for token in _TOKEN.finditer(code):
        depth += (token[0] in "({") - (token[0] in ")}")
        if depth <= 0 and token[0] in ";}" and not re.match(r"\s*else\b", code[token.end() :]):
            return token.end()
    return 0


def _end_in_fortran(directive: str, code: str) -> int:
    if not re.search(r"\b(do|distribute|loop|simd)\b", directive):
        end = re.search(r"end\s*target\b", code)
        return end.end() if end else 0
    depth = 0
    for token in re.finditer(r"^\s*(?:\w+\s*:\s*)?(end\s*)?do\b", code, re.MULTILINE):
        depth += -1 if token[1] else 1
        if not depth:
            return token.end()
    return 0


def _is_lost(name: str, directive: str, code: str, rest: str) -> bool:
    """A variable that the region also reads, away from where it is set, is a temporary."""
    word = rf"(?<![\w.>%]){name}\b"
    is_private = re.search(rf"(?<!last)private\s*\([^)]*{word}", code)
    if is_private or re.search(rf"{word}|defaultmap", directive):
        return False
    lines = [line for line in code.split("\n") if not DIRECTIVE.match(line)]
    setting = re.compile(rf"(?:^|[{{}})]|\belse\b)\s*(?:{word}\s*{_ASSIGNS}|(?:\+\+|--){word})")
    sets = {number for number, line in enumerate(lines) if setting.search(line)}
    uses = {number for number, line in enumerate(lines) if re.search(word, line)}
    tests = {number - 1 for number in sets if re.match(r"\s*if\b", lines[number - 1])}
    if not sets or uses - sets - tests or any(_has_other_use(word, lines[n]) for n in sets):
        return False
    later = "\n".join(line for line in rest.split("\n") if not DIRECTIVE.match(line))
    first = re.search(rf"(&|\b(?!return|else|then)\w+\s+)?{word}(\s*=(?!=))?", later)
    return bool(first and not first[1] and not first[2])


def _has_other_use(word: str, line: str) -> bool:
    """In a later statement of the same line."""
    statements = [each for each in line.split(";") if re.search(word, each)]
    return not all(re.search(rf"{word}\s*{_ASSIGNS}|(\+\+|--){word}", each) for each in statements)
