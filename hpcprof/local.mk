# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += hpcprof/libmerge.a
hpcprof_libmerge_a_SOURCES = \
	hpcprof/analysis.c hpcprof/analysis.h \
	hpcprof/binaries.c hpcprof/binaries.h \
	hpcprof/contexts.c hpcprof/contexts.h \
	hpcprof/emit.c hpcprof/emit.h \
	hpcprof/events.c hpcprof/events.h \
	hpcprof/frames.c hpcprof/frames.h \
	hpcprof/inputs.c hpcprof/inputs.h \
	hpcprof/interrupt.c hpcprof/interrupt.h \
	hpcprof/io.c \
	hpcprof/job.c hpcprof/job.h \
	hpcprof/merge.c hpcprof/merge.h \
	hpcprof/instructions.c hpcprof/instructions.h \
	hpcprof/mix.c hpcprof/mix.h \
	hpcprof/notes.c hpcprof/notes.h \
	hpcprof/openmp.c hpcprof/openmp.h \
	hpcprof/options.c hpcprof/options.h \
	hpcprof/outcome.c hpcprof/outcome.h \
	hpcprof/output.c hpcprof/output.h \
	hpcprof/placement.c \
	hpcprof/places.c hpcprof/places.h \
	hpcprof/processes.c hpcprof/processes.h \
	hpcprof/profile.c hpcprof/profile.h \
	hpcprof/rows.c hpcprof/rows.h \
	hpcprof/scan.c hpcprof/scan.h \
	hpcprof/search.c hpcprof/search.h \
	hpcprof/sources.c hpcprof/sources.h \
	hpcprof/statistics.c \
	hpcprof/structure_files.c hpcprof/structure_files.h \
	hpcprof/tree.c hpcprof/tree.h
include hpcprof/over_mpi/local.mk
include hpcprof/data/local.mk
include hpcprof/team/local.mk
include hpcprof/timeline/local.mk
MERGE_LIBS = hpcprof/libmerge.a lib/database/libdatabase.a lib/measurement/libmeasurement.a \
	$(STRUCTURE_LIBS) $(HWLOC_LIBS)

bin_PROGRAMS += hpcprof/hpcprof
hpcprof_hpcprof_SOURCES = hpcprof/main.c
hpcprof_hpcprof_LDADD = $(MERGE_LIBS)
dist_man_MANS += docs/man/hpcprof.1

if UNIT_TESTS
check_PROGRAMS += tests/unit/locate_test
tests_unit_locate_test_LDADD = lib/measurement/libmeasurement.a lib/base/libbase.a $(CMOCKA_LIBS)
endif
