"""The generic rules build what is asked for, and again only when something changed."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import support
from toy_project import MPI_PROGRAM, lines_of, script

HOST = "CONFIG=gcc-host"


@pytest.mark.parametrize("config", ["clang-nvptx", "clang-emulated", "gcc-nvptx", "gcc-host"])
def test_each_config_builds_typed_sources_that_run_as_they_are(toy, config):
    support.program(config, "matmul")
    toy.make(f"CONFIG={config}", "WERROR=1")
    name, flags, _, _, bits, devices = toy.lines(config)
    assert (name, bits) == (config, "32 64")
    assert "-O3" in flags
    assert ("-DOFFBENCH_OMPX" in flags) == (config == "clang-nvptx")
    if config == "clang-emulated":
        assert devices == "4"


def test_only_what_changed_is_built_again(toy):
    toy.make(HOST)
    assert " CC " not in toy.make(HOST)

    header = toy.root / "common" / "info.h"
    header.write_text(header.read_text().replace("hello", "changed"))
    log = toy.make(HOST)
    assert "main.c" in log
    assert "bits.c" not in log
    assert "changed" in toy.lines("gcc-host")

    (toy.root / "configs" / "gcc-host.mk").touch()
    assert "bits.c" in toy.make(HOST)
    assert "bits.c" in toy.make(HOST, "EXTRA_CFLAGS=-O1")


def test_removing_a_source_links_again(toy):
    toy.make(HOST)
    (toy.root / "bench" / "toy" / "variants" / "bits.c").unlink()
    assert "undefined reference" in toy.make(HOST, expect=2)


def test_a_label_has_its_own_folder_and_keeps_its_flags_as_text(toy):
    flags = """-DA='"two  spaces, ??/ \\\\ $HOME #1"' -DB=\\"x\\\""""
    toy.make(HOST, "LABEL=odd", f"EXTRA_CFLAGS={flags}", "WERROR=1")
    assert not (toy.root / "build" / "gcc-host").exists()
    toy.make("CONFIG=gcc-host-odd")
    name, shown, *_ = toy.lines("gcc-host-odd")
    assert name == "gcc-host-odd"
    assert shown.endswith(flags)


def test_extra_flags_reach_the_link_so_that_sanitizers_work(toy):
    overflow = "#include <stdlib.h>\nint main(int n, char **v) { return ((volatile char *)calloc(1, 1))[n] + !v; }"  # noqa: E501
    toy.write({"bench/overflow/main.c": overflow})
    toy.make(HOST, "LABEL=asan", "EXTRA_CFLAGS=-fsanitize=address,undefined", "PROGRAMS=overflow")
    folder = toy.root / "build" / "gcc-host-asan"
    assert "heap-buffer-overflow" in support.run(folder / "overflow").stderr
    assert not (folder / "toy").exists()


def test_a_plain_program_has_its_own_flags_and_no_openmp_runtime(toy):
    support.program("clang-nvptx", "matmul")
    rules = (
        "plain_PLAIN = yes\nplain_COMMON =\nplain_CFLAGS = -DA=1\nbench/plain/main.c_CFLAGS = -DB=2"
    )
    source = '#include <stdio.h>\nint main(void) { printf("%d %d\\n", A, B); }\n'
    toy.write({"bench/plain/program.mk": rules, "bench/plain/main.c": source})
    toy.make("CONFIG=clang-nvptx", "PROGRAMS=plain", "WERROR=1")
    assert toy.lines("clang-nvptx", "plain") == ["1 2"]
    assert "libomp" not in "".join(lines_of("ldd", toy.root / "build/clang-nvptx/plain"))


def test_openacc_and_openmp_kernels_share_a_program_under_gcc(toy):
    support.program("gcc-nvptx", "matmul")
    kernel = "int x;\nvoid unused(void) {\n#pragma acc parallel copy(x)\nx = _OPENACC;\n}\n"
    toy.write({"bench/toy/openacc.c": kernel})
    toy.make("CONFIG=gcc-nvptx", "WERROR=1")
    folder = toy.root / "build" / "gcc-nvptx"
    assert b".entry unused" in (folder / "lib" / "libtoy-openacc.so").read_bytes()
    assert b".entry bits32" in (folder / "toy").read_bytes()
    assert "32 64" in toy.lines("gcc-nvptx")


def test_a_warning_is_an_error_only_on_request(toy):
    toy.write({"bench/toy/unused.c": "static int unused;\n"})
    toy.make(HOST)
    assert "unused.c" in toy.make(HOST, "WERROR=1", "V=", expect=2)


