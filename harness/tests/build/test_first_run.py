"""What a first run builds for real, and what building prints."""

import json
import os
import pty
import re
import subprocess
import sys

import support
from toy_project import MPI_PROGRAM, script

HOST = "CONFIG=gcc-host"
WARNING = {"bench/toy/unused.c": "static int unused;\n"}


def test_a_run_builds_its_program_alone_and_leaves_what_make_built(toy, tmp_path):
    support.program("gcc-host", "mpi-matmul")
    toy.write(MPI_PROGRAM | {"bench/toy/suite.toml": "[[case]]\non = 'host'"})
    folder = toy.root / "build" / "gcc-host"

    def run():
        flags = ["--program", "toy", "--config", "gcc-host", "--dry-run"]
        env = {"OFFBENCH_TOOLS": str(toy.tools), "FETCH": "0", "WERROR": ""}
        done = support.run(sys.executable, toy.root / "offbench", "run", *flags, env=env)
        assert done.returncode == 0, done.stderr
        has_mpi = "mpirun" in json.loads((folder / "settings.json").read_text())
        return (folder / "ranks").exists(), has_mpi, (folder / "lib/libopenblas.so.0").exists()

    assert run() == (False, False, False)
    assert "32 64" in toy.lines("gcc-host")
    assert "bench/toy/" not in toy.make(HOST)
    assert run() == (True, True, True)


def test_a_benchmark_links_no_library_of_matmuls_that_it_does_not_name():
    def loaders(name):
        symbols = support.run("nm", support.program("gcc-host", name)).stdout
        return set(re.findall(r" T (cublas|openblas)_", symbols))

    assert (loaders("matmul"), loaders("stream")) == ({"cublas", "openblas"}, set())


def test_a_log_has_whole_warnings_and_no_line_for_each_file(toy):
    toy.write(WARNING)
    log = toy.make(HOST, "V=")
    assert "static int unused;" in log
    assert "bits.c" not in log
    assert "\r" not in log


def test_a_terminal_has_one_line_that_changes(toy):
    toy.write(WARNING)
    reading, writing = pty.openpty()
    env = os.environ | {"OFFBENCH_TOOLS": str(toy.tools), "TERM": "xterm", "V": "", "WERROR": ""}
    command = ["make", "-C", toy.root, f"PYTHON={sys.executable}", "FETCH=0", HOST]
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, stderr=writing, check=True)
    os.write(writing, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(reading, 1 << 16)
    os.close(reading)
    os.close(writing)
    left = b"\n".join(line.rpartition(b"\r\x1b[K")[2] for line in shown.split(b"\r\n"))
    assert b"bits.c" in shown
    assert b"bits.c" not in left
    assert b"static int unused;" in left


def test_a_failed_build_removes_only_the_helpers_of_the_programs_that_it_was_for(toy):
    rules = "ALL_PROGRAMS += aide\naide_SOURCES = tools/boss/main.c\nboss_HELPERS = aide\n"
    toy.write({"tools/boss/program.mk": rules, "tools/boss/main.c": "int main(void) {}\n"})
    helper = toy.root / "build" / "gcc-host" / "aide"
    toy.make(HOST, "PROGRAMS=boss")
    toy.write({"common/base/build.c": "#error broken\n"})
    toy.make(HOST, "PROGRAMS=toy", expect=2)
    assert helper.exists()
    toy.make(HOST, "PROGRAMS=boss", expect=2)
    assert not helper.exists()


def test_a_broken_cuda_reference_of_another_program_does_not_cost_the_library(toy):
    toy.write({"bench/toy/cuda/a.cu": "", "bench/other/cuda/b.cu": ""})
    nvcc = toy.root / "nvcc"
    script(nvcc, 'for w; do case $w in *.cu) [ -s "$w" ] && exit 1;; esac; done; touch "$w"')

    def links(programs):
        command = ["make", "-k", "-C", toy.root, "-f", "mk/references.mk", f"NVCC={nvcc}"]
        command += ["OUT=out", "ARCH=sm_90", f"PROGRAMS={programs}"]
        support.run(*command, "objects")
        return support.run(*command, "library").returncode == 0

    assert links("")
    toy.write({"bench/other/cuda/b.cu": "broken"})
    os.utime(toy.root / "out/bench/other/cuda/b.f32.o", (0, 0))
    assert links("toy")


def test_a_shared_error_is_not_held_against_a_program_that_was_never_built(toy):
    toy.write({f"bench/{name}/main.c": "int main(void) {}\n" for name in ("old", "never")})
    toy.make(HOST, "PROGRAMS=old")
    toy.write({"common/base/build.c": "#error broken\n"})
    toy.make(HOST, "PROGRAMS=toy", expect=2)
    obstacles = json.loads((toy.root / "build/gcc-host/obstacles.json").read_text())
    assert set(obstacles) == {"old", "toy"}


def test_a_doctor_that_is_built_follows_the_flags_of_the_other_programs(toy):
    source = '#include <stdio.h>\nint main(void) { printf("%d\\n", MARK); }\n'
    toy.write({"tools/doctor/main.c": source})
    toy.make(HOST, "PROGRAMS=toy", "EXTRA_CFLAGS=-DMARK=1")
    assert not (toy.root / "build" / "gcc-host" / "doctor").exists()
    toy.make(HOST, "PROGRAMS=doctor", "EXTRA_CFLAGS=-DMARK=1")
    toy.make(HOST, "PROGRAMS=toy", "EXTRA_CFLAGS=-DMARK=2")
    assert toy.lines("gcc-host", "doctor") == ["2"]
