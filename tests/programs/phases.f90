! SPDX-License-Identifier: BSD-3-Clause
program phases
  use plumbline
  implicit none
  character(32) :: padded = 'padded name'
  integer(plumbline_time) :: start
  integer :: first, second, active, last

  first = plumbline_start()
  second = plumbline_start()
  active = plumbline_is_active()
  start = plumbline_now()
  call plumbline_begin(padded)
  call plumbline_mark('ready')
  call plumbline_end()
  call plumbline_interval('afterwards', start, plumbline_now())
  last = plumbline_stop()
  print '(i0, 3(1x, i0))', first, second, active, last
end program
