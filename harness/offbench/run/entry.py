"""One `[[case]]` of a suite: its keys, and what each of them takes."""

import difflib
import fnmatch
import functools
import math
import re
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, get_origin, get_type_hints

from offbench.errors import UsageError
from offbench.results.row import DEVICE_KINDS

MAX_LAUNCHES = 1000
MAX_RANKS = 1_000_000
MAX_SECONDS = 86_400
BIND_GPU = "bind-gpu"
TYPES = ("f32", "f64")
OWN_FLAGS = ("--csv", "--device", "--variant", "--type", "--size", "--time-limit", "--describe")

# A rule returns a key's value as Entry holds it, or raises ValueError with what is allowed.
Rule = Callable[[Any], Any]


def _rule(types: Sequence[type], holds: Callable[[Any], object], allowed: str) -> Rule:
    """Takes a value of any of the types, and gives it as the first."""

    def rule(value: Any) -> Any:
        if type(value) not in types or not holds(value):
            raise ValueError(allowed)
        return types[0](value)

    return rule


def _text(pattern: str, allowed: str) -> Rule:
    return _rule([str, int, float], lambda value: re.fullmatch(pattern, str(value)), allowed)


def choice(*choices: str) -> Rule:
    return _rule([str], choices.__contains__, "one of " + ", ".join(f'"{c}"' for c in choices))


def _count(limit: int) -> Rule:
    return _rule([int], lambda value: 1 <= value <= limit, f"a whole number from 1 to {limit:,}")


def list_of(item: Rule) -> Rule:
    def rule(value: Any) -> tuple[Any, ...]:
        if value == []:
            raise ValueError("a list with at least one item")
        return tuple(map(item, value if isinstance(value, list) else [value]))

    return rule


def _table(item: Rule) -> Rule:
    def rule(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict) or not all(re.fullmatch(r"\w[\w-]*", k) for k in value):
            raise ValueError("a table such as { name = 1 }")
        return {key: item(each) for key, each in value.items()}

    return rule


_NAME = _text(r"\w[\w.+-]*", "a name")
_PROGRAM = "a name, or the path of a benchmark's folder"
_ANY_TEXT = _text(r"[^\0]*", "text")
_OPTION = _text(r"[^\s\0]+", "a value without spaces")
_PARAMS = _text(r"[\w-]+=\S+( [\w-]+=\S+)*", "key=value pairs with spaces between")
_SIZE = _text(
    r"[1-9][0-9]{0,17}((x[1-9][0-9]{0,17}){1,2}|B|[KMG]iB)?",
    'a size such as 4096, "64x32x16" or "64KiB"',
)
_SECONDS = _rule(
    [float, int],
    lambda value: 0 < value <= MAX_SECONDS,
    f"a number of seconds above 0, up to {MAX_SECONDS:,}",
)

Words = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _Shared:
    """These may also stand at the top of the file, for every entry that does not set them."""

    launches: Annotated[int, _count(MAX_LAUNCHES)] = 1
    min_time: Annotated[float | None, _SECONDS] = None
    time_limit: Annotated[float, _SECONDS] = 10
    timeout: Annotated[float | None, _SECONDS] = None
    launcher: Annotated[Words, list_of(_ANY_TEXT)] = ()
    launcher_args: Annotated[Words, list_of(_ANY_TEXT)] = ()


@dataclass(frozen=True, kw_only=True)
class Entry(_Shared):
    """One `[[case]]` table. Each field with a rule is a key, which docs/suites.md describes."""

    origin: str
    folder: Path | None = None  # a user's own, outside bench/
    program: Annotated[str, _text(r"\w[\w.+-]*|[^\0/]*/[^\0]*", _PROGRAM)]
    variants: Annotated[Words, list_of(_NAME)] = ()
    except_variants: Annotated[Words, list_of(_NAME)] = ()
    types: Annotated[Words, list_of(choice(*TYPES))] = ()
    sizes: Annotated[Words, list_of(_SIZE)] = ()
    options: Annotated[dict[str, Words], _table(list_of(_OPTION))] = field(default_factory=dict)
    args: Annotated[Words, list_of(_ANY_TEXT)] = ()
    params: Annotated[str, _PARAMS] = ""
    env: Annotated[dict[str, str], _table(_ANY_TEXT)] = field(default_factory=dict)
    together: Annotated[Words, list_of(choice("variants", "types", "sizes"))] = ()
    on: Annotated[Words, list_of(choice(*DEVICE_KINDS))] = ()
    when: Annotated[str, choice("always", "gpu", "no-gpu")] = "always"
    devices: Annotated[str, choice("each", "first", "all")] = ""
    configs: Annotated[Words, list_of(_ANY_TEXT)] = ()
    per: Annotated[str, choice("config", "compiler", "run")] = "config"
    ranks: Annotated[tuple[int, ...], list_of(_count(MAX_RANKS))] = ()
    wrapper: Annotated[str, _NAME] = ""

    def suits(self, config: str) -> bool:
        """Whether `config` matches a pattern of `configs`, and none that starts with `!`."""
        wanted = [pattern for pattern in self.configs if not pattern.startswith("!")] or ["*"]
        unwanted = [pattern[1:] for pattern in self.configs if pattern.startswith("!")]
        matches = functools.partial(fnmatch.fnmatchcase, config)
        return any(map(matches, wanted)) and not any(map(matches, unwanted))

    @property
    def flags(self) -> list[str]:
        """Those that `args` and `options` pass to the program."""
        named = [arg.partition("=")[0] for arg in self.args if arg.startswith("--")]
        return named + [f"--{option}" for option in self.options]

    def count(self, variants: Sequence[str]) -> int:
        """The cases on one device. A list that is left to the program counts as one."""
        lists = (variants, self.types, self.sizes, self.ranks, *self.options.values())
        return math.prod(len(values) or 1 for values in lists)


_HINTS = get_type_hints(Entry, include_extras=True)
KEYS = {key: hint.__metadata__[0] for key, hint in _HINTS.items() if get_origin(hint) is Annotated}
SHARED_KEYS = {key: KEYS[key] for key in _Shared.__annotations__}


def checked(table: dict[str, Any], rules: dict[str, Rule], origin: str) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in rules:
            close = difflib.get_close_matches(key, rules, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Allowed: {', '.join(rules)}."
            raise UsageError(f"{origin}: unknown key {key!r}. {hint}")
        try:
            values[key] = rules[key](value)
        except ValueError as allowed:
            given = reprlib.repr(value)
            raise UsageError(f"{origin}: {key} = {given}, but it takes {allowed}.") from None
    return values


def from_keys(values: dict[str, Any], origin: str, base: Path) -> Entry:
    """The entry with these checked values. The path of a program's folder starts at `base`."""
    if not (program := values.get("program")):
        raise UsageError(f'{origin}: no program. Add a line such as program = "matmul".')
    if "/" in program:
        folder = (base / program).resolve()
        if not folder.is_dir():
            raise UsageError(
                f"{origin}: program = {program!r}, but it takes {_PROGRAM}, and {folder} is none."
            )
        values = values | {"program": folder.name, "folder": folder}
    entry = Entry(origin=origin, **values)
    for flag in entry.flags:
        if flag in OWN_FLAGS:
            raise UsageError(f"{origin}: offbench sets {flag} itself, from the entry's other keys.")
    return entry
