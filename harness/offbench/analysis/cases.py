"""Which rows are launches of one experiment: those that share a `Case` and a `Place`.

Every command goes by these two, and pools no rows that differ in either.
"""

import functools
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from offbench.analysis.sizes import size_label
from offbench.results.row import Row
from offbench.words import first_few, joined, listed

ALL_DEVICES = "all"  # the device of a case that is split over every device
FAILED = ("wrong", "fallback", "crashed", "timeout", "build-failed")
KIND_ORDER = {"gpu": 0, "emulated": 1, "host": 2}

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    """The items of each key, in order of first appearance."""
    return collected((key(item), item) for item in items)


def collected(pairs: Iterable[tuple[_Key, _Item]]) -> dict[_Key, list[_Item]]:
    """As `grouped`, for items that come with their keys."""
    groups: dict[_Key, list[_Item]] = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return dict(groups)


def family_of(config: str) -> str:
    """`clang-nvptx-*` for `clang-nvptx-21.1.8`."""
    return re.sub(r"-\d+\.\d[.\w]*", "-*", config, count=1)


class Case(NamedTuple):
    """What was measured. `params` are sorted."""

    benchmark: str
    variant: str
    type: str
    size: str
    params: str
    ranks: int
    metric: str

    @property
    def without_metric(self) -> "Case":
        return self._replace(metric="")


class Place(NamedTuple):
    """What built a case and where it ran: one device, or the host, under one build on one node."""

    config: str
    compiler: str
    flags: str
    hostname: str
    device: str
    kind: str
    name: str

    @property
    def family(self) -> str:
        """The config, by a name that outlasts its compiler's version."""
        return family_of(self.config)

    @property
    def columns(self) -> dict[str, str]:
        """Its fields, under the names that the CSV gives them."""
        return dict(zip(PLACE_COLUMNS, self, strict=True))

    @property
    def is_gcc(self) -> bool:
        return self.compiler.startswith("gcc")

    @property
    def label(self) -> str:
        """Names the hardware in words that can't pass an emulated device off as a GPU."""
        model = f" ({self.name})" if self.name else ""
        together = self.device == ALL_DEVICES
        if self.kind == "gpu":
            return ("all GPUs" if together else f"GPU {self.device}") + model
        if self.kind == "emulated":
            devices = "all emulated devices" if together else f"emulated device {self.device}"
            return f"{devices} (a CPU)"
        if self.kind == "host":
            return f"the CPU{model}"
        return f"device {self.device}" if self.device else "no device"

    @property
    def short_label(self) -> str:
        """Such as `gpu 0` or `host`."""
        on_host = "host" in (self.device, self.kind)
        return "host" if on_host else joined(self.kind or "device", self.device)


PLACE_COLUMNS = (*Place._fields[:-2], "device_kind", "device_name")
_CASE = operator.attrgetter(*Case._fields)
_ORIGIN = operator.attrgetter("benchmark", *PLACE_COLUMNS, "compiler_version", "status")


def case_of(row: Row) -> Case:
    case = Case._make(_CASE(row))
    return case._replace(params=" ".join(sorted(row.params.split()))) if " " in row.params else case


def case_key(row: Row) -> Case:
    """The same for every metric of a case."""
    return case_of(row).without_metric


@functools.cache
def _with_commit(compiler: str, version_line: str) -> str:
    """Two builds of a compiler's trunk share a version, and differ in their commit or their day."""
    mark = re.search(r"\b[0-9a-f]{12,40}\b|\b20\d{6}(?= \(experimental\))", version_line)
    return joined(compiler, mark[0][:12] if mark and compiler else "", by=" at ")


def place_of(row: Row) -> Place:
    # A fallback's kind and name are the host's, but it belongs with the device that it was for.
    kind, name = ("", "") if row.status == "fallback" else (row.device_kind, row.device_name)
    compiler = _with_commit(row.compiler, row.compiler_version)
    return Place(row.config, compiler, row.flags, row.hostname, row.device, kind, name)


def _fits(partial: Place, full: Place) -> bool:
    return all(mine in ("", theirs) for mine, theirs in zip(partial, full, strict=True))


