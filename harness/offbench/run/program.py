"""A suite's program: its variants, flags and sizes, and the check of each entry against them."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from offbench.analysis.cases import grouped
from offbench.build.built import own_program
from offbench.errors import UsageError
from offbench.run import queries, suite
from offbench.run.entry import TYPES, Entry, Words
from offbench.run.targets import Target


def unknown(entry: Entry) -> UsageError:
    known = ", ".join(suite.benchmarks())
    return UsageError(f"{entry.origin}: there is no program {entry.program}. Allowed: {known}.")


def _spare_copies(entry: Entry, targets: Sequence[Target]) -> list[Path]:
    """Earlier builds of a program, and other configs', which can speak for one that failed."""
    roots = dict.fromkeys(target.build.folder.parent for target in targets)
    builds = (build for root in roots for build in sorted(root.glob("*")))
    paths = (own_program(b, entry.folder) if entry.folder else b / entry.program for b in builds)
    return [path for path in paths if path.is_file()]


def _spellings(answer: queries.Description) -> dict[str, set[str]]:
    by_size = grouped(answer.cases, lambda case: case.given_size)
    return {size: {case.key.size for case in cases} for size, cases in by_size.items()}


class Program:
    """`path` is the first build of it that describes itself, or empty if none does."""

    def __init__(self, entries: Sequence[Entry], targets: Sequence[Target]) -> None:
        """Takes every entry of one program, so as to ask about all their sizes at once."""
        first = entries[0]
        self.name = first.program
        self._built = [path for target in targets if (path := target.program(self.name))]
        copies = [*self._built, *_spare_copies(first, targets)]
        if not (copies or first.folder or self.name in suite.benchmarks()):
            raise unknown(first)
        self.path = next((path for path in map(str, copies) if queries.describe(path).record), "")
        self.description = queries.describe(self.path) if self.path else queries.Description()
        self.variants = self.description.variants
        # If no build ever succeeded, a variant may belong on any kind of device.
        self._never_built = not copies and any(t.build.obstacle(self.name) for t in targets)
        self.spellings: dict[str, set[str]] = {}  # of each size, in the CSV
        self._respelled: dict[str, str] = {}
        if self.path and (sized := [entry for entry in entries if entry.sizes]):
            self._learn_sizes(sized)

    def _at_sizes(self, sizes: Iterable[str], types: Words) -> queries.Description:
        type_flag = ["--type", ",".join(types)] if types else []
        return queries.describe(self.path, "--size", ",".join(dict.fromkeys(sizes)), *type_flag)

    def _learn_sizes(self, entries: Sequence[Entry]) -> None:
        types = TYPES if "--type" in self.description.flags else ()
        answer = self._at_sizes((size for entry in entries for size in entry.sizes), types)
        found = self.spellings = _spellings(answer)
        # A command takes the CSV's spelling where that suits every type and means the same.
        other = {size: min(s) for size, s in found.items() if len(s) == 1 and size not in s}
        again = _spellings(self._at_sizes(other.values(), types)) if other else {}
        self._respelled = {size: new for size, new in other.items() if again.get(new) == {new}}
        for entry in entries if answer.refusal else ():  # a size may suit its own entry's types
            own = self._at_sizes(entry.sizes, entry.types)
            if own.refusal:
                raise UsageError(f"{entry.origin}: {own.refusal}")
            self.spellings |= _spellings(own)

    def checked(self, entry: Entry) -> Entry:
        """Refuses what would otherwise fail only once the run reaches this entry."""
        if entry.ranks and entry.launcher and not shutil.which(entry.launcher[0]):
            raise UsageError(f"{entry.origin}: the launcher {entry.launcher[0]!r} is not on PATH.")
        for flag in entry.flags:
            if self._built and self.path and flag not in self.description.flags:
                raise UsageError(f"{entry.origin}: {self.name} has no {flag}. See its --help.")
        for name in (*entry.variants, *entry.except_variants):
            if self._built and self.variants and name not in self.variants:
                raise UsageError(
                    f"{entry.origin}: {self.name} has no variant {name}. "
                    f"Allowed: {', '.join(self.variants)}."
                )
        return replace(entry, sizes=tuple(self._respelled.get(size, size) for size in entry.sizes))

    def variants_for(self, entry: Entry, kind: str) -> Words:
        """A device variant runs on the host only where the entry asks for that in so many words."""
        named = entry.variants or self.variants or ("",)
        wanted = tuple(dict.fromkeys(name for name in named if name not in entry.except_variants))
        suited = tuple(name for name in wanted if bool(self.variants.get(name)) == (kind == "host"))
        asked = kind == "host" and kind in entry.on and (entry.variants or not suited)
        return wanted if asked or self._never_built else suited
