# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += hpcview/libview.a
hpcview_libview_a_CFLAGS = $(AM_CFLAGS) $(SQLITE_CFLAGS) $(JANSSON_CFLAGS)
hpcview_libview_a_SOURCES = \
	hpcview/findings/efficiency.c hpcview/findings/efficiency.h \
	hpcview/findings/mpi.c \
	hpcview/report/efficiency.c \
	hpcview/findings/findings.c hpcview/findings/findings.h \
	hpcview/findings/inquiry.c hpcview/findings/inquiry.h \
	hpcview/findings/openmp.c \
	hpcview/findings/serial.c \
	hpcview/findings/growth.c \
	hpcview/findings/placement.c \
	hpcview/jsonify.c hpcview/jsonify.h \
	hpcview/label.c hpcview/label.h \
	hpcview/model/calls.c hpcview/model/calls.h \
	hpcview/model/change_tree.c hpcview/model/change_tree.h \
	hpcview/model/distribution.c hpcview/model/distribution.h \
	hpcview/model/hosts.c hpcview/model/hosts.h \
	hpcview/model/lanes.c hpcview/model/lanes.h hpcview/model/shading.c \
	hpcview/model/levels.c hpcview/model/levels.h \
	hpcview/model/picture.c hpcview/model/picture.h \
	hpcview/model/traffic.c hpcview/model/traffic.h \
	hpcview/model/waiting.c hpcview/model/waiting.h \
	hpcview/model/footprint.c hpcview/model/footprint.h \
	hpcview/model/health.c hpcview/model/health.h \
	hpcview/model/intervals.c hpcview/model/intervals.h \
	hpcview/model/metrics.c hpcview/model/metrics.h \
	hpcview/model/openmp.c hpcview/model/openmp.h \
	hpcview/model/columns.h \
	hpcview/model/profile.c hpcview/model/profile.h \
	hpcview/model/selection.c hpcview/model/selection.h \
	hpcview/model/selection_request.c hpcview/model/selection_request.h \
	hpcview/model/ratios.c hpcview/model/ratios.h \
	hpcview/model/sleepers.c hpcview/model/sleepers.h \
	hpcview/model/spread.h \
	hpcview/model/stacks.c hpcview/model/stacks.h \
	hpcview/model/view.c hpcview/model/view.h \
	hpcview/page.c hpcview/page.h \
	hpcview/ratio_columns.c hpcview/ratio_columns.h \
	hpcview/report/balance.c \
	hpcview/report/counters.c \
	hpcview/report/findings.c \
	hpcview/report/hot.c \
	hpcview/report/intervals.c \
	hpcview/report/io.c \
	hpcview/report/quality.c \
	hpcview/report/ranks.c \
	hpcview/report/report.c hpcview/report/report.h \
	hpcview/report/statistics.c \
	hpcview/report/wall.c \
	hpcview/tree.c hpcview/tree.h hpcview/tree_json.c \
	hpcview/tree_walk.c hpcview/tree_walk.h

include hpcview/data/local.mk
include hpcview/sql/local.mk

view_libraries = hpcview/libview.a lib/database/import/libimport.a lib/xml/libsax.a \
	lib/database/libdatabase.a lib/measurement/libmeasurement.a \
	lib/base/libbase.a

dist_man_MANS += docs/man/hpcview.1
bin_PROGRAMS += hpcview/hpcview
hpcview_hpcview_CFLAGS = $(AM_CFLAGS) $(SQLITE_CFLAGS) $(JANSSON_CFLAGS)
hpcview_hpcview_SOURCES = \
	hpcview/help.c \
	hpcview/input.c hpcview/input.h \
	hpcview/main.c \
	hpcview/options.c hpcview/options.h
hpcview_hpcview_LDADD = $(view_libraries) $(SQLITE_LIBS) $(JANSSON_LIBS) $(EXPORT_LIBS) \
	$(LIBXML_LIBS) -lm

include hpcview/diff/local.mk
include hpcview/export/local.mk
include hpcview/server/local.mk
include hpcview/web/local.mk

EXTRA_DIST += tests/hpcview.bats tests/hpcview_input.bats tests/xml.bats tests/tools \
	tests/programs/view_hang.c tests/programs/view_split.c tests/programs/view_team.c

if UNIT_TESTS
check_PROGRAMS += tests/unit/report_test tests/unit/sql_test tests/unit/view_test
view_fixture = tests/unit/view_fixture.c tests/unit/view_fixture.h
tests_unit_report_test_SOURCES = tests/unit/report_test.c $(view_fixture)
tests_unit_report_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
check_PROGRAMS += tests/unit/distribution_test tests/unit/lanes_test
tests_unit_distribution_test_SOURCES = tests/unit/distribution_test.c $(view_fixture)
tests_unit_distribution_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
tests_unit_lanes_test_SOURCES = tests/unit/lanes_test.c $(view_fixture)
tests_unit_lanes_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
check_PROGRAMS += tests/unit/import_test
tests_unit_import_test_SOURCES = tests/unit/import_test.c $(view_fixture)
tests_unit_import_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
tests_unit_sql_test_SOURCES = tests/unit/sql_test.c $(view_fixture)
tests_unit_sql_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
tests_unit_view_test_SOURCES = tests/unit/view_test.c $(view_fixture)
tests_unit_view_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
endif
