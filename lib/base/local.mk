# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += lib/base/libbase.a
lib_base_libbase_a_SOURCES = \
	lib/base/alloc.c lib/base/alloc.h \
	lib/base/arguments.c lib/base/arguments.h \
	lib/base/children.h \
	lib/base/cursor.h \
	lib/base/duration.c lib/base/duration.h \
	lib/base/error.c lib/base/error.h \
	lib/base/files.c lib/base/files.h \
	lib/base/hash.h \
	lib/base/index.c lib/base/index.h \
	lib/base/intern.h \
	lib/base/launchers.h \
	lib/base/new_file.c lib/base/new_file.h \
	lib/base/number_list.c lib/base/number_list.h \
	lib/base/shell_word.h \
	lib/base/progress.c lib/base/progress.h \
	lib/base/strtab.c lib/base/strtab.h \
	lib/base/text.c lib/base/text.h

if UNIT_TESTS
check_PROGRAMS += tests/unit/progress_test
tests_unit_progress_test_LDADD = lib/base/libbase.a $(CMOCKA_LIBS)
endif
