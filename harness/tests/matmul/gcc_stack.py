"""How much stack GCC's kernels need on the GPU, read from a program's PTX."""

import re
import shutil

import pytest
import support
from applications import application_cases

PROGRAMS = ["matmul", "stream", *application_cases.SIZES]
# A thread has 1 KiB. libgomp's entry takes up to 72 bytes of it, and a driver's assembler may spill
# a little more than this one.
MOST_THREAD_BYTES = 1024 - 128
MOST_LANE_BYTES = 128


def kernels_of(config, program):
    binary = support.program(config, program).read_bytes()
    modules = re.findall(rb"// BEGIN PREAMBLE[^\0]*", binary)
    return next(module for module in modules if b"_f64$_omp_fn" in module).decode()


def functions_of(ptx):
    parts = re.split(r"// BEGIN (?:GLOBAL )?FUNCTION DEF: (\S+)", ptx)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def thread_bytes(ptx, folder):
    """By kernel, along its deepest chain of calls."""
    fetched = sorted((support.ROOT / ".tools").glob("cuda-*/bin/ptxas"))
    ptxas = fetched[0] if fetched else shutil.which("ptxas") or pytest.skip("no ptxas")
    (folder / "kernels.ptx").write_text(ptx)
    log = support.run(ptxas, "-v", "-c", "-arch=sm_90", "kernels.ptx", cwd=folder).stderr
    frames = {name: int(size) for name, size in re.findall(r"for (\S+)\s+(\d+) bytes stack", log)}
    bodies = functions_of(ptx)

    def deepest(name):
        body = re.split(r"// BEGIN|\.entry ", bodies[name])[0]
        inner = set(re.findall(r"(?:call (?:\(\S+\),)?|mov\.u64 %\w+,)([\w$]+)", body))
        return frames[name] + max(map(deepest, inner & bodies.keys()), default=0)

    return {name: deepest(name) for name in bodies if name.endswith("$impl")}


def assert_threads_fit(config, program, folder):
    """Or they fault on the GPU."""
    needs = thread_bytes(kernels_of(config, program), folder)
    assert max(needs.values()) > 256
    too_deep = {name: size for name, size in needs.items() if size > MOST_THREAD_BYTES}
    assert not too_deep, too_deep


def assert_lanes_fit(config, program):
    """Nothing guards the end of a lane's stack."""
    ptx = kernels_of(config, program)
    assert "%simtstack_ar" in ptx
    taken = re.findall(r"%simtstack_ar \+ \d+;\s*sub\.u64 %\w+, ?%\w+, ?(\d+);", ptx)
    assert max(map(int, taken), default=0) <= MOST_LANE_BYTES, (program, taken)


def assert_called_functions_use_registers(config, program):
    """A variable in a function's frame is in device memory, which makes its kernel slow."""
    bodies = functions_of(kernels_of(config, program))
    framed = [name for name, body in bodies.items() if "_omp_fn" not in name and "%frame" in body]
    assert not framed, framed


def assert_lanes_share_no_variable(config, program):
    """A warp has one frame. Lanes that write to a fixed place in it overwrite each other."""
    bodies = functions_of(kernels_of(config, program))
    with_lanes = {name: body for name, body in bodies.items() if "%simtstack_ar" in body}
    assert with_lanes
    sharing = [name for name, body in with_lanes.items() if re.search(r"st\.\S+ \[%frame", body)]
    assert not sharing, sharing