def locate(rows: Sequence[Row]) -> list[tuple[Place, Row]]:
    """Each row with its place. A failed row has empty columns, which a working row fills in."""
    examples = {_ORIGIN(row): row for row in rows}
    found = {key: place_of(row) for key, row in examples.items()}
    nearby: defaultdict[tuple[str, str, str], list[tuple[str, Place]]] = defaultdict(list)
    for key, row in examples.items():
        for hostname in {row.hostname, ""} if row.status == "ok" else ():
            nearby[row.config, hostname, row.device].append((row.benchmark, found[key]))
    for key, row in examples.items():
        if row.status != "ok":
            # Its own benchmark's comes first: under one config, Fortran has another compiler.
            place, candidates = found[key], nearby[row.config, row.hostname, row.device]
            closest = sorted(candidates, key=lambda c: (c[0] != row.benchmark, c[1] != place))
            found[key] = next((known for _, known in closest if _fits(place, known)), place)
    return [(found[_ORIGIN(row)], row) for row in rows]


def experiments(rows: Sequence[Row]) -> list[list[Row]]:
    """The rows of each case in each place: all of its metrics and launches."""
    return list(collected(((place, case_key(row)), row) for place, row in locate(rows)).values())


def cases_with(rows: Sequence[Row], statuses: Sequence[str]) -> list[Row]:
    """One row for each experiment and status among `statuses`."""
    outcomes = (grouped(own, lambda row: row.outcome) for own in experiments(rows))
    return [same[0] for each in outcomes for status, same in each.items() if status in statuses]


def failures(rows: Sequence[Row]) -> list[Row]:
    return cases_with(rows, FAILED)


def kind_rank(kind: str) -> int:
    """GPUs come first, then emulated devices, then the host."""
    return KIND_ORDER.get(kind, len(KIND_ORDER))


def places(rows: Iterable[Row]) -> list[Place]:
    """Where a checked result was computed, GPUs first."""
    found = dict.fromkeys(place_of(row) for row in rows if row.status == "ok")
    return sorted(found, key=lambda place: kind_rank(place.kind))


def representatives(among: Collection[Place]) -> list[Place]:
    """One device of each model under each config: GPUs if there are any, else the rest."""
    leading = [place for place in among if place.kind == "gpu"] or among
    alike = grouped(leading, lambda p: (p.hostname, p.config, p.kind, p.name))
    return [same[0] for same in alike.values()]


def telling_fields(among: Collection[Place], label: Callable[[Place], object]) -> list[str]:
    """The fields that must be added to `label` to tell these places apart."""

    def distinct(names: Sequence[str]) -> int:
        return len({(label(place), *(getattr(place, name) for name in names)) for place in among})

    fields: list[str] = []
    for name in ("hostname", "compiler", "flags", "name"):
        if distinct([*fields, name]) > distinct(fields):
            fields.append(name)
    return fields


def where(place: Place) -> str:
    """Such as `GPU 0 (NVIDIA H100) under clang-nvptx`."""
    return joined(place.label, place.config, by=" under ")


def setting(row: Row | Case) -> str:
    """What tells cases of one variant, type and size apart, such as `isa=avx2, 4 ranks`."""
    return joined(row.params, f"{row.ranks} ranks" if row.ranks > 1 else "", by=", ")


def other_params(row: Row, *known: str) -> list[str]:
    """The `key=value` pairs of every other key, such as those of a suite's `env`."""
    return sorted(pair for pair in row.params.split() if pair.partition("=")[0] not in known)


def variant_label(row: Row) -> str:
    return joined(row.variant, setting(row))


def case_label(row: Row | Case) -> str:
    """Such as `matmul tuned f32 n = 4096`."""
    return joined(row.benchmark, row.variant, row.type, size_label(row.size), setting(row))


def cases_label(rows: Sequence[Row]) -> str:
    """What one variant's cases were, such as `f32 and f64 at n = 4096 with teams=8`."""
    settings = list(dict.fromkeys(filter(None, map(setting, rows))))
    sizes = listed(size_label(row.size) for row in rows)
    work = joined(listed(row.type for row in rows), sizes, by=" at ")
    return joined(work, first_few(settings, 3), by=" with ")


def metric_label(case: Case) -> str:
    """Such as `matmul tuned f32 n = 4096 gflops`."""
    return joined(case_label(case), case.metric)
