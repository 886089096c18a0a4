"""Tells when a compiler has changed on disk, even where its `--version` has not."""

import contextlib
import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from offbench import project
from offbench.toolchains import caller
from offbench.toolchains.toolchain import Toolchain

# These hold the whole system's files, and not only a compiler's.
_SHARED_FOLDER = re.compile(r"(/usr(/local)?)?/(s?bin|lib(64)?(/[^/]+-linux-gnu)?)")
_RUNTIME_PARTS = ("libomp*", "libgomp*", "*/libomp*")


def _printed(command: list[str], toolchain: Toolchain) -> str:
    env = caller.environment(toolchain.environment() | {"LC_ALL": "C"})
    try:
        done = subprocess.run(
            command, env=env, cwd="/", input="", capture_output=True, errors="replace", check=False
        )
    except OSError:
        return ""
    return done.stdout + done.stderr


def _plan(toolchain: Toolchain) -> str:
    """The commands that it would run, which show what lies behind a wrapper script or a link."""
    probe = str(project.workspace() / "mk" / "probe.c")
    plan = _printed([toolchain.compiler, *toolchain.flags, "-###", "-fopenmp", probe], toolchain)
    plan = re.sub(f'"?{re.escape(probe)}"?', "", plan)  # Checkouts can share what set-up chose.
    temporary = re.escape(tempfile.gettempdir())
    return re.sub(rf"{temporary}/+(cc\w{{6}}|probe-\w+|icx\w*-\w+/[^\s\"]*|nvc\w+)\.?\w*", "", plan)


def linked_folders(toolchain: Toolchain) -> list[str]:
    """Where it has the linker look, other than the system's own places."""
    folders = map(os.path.realpath, re.findall(r'[ "]-L(/[^\s"]+)', _plan(toolchain)))
    return [folder for folder in dict.fromkeys(folders) if not _SHARED_FOLDER.fullmatch(folder)]


def _parts(toolchain: Toolchain, plan: str) -> Iterator[Path]:
    started = re.findall(r'^ "?(/[^"]+(?=")|/\S+)', plan, re.MULTILINE)
    programs = [Path(each).resolve() for each in (toolchain.compiler, *started)]
    yield from programs
    loaded = _printed(["ldd", *map(str, programs[:2])], toolchain)
    yield from map(Path, re.findall(r"=> (/.*) \(0x", loaded))
    # GCC's offload compilers lie under the folder of cc1, and Clang's linkers beside it.
    for folder in {program.parent for program in programs[1:2]}:
        if not _SHARED_FOLDER.fullmatch(str(folder)):
            yield from folder.rglob("*")
    for prefix in (flag[2:] for flag in toolchain.flags if flag.startswith("-B")):
        yield from Path(prefix).glob("accel/*/*")
    for library in map(Path, toolchain.runtime.values()):
        yield library
        if not _SHARED_FOLDER.fullmatch(str(library.parent)):
            yield from (part for name in _RUNTIME_PARTS for part in library.parent.glob(name))


def _stamps(files: Iterable[Path]) -> Iterator[str]:
    for file in sorted(set(files)):
        with contextlib.suppress(OSError):
            if file.is_file():  # A copy can keep a file's mtime, but never its ctime.
                status = file.stat()
                yield f"{file} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def of(toolchain: Toolchain) -> str:
    plan = _plan(toolchain)
    facts = [_printed([toolchain.compiler, "--version"], toolchain), plan]
    text = "\n".join([*facts, *_stamps(_parts(toolchain, plan))])
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
