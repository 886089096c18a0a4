"""One metric of one benchmark: which variant is best, and how each stands beside the reference."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from offbench.analysis.cases import Place, grouped, variant_label
from offbench.analysis.peaks import is_past_peak
from offbench.analysis.sizes import magnitude, size_label
from offbench.findings import Figure, by_place, by_type, select
from offbench.results.row import Row
from offbench.words import counted, joined, listed, number, share_text

WITH_PTX = "OpenMP with inline PTX and, under Clang, ompx_bare"


def _by_variant_and_size(found: Iterable[Figure]) -> dict[tuple[str, str], list[Figure]]:
    return grouped(found, lambda figure: (variant_label(figure.row), figure.row.size))


def _work(row: Row) -> tuple[str, str, int]:
    return row.size, row.type, row.ranks


def _pairs(row: Row) -> frozenset[str]:
    return frozenset(row.params.split())


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _threads(row: Row) -> int:
    """0 where the row does not say."""
    return (row.teams or 1) * (row.threads or 0)


def _threads_differ(row: Row, reference: Row) -> bool:
    """OpenBLAS is meant to have the variant's threads, and with others it is no mark.

    A variant that is named as serial is meant to differ, and so may any other reference be. The
    programs have the same rule, in common/output/summary.c.
    """
    if reference.reference != "OpenBLAS" or row.device_kind != "host" or "serial" in row.variant:
        return False
    return 0 != _threads(row) != _threads(reference) != 0


@dataclass(frozen=True)
class Contest:
    found: Sequence[Figure]
    higher_is_better: bool | None = True  # None where nothing says which way is better
    metric: str = ""  # its name, where the unit alone would not do
    extent: Callable[[str], tuple[int, int]] = lambda size: (1, magnitude(size))  # orders sizes
    across_kinds: bool = False  # whether the host's reference stands in where a device has none
    busy: float = 0.0  # of a reference's best: below it, a size times little but the fixed costs
    # The variants that are not standard OpenMP, each with what it is.
    extended: Mapping[str, str] = field(default_factory=dict)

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
        """A device's are its own. The host's may be of any config on the node, its own first."""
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
        for first in self._references[place][:1]:
            return first.row.reference + " on the CPU" * (first.place.kind != place.kind)
        return ""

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
        """The references that did the same work with no parameter of their own, closest first."""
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
        """The closest that is a fair mark for `figure`."""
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

    def beside_reference(self, figure: Figure) -> str:
        """Such as `88% of cuBLAS`, or nothing."""
        share = None if figure.row.reference else self.share(figure)
        text = share_text(share) if share else ""
        return text and joined(text, "of" * ("%" in text), self.reference_label(figure.place))

    def _why_no_share(self, figure: Figure) -> str:
        for rival in self._rivals(figure)[:1]:
            if not self.reference(figure):
                had = f"{counted(_threads(rival.row), 'thread')}, not {_threads(figure.row)}"
                return f"no share of {rival.row.reference}, which had {had}"
        return ""

    def _result(self, figure: Figure) -> str:
        row, beside = figure.row, self.beside_reference(figure) or self._why_no_share(figure)
        value = joined(number(figure.value), row.unit, row.type and f"in {row.type}")
        beside = "far past the device's peak" if is_past_peak(row) else beside
        return joined(value, beside and f"({beside})")

    def _at(self, size: str) -> str:
        return size and f" at {'size ' * size.isdecimal()}{size_label(size)}"

    def task(self, figure: Figure) -> tuple[str, str]:
        """Its type, and the parameters that the reference has too: what is computed, not how."""
        return figure.row.type, next((rival.row.params for rival in self._rivals(figure)), "")

    def verdicts(self, own: Sequence[Figure]) -> Iterator[str]:
        """Sentences on one place's figures: the best variant or, with no best, every value."""
        contests = (
            same for each in by_type(own).values() for same in grouped(each, self.task).values()
        )
        leaders = list(filter(None, map(self.leader, contests)))
        if self.higher_is_better is None or not leaders:
            size = self.largest(own).row.size
            values = (f"“{variant_label(f.row)}” {self._result(f)}" for f in select(own, size=size))
            yield f"The {self.metric or 'result'}{self._at(size)}: {listed(values)}."
            return
        by = f" by {self.metric}" if self.metric else ""
        lower = "" if self.higher_is_better else "; lower is better"
        standard = grouped((f for f in own if f.row.variant not in self.extended), self.task)
        for (variant, size), same in _by_variant_and_size(leaders).items():
            results = listed(map(self._result, same))
            yield f"The best variant{by}{self._at(size)} is “{variant}”: {results}{lower}."
            if same[0].row.variant in self.extended:
                yield self._in_standard_openmp(same, standard)

    def _in_standard_openmp(
        self, leaders: Sequence[Figure], standard: Mapping[tuple[str, str], list[Figure]]
    ) -> str:
        rivals = (self.leader(standard.get(self.task(leader), [])) for leader in leaders)
        alike = _by_variant_and_size(filter(None, rivals))
        best = [
            f"“{variant}”{self._at(size)} has {listed(map(self._result, same))}"
            for (variant, size), same in alike.items()
        ]
        within = f" In standard OpenMP, {'; '.join(best)}." * bool(best)
        return f"That is {self.extended[leaders[0].row.variant]}.{within}"
