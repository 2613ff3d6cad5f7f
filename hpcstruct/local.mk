# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += hpcstruct/libstructure.a
hpcstruct_libstructure_a_CPPFLAGS = $(AM_CPPFLAGS) $(ELFUTILS_CFLAGS) $(INFLATE_CFLAGS)
hpcstruct_libstructure_a_SOURCES = \
	hpcstruct/analyse.c hpcstruct/analyse.h \
	hpcstruct/cache.c hpcstruct/cache.h \
	hpcstruct/code_map.c hpcstruct/code_map.h \
	hpcstruct/debug_files.c hpcstruct/debug_files.h \
	hpcstruct/debug_image.c hpcstruct/debug_image.h \
	hpcstruct/debug_info.c hpcstruct/debug_info.h \
	hpcstruct/demangle.c hpcstruct/demangle.h \
	hpcstruct/die_names.c hpcstruct/die_names.h \
	hpcstruct/die_tree.c hpcstruct/die_tree.h \
	hpcstruct/elf_file.c hpcstruct/elf_file.h \
	hpcstruct/flow.c hpcstruct/flow.h \
	hpcstruct/functions.c hpcstruct/functions.h \
	hpcstruct/gaps.c hpcstruct/gaps.h \
	hpcstruct/graph.c hpcstruct/graph.h \
	hpcstruct/jump_table.c hpcstruct/jump_table.h \
	hpcstruct/line_table.c hpcstruct/line_table.h \
	hpcstruct/long_names.c hpcstruct/long_names.h \
	hpcstruct/loop_places.c hpcstruct/loop_places.h \
	hpcstruct/loops.c hpcstruct/loops.h \
	hpcstruct/lsda.c hpcstruct/lsda.h \
	hpcstruct/merge.c hpcstruct/merge.h \
	hpcstruct/names.c hpcstruct/names.h \
	hpcstruct/nest.c hpcstruct/nest.h \
	hpcstruct/noreturn.c hpcstruct/noreturn.h \
	hpcstruct/origins.c hpcstruct/origins.h \
	hpcstruct/recover.c \
	hpcstruct/shared_loops.c hpcstruct/shared_loops.h \
	hpcstruct/span.h \
	hpcstruct/structure.c hpcstruct/structure.h \
	hpcstruct/stubs.c hpcstruct/stubs.h \
	hpcstruct/symbols.c hpcstruct/symbols.h \
	hpcstruct/unit.c hpcstruct/unit.h \
	hpcstruct/warnings.h \
	hpcstruct/xml_format.h \
	hpcstruct/xml_read.c hpcstruct/xml_read.h \
	hpcstruct/xml_write.c

# All that a program links to use structure.h.
STRUCTURE_LIBS = hpcstruct/libstructure.a lib/xml/libsax.a lib/isa/libisa.a lib/elf/libelfbytes.a lib/base/libbase.a \
	$(ELFUTILS_LIBS) $(INFLATE_LIBS) $(IBERTY_LIBS) $(ZYDIS_LIBS) $(LIBXML_LIBS)

bin_PROGRAMS += hpcstruct/hpcstruct
hpcstruct_hpcstruct_SOURCES = \
	hpcstruct/directory.c hpcstruct/directory.h \
	hpcstruct/main.c \
	hpcstruct/options.c hpcstruct/options.h \
	hpcstruct/output.c hpcstruct/output.h
hpcstruct_hpcstruct_LDADD = lib/measurement/libmeasurement.a $(STRUCTURE_LIBS)

dist_man_MANS += docs/man/hpcstruct.1

if UNIT_TESTS
check_PROGRAMS += tests/unit/loops_test tests/unit/structure_test
tests_unit_loops_test_LDADD = $(STRUCTURE_LIBS) $(CMOCKA_LIBS)
tests_unit_structure_test_LDADD = $(STRUCTURE_LIBS) $(CMOCKA_LIBS)
endif
