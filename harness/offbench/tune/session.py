"""`offbench tune` from start to end: what it says beforehand, its progress, and its outcome."""

import argparse
import contextlib
import json
import os
import shlex
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from offbench.errors import DeviceUnavailableError
from offbench.output import progress
from offbench.output.text import terminal, write
from offbench.report.content import Block, Heading, Items, Paragraph
from offbench.trace.recording import folder
from offbench.trace.reruns import launches, workplace
from offbench.tune import candidates, search, settings
from offbench.tune.search import Search
from offbench.tune.trials import OutOfTimeError, Trials
from offbench.words import counted, listed, printable, seconds_text

_OTHERWISE = ", or let them write in this one with --in-place"


def run(words: Sequence[str], budget: float, args: argparse.Namespace) -> int:
    deadline = time.monotonic() + budget
    console = progress.console()

    def tell(text: str) -> None:
        console.print(printable(text))

    with (
        launches.launcher("tune", folder.home_for(words)) as launcher,
        progress.bar(console) as bar,
    ):
        place = (
            workplace.Workplace()
            if args.in_place
            else workplace.ScratchCopy(launcher.folder, _OTHERWISE)
        )
        tell(_warning(words, budget, place))
        task = bar.add_task("launches", total=None)

        def count() -> None:
            bar.update(task, advance=1, refresh=True)

        found = Search(Trials(words, launcher, place, deadline, count), args.tolerance, tell)
        _search(found, budget)
    saved = _save(found, words, args.output)
    if args.json:
        args.json.write_text(json.dumps(_as_json(found, words), indent=2) + "\n")
    write(terminal().render(_document(found, words, saved)), "table")
    return DeviceUnavailableError.exit_code if found.is_cut_short and not found.kept else 0


def _warning(words: Sequence[str], budget: float, place: workplace.Workplace) -> str:
    where = "and may overwrite any file that it writes"
    if place.is_copy:
        where = (
            "in a copy of this folder. Files that it writes outside this folder are not protected"
        )
    return (
        f"offbench tune: {shlex.join(words)} will run many times, for at most "
        f"{seconds_text(budget)} in all, {where}."
    )


def _search(found: Search, budget: float) -> None:
    try:
        first, names = found.look()
    except OutOfTimeError:
        raise DeviceUnavailableError(
            f"one launch takes longer than the budget of {seconds_text(budget)}. Give the program "
            "a shorter input, or raise --budget."
        ) from None
    if not names:
        return
    each, left = found.trials.cost([]), found.trials.seconds_left
    least = search.FIRST_LAUNCHES + 2 * search.FEWEST_ROUNDS
    if least * each > left:
        raise DeviceUnavailableError(
            f"one launch takes {seconds_text(each)}, and proving any gain takes {least} more. Give "
            f"the program a shorter input, or a --budget of {(least + 2) * each:.0f} or more."
        )
    likely = search.FIRST_LAUNCHES + 2 * len(names) + 4 * search.ROUNDS
    likely += search.SHAPE_LAUNCHES * (settings.TEAMS in names)
    found.tell(
        f"One launch takes {seconds_text(each)}. Trying {listed(names)} will take about "
        f"{seconds_text(min(likely * each, left))}."
    )
    with contextlib.suppress(OutOfTimeError):
        found.learn_results(first)
        found.try_all(names)


def _save(found: Search, words: Sequence[str], path: Path | None) -> Path | None:
    """A gain is saved even if no file was named, and then outside the user's folder."""
    if found.kept and not path:
        descriptor, name = tempfile.mkstemp(prefix="offbench-tune-", suffix=".json")
        os.close(descriptor)
        path = Path(name)
    if path:
        settings.save(path, found.kept, [settings.binary(each, words) for each in found.binaries])
    return path


def _as_json(found: Search, words: Sequence[str]) -> dict[str, Any]:
    whole = found.whole if found.kept else None
    return {
        "command": list(words),
        "speedup": whole.ratio if whole else 1.0,
        "speedup_low": whole and whole.low,
        "speedup_high": whole and whole.high,
        "settings": [
            {
                "name": setting.name,
                "speedup": found.gains[setting.name].ratio,
                "how": " ".join(candidates.how(setting, found.regions)),
            }
            for setting in found.kept
        ],
        "tried": found.outcomes,
        "results_checked": bool(found.trials.agreement) and not found.doubt,
        "launches": found.trials.count,
        "notes": list(_notes(found)),
    }


def _notes(found: Search) -> Iterator[str]:
    if found.doubt:
        yield (
            f"It can't tell whether a setting keeps the results: {found.doubt}. So it tried only "
            "what can't change one. Have the program print a result, such as a checksum."
        )
    if any("a change of" in outcome for outcome in found.outcomes.values()):
        yield "If such a change is only rounding, allow for it with --tolerance."
    yield from found.notes


def _document(found: Search, words: Sequence[str], saved: Path | None) -> Iterator[Block]:
    trials, whole = found.trials, found.whole
    if found.kept and whole:
        before, after = (seconds_text(trials.typical([]) / ratio) for ratio in (1, whole.ratio))
        yield Heading(f"{whole.ratio:.2f} times as fast: from {before} to {after}", 1)
        yield Paragraph(f"The 95% interval is {whole.low:.2f} to {whole.high:.2f} times.")
    elif found.is_cut_short:
        yield Heading("No gain found before the budget ran out", 1)
    else:
        yield Heading("Nothing to gain", 1)
    for setting in found.kept:
        gain = f"{found.gains[setting.name].ratio:.2f} times. To keep it:"
        lines = [("", how) for how in candidates.how(setting, found.regions)]
        yield Items("", [(f"{setting.name}:", gain), *lines])
    kept = {setting.name for setting in found.kept}
    yield Items("", [(f"{n}:", said) for n, said in found.outcomes.items() if n not in kept])
    yield from map(Paragraph, _notes(found))
    yield Paragraph(f"The command ran {counted(trials.count, 'time')}.")
    if found.kept:
        command = shlex.join(["offbench", "tune", "--apply", str(saved), "--", *words])
        yield Paragraph(f"To run with these settings: {command}")
