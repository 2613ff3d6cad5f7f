# SPDX-License-Identifier: BSD-3-Clause
hpcprof_libmerge_a_SOURCES += \
	hpcprof/team/parcel.c hpcprof/team/parcel.h \
	hpcprof/team/shelf.c hpcprof/team/shelf.h \
	hpcprof/team/team.c hpcprof/team/team.h

if UNIT_TESTS
check_PROGRAMS += tests/unit/team_test
tests_unit_team_test_LDADD = $(MERGE_LIBS) $(CMOCKA_LIBS)
endif
