! sweep-f90: a 5-point sweep over an n x n grid.
! To measure your own kernel, replace the loops of the variants, and make set_up and bytes fit them.
module kernels
  use offbench
  implicit none

  ! The arrays of the case under way. The grid has a border, so it is n + 2 wide.
  real(c_double), pointer, contiguous :: grid(:, :), swept(:, :), expected(:, :)

contains

  ! A variant does the work once. One thread records the proof of where that was.
  subroutine columns(n, device, proof)
    integer(c_int64_t), intent(in) :: n
    integer, intent(in) :: device
    type(launch_proof), intent(inout) :: proof
    integer(c_int64_t) :: i, j
    !$omp target teams distribute parallel do device(device) map(to: grid) map(from: swept) map(proof)
    do j = 1, n
      if (j == 1) call record_proof(proof)
      !$omp simd
      do i = 1, n
        swept(i, j) = 0.2d0 * (grid(i+1, j) + grid(i, j+1) + grid(i+1, j+1) + grid(i+2, j+1) + grid(i+1, j+2))
      end do
    end do
  end subroutine

  subroutine collapse(n, device, proof)
    integer(c_int64_t), intent(in) :: n
    integer, intent(in) :: device
    type(launch_proof), intent(inout) :: proof
    integer(c_int64_t) :: i, j
    !$omp target teams distribute parallel do collapse(2) device(device) map(to: grid) map(from: swept) map(proof)
    do j = 1, n
      do i = 1, n
        if (i == 1 .and. j == 1) call record_proof(proof)
        swept(i, j) = 0.2d0 * (grid(i+1, j) + grid(i, j+1) + grid(i+1, j+1) + grid(i+2, j+1) + grid(i+1, j+2))
      end do
    end do
  end subroutine

  ! The driver keeps these arrays on the device, so that a kernel's `map` does not copy them.
  subroutine set_up(n)
    integer(c_int64_t), intent(in) :: n
    call c_f_pointer(case_array(array_input, (n + 2)**2), grid, [n + 2, n + 2])  ! random
    call c_f_pointer(case_array(array_output, n**2), swept, [n, n])
    call c_f_pointer(case_array(array_on_host, n**2), expected, [n, n])
  end subroutine

  subroutine check(n)
    integer(c_int64_t), intent(in) :: n
    integer(c_int64_t) :: i, j
    do j = 1, n
      do i = 1, n
        expected(i, j) = (sum(grid(i:i+2, j+1)) + grid(i+1, j) + grid(i+1, j+2)) / 5
      end do
    end do
    call check_close(swept, expected, 1d-12)
  end subroutine

  ! The least that one launch must move. offbench_main also takes `operations`.
  real(c_double) function bytes(n)
    integer(c_int64_t), intent(in) :: n
    bytes = 2 * 8d0 * n * n
  end function
end module

program main
  use kernels
  implicit none
  call add_variant("columns", "a thread for each column, with simd along it", columns)
  call add_variant("collapse", "a thread for each point", collapse, reference="mine")
  call add_variant("plain", "columns again, beyond the template", columns)
  call offbench_main("sweep-f90", &
                     "A 5-point sweep over an n x n grid.", default_sizes="1024", &
                     set_up=set_up, check=check, bytes=bytes)
end program
