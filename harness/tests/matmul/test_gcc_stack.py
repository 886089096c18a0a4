"""What GCC's kernels need of the GPU, read from their PTX."""

import re
import shutil

import pytest
import support

DEFAULT_STACK_BYTES = 1024
APPLICATIONS = ["stencil", "reduce", "scan", "histogram", "spmv", "batched", "nbody"]


def kernels_of(program):
    binary = support.program("gcc-nvptx", program).read_bytes()
    modules = re.findall(rb"// BEGIN PREAMBLE[^\0]*", binary)
    return next(module for module in modules if b"_f64$_omp_fn" in module)


def functions(ptx):
    parts = re.split(r"// BEGIN (?:GLOBAL )?FUNCTION DEF: (\S+)", ptx.decode())
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize("program", ["matmul", "stencil"])
def test_kernels_fit_the_default_stack(tmp_path, program):
    """Or they fault on the GPU. These two programs use every register."""
    fetched = sorted((support.ROOT / ".tools").glob("cuda-*/bin/ptxas"))
    ptxas = fetched[0] if fetched else shutil.which("ptxas") or pytest.skip("no ptxas")
    (tmp_path / "kernels.ptx").write_bytes(ptx := kernels_of(program))
    log = support.run(ptxas, "-v", "-c", "-arch=sm_90", "kernels.ptx", cwd=tmp_path).stderr
    frames = {name: int(size) for name, size in re.findall(r"for (\S+)\s+(\d+) bytes stack", log)}
    bodies = functions(ptx)

    def deepest(name):
        inner = set(re.findall(r"[\w$]+", bodies[name].partition("\n}")[0])) & bodies.keys()
        return frames[name] + max(map(deepest, inner - {name}), default=0)

    needs = {name: deepest(name) for name in bodies if name.endswith("$impl")}
    assert max(needs.values()) > 256
    assert {name: size for name, size in needs.items() if size > DEFAULT_STACK_BYTES - 64} == {}


@pytest.mark.parametrize("program", [*APPLICATIONS, "matmul"])
def test_a_lane_keeps_no_array_in_memory(program):
    """Its stack has 128 bytes, and nothing guards their end."""
    taken = re.findall(
        rb"%simtstack_ar \+ \d+;\s*sub\.u64 %\w+, ?%\w+, ?(\d+);", kernels_of(program)
    )
    assert max(map(int, taken), default=0) <= 128
    assert b"%simtstack_ar" in kernels_of(program)
