"""Numbers and lists as they are written for people."""

import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def number(value: float) -> str:
    """Three significant digits or more, with no exponent in the usual range."""
    return f"{value:,.0f}" if abs(value) >= 99.95 or not value else f"{value:#.3g}"


def figure_text(value: float) -> str:
    """Four significant digits at least, with no exponent at everyday sizes."""
    return f"{value:.0f}" if value == 0 or 999.9 < abs(value) < 1e9 else f"{value:#.4g}"


def ratio_text(value: float) -> str:
    return f"{value:.3f}" if 0.1 <= value < 10 else figure_text(value)


def percent(share: float) -> str:
    """Such as `88%`, `3.8%` or `0.04%`: a small share is never rounded to nothing."""
    if 0 < share < 0.0001:
        return "<0.01%"
    digits = 0 if share >= 0.0995 else 1 if share >= 0.001 else 2
    return f"{share:,.{digits}%}"


def share_text(share: float) -> str:
    """As `percent`, but `25×` in place of `2,500%`."""
    return f"{share:,.0f}×" if share >= 9.995 else percent(share)


def times_text(factor: float) -> str:
    """Such as `3.1 times` or `155 times`."""
    return f"{factor:,.{int(factor < 9.95)}f} times"


def bytes_text(count: float) -> str:
    """Such as `8 B` or `256 MiB`."""
    units = ("B", "KiB", "MiB", "GiB", "TiB")
    power = sum(count >= 1024**step for step in range(1, len(units)))
    return f"{count / 1024**power:.4g} {units[power]}"


def seconds_text(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3)):
        if seconds * scale >= 0.9995:
            return f"{number(seconds * scale)} {unit}"
    return f"{number(seconds * 1e6)} µs"


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def counted(count: int | str, noun: str) -> str:
    text = count if isinstance(count, str) else f"{count:,}"
    return f"{text} {noun}" + "s" * (text != "1")


def listed(items: Iterable[str]) -> str:
    """Such as `a, b and c`, each item once."""
    *first, last = list(dict.fromkeys(items)) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def first_few(items: Sequence[str], most: int, by: str = ", ") -> str:
    """Such as `a, b and 3 more`."""
    return by.join(items[:most]) + f" and {len(items) - most} more" * (len(items) > most)


def joined(*parts: str | None, by: str = " ") -> str:
    """The parts that are not empty."""
    return by.join(filter(None, parts))


def differing(lists: Iterable[Iterable[str]]) -> set[str]:
    """The words that some of the lists have, but not all."""
    sets = [set(words) for words in lists]
    return set.union(*sets) - set.intersection(*sets)


def printable(text: str) -> str:
    """Users' text, less the characters that would steer a terminal."""
    return text if text.isprintable() else _CONTROL.sub(" ", text)


def legible(text: str) -> str:
    """Stricter than `printable`: it also replaces the characters that XML can't hold."""
    return "".join(character if character.isprintable() else " " for character in text)
