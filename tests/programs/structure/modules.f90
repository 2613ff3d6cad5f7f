! SPDX-License-Identifier: BSD-3-Clause
! Fortran names and loops. It is analysed, never run. Tags name the lines.
module heat
  implicit none
  integer, volatile :: sink
contains
  subroutine sweep(n) ! @sweep
    integer, intent(in) :: n
    integer :: i, j
    do j = 1, n ! @columns
      do i = 1, n ! @rows
        call touch(i + j)
      end do
    end do
  end subroutine

  subroutine touch(value)
    integer, intent(in) :: value
    sink = value
  end subroutine

  subroutine spread_out(n)
    integer, intent(in) :: n
    integer :: i
    !$omp parallel do
    do i = 1, n ! @shared
      sink = i * n
      sink = sink + 1
    end do
  end subroutine
end module

subroutine external_step(n)
  use heat
  integer, intent(in) :: n
  sink = 3 * n
end subroutine

program simulate
  use heat
  call sweep(command_argument_count())
  !$omp parallel
  sink = 1
  !$omp end parallel
end program
