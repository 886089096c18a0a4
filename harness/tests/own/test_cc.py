"""`offbench cc` is the config's compiler, and what it links starts with no environment."""

import subprocess
import sys

import pytest
import support

from offbench.binaries import images

SOURCES = {
    "a.c": """\
#include <omp.h>
#include <stdio.h>
int main(void) {
    int on_host = -1;
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    printf("%d\\n", on_host);
}
""",
    "a.cpp": """\
#include <iostream>
#include <omp.h>
int main() { std::cout << omp_get_num_devices() << std::endl; }
""",
    "a.f90": """\
integer :: x
!$omp target map(from: x)
x = 7
!$omp end target
print '(i0)', x
end
""",
}


@pytest.fixture
def cc(tmp_path):
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)

    def call(config, *words, expect=0):
        support.program(config, "doctor")
        command = [sys.executable, support.ROOT / "offbench", "cc", "--config", config, *words]
        result = support.run(*command, cwd=tmp_path)
        assert result.returncode == expect, result.stderr
        assert expect or not result.stderr
        return result.stdout + result.stderr

    return call


@pytest.mark.parametrize(
    ("config", "source", "said"),
    [("clang-emulated", "a.c", "0"), ("clang-emulated", "a.cpp", "4"), ("gcc-nvptx", "a.f90", "7")],
)
def test_compiling_and_then_linking_the_object(cc, tmp_path, config, source, said):
    cc(config, "-O1", "-c", source)
    cc(config, "a.o", "-o", "my app")
    assert subprocess.check_output([tmp_path / "my app"], env={}, text=True) == f"{said}\n"


def test_a_debugging_build_for_a_gpu_links(cc, tmp_path):
    cc("clang-nvptx", "-O2", "-O0", "-g", "a.c")
    assert images.cubins((tmp_path / "a.out").read_bytes())


def test_the_compilers_own_options_and_exit_code(cc):
    assert "clang version" in cc("clang-emulated", "--version")
    assert "#define _OPENMP" in cc("gcc-host", "-E", "-dM", "a.c")
    assert "absent.c" in cc("gcc-host", "absent.c", expect=1)
    assert "gfortran" in cc("clang-emulated", "a.f90", expect=2)


def test_openacc_is_compiled_for_the_gpu_and_known_by_its_objects(cc, tmp_path):
    loop = "do i = 0, 9\ns = s + i\nend do\n"
    text = f"integer :: s = 0\n!$acc parallel loop reduction(+:s)\n{loop}print '(i0)', s\nend\n"
    (tmp_path / "acc.f90").write_text(text)
    cc("gcc-nvptx", "-fopenacc", "-c", "acc.f90")
    cc("gcc-nvptx", "acc.o")
    assert b".entry MAIN__$_omp_fn" in (tmp_path / "a.out").read_bytes()
    assert subprocess.check_output([tmp_path / "a.out"], env={}, text=True) == "45\n"


def test_c_stays_c_beside_cxx_that_a_response_file_names(cc, tmp_path):
    main = "int one(void);\nint main(void) { int new = one(); return new - 1; }\n"
    (tmp_path / "main.c").write_text(main)
    (tmp_path / "one.cpp").write_text('extern "C" int one() { return *new int(1); }\n')
    (tmp_path / "objects").write_text('"one.o"\n')
    cc("gcc-host", "-c", "one.cpp")
    cc("gcc-host", "main.c", "@objects")
    assert support.run(tmp_path / "a.out").returncode == 0
