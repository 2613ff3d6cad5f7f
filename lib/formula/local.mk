# SPDX-License-Identifier: BSD-3-Clause
# Whatever reads or writes a database has its derived metrics too, so they share its library.
lib_database_libdatabase_a_SOURCES += lib/formula/formula.c lib/formula/formula.h

if UNIT_TESTS
check_PROGRAMS += tests/unit/formula_test
tests_unit_formula_test_LDADD = lib/database/libdatabase.a lib/base/libbase.a $(CMOCKA_LIBS)
endif
