"""Programs whose flags look right, and that still crash or run on the host.

Each verdict is set beside what the real runtime then does on the stand-in driver.
"""

import shutil
import struct
from pathlib import Path

import doctor_samples as samples
import pytest
import standin
import support
from doctor_node import (
    after_fix,
    built_sm,
    cause_names,
    commands,
    detail,
    diagnosis,
    doctor_of,
    node,
    of_file,
    private_doctor,
    run,
    statuses,
)
from doctor_samples import CLANG_FLAGS, GCC_FLAGS

from offbench.binaries import images
from offbench.doctor import application

REGION = """#include <omp.h>
int {}(void) {{
    int on_host = -1;
#pragma omp target map(on_host)
    on_host = omp_is_initial_device();
    return on_host;
}}
"""
CALLS_BOTH = """#include <omp.h>
#include <stdio.h>
int second(void);
int main(void) { printf("%d: %d %d\\n", omp_get_num_devices(), first(), second()); }
"""
FIRST, SECOND = REGION.format("first") + CALLS_BOTH, REGION.format("second")
BOTH = SECOND + FIRST
OFFLOADED = "1: -1 -1\n"  # No kernel runs on the stand-in.
OPENACC = """#include <stdio.h>
int main(void) {
    int ran = 0;
#pragma acc parallel copy(ran)
    ran = 1;
    printf("%d\\n", ran);
}
"""
UNIFIED = "#pragma omp requires unified_shared_memory\n" + BOTH
OPENACC_FLAGS = GCC_FLAGS.replace("-fopenmp", "-fopenacc")


@pytest.fixture
def env(tmp_path):
    return node(tmp_path)


def clang_object(flags=CLANG_FLAGS, source=SECOND):
    return samples.clang(f"{flags} -c", source=source, rpath=False)


def library(config, flags, source=SECOND):
    built = samples.compiled(config, f"{flags} -shared -fPIC", source=source, name="libpart.so")
    return f"-L{built.parent} -lpart -Wl,-rpath,{built.parent},--allow-shlib-undefined"


def refused(app, env, cause, *named):
    """The diagnosis, once the program has indeed failed to offload."""
    assert run(app, env=env).stdout != OFFLOADED
    found = of_file(app, env=env)
    assert cause_names(found)[0] == cause
    assert all(name in found["cause"] for name in named), found["cause"]
    return found


def accepted(app, env):
    assert run(app, env=env).stdout == OFFLOADED
    found = of_file(app, env=env)
    assert found["verdict"] == "ok"
    return found


def stripped(tmp_path, app):
    assert run("strip", "-o", tmp_path / "stripped", app).returncode == 0
    return tmp_path / "stripped"


@pytest.mark.parametrize(
    ("build", "flags", "lines"),
    [
        (samples.clang, f"{CLANG_FLAGS} -g", [4, 11]),
        (samples.clang, f"{CLANG_FLAGS} -Wl,--gc-sections", [4, 11]),
        (samples.gcc, GCC_FLAGS, [None, None]),
        (samples.gcc, f"{GCC_FLAGS} -fuse-ld=gold", [None, None]),
    ],
)
def test_ok_lists_its_regions_and_its_limits(tmp_path, env, build, flags, lines):
    found = accepted(stripped(tmp_path, build(flags, source=BOTH)), env)
    listed = {region["function"]: region["line"] for region in found["regions"]}
    assert listed == dict(zip(["second", "first"], lines, strict=True))
    assert "first" in detail(found, "kernels")
    assert "dlopen" in found["cause"]
    assert f"offbench trace -- {tmp_path}/stripped" in found["cause"]


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
@pytest.mark.parametrize("program", ["matmul", "reduce"])
def test_the_suites_own_programs_have_all_their_kernels(config, program):
    found = application.diagnose(support.program(config, program), built_sm())
    assert found.outcome.verdict == "ok"
    assert len(found.regions) > 10
    assert {check.status for check in found.checks if check.name == "kernels"} == {"ok"}


def test_one_file_compiled_for_another_gpu(tmp_path, env):
    other = clang_object("-fopenmp --offload-arch=sm_80")
    app = samples.clang(f"{CLANG_FLAGS} {other}", source=FIRST)
    for path in app, stripped(tmp_path, app):
        found = refused(path, env, "KERNEL_ELSEWHERE", "second (line 4)")
        assert "first" not in found["cause"]
    accepted(samples.clang(f"{CLANG_FLAGS} {clang_object(commands(found)[0])}", source=FIRST), env)


def test_a_kernel_that_only_another_gpus_image_lacks():
    flags = f"-fopenmp --offload-arch=sm_80,sm_90 {clang_object()}"
    app = samples.clang(flags, source=FIRST)
    verdicts = {sm: application.diagnose(app, sm).outcome.verdict for sm in (80, 90)}
    assert verdicts == {80: "arch-mismatch", 90: "ok"}


