"""Removes, weakens or shortens one clause at a time in the programs of `correct/`.

Run as a script, it checks every mutant and prints those that were missed.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import support

from offbench.trace import report
from offbench.trace.check import session
from offbench.trace.command import SLOWDOWN
from offbench.trace.recording import folder, launch

HERE = Path(__file__).parent
PROGRAMS = sorted((HERE / "correct").glob("*.c"))
CLAUSE = re.compile(r" (?:map\((\w+) : |(?:to|from)\()([\w.]+)(?:\[(\w+) : (\w+)\])?\)")
WEAKER = {"tofrom": ("to", "from"), "to": ("alloc",), "from": ("alloc",)}


class Mutant(NamedTuple):
    program: Path
    array: str
    change: str
    text: str


def others_for(clause, line):
    way, _, start, length = clause.groups()
    yield ""
    for weaker in WEAKER.get(way, ()):
        yield clause[0].replace(f"({way} ", "(release " if "exit data" in line else f"({weaker} ")
    for section in (f"{start} : {length} - 1", f"{start} : {length} / 2") if length else ():
        yield clause[0].replace(f"{start} : {length}", section)
    if length:
        yield clause[0].replace(f"{start} : {length}", f"{start} + 1 : {length} - 1")


def every():
    for program in PROGRAMS:
        lines = program.read_text().split("\n")
        for number, line in enumerate(lines):
            for clause in CLAUSE.finditer(line) if line.startswith("#pragma") else ():
                for other in others_for(clause, line):
                    new = line.replace(clause[0], other)
                    new = "" if new.endswith(("data", "update")) else new
                    change = f"{program.name}:{number + 1}:{clause[0]} ->{other or ' nothing'}"
                    text = "\n".join([*lines[:number], new, *lines[number + 1 :]])
                    yield Mutant(program, clause[2], change, text)


def built(texts, home):
    """One program, whose argument says which of these to run. External names get a number."""
    files = [home / f"{number}.c" for number in range(len(texts))]
    for number, (file, text) in enumerate(zip(files, texts, strict=True)):
        file.write_text(re.sub(r"\b(main|field)\b", rf"\1_{number}", text))
    names = ", ".join(f"main_{number}" for number in range(len(texts)))
    (home / "main.c").write_text(
        f"#include <stdlib.h>\nint {names.replace(',', '(void),')}(void);\n"
        f"int (*every[])(void) = {{{names}}};\n"
        "int main(int count, char **words) { return every[atoi(words[1])](); }\n"
    )
    flags = ("--config", "clang-emulated", "-gline-tables-only", "-o", home / "program")
    result = support.run(
        sys.executable, support.ROOT / "offbench", "cc", *flags, home / "main.c", *files
    )
    assert result.returncode == 0, result.stderr[:1000]
    return str(home / "program")


def result_of(words, env=None):
    """A mutant that damages the heap may hang."""
    try:
        done = subprocess.run(words, env=env, capture_output=True, check=False, timeout=5)
    except subprocess.TimeoutExpired:
        return -signal.SIGKILL, b""
    return done.returncode, done.stdout


def arrays_named(words):
    """As `trace --check` has them: by the check, and by a crash of the ordinary run."""
    found = session.run(words, SLOWDOWN, None).findings
    records = folder.create(words, None)
    env = launch.environment(records.path, events=False, hashing=False)
    if code := result_of(words, env)[0]:
        trace = report.recorded(words, Path(words[0]), code, 1, records.path, hashing=False)
        found = report.judged(trace, Path(words[0]), found).findings
    records.remove()
    return [re.sub(r"_\d+$", "", each.array) for each in found if each.array]


def outcomes(mutants, home):
    """Each mutant whose result changes, and whether its array was named."""
    program = built([each.text for each in mutants] + [p.read_text() for p in PROGRAMS], home)
    right = {p: result_of([program, str(len(mutants) + n)]) for n, p in enumerate(PROGRAMS)}
    (home / "empty").mkdir()
    with contextlib.chdir(home / "empty"):
        for number, mutant in enumerate(mutants):
            if result_of(words := [program, str(number)]) != right[mutant.program]:
                yield mutant, mutant.array in arrays_named(words)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, open(os.devnull, "w") as silence:
        with contextlib.redirect_stderr(silence):
            results = list(outcomes(list(every()), Path(scratch)))
        print(*(f"missed {each.change}" for each, is_found in results if not is_found), sep="\n")
        found_count = sum(is_found for _, is_found in results)
        print(
            f"{len(list(every()))} mutants, {len(results)} with another result, {found_count} found"
        )
