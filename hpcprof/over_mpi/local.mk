# SPDX-License-Identifier: BSD-3-Clause
if HPCPROF_MPI
bin_PROGRAMS += hpcprof/hpcprof-mpi
dist_man_MANS += docs/man/hpcprof-mpi.1
endif
hpcprof_hpcprof_mpi_SOURCES = \
	hpcprof/over_mpi/link.c hpcprof/over_mpi/link.h \
	hpcprof/over_mpi/main.c
hpcprof_hpcprof_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
hpcprof_hpcprof_mpi_LDADD = $(MERGE_LIBS) $(MPI_LIBS)

# One more, for another MPI: make another-hpcprof-mpi MPICC=mpicc.mpich OUTPUT=FILE
another-hpcprof-mpi: hpcprof/hpcprof
	$(MPICC) -I. $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o '$(OUTPUT)' \
	    $(srcdir)/hpcprof/over_mpi/*.c $(MERGE_LIBS) $(LIBS)
