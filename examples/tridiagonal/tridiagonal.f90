! Solves n tridiagonal systems by Thomas's method, as a weather model does for each column of air:
!   -x(k-1) + diagonal(k) x(k) - x(k+1) = rhs(k)
! Each system is a serial recurrence, so a thread takes a whole one.
module columns
  use offbench
  implicit none

  integer, parameter :: levels = 64

  ! The first index is the system, so that neighbouring threads read neighbouring elements.
  real(c_double), pointer, contiguous, dimension(:, :) :: diagonal, rhs, x, work, expected

contains

  ! The eliminated diagonal lies in one array that all threads share.
  subroutine with_workspace(n, device, proof)
    integer(c_int64_t), intent(in) :: n
    integer, intent(in) :: device
    type(launch_proof), intent(inout) :: proof
    integer(c_int64_t) :: i
    integer :: k
    !$omp target teams distribute parallel do device(device) private(k) &
    !$omp map(to: diagonal, rhs) map(alloc: work) map(from: x) map(proof)
    do i = 1, n
      if (i == 1) call record_proof(proof)
      work(i, 1) = 1 / diagonal(i, 1)
      x(i, 1) = rhs(i, 1) * work(i, 1)
      do k = 2, levels
        work(i, k) = 1 / (diagonal(i, k) - work(i, k-1))
        x(i, k) = (rhs(i, k) + x(i, k-1)) * work(i, k)
      end do
      do k = levels - 1, 1, -1
        x(i, k) = x(i, k) + work(i, k) * x(i, k+1)
      end do
    end do
  end subroutine

  ! Here each thread has an array of its own for it.
  subroutine with_private_array(n, device, proof)
    integer(c_int64_t), intent(in) :: n
    integer, intent(in) :: device
    type(launch_proof), intent(inout) :: proof
    real(c_double) :: own(levels)
    integer(c_int64_t) :: i
    integer :: k
    !$omp target teams distribute parallel do device(device) private(k, own) &
    !$omp map(to: diagonal, rhs) map(from: x) map(proof)
    do i = 1, n
      if (i == 1) call record_proof(proof)
      own(1) = 1 / diagonal(i, 1)
      x(i, 1) = rhs(i, 1) * own(1)
      do k = 2, levels
        own(k) = 1 / (diagonal(i, k) - own(k-1))
        x(i, k) = (rhs(i, k) + x(i, k-1)) * own(k)
      end do
      do k = levels - 1, 1, -1
        x(i, k) = x(i, k) + own(k) * x(i, k+1)
      end do
    end do
  end subroutine

  ! The solution is chosen first, and the right-hand side is made from it.
  subroutine set_up(n)
    integer(c_int64_t), intent(in) :: n
    integer(c_int64_t) :: extents(2)
    extents = [n, int(levels, c_int64_t)]
    call c_f_pointer(case_array(array_input, n * levels), diagonal, extents)  ! random in [-1, 1)
    call c_f_pointer(case_array(array_input, n * levels), rhs, extents)
    call c_f_pointer(case_array(array_output, n * levels), x, extents)
    call c_f_pointer(case_array(array_scratch, n * levels), work, extents)
    call c_f_pointer(case_array(array_on_host, n * levels), expected, extents)
    diagonal = diagonal + 4  ! it then dominates, so no pivoting is needed
    expected = rhs
    rhs = diagonal * expected - eoshift(expected, -1, dim=2) - eoshift(expected, 1, dim=2)
  end subroutine

  subroutine check(n)
    integer(c_int64_t), intent(in) :: n
    call check_close(x(:n, :), expected(:n, :), 1d-12)
  end subroutine

  ! The least that one launch must move: it reads two arrays, and writes one.
  real(c_double) function bytes(n)
    integer(c_int64_t), intent(in) :: n
    bytes = 3 * 8d0 * n * levels
  end function
end module

program main
  use columns
  implicit none
  call add_variant("workspace", "intermediate values in one shared array", with_workspace)
  call add_variant("private", "intermediate values in a private array", with_private_array)
  call offbench_main("tridiagonal", "Solves n tridiagonal systems of 64 unknowns.", &
                     default_sizes="10000", set_up=set_up, check=check, bytes=bytes)
end program
