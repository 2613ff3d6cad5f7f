# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += lib/measurement/libmeasurement.a
lib_measurement_libmeasurement_a_SOURCES = \
	lib/measurement/calibrate.c \
	lib/measurement/clock.h \
	lib/measurement/format.h \
	lib/measurement/kernel.c \
	lib/measurement/intervals.c lib/measurement/intervals.h lib/measurement/intervals_format.h \
	lib/measurement/generated.c \
	lib/measurement/locate.c lib/measurement/locate.h \
	lib/measurement/measurement.c lib/measurement/measurement.h \
	lib/measurement/paths.c \
	lib/measurement/reader.c lib/measurement/reader.h \
	lib/measurement/runs.c lib/measurement/runs.h \
	lib/measurement/table.c lib/measurement/table.h \
	lib/measurement/timeline.c lib/measurement/timeline.h lib/measurement/timeline_format.h \
	lib/measurement/writer.c lib/measurement/writer.h

if UNIT_TESTS
check_PROGRAMS += tests/unit/measurement_test
tests_unit_measurement_test_LDADD = lib/measurement/libmeasurement.a lib/base/libbase.a $(CMOCKA_LIBS)
endif
