# SPDX-License-Identifier: BSD-3-Clause
hpcview_libview_a_SOURCES += \
	hpcview/diff/diff.h hpcview/diff/json.c hpcview/diff/print.c \
	hpcview/model/changes.c hpcview/model/changes.h \
	hpcview/model/comparison.c hpcview/model/comparison.h \
	hpcview/model/ledger.c hpcview/model/ledger.h \
	hpcview/model/match.c hpcview/model/match.h \
	hpcview/model/noise.c hpcview/model/noise.h \
	hpcview/model/run_costs.c hpcview/model/run_costs.h \
	hpcview/model/workers.c hpcview/model/workers.h
hpcview_hpcview_SOURCES += hpcview/diff/command.c hpcview/diff/command.h \
	hpcview/diff/runs.c hpcview/diff/runs.h

EXTRA_DIST += tests/diff.bats tests/scaling.bats tests/programs/scaling.c

if UNIT_TESTS
check_PROGRAMS += tests/unit/diff_test
tests_unit_diff_test_SOURCES = tests/unit/diff_test.c $(view_fixture)
tests_unit_diff_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
endif
