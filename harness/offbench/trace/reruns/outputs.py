"""Whether two launches gave the same results: in their exit codes, their output and their files.

Text is split into lines, and a line into its wording and its numbers. Lines of one wording form a
table. Launches with no setting, one of them slowed, show which of its columns are timings.
"""

import hashlib
import math
import re
import signal
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from offbench.analysis.cases import collected

_DEFAULT_TOLERANCE = 1e-6
_MOST_TEXT_BYTES = 8 << 20  # of one launch. Anything more must be the same byte for byte.
_UNSTEADY = 0.05  # A number that moves by more with no setting is a timing, or noise.
_MARGIN = 4  # One that moves by less may move this many times as far under a setting.
_NEAR_ZERO = (
    1e-6  # of a column's largest. Below that, a change counts as if of a number this large.
)
_MANY_DIGITS = 4  # No timing comes out the same to so many.
_WILD_CODES = (None, -signal.SIGSEGV, -signal.SIGBUS)
_SHOWN = 100  # characters of a line

_STAMP = re.compile(r"\b\d\d?:\d\d:\d\d(\.\d+)?|\b\d{4}-\d\d-\d\dT?|\b0x[0-9a-f]{9,12}\b")
_NUMBER = re.compile(
    r"((?:[-+]|(?<![\w.]))(?:\d{1,3}(?:,\d{3})+(?![\d,])|\d+|(?=\.\d))(?:\.\d*)?(?:[eEdD][-+]?\d+)?)"
)
_TIME_UNIT = re.compile(r"^\s*([nuµm]?s|(milli|micro|nano|m|u)?sec(ond)?s?|min(ute)?s?)\b")
_RATE_UNIT = re.compile(r"\s*\w*(/s(ec)?|flops|lups)\b", re.IGNORECASE)
_TIME_LABEL = re.compile(r"time|elapsed|wall|clock|took|duration|sec|/s\b|\bpid\b", re.IGNORECASE)

_Key = tuple[str, tuple[str, ...]]  # where a line is, and the text around its numbers


class _Line(NamedTuple):
    text: str
    numbers: Sequence[str]


@dataclass(frozen=True)
class Output:
    """`contents` has text, or a hash. Files are grouped by their names without the digits."""

    code: int | None
    contents: Mapping[str, Sequence[bytes | str]]
    is_parallel: bool  # Several processes wrote it, in any order.

    @cached_property
    def tables(self) -> dict[_Key, list[_Line]]:
        found = collected(
            ((name, wording), line)
            for name, parts in self.contents.items()
            for part in parts
            for wording, line in _lines(part)
        )
        for lines in found.values() if self.is_parallel else ():
            lines.sort(key=lambda line: list(map(_value, line.numbers)))
        return found


def _lines(part: bytes | str) -> Iterator[tuple[tuple[str, ...], _Line]]:
    if isinstance(part, str):
        yield ("\0", part), _Line("its contents", [])
        return
    for text in filter(None, map(str.strip, part.decode(errors="backslashreplace").splitlines())):
        pieces = _NUMBER.split(_STAMP.sub("", text))
        wording = [" ".join(each.split()) for each in pieces[::2]]
        wording[1:] = [_TIME_UNIT.sub("s", each) for each in wording[1:]]
        yield tuple(wording), _Line(text[:_SHOWN], pieces[1::2])


def _value(number: str) -> float:
    return float(number.replace(",", "").lower().replace("d", "e"))


def _is_whole(number: str) -> bool:
    return number.lstrip("+-").replace(",", "").isdecimal()


def read(code: int | None, files: Mapping[str, Path], *, is_parallel: bool) -> Output:
    """`files` are by the names that messages give them."""
    room, parts = _MOST_TEXT_BYTES, list[tuple[str, bytes | str]]()
    for name, path in files.items():
        part: bytes | str = "no file"
        if path.is_file():
            with path.open("rb") as file:
                part = file.read(room + 1)
                if len(part) > room or b"\0" in part:
                    file.seek(0)
                    part = hashlib.file_digest(file, "sha256").hexdigest()
        room -= len(part) * isinstance(part, bytes)
        parts.append((re.sub(r"\d+", "#", name), part))
    return Output(code, collected(parts), is_parallel)


def telling_delay_ns(seconds: float, calls: float) -> int:
    """For each construct of the slowed launch: a quarter of the program's time in all."""
    return int(seconds * 1e9 / 4 / max(calls, 1)) + 1


def _change(numbers: Sequence[str], least: float) -> float:
    if len(set(numbers)) == 1:
        return 0
    values = list(map(_value, numbers))
    change = (max(values) - min(values)) / (max(*map(abs, values), least) or 1)
    is_hidden = all(map(_is_whole, numbers)) and len({int(n.replace(",", "")) for n in numbers}) > 1
    return 1 if math.isnan(change) else max(change, 1e-17 * is_hidden)  # by a float's rounding


