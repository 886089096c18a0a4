"""Reading a TOML file that a user wrote, within limits on its size and depth."""

import re
import tomllib
from pathlib import Path
from typing import Any

from offbench.errors import UsageError

MAX_FILE_BYTES = 1 << 20
MAX_DEPTH = 16

# The time that tomllib takes grows with the square of a key's parts, so they are counted first.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{{MAX_DEPTH},}}+", re.MULTILINE)


def read(path: Path, origin: str, advice: str = "") -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise UsageError(f"{origin} is larger than the limit of 1 MiB.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{origin}: {error.strerror}. {advice}".strip()) from None
    except UnicodeError:
        raise UsageError(f"{origin} is not UTF-8 text, as a TOML file must be.") from None


def _depth(value: object) -> int:
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(_depth, inner), default=0) if isinstance(inner, list) else 0


def _too_deep(origin: str, depth: object) -> UsageError:
    return UsageError(
        f"{origin} has keys or lists {depth} levels deep, and the limit is {MAX_DEPTH}. "
        "No key needs so many."
    )


def parse(text: str, origin: str) -> dict[str, Any]:
    if key := _DEEP_KEY.search(text):
        raise _too_deep(origin, f"{len(re.findall(_KEY_PART, key[0])) + 1:,}")
    try:
        document = tomllib.loads(text)
        depth = _depth(document)
    except ValueError as error:
        raise UsageError(f"{origin} is not valid TOML: {error}") from None
    except RecursionError:
        raise _too_deep(origin, "hundreds of") from None
    if depth > MAX_DEPTH:
        raise _too_deep(origin, depth)
    return document
