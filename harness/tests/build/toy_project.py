"""A copy of the build system around a few tiny programs, so that its tests build in seconds."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import support

from offbench import project

_COPIED = ["Makefile", "VERSION", "LICENSE", "pyproject.toml", "offbench", "mk", "configs"]
_COPIED += ["harness/offbench", "integrations", "CHANGELOG.md"]
_COPIED += [".clang-format", ".clang-tidy"]

_SOURCES = {
    "common/info.h": 'const char *info(void);\n#define GREETING "hello"\n',
    "common/base/build.c": """\
#include "build_info.h"
#include "common/info.h"
const char *info(void) { return OFFBENCH_CONFIG "\\n" OFFBENCH_FLAGS "\\n" OFFBENCH_ARCH; }
""",
    "bench/toy/main.c": """\
#include "common/info.h"
#include <omp.h>
#include <stdio.h>
int bits32(void), bits64(void);
int main(void) {
    printf("%s\\n%s\\n%d %d\\n%d\\n", info(), GREETING, bits32(), bits64(), omp_get_num_devices());
}
""",
    "bench/toy/variants/bits.c": """\
#if REAL_BITS == 32
#define NAME bits32
#else
#define NAME bits64
#endif
int NAME(void) {
    int bits = 0;
#pragma omp target map(from : bits)
    bits = REAL_BITS;
    return bits;
}
""",
}

MPI_PROGRAM = {
    "bench/ranks/program.mk": "ranks_MPI = yes\n",
    "bench/ranks/main.c": """\
#include <mpi.h>
#include <stdio.h>
int main(void) {
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("%d\\n", size);
    return MPI_Finalize();
}
""",
}


@dataclass
class Toy:
    root: Path
    tools: Path

    @classmethod
    def create(cls, root):
        for name in _COPIED:
            source, copy = support.ROOT / name, root / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)
        toy = cls(root, project.tools_folder())
        toy.write(_SOURCES)
        return toy

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def make(self, *args, expect=0, env=None):
        """What make printed, once it has succeeded or failed as expected. It fetches nothing."""
        settings = {"OFFBENCH_TOOLS": str(self.tools), "FETCH": "0", "WERROR": "", "V": "1"}
        settings |= env or {}
        command = ["make", "-C", self.root, f"PYTHON={sys.executable}", *args]
        result = support.run(*command, env=settings, timeout=600)
        assert result.returncode == expect, result.stdout + result.stderr
        return result.stdout + result.stderr

    def lines(self, config, program="toy"):
        return lines_of(self.root / "build" / config / program)


def lines_of(*command, env=None, **options):
    result = support.run(*command, env={"LD_LIBRARY_PATH": "", **(env or {})}, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def script(path, body):
    """Writes a shell script that stands in for a tool, and returns a PATH that has it first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return f"{path.parent}:{os.environ['PATH']}"


def path_without(folder, *hidden):
    """A PATH with every command of this one but those whose names start with any of `hidden`."""
    folder.mkdir()
    for place in filter(Path.is_dir, map(Path, os.get_exec_path())):
        for command in place.iterdir():
            if not command.name.startswith(hidden) and not (folder / command.name).is_symlink():
                (folder / command.name).symlink_to(command)
    return str(folder)
