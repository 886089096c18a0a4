"""`offbench doctor FILE`: what it reads from a file, and what it refuses."""

import os
import re
import shutil

import doctor_samples as samples
import pytest
import support
from doctor_node import OFFBENCH, cause_names, detail, node, of_file, run, statuses, verdicts

from offbench.binaries import elf, loader
from offbench.binaries.pointers import Pointers
from offbench.doctor import application

LIBRARY = "int work(void) {\nint x = 0;\n#pragma omp target map(x)\nx = 1;\nreturn x; }\n"
CALLER = "int work(void); int main(void) { return work(); }\n"
PARALLEL = "int main(void) {\nint x = 0;\n#pragma omp parallel\nx = 1;\nreturn x; }\n"
COMPILERS = [("clang-nvptx", samples.CLANG_FLAGS), ("gcc-nvptx", samples.GCC_FLAGS)]


@pytest.fixture(autouse=True)
def no_search_path(monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)


def on(sm, path):
    return application.diagnose(path, sm).as_json()


def edited(tmp_path, path, *objcopy_flags):
    copy = tmp_path / path.name
    assert run("objcopy", *objcopy_flags, path, copy).returncode == 0
    return copy


def test_what_is_read_from_clangs_file():
    app = samples.clang("-fopenmp --offload-arch=sm_80,sm_90")
    found = of_file(app, "--arch", "sm_90")
    assert found["verdict"] == "ok"
    assert "clang version" in detail(found, "compiler").split(";")[0]
    assert "libomptarget" in detail(found, "runtime")
    assert "sm_80 (cubin, ABI" in detail(found, "device images")
    assert "sm_90 (cubin, ABI" in detail(found, "device images")
    fits = {sm: on(sm, app)["verdict"] == "ok" for sm in (75, 80, 89, 90, 100)}
    assert fits == {75: False, 80: True, 89: True, 90: True, 100: False}


def test_gccs_ptx_suits_every_later_gpu():
    fits = {sm: on(sm, samples.gcc())["verdict"] for sm in (75, 80, 120)}
    assert fits == {75: "arch-mismatch", 80: "ok", 120: "ok"}
    assert detail(on(90, samples.gcc()), "device images") == "app: sm_80 (PTX)"


def test_a_login_node_still_shows_the_files_own_faults(tmp_path):
    found = of_file(samples.with_new_abi(), env=node(tmp_path, []))
    assert verdicts(found) == ["no-gpu", "cubin-abi-too-new"]


@pytest.mark.parametrize(("config", "flags"), COMPILERS)
def test_stripping_changes_no_verdict(tmp_path, config, flags):
    stripped = edited(tmp_path, samples.compiled(config, flags), "-S", "-R", ".comment")
    headless = bytearray(stripped.read_bytes())
    headless[40:48], headless[60:64] = bytes(8), bytes(4)  # no section headers at all
    for path in stripped, samples.written(tmp_path / "headless", headless):
        assert (on(90, path)["verdict"], on(70, path)["verdict"]) == ("ok", "arch-mismatch")


@pytest.mark.parametrize(("config", "flags"), COMPILERS)
def test_target_regions_in_a_shared_library(config, flags):
    library = samples.compiled(config, f"{flags} -shared -fPIC", source=LIBRARY, name="libwork.so")
    link = f"-L{library.parent} -lwork -Wl,-rpath,{library.parent},--allow-shlib-undefined"
    caller = samples.compiled(config, link, source=CALLER)
    for path in library, caller:
        assert (on(90, path)["verdict"], on(70, path)["verdict"]) == ("ok", "arch-mismatch")
        assert [region["file"] for region in on(90, path)["regions"]] == ["libwork.so"]


@pytest.mark.parametrize(("config", "flags"), COMPILERS)
def test_offload_flags_but_no_target_region(config, flags):
    found = on(90, samples.compiled(config, flags, source=PARALLEL))
    assert cause_names(found) == ["NO_TARGET_REGION"]


def test_a_program_without_openmp():
    found = on(90, support.program("gcc-host", "doctor"))
    assert (cause_names(found), statuses(found)["runtime"]) == (["NO_TARGET_REGION"], "note")


@pytest.mark.parametrize("comment", ["Intel(R) oneAPI DPC++/C++ Compiler 2025.0", "FooCC \x1b[2J"])
def test_an_unknown_compiler_is_never_ok(tmp_path, comment):
    (tmp_path / "comment").write_text(f"GCC: (GNU) 12.2.0\0{comment}\0")
    app = edited(tmp_path, samples.clang(), "--update-section", f".comment={tmp_path}/comment")
    found = on(90, app)
    assert cause_names(found) == ["CANNOT_TELL"]
    assert comment in found["cause"]
    assert "\x1b" not in application.diagnose(app, 90).as_text()


def test_images_in_an_unknown_format_are_never_ok(tmp_path):
    data = samples.clang().read_bytes().replace(b"\x10\xff\x10\xad\x01", b"\x10\xff\x10\xad\x09")
    assert cause_names(on(90, samples.written(tmp_path / "app", data))) == ["CANNOT_TELL"]


