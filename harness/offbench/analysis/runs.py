"""Reading runs: their rows, and what run.json adds to them."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from offbench.analysis.cases import grouped, locate
from offbench.analysis.programs import Programs, declared_for, declared_in
from offbench.errors import UsageError
from offbench.results.files import read_text
from offbench.results.reader import read_rows
from offbench.results.row import Row
from offbench.words import differing, joined

_IN_EVERY_RUN = ("results.csv", "build.csv")


@dataclass(frozen=True)
class Results:
    """A run folder or a lone CSV."""

    name: str
    rows: list[Row]
    description: dict[str, Any]  # run.json, where there is one
    programs: Programs

    @property
    def is_unfinished(self) -> bool:
        return not self.description.get("finished", True)


def files_of(path: Path) -> list[Path]:
    """The run's CSV, then its run.json unless the CSV stands alone."""
    csv = path / "results.csv" if path.is_dir() else path
    return [csv, csv.with_name("run.json")] if csv.name == "results.csv" else [csv]


def _description(path: Path) -> dict[str, Any]:
    for file in filter(Path.exists, files_of(path)[1:]):
        advice = "Restore it, or remove it to use the results alone."
        try:
            found = json.loads(read_text(file).lstrip("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{file} is not valid JSON: {error}. {advice}") from error
        if not isinstance(found, dict):
            raise UsageError(f"{file} does not hold a JSON object. {advice}")
        return found
    return {}


def results_of(name: str, rows: Iterable[Row], description: dict[str, Any]) -> Results:
    """Gives a reference's rows their label, where they lack it."""
    programs = declared_in(description)

    def labelled(row: Row) -> Row:
        label = declared_for(row.benchmark, programs).references.get(row.variant)
        return replace(row, reference=label) if label and not row.reference else row

    return Results(name, list(map(labelled, rows)), description, programs)


def read(path: Path, *, strict: bool = False) -> Results:
    """Unless `strict`, a damaged run.json costs only what it would have said."""
    rows = read_rows(path)
    try:
        description = _description(path)
    except UsageError as error:
        if strict:
            raise
        description = {"run.json": f"could not be read: {error}"}
    return results_of(str(path), rows, description)


def _distinct(names: Sequence[str]) -> list[str]:
    uses = Counter(names)
    return [joined(name, f"#{i}" * (uses[name] > 1 or not name)) for i, name in enumerate(names, 1)]


def _build_names(builds: Sequence[tuple[str, str]]) -> list[str]:
    """Each compiler and its flags, by no more words than tell it from the others."""
    alike = grouped(builds, lambda build: build[0])
    telling = {name: differing(flags.split() for _, flags in own) for name, own in alike.items()}
    names = [
        joined(compiler * (len(alike) > 1), *filter(telling[compiler].__contains__, flags.split()))
        for compiler, flags in builds
    ]
    return _distinct(names)


def _builds_apart(rows: Sequence[Row]) -> list[Row]:
    """Adds to a config's name wherever it stands for several builds of one benchmark."""
    keys = [((r.benchmark, r.config), (place.compiler, place.flags)) for place, r in locate(rows)]
    known = dict.fromkeys(k for k, row in zip(keys, rows, strict=True) if row.compiler or row.value)
    names: dict[object, str] = {}
    for same in grouped(known, lambda key: key[0]).values():
        if len(same) > 1:
            names.update(zip(same, _build_names([build for _, build in same]), strict=True))
    return [_renamed(row, names.get(key)) for key, row in zip(keys, rows, strict=True)]


def _renamed(row: Row, addition: str | None) -> Row:
    return replace(row, config=joined(row.config, f"[{addition}]")) if addition else row


def named(paths: Sequence[Path]) -> list[tuple[Path, str]]:
    """Each run folder or CSV, once however often it is given, with a name that no other has."""
    distinct = {files_of(path)[0].resolve(): path for path in paths}
    names = _distinct([f.parent.name if f.name in _IN_EVERY_RUN else f.name for f in distinct])
    return list(zip(distinct.values(), names, strict=True))


def load(paths: Sequence[Path]) -> list[Results]:
    """Each run folder or CSV, once however often it is named.

    No two runs or builds then share a config's name.
    """
    runs = []
    for path, name in named(paths):
        runs.append(replace(read(path), name=name))
        if not runs[-1].rows:
            raise UsageError(f"{path} holds no results. Give a run in which a case has finished.")
    uses = Counter(config for run in runs for config in {row.config for row in run.rows})
    for index, run in enumerate(runs):
        rows = [_renamed(row, run.name if uses[row.config] > 1 else None) for row in run.rows]
        runs[index] = replace(run, rows=_builds_apart(rows))
    return runs


def in_order(rows: Sequence[Row], programs: Programs) -> list[Row]:
    """Each benchmark's variants in its program's order, and then any that it does not name."""
    ordered: list[Row] = []
    for benchmark, own in grouped(rows, lambda row: row.benchmark).items():
        step = {name: i for i, name in enumerate(declared_for(benchmark, programs).variants)}
        ordered += sorted(own, key=lambda row: step.get(row.variant, len(step)))
    return ordered
