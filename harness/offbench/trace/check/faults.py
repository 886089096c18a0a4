"""The wording of each fault in mapping, with the clause to write."""

import math
import re

from offbench.binaries import directives
from offbench.trace.check.suspects import Sighting
from offbench.trace.findings.finding import TraceFinding
from offbench.trace.records.layout import Sort
from offbench.trace.records.regions import Region
from offbench.words import bytes_text


def _finding(kind: str, said: str, fix: str, region: Region | None, array: str) -> TraceFinding:
    return TraceFinding(kind, said, fix, math.inf, region, array=array)


def long_section(seen: Sighting, offset: int, allocated: int) -> TraceFinding:
    it = seen.it
    said = (
        f"{seen.place('site')} names {seen.section if seen.name else 'a section'}, which is bytes "
        f"{offset:,} to {offset + it.bytes:,} of an allocation of {allocated:,}."
    )
    fix = (
        "Shorten the section, or allocate more. In C a section is `[start:length]`, and counts "
        "elements, not bytes."
    )
    return _finding("bad-section", said, fix, seen.at("site"), seen.label)


def overrun(seen: Sighting) -> TraceFinding:
    """A read that stays in the guards shows only in the output, and so has no place of its own."""
    it, mapped = seen.it, f"{seen.place('site')} maps"
    what = f"the {it.bytes:,} bytes that {mapped}" + f" as {seen.section}" * bool(seen.name)
    said = (
        f"A kernel reads just outside {what}. The first to get it is {seen.place('first_kernel')}."
    )
    if it.overrun:
        side = "before" if it.offset < 0 else "past the end of"
        said = f"{seen.place('overrun')} reaches {side} {what}, at byte {it.offset:,}."
    fix = f"Widen the section at {seen.place('site')} to all that kernels use, or mend the index."
    region = seen.at("overrun") or seen.at("first_kernel")
    return _finding("bad-section", said, fix, region, seen.label)


def unset(seen: Sighting) -> TraceFinding:
    """Where some of it came back, a kernel may also have read it."""
    it, place = seen.it, seen.place("left_unset")
    if it.fetched_unset:
        said = (
            f"{seen.place('fetched_unset')} overwrites the host's {seen.label} with "
            f"{bytes_text(it.unset_bytes)} that no kernel has set, and the output depends on it. "
            f"{place} maps it with no copy to the device."
        )
        fix = f"Write `map(to: {seen.section})` or `tofrom` at {place}, or fetch only what is set."
        return _finding("uninitialised", said, fix, seen.at("fetched_unset"), seen.label)
    said = (
        f"A kernel reads {seen.label} before it is set: {place} maps it with no copy to the "
        f"device. The first kernel to get it is {seen.place('first_kernel')}."
    )
    is_fetched_there = seen.at("left_unset") is seen.at("last_kernel") and it.fetches
    fix = (
        f"Write `map({'tofrom' if is_fetched_there else 'to'}: {seen.section})` at {place}, or set "
        "it on the device first."
    )
    region = seen.at("first_kernel") or seen.at("left_unset")
    return _finding("uninitialised", said, fix, region, seen.label)


def _since_present(seen: Sighting) -> str:
    if seen.it.sort == Sort.OF_DECLARED:
        return "a declared variable is always present"
    return f"{seen.place('site')} had mapped it"


def stale_on_device(seen: Sighting) -> TraceFinding:
    kernel = seen.place("lacked_change")
    said = f"{kernel} reads {seen.label} without a change that the host has made to it."
    if seen.it.idle_to:
        said += (
            f" The `map` at {seen.place('idle_to')} copied nothing, since {_since_present(seen)}."
        )
    fix = f"Add `target update to({seen.section})` after the host's change, before {kernel}."
    return _finding("stale-data", said, fix, seen.at("lacked_change"), seen.label)


def stale_on_host(seen: Sighting) -> TraceFinding:
    it, kernel = seen.it, seen.place("changed")
    is_dropped = it.dropped and not it.fetches
    said = f"The host uses {seen.label} without the change that {kernel} made to it."
    if it.idle_from:
        said += f" The `map` at {seen.place('idle_from')} fetched nothing, since "
        said += f"{_since_present(seen)}."
    if is_dropped:
        said += f" {seen.place('dropped')} released it with no copy to the host."
    fix = f"Add `target update from({seen.section})` after {kernel}, before the host uses it."
    if is_dropped:
        way = "tofrom" if it.sends and seen.at("dropped") is seen.at("site") else "from"
        fix = (
            f"Write `map({way}: {seen.section})` at {seen.place('dropped')}. If the host uses it "
            f"sooner, add `target update from({seen.section})` there."
        )
    return _finding(
        "stale-data", said, fix, seen.at("dropped" if is_dropped else "changed"), seen.label
    )


def lost_scalar(name: str, region: Region) -> TraceFinding:
    said = (
        f"{region.place} sets {name}, and later code reads it. A scalar that the region does not "
        "map is firstprivate, even inside a data region that maps it, so the new value is lost."
    )
    return _finding("stale-data", said, f"Add `map(tofrom: {name})` to the region.", region, name)


def unmapped(seen: Sighting, kernel: Region | None) -> TraceFinding:
    place = kernel.place if kernel else "A kernel"
    size = f" of {bytes_text(seen.it.allocated)}" if seen.it.allocated else ""
    target, holder = seen.related("target"), seen.related("holder")
    if not holder:
        name = seen.name or "a pointer"
        said = f"{place} follows {name} to the host's memory: an array{size} that is not mapped."
        if target:
            said = f"{place} follows {name} to the host's memory. {target.place('site')} maps "
            said += f"a section of that array{size}, but the pointer lies outside the section."
        section = f"{seen.name}[0:LENGTH]" if seen.name else "..."
        fix = f"Map it, as with `map(tofrom: {section})` here or in a data region around."
        array = seen.name or f"an array{size} used at {place}"
        return _finding("unmapped-pointer", said, fix, kernel, array)
    member = _member_used(holder.name, kernel)
    what = member or f"the pointer at byte {seen.it.offset:,} of {holder.label}"
    said = f"{place} follows {what}, which still leads to the host's memory: "
    said += (
        f"{target.place('site')} maps that array, but the pointer was not attached to it."
        if target
        else f"an array{size} that is not mapped."
    )
    fix = (
        f"Map the array through the member, as `map({member or 'STRUCT.MEMBER'}[0:LENGTH])`, "
        "together with the struct or after it."
    )
    if holder.it.sort == Sort.OF_PRIVATE:
        fix = "Map the struct and its array, or put a device's address in it with `use_device_ptr`."
    return _finding("unmapped-pointer", said, fix, kernel, member or holder.label)


def _member_used(holder: str, kernel: Region | None) -> str:
    """If the region's text indexes only one."""
    lines = directives.region_lines(kernel.source.file, kernel.source.line) if kernel else []
    pattern = rf"\b{re.escape(holder)}(?:\.|->)\w+(?=\s*\[)"
    used = set(re.findall(pattern, "\n".join(lines[1:]))) if holder else set()
    return str(used.pop()) if len(used) == 1 else ""
