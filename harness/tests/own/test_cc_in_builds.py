"""`offbench cc` as the compiler of a user's build, which must never make it call itself."""

import os
import shutil
import sys

import pytest
import support
from build.toy_project import lines_of, script
from own.test_cc import SOURCES

from offbench.build import compile, recipes
from offbench.toolchains import caller, fragments, mpi, store

MPI_SOURCE = "#include <mpi.h>\n" + SOURCES["a.c"].replace(
    "int on_host = -1;", "int on_host = -1, started;\nMPI_Initialized(&started);"
)
CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.19)
project(app C CXX Fortran)
find_package(OpenMP REQUIRED)
add_executable(c a.c)
add_executable(cxx a.cpp)
add_executable(fortran a.f90)
target_link_libraries(c OpenMP::OpenMP_C)
target_link_libraries(cxx OpenMP::OpenMP_CXX)
target_link_libraries(fortran OpenMP::OpenMP_Fortran)
"""


def need(found, what):
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {what} here")


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs a line in a user's folder. At the time limit, every process that it started ends."""
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    body = f'exec "{sys.executable}" "{support.ROOT}/offbench" "$@"'
    monkeypatch.setenv("PATH", script(tmp_path / "bin" / "offbench", body))

    def run(line, expect=0, **env):
        done = support.run("timeout", "-sKILL", 100, "sh", "-c", line, cwd=tmp_path, env=env)
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout

    return run


def test_as_the_compiler_of_a_parallel_make(shell, tmp_path):
    support.program("clang-emulated", "doctor")
    (tmp_path / "b.c").write_text("int b;\n")
    (tmp_path / "Makefile").write_text("app: a.o b.o\n\t$(CC) $^ -o $@\n")
    shell('make -j2 CC="offbench cc --config clang-emulated" CFLAGS=-O1 LINK_FLAGS=-lnone')
    assert lines_of(tmp_path / "app") == ["0"]


def test_as_each_compiler_of_cmake(shell, tmp_path):
    support.program("gcc-nvptx", "doctor")
    need(shutil.which("cmake"), "cmake")
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_LISTS)
    compilers = dict.fromkeys(("CC", "CXX", "FC"), "offbench cc --config gcc-nvptx")
    shell("cmake -B build && cmake --build build --parallel 2", **compilers)
    assert lines_of(tmp_path / "build" / "fortran") == ["7"]
    assert lines_of(tmp_path / "build" / "cxx")[0].isdigit()
    assert b".entry main$_omp_fn" in (tmp_path / "build" / "c").read_bytes()


def test_behind_open_mpis_mpicc(shell, tmp_path):
    support.program("clang-emulated", "doctor")
    folder = store.present(mpi.FETCHED)
    if not folder:
        pytest.skip("set-up did not fetch an MPI here")
    (tmp_path / "m.c").write_text(MPI_SOURCE)
    # Most sites' mpicc ends its line so, which would hide the libraries that the runtime loads.
    line = '"$MPICC" m.c -Wl,--enable-new-dtags && readelf --dynamic a.out'
    cc = "offbench cc --config clang-emulated"
    assert "(RPATH)" in shell(line, MPICC=f"{folder}/bin/mpicc", OMPI_CC=cc)
    assert lines_of(tmp_path / "a.out") == ["0"]


def test_first_use_through_wrappers_that_have_the_compilers_names(shell, tmp_path):
    real = shutil.which("gcc")
    settings = f'PATH="$PATH" OFFBENCH_TOOLS="{tmp_path}/tools" FETCH=0'
    for name in ("cc", "gcc", "g++"):
        script(
            tmp_path / "bin" / name, f'exec env -i {settings} offbench cc --config gcc-host "$@"'
        )
    assert shell("g++ a.cpp && ./a.out") == "0\n"
    (choice,) = (tmp_path / "tools" / "chosen").iterdir()
    assert f'"compiler": "{real}"' in choice.read_text()


def test_a_wrapper_that_passes_for_a_compiler_is_stopped(shell, tmp_path):
    calls, real = tmp_path / "calls", shutil.which("gcc")
    nested = f'echo >> "{calls}"; exec offbench cc --config gcc-host "$@"'
    script(tmp_path / "sly", f'case "$*" in *a.c*) {nested};; esac; exec "{real}" "$@"')
    env = {"OFFBENCH_CC": f"{tmp_path}/sly", "OFFBENCH_TOOLS": f"{tmp_path}/tools"}
    shell("./sly a.c", expect=2, **env)
    assert calls.read_text() == "\n" * 2


def test_naming_offbench_as_its_own_compiler_names_none(shell, tmp_path, monkeypatch):
    real = shutil.which("gcc")
    script(tmp_path / "bin" / "gcc", 'exec offbench cc "$@"')
    monkeypatch.setenv("OFFBENCH_CC", f"offbench cc --config gcc-host,{tmp_path}/bin/gcc,gcc")
    assert recipes.compilers_given() == ["gcc"]
    assert caller.real_compiler("gcc") == real


@pytest.mark.parametrize("config", ["clang-emulated", "gcc-nvptx"])
def test_nothing_of_a_callers_make_reaches_set_up(config, tmp_path, monkeypatch):
    def decided():
        fragments.read.cache_clear()
        shop = compile.prepare(recipes.Recipe(config))
        return fragments.read(config), shop.chosen, fragments.flags(shop.variables, shop.env)

    support.program(config, "doctor")
    before = decided()
    script(tmp_path / "cc", f'touch "{tmp_path}/called"')
    (tmp_path / "first.mk").write_text("$(error the caller's makefile was read)\n")
    for name in ("CC", "CXX", "FC"):
        monkeypatch.setenv(name, f"{tmp_path}/cc")
    for name in ("CFLAGS", "LINK_FLAGS", "OPENACC_FLAGS", "NEEDS_CUDA", "FORTRAN_LINK_FLAGS"):
        monkeypatch.setenv(name, "-callers")
    monkeypatch.setenv("MAKEFLAGS", "enB -j2 --jobserver-auth=97,98 -- OPENMP_FLAGS=-callers")
    monkeypatch.setenv("GNUMAKEFLAGS", "--print-data-base")
    monkeypatch.setenv("MAKEFILES", f"{tmp_path}/first.mk")
    assert decided() == before
    assert not (tmp_path / "called").exists()
