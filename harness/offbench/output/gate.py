"""How every gate ends: 0 if it looked and all is well, 1 on a failure, 3 if it could not look.

A command lists its checks once. Its exit code, its closing message and its JUnit all come from that
list, so they agree.
"""

import enum
import sys
from collections.abc import Sequence
from typing import NamedTuple

from offbench.words import legible

_MOST_NAMED = 3


class Outcome(enum.Enum):
    PASSED = enum.auto()
    FAILED = enum.auto()
    NOT_SEEN = enum.auto()  # The gate had to look at it and could not.
    SKIPPED = enum.auto()  # There was nothing to judge, and the gate does not depend on it.


# A failure comes first: it stands whatever else could not be seen.
_ENDINGS = {Outcome.FAILED: (1, "failed"), Outcome.NOT_SEEN: (3, "could not check")}


class Check(NamedTuple):
    """One thing that a gate looks at. Its group and name stay the same from night to night."""

    group: str
    name: str
    outcome: Outcome
    message: str  # what was found, or what was missing


def conclude(command: str, checks: Sequence[Check]) -> int:
    """The exit code. Standard error says what failed, and what could not be looked at."""
    codes = []
    for outcome, (code, verb) in _ENDINGS.items():
        found = [check for check in checks if check.outcome is outcome]
        lines = [f"{check.group}, {check.name}: {check.message}" for check in found[:_MOST_NAMED]]
        if len(found) > _MOST_NAMED:
            lines.append(f"{len(found) - _MOST_NAMED} more")
        for line in lines:
            print(f"offbench {command}: {verb}: {legible(line)}", file=sys.stderr)
            codes.append(code)
    return codes[0] if codes else 0
