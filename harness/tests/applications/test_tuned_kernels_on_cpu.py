"""`tuned` in the shape that it has on a GPU, and Clang's `standard`, under the sanitizers."""

import functools
import re
from pathlib import Path

import pytest
import support
from application_cases import SIZES, all_ok, outcomes, run

HERE = Path(__file__).parent
FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", "-fopenmp", "-foffload=disable"]
FLAGS += [f"-I{support.ROOT}", f"-I{support.ROOT}/common", "-DAS_UNDER_GCC=0"]
FLAGS += [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover",
    "-include",
    HERE / "bare_on_cpu.h",
]
# What Clang puts in team memory is declared on the line before its directive.
IN_TEAM_MEMORY = re.compile(r"^( +)(?=\w.*\n +IN_TEAM_MEMORY|TEAM_MEMORY)", re.MULTILINE)
BORROWED = {"batched": ["matmul/libraries/cublas.c"]}


def gcc(*args, cwd):
    done = support.run("gcc", *FLAGS, *args, cwd=cwd, timeout=600)
    assert done.returncode == 0, done.stderr


def objects(folder, *args):
    folder.mkdir(exist_ok=True)
    gcc("-c", *args, cwd=folder)
    return list(folder.glob("*.o"))


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Builds a program, with each text in its kernels' files replaced as given."""
    common = tmp_path_factory.mktemp("common")
    sources = [
        s for s in support.ROOT.glob("common/*/*.c") if s.parent.name not in ("mpi", "fortran")
    ]
    info = support.program("gcc-host", "build_info.h").parent
    shared = objects(common, f"-I{info}", *sources, HERE / "bare_on_cpu.c")

    @functools.cache
    def program(name, *replacements, as_under_gcc=False):
        shape = ["-UAS_UNDER_GCC", f"-DAS_UNDER_GCC={int(as_under_gcc)}"]
        replacements += (("has_fast_f64(device_numbered(device)->gpu.architecture)", "true"),)
        folder, bench = tmp_path_factory.mktemp(name), support.ROOT / "bench"
        files = [
            *bench.glob(f"{name}/**/*.[ch]"),
            *(bench / each for each in BORROWED.get(name, ())),
        ]
        for file in (
            each for each in files if not each.stem.endswith("_gcc") and each.parent.name != "alone"
        ):
            text = file.read_text()
            text = IN_TEAM_MEMORY.sub(r"\1static ", text) if "tuned" in file.name else text
            copy = folder / file.relative_to(support.ROOT)
            copy = copy if file.is_relative_to(bench / name) else copy.with_stem("borrowed")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(functools.reduce(lambda t, pair: t.replace(*pair), replacements, text))
        kernels = list(folder.glob("bench/*/variants/*.c"))
        typed = [
            o
            for bits in (32, 64)
            for o in objects(
                folder / str(bits), "-iquote..", *shape, f"-DREAL_BITS={bits}", *kernels
            )
        ]
        rest = set(folder.glob("bench/**/*.c")).difference(kernels)
        linking = ["-Wl,--wrap=obstacle_to_tuned,-z,execstack", "-lm", "-ldl"]
        gcc(*shape, *rest, *typed, *shared, *linking, "-o", name, cwd=folder)
        return folder / name

    return program


def on_cpu(program, variants, sizes, *args):
    env = {"ASAN_OPTIONS": "detect_stack_use_after_return=0:detect_leaks=0"}
    args = ("--variant", variants, "--size", sizes, "--time-limit", 1000, *args)
    return run(program, "--device", "host", *args, env=env)


@pytest.mark.parametrize("name", SIZES)
def test_every_path_is_right_and_stays_inside_its_arrays(build, name):
    rows = on_cpu(build(name), "standard,tuned", SIZES[name])
    assert all_ok(rows, "standard", "tuned"), outcomes(rows)


@pytest.mark.parametrize("name", [name for name in SIZES if name != "scan"])
def test_with_the_sizes_that_gcc_gives_it(build, name):
    rows = on_cpu(build(name, as_under_gcc=True), "tuned", SIZES[name])
    assert all_ok(rows, "tuned"), outcomes(rows)


@pytest.mark.parametrize("columns", [1, 3, 7, 33, 100, 1001, 5000, 9001, 100000])
def test_rows_of_any_length(build, columns):
    args = (12001 + 2 * min(columns, 9001), "--operation", "rows", "--columns", columns)
    rows = on_cpu(build("reduce"), "standard,tuned", *args)
    assert all_ok(rows, "standard", "tuned"), outcomes(rows)


def test_a_row_longer_than_a_block_is_joined_from_its_parts(build, tmp_path):
    entries = (
        [(2, column) for column in range(1, 5000)] + [(4, 7)] + [(5, c) for c in range(1, 2050)]
    )
    lines = [f"{row} {column} {column % 7 - 3.5}" for row, column in entries]
    path = tmp_path / "long.mtx"
    path.write_text(
        "\n".join(
            ["%%MatrixMarket matrix coordinate real general", f"3000 5000 {len(lines)}", *lines]
        )
    )
    rows = run(
        build("spmv"),
        "--device",
        "host",
        "--variant",
        "standard,tuned",
        "--matrix",
        path,
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    assert all_ok(rows, "standard", "tuned"), outcomes(rows)


def test_the_scan_looks_back_past_its_window(build):
    """With one vector a thread a tile has 1,024 elements, so these are 260 tiles."""
    rows = on_cpu(
        build("scan", ("VECTORS = 8", "VECTORS = 1")), "tuned", 260 * 1024 - 5, "--type", "f32"
    )
    assert all_ok(rows, "tuned"), outcomes(rows)


FAULTS = {
    "a missing barrier": (
        "batched",
        "70x8",
        ("team_barrier();", ""),
    ),
    "f32 in place of f64": (
        "reduce",
        40000,
        ("real result = own", "float result = own"),
    ),
    "an unrefined root": ("nbody", 301, ("REAL_BITS == 32 ? rough :", "1 ? rough :")),
    "a store past the end": ("scan", 33, ("!whole && e < left", "!whole && e <= left")),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_check_catches(build, fault):
    name, size, replacement = FAULTS[fault]
    rows = on_cpu(build(name, replacement), "tuned", size, "--type", "f64")
    assert rows[0]["status"] == "wrong"
