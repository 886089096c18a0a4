"""The directives of a region, read from the source file that a program's line tables name."""

import functools
import itertools
import re
from pathlib import Path

_MOST_BYTES = 16 << 20
_SENTINEL = r"\s*(?:#\s*pragma\s+|[!c*]\$)(?:omp|acc)\b"
DIRECTIVE = re.compile(rf"{_SENTINEL}(.*)")
_END = re.compile(
    rf"}}|\s*end\s*(?:subroutine|function|program)|{_SENTINEL}\s*(?:end\s*)?(?:target|kernels)\b"
)
_CONTINUED = re.compile(r"\\\s*\n|&\s*\n(?:\s*!\$(?:omp|acc))?\s*&?")
_FORTRAN = re.compile(r"\.f(\d\d|or|pp)?", re.IGNORECASE)


@functools.lru_cache(maxsize=64)
def _read(file: str | None) -> str:
    try:
        path = Path(file or "")
        is_readable = path.is_file() and path.stat().st_size <= _MOST_BYTES
        return path.read_text(errors="replace") if is_readable else ""
    except OSError:
        return ""


def source_text(file: str | None) -> str:
    """Empty for a file that can't be read. Fortran's is in small letters."""
    return _read(file).lower() if is_fortran(file, "") else _read(file)


def lines_from(file: str | None, line: int | None) -> list[str]:
    """From the start of a directive, with continued lines joined. Nothing if there is no directive
    there, as in a macro."""
    lines = source_text(file).split("\n")
    start = (line or 0) - 1
    while 0 < start < len(lines) and lines[start - 1].rstrip().endswith(("\\", "&")):
        start -= 1
    joined = _CONTINUED.sub(" ", "\n".join(lines[start:])).split("\n")
    return joined if start >= 0 and DIRECTIVE.match(joined[0]) else []


def region_lines(file: str | None, line: int | None) -> list[str]:
    """From a region's directive to the next region or the end of its function."""
    lines = lines_from(file, line)
    return [*lines[:1], *itertools.takewhile(lambda text: not _END.match(text), lines[1:])]


def text_of(file: str | None, line: int | None) -> str:
    """A region and what follows it closely, or else its whole file."""
    return "\n".join(region_lines(file, line)) or source_text(file)


def words_of(file: str | None, line: int | None) -> set[str] | None:
    """Of a region's directive and of those within it. None if they can't be read."""
    said = [match[1] for match in map(DIRECTIVE.match, region_lines(file, line)) if match]
    return set(re.findall(r"\w+", re.sub(r"(//|/\*|!).*", "", "\n".join(said)))) or None


def is_fortran(file: str | None, function: str) -> bool:
    return bool(_FORTRAN.fullmatch(Path(file or "").suffix) or re.search("^MAIN__|_MOD_", function))
