"""Where a program died, and the likely cause: `crash`."""

import math
import re
import signal
from collections.abc import Iterator, Sequence

from offbench.trace.findings.finding import TraceFinding
from offbench.trace.records.layout import Construct
from offbench.trace.records.ledger import Ledger, text
from offbench.trace.records.regions import Region, Regions, name_of
from offbench.words import joined

_BY_SIGNAL = 128  # A shell or a launcher adds the signal's number to this.
_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL)
_TROUBLE = re.compile(r"error|fail|not allowed|does not exist|trying to|out of|not present", re.I)
_ASK_CHECK = "`offbench trace --check -- COMMAND` looks for a fault in its mapping."
_BAD_ADDRESS = (
    "A kernel used an address outside its data: it followed a pointer to data that is not mapped, "
    "took an index beyond a section, or overran its stack."
)
_CAUSES = {
    r"out of memory|allocat\w+ .*fail|fail\w* to allocat": (
        "The device had no room for its data or its threads' stacks.",
        "Map less at a time, or release what is no longer needed.",
    ),
    r"illegal (memory|address|instr)|misaligned|invalid address": (_BAD_ADDRESS, _ASK_CHECK),
    r"assert|trap|abort was called|launch failure": (
        "A kernel stopped itself, as by `assert` or `stop`.",
        "Look above for what it printed.",
    ),
    r"not allowed|trying to map|trying to update": (
        "A section overlaps data that is mapped with another extent.",
        "Map the whole array first, and name only parts of that in later constructs.",
    ),
}


def crashes(
    ledgers: Sequence[Ledger],
    regions: Regions,
    status: int,
    of_check: Sequence[TraceFinding] | None,
) -> Iterator[TraceFinding]:
    """A launcher kills the other ranks, so the one with a message or the first to stop is named."""
    number = -status if status < 0 else status - _BY_SIGNAL if status > _BY_SIGNAL else 0
    number = number if number in signal.valid_signals() else 0
    latest = {(each.head.host, each.head.pid): each for each in ledgers}  # One may `exec` another.
    dead = [each for each in latest.values() if status and _has_died(each, number)]
    if not dead:
        return
    ledger = min(dead, key=lambda each: (not _message(each), each.head.last))
    region = regions.of_site.get((ledger.path, ledger.open_site)) if ledger.open_site else None
    last = regions.at_landmark(ledger, ledger.head.phases.landmark)
    where = f"in the host's code, {f'after {last.place}' if last else 'before any region'}"
    if region:
        where = f"in the {region.construct} construct at {region.place}"
        where += f", in its call {region.calls:,}" * (region.calls > 1 and len(ledgers) == 1)
    who = ledger.name.capitalize() if len(latest) > 1 else "The program"
    how = f", by signal {number} ({signal.strsignal(number)})" if number else ""
    message = _message(ledger)
    mismatch = _mismatch(ledger, regions)
    cause, fix = mismatch or _cause(ledger, region, message, number)
    if of_check is not None and fix == _ASK_CHECK:
        fix = "Mend the faults below." if of_check else "The check found no cause. Try a debugger."
    said = joined(f"{who} died {where}{how}.", message and f"The runtime said: `{message}`.", cause)
    array = name_of(ledger.head.mismatch) if mismatch else ""
    yield TraceFinding("crash", said, fix, math.inf, region or last, array=array or None)


def _has_died(ledger: Ledger, number: int) -> bool:
    """One that ends by `_exit` has not exited either."""
    if ledger.open_site:
        return True
    return bool(_TROUBLE.search(_message(ledger)) or (number and not ledger.head.has_exited))


def _message(ledger: Ledger) -> str:
    lines = [line.strip(" .") for line in text(ledger.head.message).splitlines()]
    lines = [line for line in lines if line and " info: " not in line]
    return next(filter(_TROUBLE.search, lines), lines[-1] if lines else "")


def _mismatch(ledger: Ledger, regions: Regions) -> tuple[str, str] | None:
    """It is noted before the call, so a message about something else overrules it."""
    it, message = ledger.head.mismatch, _message(ledger)
    is_refusal = re.search("present|extension|trying to", message, re.IGNORECASE)
    if not (it.site and it.site == ledger.open_site and is_refusal):
        return None
    what = text(it.name) or "an array"
    other = regions.of_site.get((ledger.path, it.other_site)) if it.other_site else None
    if not other:
        return (
            f"It needs {what} ({it.bytes:,} bytes) to be present, and none of that is mapped.",
            "Map it first, with `target data` or `target enter data`, and see that nothing "
            "releases it before this construct.",
        )
    whole = max(it.offset + it.bytes, it.other_bytes) - min(it.offset, 0)
    return (
        f"It names {what}, which is bytes {it.offset:,} to {it.offset + it.bytes:,} of an array of "
        f"which {other.place} has mapped only bytes 0 to {it.other_bytes:,}.",
        f"A mapping can't grow. Map all {whole:,} bytes at {other.place}, or name no more here "
        "than is mapped there.",
    )


def _cause(ledger: Ledger, region: Region | None, message: str, number: int) -> tuple[str, str]:
    for pattern, known in _CAUSES.items():
        if re.search(pattern, message, re.IGNORECASE):
            return known
    if message:
        return "", f"`offbench doctor {text(ledger.head.program)}` checks the file and the node."
    if ledger.head.has_exited:
        return "It called `exit` there.", "Look above for what it printed."
    if number and number not in _FAULTS:
        return "It was stopped from outside, as by a user or a limit.", "Find what sent the signal."
    if region and number == signal.SIGABRT:
        return "A kernel or the C library stopped it.", "Look above for what was printed."
    if region and ledger.sites[ledger.open_site].construct == Construct.TARGET:
        return _BAD_ADDRESS, _ASK_CHECK
    if region:
        return "A section may be longer than its allocation, or have been freed.", _ASK_CHECK
    return "A fault in mapping can damage the host's data.", _ASK_CHECK
