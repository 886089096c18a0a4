"""Reading a TOML file that a user wrote."""

from pathlib import Path
from typing import Any

from offbench.errors import UsageError
from offbench.results.files import read_bytes

MAX_BYTES = 1 << 20


def read(path: Path, origin: str, advice: str = "") -> str:
    try:
        data = read_bytes(path, MAX_BYTES)
        if data is None:
            raise UsageError(f"{origin} is larger than the limit of {MAX_BYTES >> 20} MiB.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{origin}: {error.strerror}. {advice}".strip()) from None
    except UnicodeError:
        raise UsageError(f"{origin} is not UTF-8 text, as a TOML file must be.") from None


def parse(text: str, origin: str) -> dict[str, Any]:
    import tomli  # tomllib is an older copy of it, which takes minutes over a very deep key.

    try:
        return tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{origin} is not valid TOML: {error}") from None