def test_a_region_that_the_device_pass_does_not_see(env):
    app = samples.clang(source=f"#ifndef __NVPTX__\n{SECOND}#endif\n{FIRST}")
    refused(app, env, "KERNEL_ABSENT", "second (line 5)")


def test_one_file_compiled_for_the_host_alone(env):
    app = samples.clang(f"{CLANG_FLAGS} {clang_object('-fopenmp -O0')}", source=FIRST)
    refused(app, env, "HOST_ONLY", "second (line 4)")


@pytest.mark.parametrize(
    ("config", "flags", "for_host"),
    [
        ("clang-nvptx", CLANG_FLAGS, "-fopenmp -O0"),
        ("gcc-nvptx", GCC_FLAGS, "-fopenmp -foffload=disable"),
    ],
)
def test_a_library_built_for_the_host_alone(env, config, flags, for_host):
    app = samples.compiled(config, f"{flags} {library(config, for_host)}", source=FIRST)
    refused(app, env, "NO_DEVICE_IMAGE", "libpart.so")
    accepted(samples.compiled(config, f"{flags} {library(config, flags)}", source=FIRST), env)


def test_gccs_table_lost_to_garbage_collection(tmp_path, env):
    app = samples.gcc(f"{GCC_FLAGS} -Wl,--gc-sections", source=BOTH)
    assert "Cannot map target functions" in run(app, env=env).stderr
    for path in app, stripped(tmp_path, app):
        refused(path, env, "TABLE_DISCARDED", "0 kernels", "has 2")


def test_an_object_that_lost_gccs_device_code(tmp_path, env):
    part = samples.gcc(f"{GCC_FLAGS} -c", source=SECOND, rpath=False)
    assert run("objcopy", "-R", ".gnu.offload_lto*", part, tmp_path / "part.o").returncode == 0
    app = samples.gcc(f"{GCC_FLAGS} {tmp_path / 'part.o'}", source=FIRST)
    refused(app, env, "TABLES_DIFFER", "second")
    refused(stripped(tmp_path, app), env, "TABLES_DIFFER", "2 kernels", "has 1")


def test_clangs_device_code_left_in_an_archive(tmp_path, env):
    shutil.copy(clang_object(source=BOTH), tmp_path / "all.o")
    assert run("ar", "rcs", tmp_path / "liball.a", tmp_path / "all.o").returncode == 0
    app = samples.clang(f"{CLANG_FLAGS} {tmp_path / 'liball.a'}", source="")
    found = refused(app, env, "LINK_LOST_ARCHIVES")
    before, after = commands(found)
    flags = f"{CLANG_FLAGS} {before} {tmp_path / 'liball.a'} {after}"
    accepted(samples.clang(flags, source=""), env)


def test_gcc_linked_by_lld(env):
    app = samples.gcc(f"{GCC_FLAGS} -B{samples.lld_folder()} -fuse-ld=lld", source=BOTH)
    found = refused(app, env, "LINKER_DROPPED_IMAGE", "lld")
    accepted(samples.gcc(f"{GCC_FLAGS} {commands(found)[0]}", source=BOTH), env)


def test_gcc_linked_by_mold(tmp_path):
    (tmp_path / "comment").write_text("mold 2.4.0 (compatible with GNU ld)\0GCC: (GNU) 12.2.0\0")
    app, signed = samples.gcc("-fopenmp -foffload=disable"), f".comment={tmp_path}/comment"
    assert run("objcopy", "--update-section", signed, app, tmp_path / "app").returncode == 0
    found = application.diagnose(tmp_path / "app", 90).outcome
    assert (found.name, found.arguments) == ("LINKER_DROPPED_IMAGE", ("app", "mold"))


def test_libgomp_ahead_of_llvms_runtime(env):
    app = samples.clang(f"{CLANG_FLAGS} -l:libgomp.so.1", source=BOTH)
    refused(app, env, "TWO_RUNTIMES", "libgomp.so.1")


def test_llvms_runtime_ahead_of_libgomp(tmp_path):
    """libomp then keeps the default device, and libgomp never hears of it."""
    gpus = standin.Node(tmp_path, gpus=2)
    libomp = support.program("clang-nvptx", "lib") / "libomp.so.5"
    env = node(tmp_path) | gpus.env | {"LD_PRELOAD": str(libomp)}
    app = samples.gcc(source=BOTH.replace("{ printf", "{ omp_set_default_device(1); printf"))
    run(app, env=env)
    assert gpus.gpus_with("launch") == {0}
    assert cause_names(of_file(app, env=env))[0] == "TWO_RUNTIMES"


def test_libgomp_behind_llvms_runtime_is_only_noted(env):
    threads = "#include <omp.h>\nint threads(void) { return omp_get_max_threads(); }"
    app = samples.clang(f"{CLANG_FLAGS} {library('gcc-nvptx', '-fopenmp', threads)}", source=BOTH)
    found = accepted(app, env)
    assert statuses(found)["other runtime"] == "note"
    assert "libpart.so" in detail(found, "other runtime")