def _reads_as_timing(wording: Sequence[str], column: int) -> bool:
    label, unit = wording[column], wording[column + 1]
    label = _RATE_UNIT.sub("", label, count=1) if column and _RATE_UNIT.match(label) else label
    return bool(_TIME_LABEL.search(label) or _TIME_UNIT.match(unit) or _RATE_UNIT.match(unit))


class _Column(NamedTuple):
    position: int
    least: float
    own_change: float  # among the launches with no setting


class Agreement:
    """What the launches with no setting have in common. `ignored` has examples of the rest."""

    def __init__(self, references: Sequence[Output], tolerance: float | None) -> None:
        self._first, self._tolerance = references[0], tolerance
        self._columns: dict[_Key, list[_Column]] = {}
        self.ignored: list[str] = []
        self.unsteady_file = ""  # one that can't be read as text, and differs by itself
        uses = Counter(key for each in references for key in each.tables)
        self._known = set(uses)
        # A line with a random word has a new wording in each launch.
        self._new_wordings = Counter[str]()
        for each in references:
            self._new_wordings |= Counter(key[0] for key in each.tables if uses[key] == 1)
        for key in uses:
            tables = [each.tables.get(key, []) for each in references]
            if len(set(map(len, tables))) == 1:
                self._columns[key] = list(self._steady_columns(key, tables))
            elif key[1][0] == "\0":
                self.unsteady_file = key[0]
            else:
                self.ignored.append(max(tables, key=len)[0].text)

    def _steady_columns(self, key: _Key, tables: Sequence[Sequence[_Line]]) -> Iterator[_Column]:
        for index in range(len(tables[0][0].numbers)):
            cells = [[line.numbers[index] for line in lines] for lines in zip(*tables, strict=True)]
            least = _NEAR_ZERO * max(abs(_value(cell[0])) for cell in cells)
            change = max(_change(cell, least) for cell in cells)
            digits = max(len(re.sub(r"[eEdD].*|\D", "", cell[0]).strip("0")) for cell in cells)
            if _reads_as_timing(key[1], index) and (change > 1e-9 or digits < _MANY_DIGITS):
                continue
            if change > _UNSTEADY:
                self.ignored.append(tables[0][0].text)
            else:
                yield _Column(index, least, change)

    @property
    def may_have_results(self) -> bool:
        """A guess from its looks: it wrote a file, or printed a fraction that is compared."""
        tables = self._first.tables
        return len(self._first.contents) > 2 or any(
            not _is_whole(line.numbers[column.position])
            for key, columns in self._columns.items()
            for column in columns
            for line in tables[key]
        )

    def doubt(self, empty: Output | None) -> str:
        """Why an agreement would prove nothing. `empty` is from a launch in which no kernel ran."""
        if self.unsteady_file:
            return f"{self.unsteady_file} differs from launch to launch by itself"
        is_telling = empty and empty.code not in _WILD_CODES
        if self.difference(empty) if empty and is_telling else self.may_have_results:
            return ""
        return "timings aside, its output and files show nothing that its kernels compute"

    def difference(self, other: Output) -> str:
        """The first, or nothing."""
        if other.code != self._first.code:
            return f"its exit code was {other.code}"
        new = [key for key in other.tables if key not in self._known]
        surplus = Counter(name for name, _ in new) - self._new_wordings
        for key in (key for key in new if key[0] in surplus):
            is_text = key[1][0] != "\0"
            return (
                f"{key[0]} had `{other.tables[key][0].text}`" if is_text else f"{key[0]} differed"
            )
        for key, columns in self._columns.items():
            ours, theirs = self._first.tables[key], other.tables.get(key, [])
            if len(ours) != len(theirs):
                return (
                    f"{key[0]} had {len(theirs):,} lines like `{ours[0].text}`, not {len(ours):,}"
                )
            for a, b in zip(ours, theirs, strict=True):
                if change := max((self._excess(column, a, b) for column in columns), default=0):
                    return f"{key[0]} had `{b.text}` for `{a.text}`, a change of {change:.2g}"
        return ""

    def _excess(self, column: _Column, ours: _Line, theirs: _Line) -> float:
        """The change, if it is more than is allowed."""
        pair = ours.numbers[column.position], theirs.numbers[column.position]
        tolerance = self._tolerance
        if tolerance is None:
            tolerance = 0 if all(map(_is_whole, pair)) else _DEFAULT_TOLERANCE
        change = _change(pair, column.least)
        return change if change > max(tolerance, _MARGIN * column.own_change) else 0
