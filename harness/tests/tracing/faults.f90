! `faults NAME [mended]`, as faults.c has it.
module kernels
  implicit none
  integer, parameter :: n = 2**18, steps = 10
contains
  subroutine add(to, from, offloads)
    real(8) :: to(:), from(:)
    logical :: offloads
    integer :: i
    ! add
    !$omp target teams distribute parallel do simd map(to: from) map(tofrom: to) if(target: offloads)
    do i = 1, n
      to(i) = to(i) + from(i) + 1
    end do
  end subroutine

  subroutine add_without_simd(to)
    real(8) :: to(:)
    integer :: i
    ! no simd
    !$omp target teams distribute parallel do map(tofrom: to)
    do i = 1, n
      to(i) = to(i) + 1
    end do
  end subroutine
end module

program faults
  use kernels
  implicit none
  real(8), allocatable :: a(:), b(:)
  character(16) :: name
  logical :: mended
  integer :: step
  call get_command_argument(1, name)
  mended = command_argument_count() > 1
  allocate(a(n), b(n), source=0d0)
  select case (name)
  case ("fallback")
    call add(a, b, mended)
    a(1) = -1
    b(1) = -1
    call add(a, b, .true.)
  case ("repeats")
    !$omp target data map(to: b) map(tofrom: a) if(mended)
    do step = 1, steps
      call add(a, b, .true.)
    end do
    !$omp end target data
  case ("no-simd")
    if (mended) call add(a, b, .true.)
    if (.not. mended) call add_without_simd(a)
  case ("unfreed")
    ! unfreed
    !$omp target enter data map(to: b)
    call add(a, b, .true.)
    !$omp target exit data map(delete: b) if(mended)
  case default
    stop 2
  end select
end program
