"""The causes and their fixes, read from the table that the doctor program is compiled with."""

import ast
import functools
import re
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Cause:
    """`name` and `arguments` are those of causes.def. The JSON has only the other three."""

    verdict: str
    cause: str
    fix: str
    name: str = field(default="", compare=False)
    arguments: tuple[str, ...] = field(default=(), compare=False)

    def as_json(self) -> dict[str, str]:
        return {"verdict": self.verdict, "cause": self.cause, "fix": self.fix}


@functools.cache
def table() -> dict[str, Cause]:
    """The causes by name, in the order of the chain, with their arguments not yet filled in."""
    text = Path(__file__).with_name("causes.def").read_text(encoding="utf-8")
    entries = re.findall(r'^CAUSE\((\w+),(.*?")\)$', text, re.MULTILINE | re.DOTALL)
    # C's string literals, adjacent ones included, are also Python's.
    return {name: Cause(*ast.literal_eval(f"({strings})")) for name, strings in entries}


def cause(name: str, *arguments: object) -> Cause:
    entry, texts = table()[name], tuple(map(str, arguments))

    def filled(template: str) -> str:
        return re.sub(r"\{(\d)\}", lambda match: texts[int(match[1])], template)

    return Cause(entry.verdict, filled(entry.cause), filled(entry.fix), name, texts)


def rank(found: Cause) -> int:
    """The place of a cause's verdict in the chain."""
    return [entry.verdict for entry in table().values()].index(found.verdict)
