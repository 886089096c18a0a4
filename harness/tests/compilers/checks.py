"""`make test-compilers`: fetches each toolchain, and holds it to what docs/tested.md says.

`make test` leaves this file out, since it fetches much and builds for long.
"""

import json
import os
import re
import sys

import pytest
import support
from matmul import gcc_stack

from offbench.binaries import images
from offbench.build import compile, make
from offbench.build.recipes import Recipe
from offbench.doctor import application
from offbench.results.reader import read_rows
from offbench.toolchains import conda, cuda, fetchable, mpi

GPUS = "ARCH=sm_90"
UNIFIED = """#pragma omp requires unified_shared_memory
int main(int count, char **words) {
#pragma omp target
    words[0][0] = (char)count;
}
"""


def built(*settings):
    """Builds every program, with warnings as errors."""
    command = ["make", "-C", support.ROOT, f"PYTHON={sys.executable}", "WERROR=1", *settings]
    done = support.run(*command, timeout=3600)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


def kinds_in_quick_suite(config, folder, env=None):
    """The kinds of device on which it gave checked results, once none has failed."""
    options = ["--suite", "quick", "--config", config, "--no-build", "--output", folder]
    done = support.run(
        sys.executable, "offbench", "run", *options, env=env, timeout=1800, cwd=support.ROOT
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return {row.device_kind for row in read_rows(folder) if row.status == "ok"}


def on_a_gpu_or_else_the_host(compiler, config, folder):
    fetchable.COMPILERS[compiler]()
    arch = cuda.detected_arch()
    built(f"CC={compiler}", f"ARCH={arch}" if arch else GPUS)
    assert kinds_in_quick_suite(config, folder) == ({"gpu", "host"} if arch else {"host"})
    diagnosis = application.diagnose(support.BUILD / config / "matmul", diagnosed_sm())
    assert {check.status for check in diagnosis.checks if check.name == "kernels"} == {"ok"}
    return (support.BUILD / config / "matmul").read_bytes()


def diagnosed_sm():
    return int((cuda.detected_arch() or GPUS).rpartition("sm_")[2])


def cc(config, *words, cwd):
    command = [sys.executable, support.ROOT / "offbench", "cc", "--config", config]
    done = support.run(*command, *words, timeout=900, cwd=cwd)
    assert done.returncode == 0, done.stderr


def unified_memory_check(config, folder):
    """The doctor's word on a program that requires it, for a node that it can't ask."""
    source, app = folder / "unified.c", folder / "unified"
    source.write_text(UNIFIED)
    cc(config, source, "-o", app, cwd=folder)
    checks = application.diagnose(app, diagnosed_sm()).checks
    return next(check.status for check in checks if check.name == "requirements")


def kernels_that_take_a_pointer_for_the_stack(config, benchmark, folder):
    """A kernel's own stack needs no conversion, so what it converts lies elsewhere: it faults."""
    listed = (support.BUILD / config / "obj" / f"{benchmark}.objects").read_text().split()
    objects = [support.ROOT / name for name in listed]
    keeping_ptx = ["-O3", "-Wl,--save-temps", "-Wl,--unresolved-symbols=ignore-all"]
    cc(config, *keeping_ptx, *objects, "-o", benchmark, cwd=folder)
    (ptx,) = folder.glob(f"{benchmark}.nvptx64.sm_{diagnosed_sm()}.s")
    kernels = re.findall(r"\.entry (\S+)\((.*?)\n}\n", ptx.read_text(), re.DOTALL)
    assert kernels
    return [name for name, body in kernels if "cvta.to.local" in body]


def clang_21(folder):
    assert images.cubins(on_a_gpu_or_else_the_host("clang-21", "clang-nvptx-21.1.8", folder))
    assert unified_memory_check("clang-nvptx-21.1.8", folder) == "note"
    for name in (benchmark.name for benchmark in (support.ROOT / "bench").iterdir()):
        assert kernels_that_take_a_pointer_for_the_stack("clang-nvptx-21.1.8", name, folder) == []


def later_gcc(compiler, config, folder):
    assert images.from_gcc(on_a_gpu_or_else_the_host(compiler, config, folder))
    for program in gcc_stack.PROGRAMS:
        gcc_stack.assert_lanes_fit(config, program)
        gcc_stack.assert_called_functions_use_registers(config, program)
        gcc_stack.assert_lanes_share_no_variable(config, program)
        gcc_stack.assert_threads_fit(config, program, folder)


def gcc_14(folder):
    later_gcc("gcc-14", "gcc-nvptx-14.2.0", folder)
    assert unified_memory_check("gcc-nvptx-14.2.0", folder) == "fail"


def gcc_16(folder):
    later_gcc("gcc-16", "gcc-nvptx-16.2.0", folder)
    assert unified_memory_check("gcc-nvptx-16.2.0", folder) == "note"


def clang_22(folder):
    """Debian's has no device runtime for NVPTX, so there it compiles and can't link."""
    fetchable.COMPILERS["clang-22"]()
    built("CC=clang-22", "CONFIG=clang-emulated", "LABEL=22.1.8")
    assert kinds_in_quick_suite("clang-emulated-22.1.8", folder) == {"emulated", "host"}
    shop = compile.prepare(Recipe("clang-nvptx", "22.1.8-unlinked", "clang-22"), linking=False)
    variables = shop.variables | {"WERROR": "1", "ARCH": "sm_90"}
    if found := mpi.find():
        variables |= {"MPI_CFLAGS": " ".join(found.compile_flags), "MPI_LIBS": "unused"}
    assert make.run(variables, shop.env, "objects") == {}
    tuned = shop.recipe.folder / "obj" / "omp" / "bench" / "matmul" / "variants" / "tuned.f64.o"
    assert b"nvptx64" in tuned.read_bytes()


def icx(folder):
    fetchable.COMPILERS["icx"]()
    built("CC=icx")
    on_cpu = {"LIBOMPTARGET_PLUGIN": "opencl", "LIBOMPTARGET_DEVICETYPE": "cpu"}
    assert kinds_in_quick_suite("icx-2025.3.2", folder, on_cpu) == {"emulated", "host"}
    doctor = support.run(support.BUILD / "icx-2025.3.2" / "doctor", "--json", env=on_cpu)
    diagnosis = json.loads(doctor.stdout)
    assert [device["kind"] for device in diagnosis["devices"]] == ["emulated"]
    assert "emulated-only" in [cause["verdict"] for cause in diagnosis["causes"]]
    assert doctor.returncode == 3


def amd(_):
    built("CONFIG=clang-amdgpu", "ARCH=gfx90a,gfx942")
    for benchmark in (support.ROOT / "bench").iterdir():
        program = (support.BUILD / "clang-amdgpu" / benchmark.name).read_bytes()
        assert {image.arch for image in images.from_llvm(program)} == {"gfx90a", "gfx942"}


def aarch64(_):
    """qemu can't follow a program that starts itself again, so those only link."""
    root = os.path.dirname(fetchable.COMPILERS["aarch64-linux-gnu-gcc"]().program_folders[0])
    built("CC=aarch64-linux-gnu-gcc")
    qemu = [f"{root}/bin/qemu-aarch64-static", "-L", f"{root}/aarch64-linux-gnu"]
    cases = {
        "matmul": ["--size", "1,67x33x129"],
        "stream": ["--size", "1,100003"],
        "overhead": ["--variant", "target,teams,parallel,reduction,map-1,map-16,nowait-chain"],
    }
    for name, options in cases.items():
        program = support.BUILD / "gcc-host-12.2.0-aarch64" / name
        rows = support.rows(*qemu, program, "--device", "host", "--repeat", 2, *options)
        assert {row["status"] for row in rows} - {"skipped"} == {"ok"}


def old_glibc(folder):
    """A bundle runs under glibc 2.34 itself, with only libgcc_s beside what it carries."""
    said = built("bundle", "CONFIG=clang-emulated,gcc-nvptx")
    assert said.count("needs glibc 2.34 or later") == 2
    folder.mkdir()
    support.run("tar", "xf", support.ROOT / "dist" / "offbench-bundle.tar.xz", cwd=folder)
    specs = ["sysroot_linux-64=2.34", "libgcc"]
    old = conda.environment("glibc-2.34", "glibc 2.34", specs, "it is a test's")
    (loader,) = old.glob("*/sysroot/lib64/ld-linux-x86-64.so.2")
    start = [loader, "--inhibit-cache", "--library-path", f"{loader.parent}:{old / 'lib'}"]
    for config, device in (("clang-emulated", 0), ("gcc-nvptx", "host")):
        program = folder / "offbench-bundle" / "build" / config / "matmul"
        options = ["--device", device, "--variant", "simd,openblas", "--size", 33, "--repeat", 2]
        assert {row["status"] for row in support.rows(*start, program, *options)} == {"ok"}
        paths = re.findall(r"=> (.*) \(0x", support.run(*start, "--list", program).stdout)
        assert all(path.startswith((str(old), str(folder))) for path in paths)


CHECKS = {
    check.__name__.replace("_", "-"): check
    for check in (clang_21, clang_22, gcc_14, gcc_16, icx, amd, aarch64, old_glibc)
}
WANTED = os.environ.get("TOOLCHAINS", "").replace(",", " ").split() or list(CHECKS)
if unknown := set(WANTED) - set(CHECKS):
    pytest.exit(f"there is no toolchain {min(unknown)}. TOOLCHAINS takes {', '.join(CHECKS)}.", 2)


@pytest.mark.parametrize("name", WANTED)
def test_toolchain(name, tmp_path):
    CHECKS[name](tmp_path / "run")
