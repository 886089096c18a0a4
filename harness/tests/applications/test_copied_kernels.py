"""Each `plain` and `standard` kernel, pasted into a program that has nothing of offbench's but the
one header."""

import json
import re

import pytest
import support

from offbench.compare import kernel_source
from offbench.results.row import Row

BENCH, HEADER = support.ROOT / "bench", support.ROOT / "common" / "offbench_kernel.h"
SIZES = {
    "stencil": "35x11x37",
    "reduce": "40003",
    "scan": "21001",
    "histogram": "20003",
    "spmv": "3001",
    "batched": "43x13",
    "nbody": "301",
}
FILES = sorted(
    file
    for name in SIZES
    for role in ("plain", "standard")
    for file in BENCH.glob(f"{name}/variants/{role}*.c")
) + [BENCH / "matmul" / "variants" / f"{name.replace('-', '_')}.c" for name in support.LADDER]

every_file = pytest.mark.parametrize("file", FILES, ids=lambda f: f"{f.parents[1].name}-{f.stem}")


def pasted(file, folder, *replacements, bits=64):
    """The reproducer that `compare --explain` would write."""
    program = file.parents[1].name
    size, params = SIZES.get(program, "9x11x17"), "columns=77 keys=skewed"
    row = Row(benchmark=program, variant="", type=f"f{bits}", size=size, params=params, status="ok")
    text = kernel_source.reproducer(file, row)
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    (folder / "app.c").write_text(text)
    return folder / "app.c"


def on_the_host(source, *flags):
    flags += ("-fopenmp", "-foffload=disable", "-Wall", "-Wextra", "-Werror", "-fsanitize=address")
    done = support.run("gcc", *flags, source, "-lm", "-o", "app", cwd=source.parent)
    assert done.returncode == 0, done.stderr
    env = {"ASAN_OPTIONS": "detect_leaks=0", "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
    return support.run(source.parent / "app", env=env)


def test_these_are_all_the_kernels_in_those_roles():
    described = json.loads(support.run(support.program("gcc-host", "matmul"), "--describe").stdout)
    ladder = [v["name"] for v in described["variants"] if v["role"] in ("plain", "standard")]
    assert tuple(ladder) == support.LADDER
    assert len(FILES) == len(ladder) + 3 * (len(SIZES) + 2)  # reduce has three operations


@every_file
def test_it_is_short_and_shows_its_loop_and_its_directives(file):
    text = file.read_text()
    assert len(text.splitlines()) <= 100 or file.stem == "blocked"
    assert re.match(r"/\*(?:(?!\*/).)*\n \*     for each", text, re.DOTALL)
    assert "\n#pragma omp target" in text
    assert re.findall(r'#include "(.*)"', text) == [HEADER.name]
    assert not re.search(r"_Pragma|ompx_|__asm__|omp_\w+_mem_alloc", text)


@every_file
def test_it_is_right_in_a_program_of_its_own(file, tmp_path):
    done = on_the_host(pasted(file, tmp_path, bits=32 << len(file.stem) % 2))
    assert (done.returncode, done.stdout[:3]) == (0, "ok:"), done.stdout + done.stderr


@pytest.mark.parametrize("name", ["stencil", "scan", "reduce"])
def test_and_on_a_device(name, tmp_path):
    source = pasted(BENCH / name / "variants" / "standard.c", tmp_path)
    command = ["cc", "--config", "clang-emulated", "-O2", source, "-lm", "-o", tmp_path / "app"]
    done = support.run(support.ROOT / "offbench", *command)
    assert done.returncode == 0, done.stderr
    done = support.run(tmp_path / "app", env={"OMP_WAIT_POLICY": "passive"})
    assert (done.returncode, done.stdout.endswith("on a device\n")) == (0, True), done.stderr


@pytest.mark.parametrize("name", [*SIZES, "matmul"])
def test_that_program_notices_a_kernel_that_does_nothing(name, tmp_path):
    file = BENCH / name / "variants" / ("collapse.c" if name == "matmul" else "plain.c")
    source = pasted(file, tmp_path, ("\n#pragma omp target", "\nif (0)\n#pragma omp target"))
    done = on_the_host(source)
    assert (done.returncode, done.stdout[:6]) == (1, "wrong:")
