"""What GCC's kernels need of the GPU. `make test-compilers` asks the same of its later releases."""

import pytest
from matmul.gcc_stack import PROGRAMS, assert_lanes_fit, assert_threads_fit


@pytest.mark.parametrize("program", PROGRAMS)
def test_kernels_fit_the_default_stack(tmp_path, program):
    assert_threads_fit("gcc-nvptx", program, tmp_path)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_lane_keeps_no_array_in_memory(program):
    assert_lanes_fit("gcc-nvptx", program)
