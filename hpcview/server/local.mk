# SPDX-License-Identifier: BSD-3-Clause
# The endpoints, and the models that only they use
hpcview_libview_a_SOURCES += \
	hpcview/model/flame.c hpcview/model/flame.h \
	hpcview/model/listing.c hpcview/model/listing.h \
	hpcview/model/modules.c hpcview/model/modules.h \
	hpcview/model/outline.c hpcview/model/outline.h \
	hpcview/server/bundle.c hpcview/server/bundle.h \
	hpcview/server/compare.c \
	hpcview/server/endpoints.c hpcview/server/endpoints.h \
	hpcview/server/flame.c \
	hpcview/server/guard.c hpcview/server/guard.h \
	hpcview/server/html.c \
	hpcview/server/memory.c \
	hpcview/server/messages.c \
	hpcview/server/modules.c \
	hpcview/server/objects.c \
	hpcview/server/overview.c \
	hpcview/server/pieces.c hpcview/server/pieces.h \
	hpcview/server/placement.c \
	hpcview/server/query.c \
	hpcview/server/request.c hpcview/server/request.h \
	hpcview/server/run.c \
	hpcview/server/search.c \
	hpcview/server/session.c hpcview/server/session.h \
	hpcview/server/sight.c hpcview/server/sight.h \
	hpcview/server/source.c \
	hpcview/server/spread.c \
	hpcview/server/timeline.c \
	hpcview/server/transcript.c hpcview/server/transcript.h \
	hpcview/server/tree.c

# What serves them
hpcview_hpcview_SOURCES += \
	hpcview/server/browser.c hpcview/server/browser.h \
	hpcview/server/command.c hpcview/server/command.h \
	hpcview/server/http.c hpcview/server/http.h
hpcview_hpcview_CFLAGS += $(MICROHTTPD_CFLAGS) -pthread
hpcview_hpcview_LDADD += $(MICROHTTPD_LIBS)

EXTRA_DIST += tests/viewer_charts.bats

if UNIT_TESTS
check_PROGRAMS += tests/unit/viewer_test
tests_unit_viewer_test_SOURCES = tests/unit/viewer_test.c $(view_fixture)
tests_unit_viewer_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
endif
