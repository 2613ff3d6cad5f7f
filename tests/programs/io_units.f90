! SPDX-License-Identifier: BSD-3-Clause
! Writes a binary file and reads it back, and leaves a text file for the runtime to close.
program io_units
    implicit none
    real(8) :: field(50000)
    integer :: i

    field = 1
    open (10, file='field.dat', access='stream')
    write (10) field
    close (10)
    open (10, file='field.dat', access='stream')
    read (10) field
    close (10)
    open (11, file='table.dat')
    do i = 1, 1000
        write (11, '(i9)') i
    end do
end program
