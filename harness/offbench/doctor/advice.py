"""What to say of a kernel that leaves most of a GPU idle. `trace` says the same."""

import re
from typing import NamedTuple

from offbench.binaries import directives
from offbench.binaries.ptx import Levels

_FEW_GANGS = 64  # half of a large GPU's multiprocessors
_SIMD_IS_DROPPED = "under `collapse`, with an array or user-defined reduction, or without -O"


class Advice(NamedTuple):
    fault: str
    fix: str


def of(levels: Levels, file: str | None, line: int | None, function: str) -> list[Advice]:
    if levels.is_openacc:
        return _for_openacc(levels)
    loop = "parallel do" if directives.is_fortran(file, function) else "parallel for"
    words = directives.words_of(file, line)
    if words and "num_teams" in words:
        is_one = re.search(r"num_teams\s*\(\s*1\s*\)", directives.text_of(file, line))
        levels = levels._replace(teams=not is_one)
    if words and "thread_limit" in words and levels.lanes:  # GCC's form for a short kernel
        levels = levels._replace(threads=None)
    found = []
    if levels.teams is False and levels.threads is False:
        fix = f"If it has a long loop, put `teams distribute {loop}` on that."
        found.append(Advice("It uses one thread.", fix))
    elif levels.threads is False:
        fix = f"Put `{loop}` after `distribute`, or on an inner loop."
        found.append(Advice("It uses one thread a team.", fix))
    elif levels.teams is False:
        fix = f"If it has a long loop, give that `teams distribute {loop}`."
        fix = "Leave `num_teams` out." if "num_teams" in (words or ()) else fix
        found.append(Advice("It uses one team, and so one multiprocessor.", fix))
    if levels.lanes is False:
        found.append(Advice("It uses one lane in each 32.", _for_lanes(words)))
    return found


def _for_lanes(words: set[str] | None) -> str:
    if words is None:
        return f"GCC spreads only a `simd` loop over the lanes, and not {_SIMD_IS_DROPPED}."
    if words.isdisjoint({"simd", "loop"}):
        alone = ", on a directive of its own, outside the `collapse`" * ("collapse" in words)
        return f"Add `simd` to the innermost loop{alone}."
    if "collapse" in words:
        return (
            "GCC drops `simd` under `collapse`. Collapse only the outer loops, and move `simd` to "
            "the innermost."
        )
    return f"GCC has dropped its `simd`, as it does {_SIMD_IS_DROPPED}."


def _for_openacc(levels: Levels) -> list[Advice]:
    spread = "`parallel loop gang vector`"
    if not (levels.teams or levels.threads or levels.lanes):
        fix = f"If it has a long loop, give that {spread}. GCC leaves most `kernels` loops serial."
        return [Advice("It uses one thread.", fix)]
    if not levels.teams:
        return [Advice("It uses one gang.", "Put `gang` on its outermost long loop.")]
    found = []
    if levels.gang_iterations and levels.gang_iterations < _FEW_GANGS:
        fix = "Put `gang` on a longer loop, or `collapse` that loop with those inside it."
        found.append(Advice(f"Its `gang` loop has work for {levels.gang_iterations} gangs.", fix))
    if not levels.lanes:
        found.append(Advice("It uses one lane in each 32.", "Put `vector` on its innermost loop."))
    return found
