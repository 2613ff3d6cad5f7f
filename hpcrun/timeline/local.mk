# SPDX-License-Identifier: BSD-3-Clause
hpcrun_libhpcrun_so_SOURCES += \
	hpcrun/runtime/measuring.c hpcrun/runtime/measuring.h \
	hpcrun/timeline/api.c \
	hpcrun/timeline/intervals.c hpcrun/timeline/intervals.h \
	hpcrun/timeline/timeline.c hpcrun/timeline/timeline.h \
	lib/measurement/intervals_format.h lib/measurement/timeline_format.h

if UNIT_TESTS
check_PROGRAMS += tests/unit/timeline_test
tests_unit_timeline_test_SOURCES = tests/unit/timeline_test.c hpcrun/runtime/rows.c \
	hpcrun/timeline/timeline.c
tests_unit_timeline_test_LDADD = lib/measurement/libmeasurement.a lib/base/libbase.a $(CMOCKA_LIBS)
endif
