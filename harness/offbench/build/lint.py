"""`make lint` and `make format`, with the pinned tools of the virtual environment."""

import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from offbench import project
from offbench.build import make
from offbench.errors import UsageError
from offbench.toolchains import choice, fragments, mpi, python, store

Command = list[str | Path]

_OWN_CODE = "bench common examples tools harness integrations mk results/reference .ci offbench"
_BUILD_INFO = ("VERSION", "CONFIG", "FLAGS", "ARCH", "COMPILER_VERSION")


def lint(paths: Sequence[str]) -> int:
    files = _by_language(paths)
    typed = [file for file in files["python"] if "tests" not in file.parts]
    scripts = [file for file in typed if not file.suffix]
    commands = [
        *_on(files["python"], *_tool("ruff"), "format", "--quiet", "--diff"),
        *_on(files["python"], *_tool("ruff"), "check", "--quiet"),
        *_on([file for file in typed if file.suffix], *_tool("mypy")),
        # The launcher has the package's name, so it is checked apart from the package's files.
        *([*_tool("mypy"), "--cache-dir", os.devnull, "-c", f.read_text()] for f in scripts),
        *([["env", "PYTHONPATH=harness", *_tool("lint-imports"), "--no-cache"]] if typed else []),
        *_on(files["shell"], *_tool("shellcheck")),
        *_on(files["c"], *_tool("clang-format"), "--dry-run", "--Werror"),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        if sources := [file for file in files["c"] if _compiles_by_itself(file)]:
            flags = _tidy_flags(Path(scratch))
            commands += [[*_tool("clang-tidy"), "--quiet", file, "--", *flags] for file in sources]
        with ThreadPoolExecutor(make.jobs()) as pool:
            passed = list(pool.map(_passes, commands))
    count = sum(map(len, files.values()))
    print(f"lint: {count} files, {passed.count(False)} of {len(passed)} checks failed")
    return int(not all(passed))


def _compiles_by_itself(file: Path) -> bool:
    """A `main` in alone/ is pasted after a kernel. The tests compile those, warnings as errors."""
    return file.suffix == ".c" and file.parent.name != "alone"


def format_files(paths: Sequence[str]) -> int:
    files = _by_language(paths)
    commands = [
        *_on(files["python"], *_tool("ruff"), "check", "--quiet", "--select", "I", "--fix-only"),
        *_on(files["python"], *_tool("ruff"), "format", "--quiet"),
        *_on(files["c"], *_tool("clang-format"), "-i"),
    ]
    passed = list(map(_passes, commands))
    return int(not all(passed))


@functools.cache
def _tool(name: str) -> Command:
    return python.command(python.environment_with(python.requirements("lint")), name)


def _on(files: Sequence[Path], *command: str | Path) -> list[Command]:
    return [[*command, *files]] if files else []


def _passes(command: Command) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", file=sys.stderr)
    return result.returncode == 0


def _by_language(paths: Sequence[str]) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {"c": [], "python": [], "shell": []}
    for file in _files(paths):
        if language := _language(file):
            files[language].append(file)
    return files


def _files(paths: Sequence[str]) -> Iterator[Path]:
    os.chdir(project.ROOT)
    for path in map(Path, paths or filter(os.path.exists, _OWN_CODE.split())):
        if not path.exists():
            raise UsageError(f"FILES names {path}, which does not exist")
        # clang-format would put a copy in a link's place.
        within = (file for file in sorted(path.rglob("*")) if not file.is_symlink())
        yield from filter(Path.is_file, [path, *within])


def _language(file: Path) -> str:
    if file.suffix:
        by_suffix = {".c": "c", ".h": "c", ".cpp": "c", ".cu": "c", ".py": "python"}
        by_suffix |= {".sh": "shell", ".sbatch": "shell"}
        return by_suffix.get(file.suffix, "")
    first_line = file.read_bytes().partition(b"\n")[0]
    if not first_line.startswith(b"#!"):
        return ""
    return "python" if b"python" in first_line else "shell"


def _tidy_flags(scratch: Path) -> list[str]:
    """One set of flags, under which as much code as possible is compiled."""
    clang = choice.choose(fragments.read("clang-emulated"), arch="")
    resources = store.output_of([clang.compiler, "-print-resource-dir"], clang.environment())
    header = "".join(f'#define OFFBENCH_{name} "{name}"\n' for name in _BUILD_INFO)
    (scratch / "build_info.h").write_text(header)
    for missing in Path(resources.strip(), "include").glob("omp*.h"):  # clang-tidy ships none.
        (scratch / missing.name).symlink_to(missing)
    flags = [
        "-std=c11",
        "-I.",
        "-Icommon",
        "-isystem",
        str(scratch),
        "-D_GNU_SOURCE=",
        "-DREAL_BITS=64",
        "-DOFFBENCH_SUITE",
    ]
    flags += ["-fopenmp", "-fopenmp-extensions", "-DOFFBENCH_OMPX"]
    if found := mpi.find():
        flags += ["-DOFFBENCH_MPI", *found.compile_flags]
    return flags
