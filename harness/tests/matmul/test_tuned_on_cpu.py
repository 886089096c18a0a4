"""The indexing and the pipeline of `tuned`, with CPU threads standing in for a GPU's."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import support

HERE = Path(__file__).parent


@pytest.fixture(scope="module", params=[32, 64])
def tuned(request, tmp_path_factory):
    program = support.compile_c(
        tmp_path_factory.mktemp("tuned") / "tuned",
        HERE / "tuned_on_cpu.c",
        "bench/matmul/tuned/schedule.c",
        "bench/matmul/variants/blocked.c",
        "bench/matmul/variants/tuned_fma.c",
        "bench/matmul/variants/tuned_thin.c",
        "common/device/geometry.c",
        *support.PRODUCT_SOURCES,
        flags=[
            f"-DREAL_BITS={request.param}",
            "-DOFFBENCH_OMPX=1",
            "-DOFFBENCH_SUITE",
            "-Icommon",
            "-include",
            HERE / "ptx_on_cpu.h",
        ],
    )

    def run(shape, multiprocessors, architecture=90, threads=0, env=None):
        result = support.run(program, shape, multiprocessors, architecture, threads, env=env)
        assert result.returncode == 0, result.stderr
        names = ("passed", "threads", "needed", "partial_bytes")
        return SimpleNamespace(**dict(zip(names, map(int, result.stdout.split()), strict=True)))

    run.program = program
    return run


@pytest.mark.parametrize("shape", ["33x17x1", "65x68x72", "70x37x57", "1100x20x3"])
def test_the_smallest_tiles(tuned, shape):
    assert tuned(shape, multiprocessors=132).passed


@pytest.mark.parametrize("shape", ["250x124x42", "255x127x33", "127x252x8", "64x60x20", "63x61x9"])
def test_larger_tiles(tuned, shape):
    assert tuned(shape, multiprocessors=1).passed


@pytest.mark.parametrize("shape", ["250x124x42", "255x127x33", "64x60x20", "63x61x9"])
def test_where_f32_is_not_widened(tuned, shape):
    assert tuned(shape, multiprocessors=1, architecture=80).passed


@pytest.mark.parametrize("shape", ["20x36x5000", "17x34x5001"])
def test_a_small_product_is_cut_along_k(tuned, shape):
    outcome = tuned(shape, multiprocessors=8)
    assert outcome.partial_bytes > 0
    assert outcome.passed


@pytest.mark.parametrize("shape", ["64x128x44", "35x37x61"])
def test_wide_exponents_infinities_and_nans(tuned, shape):
    assert tuned(shape, multiprocessors=1, env={"EXTREME": "1"}).passed


ONE_WARP = 32  # The model can't let the warps of a team go different ways.


@pytest.mark.parametrize(
    "shape",
    [
        *("1x1x1", "3x4x300", "9x1x530"),  # The lanes divide K.
        *("5x8x140", "16x9x70", "20x31x37"),  # Both sides are short.
        *("1x36x68", "8x33x35", "9x36x36", "16x33x33"),  # Few rows.
        *("33x2x132", "33x8x35", "33x9x36", "34x16x33"),  # Few columns.
    ],
)
def test_thin_products(tuned, shape):
    outcome = tuned(shape, multiprocessors=132, threads=ONE_WARP)
    assert (outcome.passed, outcome.needed) == (True, ONE_WARP)


@pytest.mark.parametrize("shape", ["2x3x4400", "6x1x800", "5x5x520"])
def test_the_parts_of_a_thin_product_meet_and_leave_their_counters_clear(tuned, shape):
    assert tuned(shape, multiprocessors=132, threads=ONE_WARP).passed


@pytest.mark.parametrize("bits", [32, 64])
def test_a_warp_of_gccs_kernel(tmp_path, bits):
    sources = (HERE / "patch_on_cpu.c", *support.PRODUCT_SOURCES)
    program = support.compile_c(tmp_path / "patch", *sources, flags=[f"-DREAL_BITS={bits}"])
    shapes = ["1x1x1", "32x64x36", "31x61x35", "3x4x4"]
    assert [shape for shape in shapes if support.run(program, shape).returncode] == []


def test_an_older_gpu_takes_the_standard_kernel(tuned):
    outcome = tuned("70x37x20", multiprocessors=80, architecture=70, threads=2)
    assert outcome.passed
    assert outcome.needed == 0


def test_a_team_declares_the_memory_that_it_uses(tuned):
    declared, used, *resident = map(int, support.run(tuned.program).stdout.split())
    assert declared == used
    assert resident == [2, 2]


def test_too_few_threads_are_reported(tuned):
    outcome = tuned("40", multiprocessors=132, threads=32)
    assert outcome.threads == 32
    assert outcome.needed > 32
