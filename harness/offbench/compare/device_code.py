"""A kernel's PTX as it is in a build's program, and the compiler's remarks on its source.

The PTX comes from the whole program, because Clang optimises device code as it links: a kernel's
code depends on which other kernels share the runtime's functions with it.
"""

import functools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from offbench import project
from offbench.binaries import images, kernel_names
from offbench.build.built import objects_of, settings_of
from offbench.compare.kernel_source import bits_of, kernel_named, with_callees
from offbench.results.row import Row

_COMMON = ("-std=c11", "-O3", "-ffp-contract=fast", "-D_GNU_SOURCE", "-DOFFBENCH_SUITE")
_GCC_REMARKS = ("-fopt-info-omp-all",)
_CLANG_REMARKS = tuple(f"-Rpass{kind}=openmp-opt" for kind in ("", "-missed", "-analysis"))
_HEAD = re.compile(r"(?:\.\w+ )*\.(?:func|entry)\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{")
_KINDS = {
    "loads": r"ldu?\.(?!param)",
    "stores": r"st\.(?!param)",
    "barriers": r"(?:bar|barrier|membar|fence)\.",
    "atomics": r"(?:atom|red)\.",
    "runtime calls": r"call[.\w]*\s+(?:\([^)]*\),\s*)?(?:__kmpc_|GOMP_|gomp_|omp_)",
}


class DeviceCode(NamedTuple):
    ptx: str = ""
    remarks: str = ""
    lack: str = ""  # why there is no PTX


def counts(ptx: str) -> dict[str, int]:
    """Of instructions as they are written, however often each runs."""
    code = re.sub(r"//.*", "", ptx)
    return {kind: len(re.findall(rf"(?<![\w.$%]){p}", code)) for kind, p in _KINDS.items()}


def _doubt(row: Row, build: Path, sources: Sequence[Path]) -> str:
    """Why that build might not have the code that was measured."""
    program = build / row.benchmark
    if not re.fullmatch(r"\w[\w.+-]*", row.config) or not program.is_file():
        return "this checkout does not have that build"
    is_hash = re.fullmatch(r"(?:[0-9a-f]{2})+", row.program_hash)
    if not is_hash or bytes.fromhex(row.program_hash) not in program.read_bytes():
        return "the program in that build is not the one that was measured"
    parts = (part for part in (*sources, *objects_of(program)) if part.exists())
    if any(part.stat().st_mtime > program.stat().st_mtime for part in parts):
        return "the source has changed since that build"
    return ""


def _cc(build: Path, words: Sequence[str], folder: str) -> subprocess.CompletedProcess[str]:
    settings = settings_of(build)
    command = [sys.executable, "-m", "offbench", "cc", "--config", build.name, *_COMMON]
    command += [*shlex.split(settings.get("extra_cflags", "")), *words]
    own = {"PYTHONPATH": str(project.PACKAGE.parent), "OFFBENCH_ARCH": settings.get("arch", "")}
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | own,
        capture_output=True,
        errors="replace",
        check=False,
    )


def _architecture(file: Path) -> list[int]:
    return list(map(int, re.findall(r"sm_(\d+)", file.name)))


def _image_of(program: Path, source: Path) -> tuple[Path, ...]:
    """The objects that share a device image with that source. It may have a library to itself."""
    objects = objects_of(program)
    if not (program.parent / "lib" / f"lib{program.name}-{source.stem}.so").exists():
        return tuple(objects)
    own = [file for file in objects if file.stem == source.stem and "variants" in file.parts]
    return tuple(with_callees(own))


@functools.cache
def _whole_ptx(program: Path, objects: tuple[Path, ...]) -> list[str]:
    """GCC embeds its modules. Clang leaves one for each architecture, and the newest is taken."""
    if modules := images.gcc_modules(program.read_bytes()):
        return [module.decode() for module in modules if b"$_omp_fn" in module]
    words = [*map(str, objects), "-Wl,--save-temps,--unresolved-symbols=ignore-all"]
    with tempfile.TemporaryDirectory() as folder:
        _cc(program.parent, words, folder)
        saved = sorted(Path(folder).glob("*nvptx*.s"), key=_architecture)
        return [file.read_text() for file in saved[-1:]]


def _functions(module: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each."""
    for head in _HEAD.finditer(module):
        depth = 1
        for brace in re.compile("[{}]").finditer(module, head.end()):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                yield head[1], f"{module[head.start() : brace.end()]}\n"
                break


def kernels_in(module: str, source: str, bits: int, variant: str) -> str:
    """The variant's, or else all that the source names, in that type and with all they call."""
    bodies = dict(_functions(module))
    words = re.findall(r"\w+", kernel_named(variant, source) or source)
    typed = {f"{word}_f{bits}" for word in words}
    kernels = (k for k in map(kernel_names.parse, bodies) if (k.line, k.number) != (None, None))
    names = [kernel.symbol for kernel in kernels if kernel.function in typed]
    for name in names:
        called = dict.fromkeys(re.findall(r"[\w$]+", bodies[name]))
        names += [each for each in called if each in bodies and each not in names]
    return "\n".join(bodies[name] for name in names)


@functools.cache
def _remarks(build: Path, sources: tuple[Path, ...], bits: int, *, is_gcc: bool) -> str:
    words = [f"-I{folder}" for folder in (project.ROOT, project.ROOT / "common", build)]
    words += [f"-DREAL_BITS={bits}", *(_GCC_REMARKS if is_gcc else _CLANG_REMARKS)]
    with tempfile.TemporaryDirectory() as folder:
        done = _cc(build, [*words, "-fPIC", "-shared", *map(str, with_callees(sources))], folder)
    remarks = re.split(r"^(?:LLVM ERROR|PLEASE submit)", done.stderr, flags=re.MULTILINE)[0]
    return remarks + "The compiler failed here, so some may be missing.\n" * bool(done.returncode)


def of(row: Row, sources: Sequence[Path], *, is_gcc: bool) -> DeviceCode:
    build, bits = project.workspace() / "build" / row.config, bits_of(row)
    if doubt := _doubt(row, build, sources):
        return DeviceCode(lack=doubt)
    text = "".join(re.sub(r"(?s)/\*.*?\*/", "", source.read_text()) for source in sources)
    modules = _whole_ptx(program := build / row.benchmark, _image_of(program, sources[0]))
    ptx = "".join(kernels_in(module, text, bits, row.variant) for module in modules)
    remarks = _remarks(build, tuple(sources), bits, is_gcc=is_gcc)
    return DeviceCode(ptx, remarks, "" if ptx else "none was found for this kernel in that build")
