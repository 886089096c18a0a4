"""Rates that their device can't have reached, as when a benchmark miscounts its work."""

from offbench.results.row import Row

MARK = "[past-peak]"  # in the note of such a row, from the program, which knows its device
# For rows that were stored with no mark: no single device comes near these.
_BEYOND_ANY_DEVICE = {"GB/s": 1e5, "GFLOP/s": 1e7}


def is_past_peak(row: Row) -> bool:
    if row.status != "ok" or row.value is None:
        return False
    most = _BEYOND_ANY_DEVICE.get(row.unit)
    return MARK in row.note or (most is not None and row.value > most * row.ranks)
