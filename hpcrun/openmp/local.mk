# SPDX-License-Identifier: BSD-3-Clause
hpcrun_libhpcrun_so_SOURCES += \
	hpcrun/arch/frame_record.h \
	hpcrun/openmp/gomp.c hpcrun/openmp/gomp.h \
	hpcrun/openmp/gomp_tasks.c \
	hpcrun/openmp/locks.c hpcrun/openmp/locks.h \
	hpcrun/openmp/ompt.c \
	hpcrun/openmp/part.c hpcrun/openmp/part.h \
	hpcrun/openmp/paths.c hpcrun/openmp/paths.h \
	hpcrun/openmp/regions.c hpcrun/openmp/regions.h \
	hpcrun/openmp/state.h \
	lib/measurement/openmp_format.h

runtime_PROGRAMS += hpcrun/libhpcrun-mutexes.so
hpcrun_libhpcrun_mutexes_so_CFLAGS = $(COMMON_CFLAGS) -fPIC -fasynchronous-unwind-tables
hpcrun_libhpcrun_mutexes_so_LDFLAGS = $(AM_LDFLAGS) -shared -Wl,-z,now,-z,nodelete
hpcrun_libhpcrun_mutexes_so_LDADD = -lpthread -ldl
hpcrun_libhpcrun_mutexes_so_SOURCES = hpcrun/openmp/mutexes.c hpcrun/openmp/mutexes.h
