"""Reading a suite: its own file, and the cases that it includes from benchmarks' folders."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from offbench import project
from offbench.analysis.cases import grouped
from offbench.errors import UsageError
from offbench.results import toml
from offbench.results.row import DEVICE_KINDS
from offbench.run import entry
from offbench.run.entry import Entry

MAX_CASES = 100_000
MAX_CASE_LAUNCHES = 1_000_000
CASE_LAUNCHES = 5  # for --variant and --size: enough for `compare` to judge
DEFAULT = "default"
MANAGED = "managed"
OWN_FILE = "suite.toml"
MAIN_BENCHMARK = "matmul"

# For a benchmark that gives no cases: every variant, with its own default sizes and types.
DEFAULT_CASES: list[dict[str, Any]] = [
    {"on": "gpu"},
    {"on": "emulated", "when": "no-gpu"},
    {"on": "host", "per": "compiler"},
]


@dataclass(frozen=True)
class Suite:
    """`included` has the text of each benchmark's own file, by its name or a user's by its path."""

    name: str
    text: str
    included: Mapping[str, str]
    base: Path
    every_entry: list[Entry]
    entries: list[Entry]  # those that --program leaves

    @property
    def folders(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(each.folder for each in self.entries if each.folder))

    @property
    def mpi_programs(self) -> set[str]:
        """The shipped programs that it runs only under a launcher. They may not start without."""
        alone = {each.program for each in self.entries if each.folder or not each.ranks}
        return {each.program for each in self.entries} - alone


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(project.suites_folder().glob("*.toml"))}


def _includable() -> list[str]:
    """The suites to which benchmarks give cases. That of managed memory lists its own."""
    return [name for name in shipped() if name != MANAGED]


def benchmarks() -> dict[str, Path]:
    """The folders in bench/, the main one first."""
    files = [*project.ROOT.glob("bench/*/*.c"), *project.ROOT.glob(f"bench/*/{OWN_FILE}")]
    files.sort(key=lambda file: (file.parent.name != MAIN_BENCHMARK, file))
    return {file.parent.name: file.parent for file in files}


def _parse_toml(text: str, origin: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The keys at the top of the file, and its cases."""
    document = toml.parse(text, origin)
    tables = document.pop("case", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise UsageError(f"{origin} has no cases. Start each with [[case]].")
    return document, tables


def _keys_for(suite: str, table: dict[str, Any], origin: str) -> dict[str, Any]:
    """A table of a benchmark's own file, with what it gives for that suite laid over the rest."""

    def for_one_suite(keys: Any) -> dict[str, Any]:
        if not isinstance(keys, dict):
            raise ValueError("a table such as { sizes = 64 }")
        return entry.checked(keys, entry.KEYS, origin)

    names = _includable()
    rules = dict.fromkeys(names, for_one_suite) | {"suites": entry.list_of(entry.choice(*names))}
    values = entry.checked(table, rules | entry.KEYS, origin)
    return {k: v for k, v in values.items() if k not in names} | dict(values.get(suite, {}))


def _included(suite: str, program: str, text: str, shared: dict[str, Any]) -> Iterator[Entry]:
    folder = Path(program) if "/" in program else Path("bench", program)
    origin = str(folder / OWN_FILE)
    top, tables = _parse_toml(text, origin)
    shared = shared | {"program": program} | _keys_for(suite, top, origin)
    for number, table in enumerate(tables or DEFAULT_CASES, 1):
        place = f"{origin}, case {number}"
        values = shared | _keys_for(suite, table, place)
        if suite in values.pop("suites", [suite]):
            yield entry.from_keys(values, place, folder)


def parse(
    name: str, text: str, included: Mapping[str, str], programs: Sequence[str], base: Path
) -> Suite:
    origin = f"suite {name}"
    top, tables = _parse_toml(text, origin)
    rules = entry.SHARED_KEYS | {"include": entry.choice(*_includable())}
    shared = entry.checked(top, rules, origin)
    entries: list[Entry] = []
    if suite := shared.pop("include", ""):
        entries += (e for each in included.items() for e in _included(suite, *each, shared))
    elif not tables:
        raise UsageError(f'{origin} has no cases. Add [[case]], then program = "matmul".')
    for number, table in enumerate(tables, 1):
        place = f"{origin}, case {number}"
        values = shared | entry.checked(table, entry.KEYS, place)
        entries.append(entry.from_keys(values, place, base))
    chosen = _select(name, entries, programs)
    return Suite(name, text, included if suite else {}, base, entries, chosen)


def _own_files(folders: Mapping[str, Path]) -> dict[str, str]:
    files = {program: folder / OWN_FILE for program, folder in folders.items()}
    return {
        name: toml.read(file, str(file)) if file.exists() else "" for name, file in files.items()
    }


def load(name: str | None, programs: Sequence[str] = ()) -> Suite:
    """The suite of that name in configs/suites, or else the file at that path.

    `programs` is the value of --program. Users' folders alone are their own default suite.
    """
    folders = {program: Path(program) for program in programs if "/" in program}
    included = _own_files(folders)
    is_their_own = name is None or Path(name).resolve() in {f / OWN_FILE for f in folders.values()}
    if is_their_own and programs and all(program in folders for program in programs):
        own = "+".join(folder.name for folder in folders.values())
        return parse(own, f'include = "{DEFAULT}"\n', included, programs, Path())
    name, known = DEFAULT if name is None else name, shipped()
    path = known.get(name, Path(name))
    text = toml.read(path, f"suite {name!r}", f"Give a TOML file, or one of {', '.join(known)}.")
    taken = {folder.name for folder in folders.values()}
    others = _own_files({key: folder for key, folder in benchmarks().items() if key not in taken})
    return parse(name, text, others | included, programs, path.parent.resolve())


def of_cases(program: str, variants: list[str], sizes: list[str], *, on_host: bool) -> Suite:
    """What --variant and --size stand for. Only `on_host` puts a device variant on the host."""
    asked = {"program": program, "variants": variants, "sizes": sizes}
    keys: dict[str, object] = {key: value for key, value in asked.items() if value}
    entry.checked(keys, entry.KEYS, "the command line")
    keys |= {"launches": CASE_LAUNCHES} | ({"on": DEVICE_KINDS} if on_host else {})
    places = ({"when": "gpu", "configs": "!*emulated*"}, {"when": "no-gpu"})
    lines = (
        line
        for place in places
        for line in (
            "[[case]]",
            *(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in (keys | place).items()),
        )
    )
    return parse(Path(program).name, "\n".join(lines) + "\n", {}, [program], Path())


def _select(suite: str, entries: list[Entry], programs: Sequence[str]) -> list[Entry]:
    """The entries of these programs, or all. A user's folder takes the entries of its name."""
    known = dict.fromkeys(each.program for each in entries)
    for program in programs:
        if Path(program).name not in known:
            has = ", ".join(known) or "no case"
            raise UsageError(f"--program {program!r}: suite {suite} has {has}.")
    names = {Path(program).name for program in programs} or known
    folders = {Path(program).name: Path(program) for program in programs if "/" in program}
    wanted = (each for each in entries if each.program in names)
    chosen = [replace(each, folder=each.folder or folders.get(each.program)) for each in wanted]
    for name, same in grouped(chosen, lambda each: each.program).items():
        if len(homes := [*dict.fromkeys(str(e.folder or f"bench/{name}") for e in same)]) > 1:
            both = " and ".join(homes[:2])
            raise UsageError(f"{both} would both be called {name}. Rename one folder.")
    return chosen


def require_within_limits(counts: Sequence[tuple[Entry, int]], launches: int | None) -> None:
    """Takes each entry with the number of its cases."""
    launched = [(each, count * (launches or each.launches)) for each, count in counts]
    limits = ((counts, MAX_CASES, "cases"), (launched, MAX_CASE_LAUNCHES, "launches of cases"))
    for amounts, limit, what in limits:
        if (total := sum(count for _, count in amounts)) > limit:
            largest, _ = max(amounts, key=lambda pair: pair[1])
            raise UsageError(
                f"the suite asks for at least {min(total, 10**18):,} {what}, and the limit is "
                f"{limit:,}. Shorten the lists in {largest.origin}, or split the suite."
            )
