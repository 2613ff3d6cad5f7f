# SPDX-License-Identifier: BSD-3-Clause
hpcprof_libmerge_a_SOURCES += \
	hpcprof/mpi/align.c hpcprof/mpi/align.h \
	hpcprof/mpi/analysis.c hpcprof/mpi/analysis.h \
	hpcprof/mpi/blame.c hpcprof/mpi/blame.h \
	hpcprof/mpi/causes.c hpcprof/mpi/causes.h \
	hpcprof/mpi/clock_map.c hpcprof/mpi/clock_map.h \
	hpcprof/mpi/clues.c hpcprof/mpi/clues.h \
	hpcprof/mpi/counts.c hpcprof/mpi/counts.h \
	hpcprof/mpi/delays.c hpcprof/mpi/delays.h \
	hpcprof/mpi/excess.c hpcprof/mpi/excess.h \
	hpcprof/mpi/fold.c hpcprof/mpi/fold.h \
	hpcprof/mpi/hosts.c hpcprof/mpi/hosts.h \
	hpcprof/mpi/meetings.c hpcprof/mpi/meetings.h \
	hpcprof/mpi/ranks.c hpcprof/mpi/ranks.h \
	hpcprof/mpi/records.c hpcprof/mpi/records.h \
	hpcprof/mpi/verdicts.c hpcprof/mpi/verdicts.h \
	hpcprof/mpi/waits.c hpcprof/mpi/waits.h

if UNIT_TESTS
check_PROGRAMS += tests/unit/mpi_test
tests_unit_mpi_test_SOURCES = tests/unit/mpi_test.c hpcprof/mpi/clock_map.c hpcprof/mpi/excess.c \
	hpcrun/mpi/map.c
tests_unit_mpi_test_CFLAGS = $(AM_CFLAGS)
tests_unit_mpi_test_LDADD = lib/base/libbase.a $(CMOCKA_LIBS)
endif
