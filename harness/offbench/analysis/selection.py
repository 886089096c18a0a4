"""Choosing cases and places by their columns, as `--only` and a fleet's limits do."""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from offbench.analysis.cases import PLACE_COLUMNS, Case, Place, collected
from offbench.analysis.sizes import short_size
from offbench.errors import UsageError
from offbench.results.row import Row

COLUMNS = (*Case._fields, *PLACE_COLUMNS)
# The ways in which `compare --by` divides one run into sides.
SPLITS: dict[str, Callable[[Place, Row], str]] = {
    "config": lambda place, _: place.config,
    "compiler": lambda place, _: place.compiler,
    "device": lambda place, _: place.short_label,
    "hostname": lambda place, _: place.hostname,
    "variant": lambda _, row: row.variant,
}


def _spellings(column: str, cell: str) -> list[str]:
    if column == "size":
        return [cell, short_size(cell)]
    return [cell, *cell.split()] if column == "params" else [cell]


@dataclass(frozen=True)
class Selection:
    """For each column, the patterns of which one must match. With none, it takes everything."""

    patterns: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __str__(self) -> str:
        return ",".join(f"{column}={','.join(own)}" for column, own in self.patterns.items())

    def _takes(self, cells: Iterable[tuple[str, object]], unknown: Sequence[str]) -> bool:
        return not self.patterns or all(
            cell in unknown
            or any(
                text == pattern or fnmatchcase(text, pattern)
                for text in _spellings(column, str(cell))
                for pattern in self.patterns[column]
            )
            for column, cell in cells
            if column in self.patterns
        )

    def takes_case(self, case: Case) -> bool:
        """A failure with no metric is taken unless a column that it does have rules it out."""
        return self._takes(zip(Case._fields, case, strict=True), () if case.metric else ("", "all"))

    def takes_place(self, place: Place) -> bool:
        """Likewise a failure with no kind of device."""
        return self._takes(place.columns.items(), () if place.kind else ("",))

    def in_places(self, located: Sequence[tuple[Place, Row]]) -> list[tuple[Place, Row]]:
        taken = set(filter(self.takes_place, {place for place, _ in located}))
        return [pair for pair in located if pair[0] in taken]

    def refusal(self) -> UsageError:
        return UsageError(
            f"no case matches --only {self}. Check the values against the CSV's columns."
        )


EVERYTHING = Selection()


def _pairs(argument: str) -> list[tuple[str, str]]:
    """A word with no `=` is one more value for the column before it."""
    pairs: list[tuple[str, str]] = []
    for word in argument.split(","):
        column, equals, value = map(str.strip, word.partition("="))
        if pairs and column and not equals:
            column, value = pairs[-1][0], column
        elif column not in COLUMNS or not equals:
            raise argparse.ArgumentTypeError(
                f"{word!r} is not COLUMN=VALUE with a column among {', '.join(COLUMNS)}"
            )
        pairs.append((column, value))
    return pairs


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only",
        type=_pairs,
        action="extend",
        metavar="COLUMN=VALUE,...",
        help="only these cases, such as benchmark=matmul,type=f64; * matches any text",
    )


def asked_for(args: argparse.Namespace) -> Selection:
    return Selection(collected(args.only or []))
