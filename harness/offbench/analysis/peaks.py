"""Rates that their device can't have reached, as when a benchmark miscounts its work."""

from collections.abc import Iterable, Iterator

from offbench.results.row import Row
from offbench.words import first_few, number

MARK = "[past-peak]"  # in the note of such a row, from the program, which knows its device
# For rows that were stored with no mark: no single device comes near these.
_BEYOND_ANY_DEVICE = {"GB/s": 1e5, "GFLOP/s": 1e7}
_MOST_NAMED = 3


def is_past_peak(row: Row) -> bool:
    if row.status != "ok" or row.value is None:
        return False
    most = _BEYOND_ANY_DEVICE.get(row.unit)
    return MARK in row.note or (most is not None and row.value > most * row.ranks)


def past_peak(rows: Iterable[Row]) -> Iterator[str]:
    """One sentence, if any of them is, with the highest rate of each benchmark."""
    highest: dict[str, tuple[float, str]] = {}
    for row in filter(is_past_peak, rows):
        highest[row.benchmark] = max(
            highest.get(row.benchmark, (0, "")), (row.value or 0, row.unit)
        )
    if named := [f"{name} at {number(rate)} {unit}" for name, (rate, unit) in highest.items()]:
        yield (
            "Far past the device's peak, and so not to be believed: "
            f"{first_few(named, _MOST_NAMED)}. Check the count of bytes or operations."
        )
