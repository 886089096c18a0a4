"""From a path to text: the size limit, and the encodings that spreadsheets write."""

import os
from pathlib import Path

import charset_normalizer

from offbench.errors import UsageError

MAX_BYTES = 256 << 20

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
NOT_TEXT = "Save a workbook's sheet as CSV in UTF-8, and unpack a compressed file."


def line_error(source: str, line: int, cause: str) -> UsageError:
    return UsageError(f"{source}, line {line}: {cause}")


def read_bytes(path: Path, limit: int) -> bytes | None:
    """None for a file that is larger than the limit."""
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            return None
        data = file.read(limit + 1)  # A pipe has no size.
    return data if len(data) <= limit else None


def read_text(path: Path) -> str:
    """The text of a result file in UTF-8, UTF-16, UTF-32 or Windows-1252."""
    try:
        data = read_bytes(path, MAX_BYTES)
    except OSError as error:
        raise UsageError(
            f"can't read {path}: {error.strerror}. Give a result CSV or a run folder."
        ) from error
    if data is None:
        raise UsageError(
            f"{path} is over the limit of {MAX_BYTES >> 20} MiB. "
            "Split it, for example by benchmark."
        )
    # The header decides. A compiler's message in a note can pass for another encoding.
    match = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=32, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise UsageError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. {NOT_TEXT}")
    return str(match)
