! SPDX-License-Identifier: BSD-3-Clause
! The calls of plumbline.h. The module holds no code, so for another compiler it is enough to
! compile this file and link with -lplumbline. Trailing blanks are dropped from names.
module plumbline
  use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
  implicit none
  private :: c_int, c_int64_t

  ! The kind of plumbline_now's result.
  integer, parameter :: plumbline_time = c_int64_t

  interface
    integer(c_int) function plumbline_start()
      import :: c_int
    end function

    integer(c_int) function plumbline_stop()
      import :: c_int
    end function

    integer(c_int) function plumbline_is_active()
      import :: c_int
    end function

    subroutine plumbline_begin(name)
      character(*), intent(in) :: name
    end subroutine

    subroutine plumbline_end()
    end subroutine

    subroutine plumbline_mark(name)
      character(*), intent(in) :: name
    end subroutine

    integer(plumbline_time) function plumbline_now()
      import :: plumbline_time
    end function

    subroutine plumbline_interval(name, start_ns, end_ns)
      import :: plumbline_time
      character(*), intent(in) :: name
      integer(plumbline_time), intent(in) :: start_ns, end_ns
    end subroutine
  end interface
end module
