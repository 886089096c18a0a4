"""Finding the errors in what compilers, linkers and make print."""

import re
from collections.abc import Iterable, Iterator

_ERROR = re.compile(
    r"\berror\s*[:#]|\bfatal\s*:|\*\*\*|undefined reference|multiple definition"
    r"|unresolved symbol|ld: cannot |^NVC\S*-[SF]-",
    re.IGNORECASE,
)
_PLACE_ALONE = re.compile(r"\S.*:\d+:\d+:$")  # gfortran gives it some lines ahead of the error.


def errors(lines: Iterable[str]) -> Iterator[str]:
    place = ""
    for line in lines:
        if _PLACE_ALONE.match(line):
            place = line.strip()
        elif _ERROR.search(line):
            yield f"{place} {line}".strip()
            place = ""
