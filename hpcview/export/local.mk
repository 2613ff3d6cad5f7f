# SPDX-License-Identifier: BSD-3-Clause
hpcview_libview_a_CFLAGS += $(EXPORT_CFLAGS)
hpcview_libview_a_SOURCES += \
	hpcview/export/costs.c hpcview/export/costs.h \
	hpcview/export/export.c hpcview/export/export.h \
	hpcview/export/firefox.c \
	hpcview/export/firefox_tables.c hpcview/export/firefox_tables.h \
	hpcview/export/folded.c \
	hpcview/export/packets.c hpcview/export/packets.h \
	hpcview/export/packing.h \
	hpcview/export/paths.c hpcview/export/paths.h \
	hpcview/export/perfetto.c \
	hpcview/export/pprof.c \
	hpcview/export/speedscope.c \
	hpcview/export/stream.h \
	hpcview/export/tracks.c hpcview/export/tracks.h

# protoc-c writes a header with each source.
export_messages = hpcview/export/perfetto.pb-c.c hpcview/export/pprof.pb-c.c
nodist_hpcview_libview_a_SOURCES = $(export_messages)
$(hpcview_libview_a_OBJECTS): $(export_messages)
SUFFIXES = .proto .pb-c.c
.proto.pb-c.c:
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/$*.proto

CLEANFILES += $(export_messages) $(export_messages:.c=.h)
EXTRA_DIST += hpcview/export/perfetto.proto hpcview/export/pprof.proto
EXTRA_DIST += tests/readers

if UNIT_TESTS
check_PROGRAMS += tests/unit/export_test
tests_unit_export_test_SOURCES = tests/unit/export_test.c $(view_fixture)
tests_unit_export_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS)
endif
