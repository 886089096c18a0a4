"""`offbench doctor FILE` on a runtime of another release than the compiler's.

Each other release is the real runtime, with the names that tell the releases apart changed.
"""

import re

import doctor_samples as samples
import pytest
import support
from doctor_node import run

from offbench.binaries import elf, images, loader
from offbench.doctor import application

NOWAIT = "int main(void) {\n#pragma omp target nowait\n{}\n#pragma omp taskwait\n}\n"
REGISTERS_PTX = rb"(?s)(\xba\x05\0\0\0.{0,24}?\xbf.\0).(?=\0\xe8)"


@pytest.fixture
def judge(tmp_path, monkeypatch):
    """The failed checks, once these libraries of a config are replaced by edited copies."""

    def failed(app, config, edits):
        folder = support.BUILD / config / "lib"
        for start, edit in edits.items():
            (library,) = folder.glob(f"{start}*")
            samples.written(tmp_path / library.name, edit(library.read_bytes()))
        monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}:{folder}")
        found = application.diagnose(app, 90)
        names = [check.name for check in found.checks if check.status == "fail"]
        assert found.outcome.verdict == ("probe-failed" if names else "ok")
        return names and (names, found.outcome.name == "RUNTIME_UNPROVEN")

    return failed


UNSUITED, UNPROVEN, RIGHT = (["releases"], False), (["releases"], True), []


def own_major():
    closure = loader.load(elf.read(support.program("clang-nvptx", "doctor-probe")))
    return images.major_in(closure.named("libomptarget").file.soname)


def of_llvm(major):
    soname = rb"(?<=libomptarget\.so\.)\d\d"
    return {"libomptarget.so": lambda data: re.sub(soname, b"%d" % major, data)}


def without(*names):
    return lambda data: re.sub(b"|".join(names), lambda name: b"x" * len(name[0]), data)


def signed(tmp_path, app, *producers):
    (tmp_path / "comment").write_text("".join(f"{each}\0" for each in producers))
    update = f"--update-section=.comment={tmp_path}/comment"
    assert run("objcopy", update, app, tmp_path / "app").returncode == 0
    return tmp_path / "app"


@pytest.mark.parametrize(
    ("step", "found"), [(-3, UNSUITED), (-1, UNSUITED), (0, RIGHT), (1, UNPROVEN)]
)
def test_libomptarget_of_each_release(judge, step, found):
    assert judge(samples.clang(rpath=False), "clang-nvptx", of_llvm(own_major() + step)) == found


@pytest.mark.parametrize("others", [[], [14]])
def test_the_code_tells_where_the_signatures_do_not(judge, tmp_path, others):
    majors = [*others, own_major()] if others else []
    producers = ["GCC: (GNU) 12.2.0", *(f"clang version {major}.0.6" for major in majors)]
    app = signed(tmp_path, samples.clang(rpath=False), *producers)
    assert judge(app, "clang-nvptx", {}) == RIGHT
    assert judge(app, "clang-nvptx", of_llvm(14)) == UNSUITED


def test_a_libomptarget_that_lacks_a_call(judge):
    edits = {"libomptarget.so": without(b"__tgt_target_kernel")}
    assert judge(samples.clang(rpath=False), "clang-nvptx", edits) == UNSUITED


def test_the_libomp_of_llvm_15_fails_only_under_nowait(judge):
    edits = {"libomp.so": without(b"__kmpc_omp_has_task_team")}
    app = samples.clang(source=NOWAIT, rpath=False)
    assert judge(app, "clang-nvptx", {}) == RIGHT
    assert judge(app, "clang-nvptx", edits) == UNSUITED
    assert judge(samples.clang(rpath=False), "clang-nvptx", edits) == RIGHT


OF_GCC_12 = without(b"GOMP_OFFLOAD_memcpy2d", b"GOMP_PLUGIN_target_rev")
BOTH_OF_GCC_12 = {"libgomp.so": OF_GCC_12, "libgomp-plugin": OF_GCC_12}


def of_gcc_14(data):
    return data + b"GOMP_OFFLOAD_memcpy2d"


def asking_for(version, tmp_path):
    data, count = re.subn(REGISTERS_PTX, rb"\g<1>" + version, samples.gcc(rpath=False).read_bytes())
    if not count:
        pytest.skip("the call is found only in code for x86-64")
    return samples.written(tmp_path / "edited", data)


def test_an_image_of_gcc_14_needs_its_libgomp(judge, tmp_path):
    app = asking_for(b"\3", tmp_path)
    assert judge(app, "gcc-nvptx", BOTH_OF_GCC_12) == UNSUITED
    assert judge(app, "gcc-nvptx", dict.fromkeys(BOTH_OF_GCC_12, of_gcc_14)) == RIGHT


def test_an_image_of_gcc_12_suits_any_libgomp_that_has_its_own_plugin(judge, tmp_path):
    app = signed(tmp_path, asking_for(b"\1", tmp_path), "GCC: (GNU) 12.2.0", "GCC: (GNU) 14.2.0")
    assert judge(app, "gcc-nvptx", BOTH_OF_GCC_12) == RIGHT
    assert judge(app, "gcc-nvptx", BOTH_OF_GCC_12 | {"libgomp.so": of_gcc_14}) == UNSUITED
    assert judge(app, "gcc-nvptx", dict.fromkeys(BOTH_OF_GCC_12, of_gcc_14)) == RIGHT
