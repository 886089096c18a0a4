! `wrong FAULT [mended]`: a fault in mapping, or its cure.
program wrong
  implicit none
  integer, parameter :: n = 1000
  type grid
    real(8), pointer :: cells(:)
  end type
  type(grid) :: g
  real(8), allocatable :: a(:), b(:)
  real(8) :: total
  character(20) :: fault
  logical :: mended
  integer :: i

  call get_command_argument(1, fault)
  mended = command_argument_count() > 1
  a = [(i + 0.5d0, i = 1, n)]
  allocate(b(n), source=0d0)
  total = 0
  select case (fault)
  case ("member")
    allocate(g%cells(n), source=a)
    !$omp target enter data map(to: g)
    !$omp target enter data map(to: g%cells) if(mended)
    !$omp target map(total)
    total = g%cells(n)
    !$omp end target
  case ("unsent")
    !$omp target data map(to: a) map(from: b)
    a(n / 2) = 0
    !$omp target update to(a) if(mended)
    call copy(b, a)
    !$omp end target data
  case ("dropped")
    !$omp target enter data map(to: a, b)
    call copy(b, a)
    !$omp target update from(b) if(mended)
    !$omp target exit data map(delete: a, b)
  case ("unset")
    !$omp target data map(alloc: a) map(from: b)
    !$omp target update to(a) if(mended)
    call copy(b, a)
    !$omp end target data
  case ("writes_past")
    call fill(b, merge(n, n - 100, mended))
  case default
    stop 2
  end select
  print "(f0.3)", total + sum(b)

contains

  subroutine copy(to, from)
    real(8) :: to(n), from(n)
    integer :: at
    !$omp target teams distribute parallel do
    do at = 1, n
      to(at) = from(at) + 1
    end do
  end subroutine

  subroutine fill(array, mapped)
    real(8) :: array(n)
    integer :: mapped, at
    !$omp target teams distribute parallel do map(tofrom: array(1:mapped))
    do at = 1, n
      array(at) = 2
    end do
  end subroutine
end program
