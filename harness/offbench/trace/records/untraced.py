"""Which of a command's programs the trace did not reach, from the marks in its folder."""

import contextlib
import os
import re
import shutil
import socket
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from offbench.binaries import elf, loader
from offbench.trace.records.ledger import Ledger, text
from offbench.words import counted, first_few

_STARTS_OR_LOADS_MORE = re.compile(rb"\0(f?exec[lv]p?e?|posix_spawnp?|system|popen|dlopen)\0")
_RUNTIMES = ("libomp", "libiomp", "libgomp", "libnvomp", "libcray", "libacc", "libcuda")
_ANY_OPENMP = b"OMP_NUM_THREADS"


def gaps(folder: Path, program: Path, ledgers: Sequence[Ledger]) -> Iterator[str]:
    """Each is a sentence on work that may have gone unseen altogether."""
    names = [path.name for path in folder.iterdir()]
    marks = (re.fullmatch(r"loaded-(\d+)-of-(\d+)", name) for name in names)
    loaded = {(int(mark[1]), int(mark[2])) for mark in marks if mark}
    if "untraced" in names or "spare" not in names:
        yield (
            f"A process could not keep its record in {folder.parent}: the disk is full, or it has "
            "a limit on file size or memory. Lift that, or give another --folder."
        )
    elif not loaded and not _obstacle(program):
        yield "No process took the preloaded library."
    started = {program, *_marked(folder, "started")}
    for path in sorted(started):
        if (why := _obstacle(path)) and (_may_offload(path) or (path == program and not loaded)):
            yield f"{path.name} {why}"
    if escaped := sorted(path.name for path in _marked(folder, "escaped") if _may_offload(path)):
        yield (
            f"The trace's environment did not reach {first_few(escaped, 4)}, as behind `env -i`. "
            "Put `offbench trace` inside whatever clears it."
        )
    ranks = max((count for _, count in loaded), default=0)
    if missing := [str(rank) for rank in range(ranks) if (rank, ranks) not in loaded]:
        yield (
            f"Nothing was seen of {counted(len(missing), 'rank')}: {first_few(missing, 8)}. Put "
            "`offbench trace` inside the launcher, with a --folder that every node shares."
        )
    if running := [ledger.name for ledger in ledgers if _still_runs(ledger)]:
        yield f"The command ended before {first_few(running, 4)} did. Make it wait."


def _marked(folder: Path, how: str) -> set[Path]:
    """A name with no folder was looked for on PATH."""
    names = map(os.readlink, folder.glob(f"{how}-*"))
    return {Path(shutil.which(name) or name) for name in names}


def _obstacle(path: Path) -> str:
    """Why a program takes no preloaded library, or ""."""
    if not (file := elf.read_or_none(path)):
        return ""
    if not file.needed:
        return "is statically linked, so its own work can't be seen. Link it dynamically."
    status = path.stat()
    changes_user = status.st_mode & stat.S_ISUID and status.st_uid != os.getuid()
    changes_group = status.st_mode & stat.S_ISGID and status.st_gid != os.getgid()
    return "is setuid or setgid, and so refuses the trace." if changes_user or changes_group else ""


def _may_offload(path: Path) -> bool:
    """Whether it may offload, or start something that does. A plain tool needs no trace."""
    if not (file := elf.read_or_none(path)):
        return True
    if not file.needed:
        return file.holds(_ANY_OPENMP)
    closure = loader.load(file)
    names = [*closure.libraries, *closure.missing]
    return bool(_STARTS_OR_LOADS_MORE.search(file.names)) or any(
        n.startswith(_RUNTIMES) for n in names
    )


def _still_runs(ledger: Ledger) -> bool:
    head = ledger.head
    if head.has_exited or text(head.host) != socket.gethostname():
        return False
    with contextlib.suppress(OSError):
        return str(Path(f"/proc/{head.pid}/exe").readlink()) == text(head.program)
    return False
