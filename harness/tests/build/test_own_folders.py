"""A user's folder builds from wherever it lies, by the rules for a folder in bench/."""

import json
import sys

import pytest
import support
from toy_project import lines_of

BUILD = """
import json, sys
from pathlib import Path
from offbench.build import builds
config, *folders = sys.argv[1:]
(build,) = builds.available([config], folders=[*map(Path, folders)])
names = [Path(folder).name for folder in folders]
print(json.dumps([[str(build.program(name)), build.obstacle(name)] for name in names]))
"""
FAST_MATH = """\
#include "common/info.h"
#include "word.h"
#include <stdio.h>
int main(void) { printf("%s %d %s\\n", WORD, __FINITE_MATH_ONLY__, info()); }
"""


def folder_with(path, files):
    path.mkdir(parents=True)
    for name, text in files.items():
        (path / name).write_text(text)
    return path


def build(toy, *folders, config="gcc-host", **env):
    """Each folder's program and obstacle, and what the build printed."""
    env |= {"PYTHONPATH": str(toy.root / "harness"), "OFFBENCH_TOOLS": str(toy.tools)}
    result = support.run(
        sys.executable, "-c", BUILD, config, *folders, env=env | {"FETCH": "0", "V": "1"}
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout), result.stderr


@pytest.mark.parametrize("name", ["toy", "it's $my 100%: kernel"])
def test_a_folder_of_any_name_is_built_alone_and_again_only_when_it_changes(toy, tmp_path, name):
    mine = folder_with(tmp_path / "a b" / name, {"a.c": FAST_MATH, "word.h": '#define WORD "one"'})
    [(program, obstacle)], _ = build(toy, mine)
    assert (lines_of(program)[0], obstacle) == ("one 0 gcc-host", None)
    assert not (toy.root / "build" / "gcc-host" / "toy").exists()
    assert sorted(file.name for file in mine.iterdir()) == ["a.c", "word.h"]
    assert " CC " not in build(toy, mine)[1]

    (mine / "word.h").write_text('#define WORD "two"')
    assert build(toy, mine)[1].count(" CC ") == 1
    assert lines_of(program)[0] == "two 0 gcc-host"


def test_a_compile_error_hides_the_old_program_and_stops_no_other_folder(toy, tmp_path):
    good = folder_with(tmp_path / "good", {"a.c": "int main(void) {}\n"})
    bad = folder_with(tmp_path / "my bad", {"a.c": "int main(void) {}\n"})
    build(toy, bad)
    (bad / "a.c").write_text("int main(void) {\n    return absent;\n}\n")
    [(program, (status, note)), (other, _)], log = build(toy, bad, good)
    assert (program, status) == ("None", "build-failed")
    assert note.startswith(f"{bad}/a.c:2:12: error:")
    assert "return absent;" in log
    assert lines_of(other) == []


def test_a_users_flags_reach_the_kernels_and_not_the_library(toy, tmp_path):
    toy.write({"common/base/build.c": 'const char *info(void) { return __FINITE_MATH_ONLY__ ? "fast" : "strict"; }\n'})  # fmt: skip  # noqa: E501
    mine = folder_with(tmp_path / "mine", {"a.c": FAST_MATH, "word.h": '#define WORD "is"'})
    env = {"OFFBENCH_LABEL": "fast", "OFFBENCH_EXTRA_CFLAGS": "-ffast-math"}
    build(toy, mine, config="gcc-host-fast", **env)
    [(program, _)], _ = build(toy, mine, config="gcc-host-fast")
    assert lines_of(program) == ["is 1 strict"]


def test_fortran_modules_are_compiled_in_order_and_clang_leaves_them_out(toy):
    support.program("clang-emulated", "doctor")
    toy.write(
        {
            "common/fortran/offbench.f90": "module offbench\nend module\n",
            "common/fortran/glue.c": "int glue;\n",
            "bench/mixed/a.f90": "program a\n  USE Second, only: n\n  print '(i0)', n\nend\n",
            "bench/mixed/b.F90": "MODULE second ! b\n  use :: first\n  use offbench\nend module\n",
            "bench/mixed/c.f90": "module first\n  integer, parameter :: n = 41\nend module\n",
            "bench/mixed/c.cpp": "#include <string>\nstd::string text(50, 'x');\n",
        }
    )
    toy.make("CONFIG=gcc-host,clang-emulated", "WERROR=1", "PROGRAMS=mixed")
    assert toy.lines("gcc-host", "mixed") == ["41"]
    assert not (toy.root / "build" / "clang-emulated" / "mixed").exists()
    toy.write({"bench/mixed/c.f90": "module first\n  integer, parameter :: n = 42\nend module\n"})
    toy.make("CONFIG=gcc-host", "WERROR=1", "PROGRAMS=mixed")
    assert toy.lines("gcc-host", "mixed") == ["42"]
