! SPDX-License-Identifier: BSD-3-Clause
! An allocatable array, a module's array and a common block, of 8 MB each.
module fields
  implicit none
  integer, parameter :: n = 1048576
  real(8) :: pressure(n)
  real(8), allocatable :: velocity(:)
contains
  subroutine setup()
    allocate(velocity(n))
  end subroutine
end module

program arrays
  use fields
  implicit none
  real(8) :: old(n)
  common /history/ old
  call setup()
  call random_number(velocity)
  pressure = velocity
  old = 2 * pressure
  if (sum(old) < 0) print *, old(1)
end program
