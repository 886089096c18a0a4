"""CC names compilers: each is recognised, built beside the others, and watched on disk."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import support
from toy_project import Toy, lines_of, script

from offbench import project
from offbench.build import builds
from offbench.toolchains import gpus
from offbench.toolchains.recognition import recognise
from offbench.toolchains.toolchain import Toolchain


def posing(path, line, more=""):
    """GCC, with another first line for --version."""
    first = f'[ "$1" = --version ] && echo "{line}" && echo "{more}" && exit'
    script(path, f'{first}\nexec {shutil.which("gcc")} "$@"')
    return path


@pytest.mark.parametrize(
    ("line", "version", "on_nvidia", "alone"),
    [
        ("Ubuntu clang version 18.1.3 (1ubuntu1)", "18.1.3", "clang-nvptx", "clang-emulated"),
        ("clang version 23.0.0git (x.git 0123abc)", "23.0.0git", "clang-nvptx", "clang-emulated"),
        ("gcc (GCC) 11.4.1 20231218 (Red Hat 11.4.1-3)", "11.4.1", "gcc-nvptx", "gcc-host"),
        ("gcc-14 (Ubuntu 14.2.0-4ubuntu2~24.04) 14.2.0", "14.2.0", "gcc-nvptx", "gcc-host"),
        ("AMD clang version 19.0.0git (roc-6.4.0 25133)", "19.0.0git", *["clang-amdgpu"] * 2),
        ("Cray clang version 17.0.1  (5ec9405)", "17.0.1", "cray", "cray"),
        ("nvc 24.7-0 64-bit target on x86-64 Linux", "24.7", "nvhpc", "nvhpc"),
        ("Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2 (2025.3.2.1)", "2025.3.2", "icx", "icx"),
    ],
)
def test_a_compiler_is_known_by_what_it_says(tmp_path, line, version, on_nvidia, alone):
    found = recognise(Toolchain(str(posing(tmp_path / "cc", line))))
    assert (found.version, found.config("sm_90"), found.config("")) == (version, on_nvidia, alone)


def test_each_compiler_gets_a_build_that_keeps_it(toy, tmp_path):
    support.program("clang-emulated", "matmul")
    one, two = (posing(tmp_path / name / "gcc", "gcc (GCC) 15.0.1") for name in "ab")
    if gpus.vendors() & {gpus.NVIDIA, gpus.AMD}:
        pytest.skip("a GPU here would give each compiler its GPU config")
    toy.make(f"CC={one},clang-19,{two}", "PROGRAMS=toy")
    names = sorted(folder.name for folder in (toy.root / "build").iterdir())
    assert [name.split(".")[0] for name in names] == ["clang-emulated-19", *["gcc-host-15"] * 2]
    assert toy.lines("gcc-host-15.0.1-2")[0] == "gcc-host-15.0.1-2"
    assert " CC " not in toy.make("CONFIG=gcc-host-15.0.1-2", "PROGRAMS=toy")
    settings = json.loads((toy.root / "build/gcc-host-15.0.1-2/settings.json").read_text())
    assert (settings["cc"], settings["compiler_version"]) == (str(two), "gcc (GCC) 15.0.1")


def test_a_compiler_that_was_replaced_is_built_with_again(toy, tmp_path):
    """Behind a wrapper that stays as it is, with the same --version, size and mtime."""
    inner, wrapper = tmp_path / "real" / "gcc", tmp_path / "bin" / "gcc"
    script(inner, 'exec gcc "$@" -DBITS=1')
    script(wrapper, f'exec {inner} "$@"')
    main = '#include <stdio.h>\nint main(void) { printf("%d\\n", BITS); }\n'
    toy.write({"bench/number/main.c": main})
    settings = ("CONFIG=gcc-host", f"CC={wrapper}", "PROGRAMS=number")
    toy.make(*settings)
    assert " CC " not in toy.make(*settings)
    before = inner.stat()
    script(inner, 'exec gcc "$@" -DBITS=2')
    os.utime(inner, ns=(before.st_atime_ns, before.st_mtime_ns))
    toy.make(*settings)
    assert toy.lines("gcc-host", "number") == ["2"]


def test_so_is_one_whose_driver_stayed_the_same(toy, tmp_path):
    real = lines_of("gcc", "-print-prog-name=cc1")[0]
    script(tmp_path / "parts" / "cc1", f'exec {real} "$@"')
    script(tmp_path / "gcc", f'exec gcc -B{tmp_path}/parts/ "$@"')
    settings = ("CONFIG=gcc-host", f"CC={tmp_path}/gcc", "PROGRAMS=toy")
    toy.make(*settings)
    script(tmp_path / "parts" / "cc1", f'exec {real} "$@" -O0')
    assert "bits.c" in toy.make(*settings)


def test_a_gcc_that_is_too_old_is_refused_by_name_before_the_build(toy, tmp_path):
    old = posing(tmp_path / "gcc", "gcc (GCC) 8.5.0 20210514 (Red Hat 8.5.0-22)")
    log = toy.make(f"CC={old}", expect=2)
    assert re.search(r"8\.5\.0.*GCC 11", log)
    assert " CC " not in log


def test_gcc_takes_an_assembler_that_knows_an_old_gpu(toy, tmp_path):
    support.program("gcc-nvptx", "matmul")
    if not (toy.tools / "cuda-12.9").exists():
        pytest.skip("set-up has not needed to fetch CUDA 12.9")
    refusal = "echo \"ptxas fatal   : Value 'sm_70' is not defined for option 'gpu-name'\" >&2"
    path = script(tmp_path / "cuda-13" / "bin" / "ptxas", f"{refusal}; exit 255")
    toy.make("CONFIG=gcc-nvptx", "ARCH=sm_70", "WERROR=1", env={"PATH": path})
    assert b".target sm_70" in (toy.root / "build/gcc-nvptx/toy").read_bytes().replace(b"\t", b" ")


def test_checkouts_that_share_their_tools_share_the_choice(toy, tmp_path):
    toy.tools = tmp_path / "tools"
    toy.make("CONFIG=gcc-host", "PROGRAMS=toy")
    (choice,) = (toy.tools / "chosen").iterdir()
    made = choice.stat().st_mtime_ns
    other = Toy.create(tmp_path / "other")
    other.tools = toy.tools
    other.make("CONFIG=gcc-host", "PROGRAMS=toy")
    assert [file.stat().st_mtime_ns for file in choice.parent.iterdir()] == [made]


def test_a_build_for_another_processor_is_taken_only_by_name(tmp_path, monkeypatch):
    header = Path(sys.executable).read_bytes()[:20]
    for config, start in {"here": header, "s390": header[:18] + b"\x16\0", "script": b"#!"}.items():
        program = tmp_path / "build" / config / "doctor"
        program.parent.mkdir(parents=True)
        program.write_bytes(start)
        program.chmod(0o755)
    monkeypatch.setattr(project, "workspace", lambda: tmp_path)
    assert [build.config for build in builds.available(build=False)] == ["here", "script"]
    assert [build.config for build in builds.available(["s390"], build=False)] == ["s390"]
