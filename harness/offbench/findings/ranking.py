"""One metric of one benchmark: which variant is best, and how each stands beside the reference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from offbench.analysis.cases import Place, grouped
from offbench.analysis.sizes import magnitude
from offbench.findings import Figure, by_place, by_type, select
from offbench.results.row import Row
from offbench.words import joined


def _work(row: Row) -> tuple[str, str, int]:
    return row.size, row.type, row.ranks


def _pairs(row: Row) -> frozenset[str]:
    return frozenset(row.params.split())


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def thread_count(row: Row) -> int:
    """0 where the row does not say."""
    return (row.teams or 1) * (row.threads or 0)


def _threads_differ(row: Row, reference: Row) -> bool:
    """Whether the reference is OpenBLAS with other threads than the variant's, which is unfair.

    A variant that is named as serial is meant to differ, and so may any other reference be. The
    programs have the same rule, in common/driver/summary.c.
    """
    if reference.reference != "OpenBLAS" or row.device_kind != "host" or "serial" in row.variant:
        return False
    return 0 != thread_count(row) != thread_count(reference) != 0


@dataclass(frozen=True)
class Ranking:
    """The figures of one metric, with the rules for ordering them and pairing references."""

    found: Sequence[Figure]
    higher_is_better: bool | None = True  # None where nothing says which way is better
    metric: str = ""  # its name, where the unit alone would not do
    extent: Callable[[str], tuple[int, int]] = lambda size: (1, magnitude(size))  # orders sizes
    across_kinds: bool = False  # whether the host's reference stands in where a device has none
    busy: float = 0.0  # A reference below this share of its best is too idle to compare with.

    @property
    def measure(self) -> str:
        """Such as `GB/s` or `latency in us (lower is better)`."""
        unit = joined(self.metric, self.found[0].row.unit, by=" in ")
        return joined(unit, "(lower is better)" * (self.higher_is_better is False))

    def merit(self, figure: Figure) -> float:
        return -figure.value if self.higher_is_better is False else figure.value

    def largest(self, found: Iterable[Figure]) -> Figure:
        """The best at the largest size."""
        return max(found, key=lambda figure: (self.extent(figure.row.size), self.merit(figure)))

    def leader(self, found: Iterable[Figure]) -> Figure | None:
        """As `largest`, of the variants that are no reference."""
        own = [figure for figure in found if not figure.row.reference]
        return self.largest(own) if own else None

    @cached_property
    def by_place(self) -> dict[Place, list[Figure]]:
        return by_place(self.found)

    @cached_property
    def on_hosts(self) -> dict[str, list[Figure]]:
        """The CPU's figures, by node."""
        return grouped(select(self.found, device_kind="host"), lambda f: f.row.hostname)

    @cached_property
    def _references(self) -> dict[Place, list[Figure]]:
        """A device uses its own references. The CPU may borrow another config's on its node."""
        known = by_place(figure for figure in self.found if figure.row.reference)
        kinds, chosen = {place.kind for place in known}, {}
        for place in self.by_place:
            sources = [place]
            if place.kind == "host" or (self.across_kinds and place.kind not in kinds):
                sources += [p for p in known if (p.kind, p.hostname) == ("host", place.hostname)]
            found = [
                figure for source in dict.fromkeys(sources) for figure in known.get(source, ())
            ]
            chosen[place] = [f for f in found if f.row.reference == found[0].row.reference]
        return chosen

    def reference_label(self, place: Place) -> str:
        """Such as `cuBLAS` or `serial on the CPU`. Empty where the place has no reference."""
        if not (found := self._references[place]):
            return ""
        return found[0].row.reference + " on the CPU" * (found[0].place.kind != place.kind)

    @cached_property
    def _alike(self) -> dict[object, list[Figure]]:
        """Each place's references by their work, so that none has to be searched for."""
        found: dict[object, list[Figure]] = {}
        for place, references in self._references.items():
            for f in references:
                if f.value > 0:
                    found.setdefault((place, *_work(f.row), _pairs(f.row)), []).append(f)
        return found

    @cached_property
    def _reference_params(self) -> list[frozenset[str]]:
        """Each set of names that a reference's parameters have."""
        pairs = (_pairs(figure.row) for figure in self.found if figure.row.reference)
        return list(dict.fromkeys(frozenset(map(_name, each)) for each in pairs))

    @cached_property
    def _peaks(self) -> dict[tuple[Place, str], float]:
        return {
            (place, real_type): max(figure.value for figure in typed)
            for place, references in self._references.items()
            for real_type, typed in by_type(references).items()
        }

    def _rivals(self, figure: Figure) -> list[Figure]:
        """The references that did the same work, closest first.

        A reference may lack some of the figure's parameters, but must agree in those that it has.
        """
        row, place, pairs = figure.row, figure.place, _pairs(figure.row)

        def closeness(rival: Figure) -> tuple[bool, bool, int, float]:
            same_place, same_config = rival.place == place, rival.row.config == row.config
            return same_place, same_config, len(rival.row.params), self.merit(rival)

        subsets = dict.fromkeys(
            frozenset(pair for pair in pairs if _name(pair) in names)
            for names in self._reference_params
        )
        rivals = (f for each in subsets for f in self._alike.get((place, *_work(row), each), ()))
        return sorted(rivals, key=closeness, reverse=True)

    def reference(self, figure: Figure) -> Figure | None:
        """The closest reference that is fair to `figure`."""
        return next(
            (f for f in self._rivals(figure) if not _threads_differ(figure.row, f.row)), None
        )

    def share(self, figure: Figure) -> float | None:
        """The figure over its reference's: from their pairs, where they were sampled in turns."""
        if not (reference := self.reference(figure)):
            return None
        if speed := figure.shares.get(reference.row.variant):
            return 1 / speed if self.higher_is_better is False else speed
        return figure.value / reference.value

    def fair_share(self, figure: Figure) -> float | None:
        """As `share`, except at a size so small that it would flatter a slow variant."""
        if not (reference := self.reference(figure)):
            return None
        peak = self._peaks[reference.place, figure.row.type]
        return self.share(figure) if reference.value >= self.busy * peak else None

    def unfair_reference(self, figure: Figure) -> Figure | None:
        """The reference that would be the figure's, had it not run with other threads."""
        return None if self.reference(figure) else next(iter(self._rivals(figure)), None)

    def task(self, figure: Figure) -> tuple[str, str]:
        """Its type, and the parameters that the reference has too: what is computed, not how."""
        return figure.row.type, next((rival.row.params for rival in self._rivals(figure)), "")
