"""What GCC's kernels need of the GPU. `make test-compilers` asks the same of its later releases."""

import pytest
from matmul import gcc_stack


@pytest.mark.parametrize("program", gcc_stack.PROGRAMS)
def test_kernels_fit_the_default_stack(tmp_path, program):
    gcc_stack.assert_threads_fit("gcc-nvptx", program, tmp_path)


@pytest.mark.parametrize("program", gcc_stack.PROGRAMS)
def test_a_lane_keeps_no_array_in_memory(program):
    gcc_stack.assert_lanes_fit("gcc-nvptx", program)
    gcc_stack.assert_called_functions_use_registers("gcc-nvptx", program)


@pytest.mark.parametrize("program", gcc_stack.PROGRAMS)
def test_lanes_do_not_overwrite_each_other(program):
    gcc_stack.assert_lanes_share_no_variable("gcc-nvptx", program)
