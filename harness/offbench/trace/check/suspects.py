"""What a run saw of each array and pointer, with names and places."""

from collections.abc import Iterator
from dataclasses import dataclass

from offbench.trace.check.runs import Run
from offbench.trace.records.layout import Sort, Suspect
from offbench.trace.records.ledger import Ledger, text
from offbench.trace.records.regions import Region, name_of
from offbench.words import bytes_text


@dataclass(frozen=True)
class Sighting:
    """One suspect, in one process of one run."""

    run: Run
    ledger: Ledger
    it: Suspect

    def at(self, field: str) -> Region | None:
        index = getattr(self.it, field)
        return self.run.regions.of_site.get((self.ledger.path, index)) if index else None

    def place(self, field: str) -> str:
        region = self.at(field)
        return region.place if region else "a construct"

    def related(self, field: str) -> "Sighting | None":
        """Its `holder` or its `target`."""
        key = getattr(self.it, field)
        found = (each for each in self.ledger.suspects if each.key == key)
        return next((Sighting(self.run, self.ledger, each) for each in found), None)

    @property
    def name(self) -> str:
        return name_of(self.it)

    @property
    def section(self) -> str:
        """As a clause would have it."""
        return text(self.it.name) or "..."

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        if self.it.sort == Sort.OF_DECLARED:
            return f"a declared variable of {bytes_text(self.it.bytes)}"
        return f"the {bytes_text(self.it.bytes)} mapped at {self.place('site')}"


def of(run: Run, *sorts: Sort) -> Iterator[Sighting]:
    for ledger in run.ledgers:
        yield from (Sighting(run, ledger, each) for each in ledger.suspects if each.sort in sorts)


def with_key(run: Run, key: int, *telling: str) -> Sighting | None:
    """In a process in which one of these fields is set, if there is one."""
    found = [each for each in of(run, *Sort) if each.it.key == key]
    return max(found, key=lambda each: [bool(getattr(each.it, f)) for f in telling], default=None)
