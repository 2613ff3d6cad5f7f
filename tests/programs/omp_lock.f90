! SPDX-License-Identifier: BSD-3-Clause
! Threads queue for a lock. It prints the true seconds for which they waited.
program omp_lock
    use omp_lib
    implicit none
    integer(omp_lock_kind) :: lock
    double precision :: start, waited
    integer :: i

    waited = 0
    call omp_init_lock(lock)
    !$omp parallel do private(start) reduction(+:waited)
    do i = 1, 12
        start = omp_get_wtime()
        call omp_set_lock(lock)
        waited = waited + omp_get_wtime() - start
        call spin(0.03d0)
        call omp_unset_lock(lock)
    end do
    print '(f12.6)', waited
end program

subroutine spin(seconds)
    implicit none
    double precision, intent(in) :: seconds
    double precision :: start, now
    integer, volatile :: count
    integer :: i

    call cpu_time(start)
    do
        do i = 1, 200000
            count = i
        end do
        call cpu_time(now)
        if (now - start >= seconds) exit
    end do
end subroutine