def test_two_builds_at_once_compile_each_file_once(toy):
    with ThreadPoolExecutor() as pool:
        logs = list(pool.map(toy.make, [HOST, HOST]))
    assert "".join(logs).count("-c bench/toy/main.c") == 1


def test_a_new_compiler_is_one_fragment(toy):
    toy.write(
        {"configs/mine.mk": "COMPILERS = gcc\nOPENMP_FLAGS = -fopenmp -foffload=disable -g\n"}
    )
    toy.make("CONFIG=mine")
    assert toy.lines("mine")[1].endswith(" -g")


def test_arch_comes_from_the_gpus_unless_it_is_given(toy, tmp_path):
    support.program("gcc-nvptx", "matmul")
    env = {"PATH": script(tmp_path / "bin" / "nvidia-smi", "printf '9.0\\n7.5\\n9.0\\n'")}
    toy.make("CONFIG=gcc-nvptx", env=env | {"ARCH": "x86_64", "OFFBENCH_ARCH": ""})
    _, flags, arch, *_ = toy.lines("gcc-nvptx")
    assert arch == "sm_75,sm_90"
    assert "-misa=sm_75" in flags
    toy.make("CONFIG=gcc-nvptx", "ARCH=sm_80", env=env)
    assert toy.lines("gcc-nvptx")[2] == "sm_80"


def test_a_program_that_needs_mpi_links_it(toy):
    support.program("gcc-host", "mpi-matmul")
    toy.write(MPI_PROGRAM)
    toy.make(HOST)
    assert os.access(toy.root / "build" / "gcc-host" / "ranks", os.X_OK)
    assert "libmpi" not in "".join(lines_of("ldd", toy.root / "build" / "gcc-host" / "toy"))


@pytest.mark.parametrize(
    ("args", "pattern"),
    [
        (["CONFIG=gcc-hots"], "'gcc-hots'.*gcc-host"),
        (["CONFIG=gcc-host-never"], "'gcc-host-never'"),
        ([HOST, "PROGRAMS=yot"], "yot.*toy"),
        ([HOST, "LABEL=../up"], "LABEL='../up'"),
        ([HOST, "ARCH=90"], "ARCH='90'.*sm_90"),
        ([HOST, "CC=no-such-cc"], "no-such-cc.*PATH"),
        (["CC=gcc,no-such-cc"], "no-such-cc.*PATH"),
        (["CC=true"], r"\btrue\b.*CONFIG"),
        (["CONFIG=clang-emulated", "CC=gcc,cc"], "gcc.*CONFIG"),
    ],
)
def test_a_bad_variable_is_named(toy, args, pattern):
    assert re.search(pattern, toy.make(*args, expect=2))


def test_bench_and_compare_pass_their_variables_to_the_command(toy):
    toy.write({"offbench": "import sys\nprint(sys.argv[1:])\n"})
    log = toy.make("bench", "SUITE=my suite's", "DEVICE=0", "CONFIG=a,b", "LABEL=x")
    options = ["--suite", "my suite's", "--device", "0", "--config", "a-x", "--config", "b-x"]
    assert str(["run", *options]) in log
    options = ["--suite", "default", "--budget", "60", "--no-bind"]
    assert str(["run", *options]) in toy.make("bench", "BUDGET=60", "BIND=0")
    assert str(["compare", "results/latest"]) in toy.make("compare")


def test_lint_fails_on_a_likely_bug_and_format_mends_only_the_layout(toy):
    if not list(toy.tools.glob("venv-*/bin/clang-tidy")):
        pytest.skip("the linters are not fetched; `make lint` fetches them")
    toy.write({"common/bug.c": "int bug(void){int *p=0;return *p;}\n"})
    assert "clang-format-violations" in toy.make("lint", "FILES=common/bug.c", expect=2)
    toy.make("format", "FILES=common/bug.c")
    log = toy.make("lint", "FILES=common/bug.c", expect=2)
    assert "NullDereference" in log
    assert "clang-format-violations" not in log


def test_a_kernel_in_a_library_of_its_own_changes_its_programs_build_id(toy):
    toy.write({"bench/toy/program.mk": "toy_SEPARATE = bench/toy/part.c\ntoy_CFLAGS = -fPIC\n"})
    notes = []
    for value in (1, 2):
        toy.write({"bench/toy/part.c": f"int part(void) {{ return {value}; }}\n"})
        toy.make("CONFIG=gcc-host", "PROGRAMS=toy")
        notes.append(support.run("readelf", "-n", toy.root / "build/gcc-host/toy").stdout)
    assert "Build ID" in notes[0]
    assert notes[0] != notes[1]
