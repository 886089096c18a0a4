"""What each program cost to build. The rules in mk/ leave the times, and a run makes them rows."""

import re
from collections.abc import Iterable
from pathlib import Path

from offbench.binaries import images
from offbench.build.built import COSTS, costs_in, objects_of, write_record


def _seconds(files: Iterable[Path]) -> float:
    """Each has what the shell's `times` printed, whose second line is for its children."""
    lines = (file.read_text().splitlines()[-1] for file in files if file.is_file())
    times = (time for line in lines for time in re.findall(r"(\d+)m([\d.,]+)s", line))
    return sum(60 * int(minutes) + float(seconds.replace(",", ".")) for minutes, seconds in times)


def _of(program: Path) -> dict[str, float]:
    scratch = program.with_name("obj")
    libraries = sorted(program.parent.glob(f"lib/lib{program.name}-*.so"))
    own = [o for o in objects_of(program) if not any(p.match("obj/*/common") for p in o.parents)]
    link = float((scratch / f"{program.name}.link-seconds").read_text())
    code = sum(images.size_in(file.read_bytes()) for file in (program, *libraries))
    return {
        "compile_s": round(_seconds(Path(f"{file}.times") for file in own), 2),
        "link_s": round(link + _seconds(scratch / f"{lib.name}.times" for lib in libraries), 2),
        "device_code_kib": round(code / 1024, 3),
    }


def record(folder: Path, programs: Iterable[Path]) -> None:
    """Renews the figures of those that were linked since the last time."""
    file = folder / COSTS
    since = file.stat().st_mtime_ns if file.exists() else 0
    known = costs_in(folder)
    linked = (p for p in programs if p.with_name("obj").joinpath(f"{p.name}.link-seconds").exists())
    fresh = (p for p in linked if p.name not in known or p.stat().st_mtime_ns >= since)
    if renewed := {program.name: _of(program) for program in fresh}:
        write_record(file, known | renewed)
