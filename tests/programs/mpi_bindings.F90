! SPDX-License-Identifier: BSD-3-Clause
! The same calls on 2 ranks through mpif.h (-DHEADER), `use mpi` (-DMODULE) or `use mpi_f08`.
#if defined(HEADER) || defined(MODULE)
#define HANDLE(kind) integer
#define OPTIONAL_CODE , code
#else
#define HANDLE(kind) type(kind)
#define OPTIONAL_CODE
#endif
program bindings
#if defined(MODULE)
  use mpi
#elif !defined(HEADER)
  use mpi_f08
#endif
  implicit none
#if defined(HEADER)
  include 'mpif.h'
#endif
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Comm) :: copy
  HANDLE(MPI_File) :: file
  integer :: code, rank, i, which, sent(100), got(1000), total(1)
  logical :: exists

  code = -1
  call MPI_Init(code)
  if (code /= MPI_SUCCESS) stop 1
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy OPTIONAL_CODE)
  sent = rank + 1
  do i = 1, 3
    total = rank + 1
    code = -1
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, copy, code) ! the reduction
    if (total(1) /= 3 .or. code /= MPI_SUCCESS) stop 2
  end do

  call MPI_Irecv(got, 1000, MPI_INTEGER, MPI_ANY_SOURCE, 0, copy, requests(1) OPTIONAL_CODE)
  call MPI_Isend(sent, 100, MPI_INTEGER, 1 - rank, 0, copy, requests(2) OPTIONAL_CODE)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE OPTIONAL_CODE)
  if (got(100) /= 2 - rank) stop 3
  call MPI_Irecv(got, 1000, MPI_INTEGER, 1 - rank, 1, copy, requests(2) OPTIONAL_CODE)
  call MPI_Send(sent, 5, MPI_INTEGER, 1 - rank, 1, copy OPTIONAL_CODE)
  call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE OPTIONAL_CODE)

  if (rank == 0) then
    call sleep(1)
    call MPI_Send(sent, 10, MPI_INTEGER, 1, 2, copy OPTIONAL_CODE)
  else
    call MPI_Recv(got, 1000, MPI_INTEGER, 0, 2, copy, MPI_STATUS_IGNORE OPTIONAL_CODE)
  end if

  call MPI_File_open(copy, 'named in Fortran', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                     file, code)
  call MPI_File_close(file OPTIONAL_CODE)
  inquire (file='named in Fortran', exist=exists)
  if (.not. exists) stop 4

  call MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN, code)
  call MPI_Ssend(sent, 1, MPI_INTEGER, 12345, 0, copy, code)
  if (code == MPI_SUCCESS) stop 5
  call MPI_Finalize(code)
end program
