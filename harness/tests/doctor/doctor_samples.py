"""Real binaries, rightly and wrongly compiled, made with the toolchains of the configs."""

import atexit
import functools
import re
import shutil
import tempfile
from pathlib import Path

import pytest
import support

from offbench import project
from offbench.toolchains import choice, cuda, fragments

SAMPLE = Path(__file__).with_name("sample.c")
CLANG_FLAGS = "-fopenmp --offload-arch=sm_90"
GCC_FLAGS = "-fopenmp -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80"
EMULATED_FLAGS = "-fopenmp -fopenmp-targets=x86_64-pc-linux-gnu"
MIXED_FLAGS = (
    "-fopenmp -fopenmp-targets=nvptx64-nvidia-cuda,x86_64-pc-linux-gnu "
    "-Xopenmp-target=nvptx64-nvidia-cuda -march=sm_90"
)


@functools.cache
def _toolchain(config):
    support.program(config, "doctor")
    if not project.has_sources():
        pytest.skip("a bundle has no compiler")
    fragment = fragments.read(config)
    return choice.choose(fragment, cuda.detected_arch() or fragment.default_arch)


@functools.cache
def scratch_folder():
    folder = Path(tempfile.mkdtemp(prefix="offbench-samples-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@functools.cache
def compiled(config, flags, *, source=None, name="app", toolkit=None, rpath=True):
    """sample.c, or the text `source` if any, built with `flags`. `toolkit` is another CUDA."""
    chosen = _toolchain(config)
    output = Path(tempfile.mkdtemp(dir=scratch_folder()), name)
    output.with_name("app.c").write_text(source or SAMPLE.read_text())
    env, sources = chosen.environment(), [] if source == "" else [output.with_name("app.c")]
    command = [chosen.compiler, *chosen.flags, "-O1", *sources, *flags.split()]
    if config.startswith("clang"):
        command += ["-foffload-lto", "-w"]
    else:
        command += ["-fcf-protection=none", "-fno-stack-protector", "-fPIC"]
        command += [] if "-shared" in flags else ["-no-pie"]
    if toolkit:
        command.append(f"--cuda-path={toolkit}")
        env["PATH"] = f"{toolkit / 'bin'}:{env['PATH']}"
    if rpath:
        command.append(f"-Wl,--disable-new-dtags,-rpath,{support.BUILD / config / 'lib'}")
    result = support.run(*command, "-o", output, env=env)
    assert result.returncode == 0, result.stderr
    return output


def clang(flags=CLANG_FLAGS, **options):
    return compiled("clang-nvptx", flags, **options)


def gcc(flags=GCC_FLAGS, **options):
    return compiled("gcc-nvptx", flags, **options)


@functools.cache
def lld_folder():
    """Holds an ld.lld that GCC can start."""
    env = _toolchain("clang-nvptx").environment()
    lld = shutil.which("ld.lld", path=env["PATH"]) or pytest.skip("there is no lld")
    folder = Path(tempfile.mkdtemp(dir=scratch_folder()))
    script = f"#!/bin/sh\nLD_LIBRARY_PATH='{env.get('LD_LIBRARY_PATH', '')}' exec '{lld}' \"$@\"\n"
    written(folder / "ld.lld", script.encode())
    return folder


def _release(toolkit):
    text = support.run(toolkit / "bin" / "ptxas", "--version").stdout
    return int(re.search(r"release (\d+)", text)[1])


@functools.cache
def with_new_abi():
    """Assembled by CUDA 13 where that is installed; else given the header that CUDA 13 writes."""
    if int(re.search(r"version (\d+)", _toolchain("clang-nvptx").version)[1]) > 20:
        pytest.skip("this Clang's runtime reads cubin ABI 8")
    for toolkit in cuda.installed_toolkits():
        if (toolkit / "bin" / "ptxas").exists() and _release(toolkit) >= 13:
            return clang(toolkit=toolkit)
    data = bytearray(clang().read_bytes())
    header = data.index(b"\x7fELF\x02\x01\x01\x33\x07")
    data[header + 7 : header + 9] = b"\x41\x08"
    data[header + 48 : header + 52] = (0x6005A04).to_bytes(4, "little")
    return written(Path(tempfile.mkdtemp(dir=scratch_folder()), "app"), data)


def written(path, data):
    path.write_bytes(data)
    path.chmod(0o755)
    return path
