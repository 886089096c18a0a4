"""What GCC's kernels need of the GPU. `make test-compilers` asks the same of its later releases."""

import pytest
from matmul.gcc_stack import PROGRAMS, assert_kernels_fit


@pytest.mark.parametrize("program", PROGRAMS)
def test_kernels_fit_the_stacks_of_a_thread_and_of_a_lane(tmp_path, program):
    assert_kernels_fit("gcc-nvptx", program, tmp_path)
