# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += lib/database/libdatabase.a
lib_database_libdatabase_a_SOURCES = \
	lib/database/bulk.c lib/database/bulk.h \
	lib/database/check.c \
	lib/database/checksum.c lib/database/checksum.h \
	lib/database/data_tables.h \
	lib/database/database.h \
	lib/database/derived.c lib/database/derived.h \
	lib/database/draft.c lib/database/draft.h \
	lib/database/format.h \
	lib/database/grid.c lib/database/grid.h \
	lib/database/hpctrace.c lib/database/hpctrace.h \
	lib/database/layout.c lib/database/layout.h \
	lib/database/metric_db.c lib/database/metric_db.h \
	lib/database/number.c lib/database/number.h \
	lib/database/paths.c \
	lib/database/preorder.c lib/database/preorder.h \
	lib/database/reader.c \
	lib/database/spread.c lib/database/spread.h \
	lib/database/staging.c lib/database/staging.h \
	lib/database/tables.c lib/database/tables.h \
	lib/database/tally.c lib/database/tally.h \
	lib/database/timeline.c lib/database/timeline.h \
	lib/database/values.c lib/database/values.h \
	lib/database/writer.c lib/database/writer.h \
	lib/database/xml.c lib/database/xml.h \
	lib/database/xml_metrics.c lib/database/xml_metrics.h \
	lib/database/xml_names.c lib/database/xml_names.h

if UNIT_TESTS
check_PROGRAMS += tests/unit/database_test
tests_unit_database_test_LDADD = lib/database/libdatabase.a lib/base/libbase.a $(CMOCKA_LIBS)
endif