def test_code_for_the_jit_is_never_ok():
    app = samples.clang(f"{samples.CLANG_FLAGS} -fopenmp-target-jit")
    found = on(90, app)
    assert (cause_names(found), "JIT" in found["cause"]) == (["CANNOT_TELL"], True)


def test_a_library_that_is_too_old(tmp_path):
    data = samples.gcc().read_bytes().replace(b"GOMP_4.5\0", b"GOMP_9.9\0")
    found = on(90, samples.written(tmp_path / "app", data))
    assert (cause_names(found), "GOMP_9.9" in found["cause"]) == (["LIBRARY_MISSING"], True)


def test_a_runpath_does_not_reach_gccs_plugin(tmp_path):
    """The loader gives the verdict here: only an RPATH is inherited by libgomp's dlopen."""
    folder = support.BUILD / "gcc-nvptx" / "lib"
    app = samples.gcc(f"{samples.GCC_FLAGS} -Wl,--enable-new-dtags,-rpath,{folder}", rpath=False)
    sees_gpu = "devices\t1" in run(app, env=node(tmp_path)).stdout
    assert on(90, app)["verdict"] == ("ok" if sees_gpu else "plugin-missing")


@pytest.mark.parametrize("installed", [True, False])
def test_the_separate_plugin_of_llvm_18_and_before(tmp_path, monkeypatch, installed):
    """The runtime here has the calls and no more, and names its plugin as LLVM 16's does."""
    app = samples.clang(rpath=False)
    (runtime,) = support.program("clang-nvptx", "lib").glob("libomptarget.so*")
    (tmp_path / "versions").write_text("VERS1.0 { global: *; };")
    build = ["cc", "-xc", "-", "-shared", "-fPIC", f"-Wl,--version-script={tmp_path}/versions"]
    calls = [name for name in elf.read(app).imports if name.startswith("__tgt_")]
    for name in [runtime.name, "libomptarget.rtl.cuda.so"][: 1 + installed]:
        source = f'const char *plugin = "libomptarget.rtl.cuda", {", ".join(calls)};'
        assert run(*build, f"-Wl,-h,{name}", "-o", tmp_path / name, input=source).returncode == 0
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}:{runtime.parent}")
    assert on(90, app)["verdict"] == ("ok" if installed else "plugin-missing")


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
def test_libraries_resolve_as_the_loader_resolves_them(config):
    probe = support.program(config, "doctor-probe")
    words = run(probe, env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout.split()
    expected = {os.path.realpath(word) for word in words if word.startswith("/")}
    found = loader.load(elf.read(probe)).libraries.values()
    assert {os.path.realpath(library.file.path) for library in found} | {
        path for path in expected if "/ld-" in path
    } == expected


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_pointers_are_followed_whichever_linker_relocated_them(tmp_path, linker):
    link = [
        "gcc",
        "-shared",
        "-fPIC",
        f"-B{samples.lld_folder()}",
        f"-fuse-ld={linker}",
        "-xc",
        "-",
    ]
    source = 'const char *greeting = "hello";'
    assert run(*link, "-o", tmp_path / "a.so", input=source).returncode == 0
    file = elf.read(tmp_path / "a.so")
    (address,), memory = file.symbols("greeting".__eq__), Pointers(file)
    assert memory.text_at(address) == "hello"
    assert address in memory.holders_of(memory.pointer(address))
    assert bool(file.relocated) == (linker == "lld")


def test_the_file_is_not_run(tmp_path):
    source = f'#include <stdio.h>\nint main(void) {{ return !fopen("{tmp_path}/ran", "w"); }}\n'
    of_file(samples.gcc("", source=source), env=node(tmp_path))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: path.touch(), "is empty"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.write_text("#!/bin/sh\n./app\n"), "is a script"),
        (lambda path: path.write_text("int main;"), "not an ELF file"),
        (lambda path: path.write_bytes(samples.clang().read_bytes()[:20]), "truncated"),
        (lambda path: path.write_bytes(samples.clang().read_bytes()[:-1]), "truncated"),
        (lambda path: shutil.copy(samples.gcc("-fopenmp -c", rpath=False), path), "an object file"),
    ],
)
def test_a_file_that_cannot_be_read(tmp_path, make, message):
    make(tmp_path / "app")
    result = run(*OFFBENCH, tmp_path / "app", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("release", "verdict"),
    [("20.1.8", "cubin-abi-too-new"), ("21.1.1", "cubin-abi-too-new"), ("21.1.8", "ok")],
)
def test_which_llvm_reads_an_image_from_cuda_13(tmp_path, release, verdict):
    """The runtime is the real one, under the name of another release."""

    def renamed(data):
        data = re.sub(rb"(?<=libomptarget\.so\.)\d\d", release[:2].encode(), data)
        return re.sub(rb"(?<=clang version )\d\d\.\d\.\d", release.encode(), data)

    app = samples.written(tmp_path / "app", renamed(samples.with_new_abi().read_bytes()))
    (runtime,) = (support.BUILD / "clang-nvptx" / "lib").glob("libomptarget.so*")
    samples.written(
        tmp_path / renamed(runtime.name.encode()).decode(), renamed(runtime.read_bytes())
    )
    env = {"LD_LIBRARY_PATH": f"{tmp_path}:{runtime.parent}"}
    assert of_file(app, "--arch", "sm_90", env=env)["verdict"] == verdict
