"""What the rows say of how a case was measured, and of its kernel, where the sides differ."""

from collections.abc import Callable, Iterator, Sequence

from offbench.analysis.series import Series
from offbench.results.row import Row
from offbench.words import counted, joined, listed

Pairs = Sequence[tuple[Series, Series]]

_RESOURCES = {
    "registers": "registers",
    "team_bytes": "team bytes",
    "stack_bytes": "stack bytes",
    "kernel_mode": "mode",
}
_METHODS: dict[str, Callable[[Row], bool]] = {
    "bound to a CPU": lambda row: row.cpu is not None,
    "sampled in turns with a control": lambda row: bool(row.control),
}
_DISTURBANCES: dict[str, Callable[[Row], bool]] = {
    "was throttled": lambda row: row.throttled not in ("", "no"),
    "had other processes": lambda row: bool(row.other_processes),
}


def kernel_change(base: Row, other: Row) -> str:
    """Such as `registers 64 to 255, mode spmd to generic`. What a side lacks is left out."""
    values = ((label, getattr(base, c), getattr(other, c)) for c, label in _RESOURCES.items())
    changed = (f"{name} {a} to {b}" for name, a, b in values if a != b and not {a, b} & {None, ""})
    return joined(*changed, by=", ")


def method_caution(pairs: Pairs) -> str:
    found = []
    for method, holds in _METHODS.items():
        used = [tuple(any(map(holds, side.rows)) for side in pair) for pair in pairs]
        for side, pattern in (("base", (True, False)), ("other", (False, True))):
            if count := used.count(pattern):
                found.append(f"only the {side} was {method} in {counted(count, 'case')}")
    if not found:
        return ""
    return f"The method differs, which can move a figure by itself: {listed(found)}."


def disturbances(pairs: Pairs) -> Iterator[str]:
    for what, holds in _DISTURBANCES.items():
        base, other = (sum(any(map(holds, pair[side].rows)) for pair in pairs) for side in (0, 1))
        if base or other:
            yield f"The GPU {what} in {counted(base, 'case')} of the base and {other} of the other."
