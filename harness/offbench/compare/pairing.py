"""Which place on one side is set against which on the other."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence

from offbench.analysis.cases import Place, collected, family_of, grouped
from offbench.results.row import DEVICE_KINDS

Pair = tuple[Place | None, Place | None]
_Kinds = set[str] | None  # kinds of device; None admits any

# What two places must share, from the closest match to the loosest.
_LIKENESS = (
    ("hostname", "device", "compiler", "flags", "name"),
    ("hostname", "device", "compiler"),
    ("hostname", "device"),
    ("device", "compiler", "flags"),
    ("device", "compiler"),
    ("device",),
    ("hostname",),
    (),
)
# With more equally close places than this on both sides, their pairs would swamp the output.
_MOST_CROSSED = 8


def _successors(base: Collection[str], other: Collection[str]) -> dict[str, str]:
    """The base's config for each of the other's that only has a new version in its name."""
    gone, new = grouped({*base} - {*other}, family_of), grouped({*other} - {*base}, family_of)
    alone = (stem for stem in gone if len(gone[stem]) == 1 == len(new.get(stem, ())))
    return {new[stem][0]: gone[stem][0] for stem in alone}


def _config_keys(base: Collection[str], other: Collection[str]) -> dict[str, str]:
    """A key for each config, such that configs with the same key may be compared."""
    keys = {config: config for config in (*base, *other)}
    if (successors := _successors(base, other)) or not set(base).isdisjoint(other):
        return keys | successors
    for labelled, plain in ((base, other), (other, base)):
        for config in labelled:
            stems = [config[:end] for end, letter in enumerate(config) if not letter.isalnum()]
            keys[config] = next((stem for stem in reversed(stems) if stem in plain), config)
    if len(set(keys.values())) < len(keys):
        return keys
    return dict.fromkeys(keys, "")


def _rounds(*, across_kinds: bool) -> Iterator[tuple[_Kinds, _Kinds, Sequence[str]]]:
    """The kinds admitted from each side, and the fields that must agree."""
    for fields in _LIKENESS:
        yield None, None, ("kind", *fields)
        # A failure with no kind stands for a host row only if it has the same `device`.
        devices = set(DEVICE_KINDS) - (set() if "device" in fields else {"host"})
        yield devices, {""}, fields
        yield {""}, devices, fields
    if across_kinds:
        yield from ((None, None, fields) for fields in _LIKENESS)


def matcher(
    base_configs: Collection[str], other_configs: Collection[str], *, across_kinds: bool
) -> Callable[[Sequence[Place], Sequence[Place]], list[Pair]]:
    """A function that pairs the places of one case. One with no counterpart is paired with None."""
    configs = _config_keys(base_configs, other_configs)

    def keyed(
        places: Collection[Place], kinds: _Kinds, fields: Sequence[str]
    ) -> Iterator[tuple[object, Place]]:
        for place in places:
            seen = place._replace(kind=place.kind or ("host" if place.device == "host" else ""))
            if kinds is None or seen.kind in kinds:
                yield (configs[place.config], *(getattr(seen, name) for name in fields)), place

    @functools.cache  # Most cases have the same places.
    def match(base: Sequence[Place], other: Sequence[Place]) -> list[Pair]:
        pairs: list[Pair] = []
        for base_kinds, other_kinds, fields in _rounds(across_kinds=across_kinds):
            candidates = collected(keyed(other, other_kinds, fields))
            for key, ours in collected(keyed(base, base_kinds, fields)).items():
                theirs = candidates.get(key, [])
                if 0 < min(len(ours), len(theirs)) <= _MOST_CROSSED:
                    pairs += itertools.product(ours, theirs)
            paired_base, paired_other = {a for a, _ in pairs}, {b for _, b in pairs}
            base = [place for place in base if place not in paired_base]
            other = [place for place in other if place not in paired_other]
            if not (base and other):
                break
        return [*pairs, *((place, None) for place in base), *((None, place) for place in other)]

    return match