def test_a_libgomp_without_plugin_support(tmp_path, env):
    """Like conda-forge's, this one names NVPTX and asks no plugin for its version."""
    app = samples.gcc(source=BOTH, rpath=False)
    doctor = doctor_of(app, tmp_path / "copy", "gcc-nvptx")
    whole = run("gcc", "-print-file-name=libgomp.so.1").stdout.strip()
    crippled = Path(whole).read_bytes().replace(b"GOMP_OFFLOAD_version", b"nothing_at_all_there")
    (tmp_path / "conda").mkdir()
    (tmp_path / "conda" / "libgomp.so.1").write_bytes(crippled)
    env["LD_LIBRARY_PATH"] += f":{tmp_path / 'conda'}:{support.BUILD / 'gcc-nvptx' / 'lib'}"
    found = refused(app, env, "GOMP_WITHOUT_PLUGINS")
    assert diagnosis(doctor, env=env)["cause"] == found["cause"]
    fixed = after_fix(found, support.ROOT / "offbench", "doctor", app, env=env)
    assert fixed["verdict"] == "ok"
    assert run("sh", "-c", f"{commands(found)[0]} && {app}", env=env).stdout == OFFLOADED


def test_unified_shared_memory_depends_on_the_node(tmp_path):
    app = samples.clang(source=UNIFIED)
    found = of_file(app, env=node(tmp_path))
    assert cause_names(found) == ["NODE_WITHOUT_USM"]
    assert of_file(app, env=node(tmp_path, pageable=True))["verdict"] == "ok"
    found = of_file(app, "--arch", "sm_90")
    assert (found["verdict"], statuses(found)["requirements"]) == ("ok", "note")


def test_another_requirement_is_no_obstacle(env):
    app = samples.clang(source=UNIFIED.replace("unified_shared_memory", "dynamic_allocators"))
    accepted(app, env)


def test_openacc(env):
    app = samples.gcc(OPENACC_FLAGS, source=OPENACC)
    assert (run(app, env=env).stdout, of_file(app, env=env)["verdict"]) == ("0\n", "ok")
    assert of_file(app, env=env | {"OMP_DEFAULT_DEVICE": "3"})["verdict"] == "ok"
    assert commands(of_file(app, env=env | {"ACC_DEVICE_NUM": "3"})) == ["export ACC_DEVICE_NUM=0"]
    on_host = env | {"ACC_DEVICE_TYPE": "host"}
    assert run(app, env=on_host).stdout == "1\n"
    assert of_file(app, env=on_host)["verdict"] == "offload-disabled"
    found = of_file(samples.gcc("-fopenacc -foffload=disable", source=OPENACC), env=env)
    assert (found["verdict"], commands(found)[0]) == ("no-device-image", OPENACC_FLAGS)


def container(entries):
    """LLVM 23's, with values that do not end in a NUL."""
    strings_at = 32 + 40 * len(entries)
    data_at, table, maps, data = strings_at + 48 * len(entries), b"", b"", b""
    for arch, image in entries:
        for key, value in (b"triple", b"nvptx64-nvidia-cuda"), (b"arch", arch):
            at = data_at + len(data)
            maps += struct.pack("<QQQ", at, at + len(key) + 1, len(value))
            data += key + b"\0" + value
        place = (strings_at + len(maps) - 48, 2, data_at + len(data), len(image))
        table += struct.pack("<HHIQQQQ", 1, 1, 0, *place)
        data += image
    header = struct.pack("<4sIQQQ", b"\x10\xff\x10\xad", 2, data_at + len(data), 32, len(entries))
    return header + table + maps + data


def test_the_container_of_llvm_23():
    whole = samples.clang("-fopenmp --offload-arch=sm_80,sm_90").read_bytes()
    spans = [image.span for image in sorted(images.from_llvm(whole), key=str)]
    cubins = [whole[span.start : span.stop] for span in spans]
    data = container([(b"sm_80", cubins[0]), (b"sm_70", b""), (b"sm_90a", cubins[1])])
    found = images.from_llvm(b"before" + data)
    assert [image.arch for image in found] == ["sm_80", "sm_90a"]
    assert [data[image.span.start - 6 : image.span.stop - 6] for image in found] == cubins
    assert images.from_llvm(data[:-1]) == []


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        (["Makefile", "mk/programs.mk"], "`make CONFIG=gcc-nvptx ARCH=sm_90`."),
        (
            ["mk/programs.mk"],
            "`OFFBENCH_ARCH=sm_90 offbench run --suite quick --config gcc-nvptx`.",
        ),
        (["Makefile"], "in a checkout, and copy or install that again."),
    ],
)
def test_advice_suits_a_checkout_pip_and_a_bundle(tmp_path, env, files, advice):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    doctor = private_doctor(tmp_path / "build" / "gcc-host", "gcc-host")
    assert diagnosis(doctor, env=env)["fix"].endswith(advice)
