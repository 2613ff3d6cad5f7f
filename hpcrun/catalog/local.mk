# SPDX-License-Identifier: BSD-3-Clause
if LIBPFM
runtime_PROGRAMS += hpcrun/libhpcrun-catalog.so
hpcrun_libhpcrun_catalog_so_CFLAGS = $(COMMON_CFLAGS) -fPIC -fvisibility=hidden
hpcrun_libhpcrun_catalog_so_LDFLAGS = $(AM_LDFLAGS) -shared -Wl,-z,defs
hpcrun_libhpcrun_catalog_so_LDADD = $(PAPI_LIBS) -lpfm
hpcrun_libhpcrun_catalog_so_SOURCES = \
	hpcrun/catalog/catalog.c \
	hpcrun/catalog/native.c hpcrun/catalog/native.h \
	hpcrun/catalog/preset.h \
	lib/base/alloc.c lib/base/error.c lib/base/text.c
if PAPI
hpcrun_libhpcrun_catalog_so_SOURCES += hpcrun/catalog/preset.c
endif
endif

if UNIT_TESTS
check_PROGRAMS += tests/unit/counter_test
tests_unit_counter_test_SOURCES = tests/unit/counter_test.c hpcrun/sources/estimate.c \
	hpcrun/sources/ring.c
tests_unit_counter_test_CFLAGS = $(AM_CFLAGS)
tests_unit_counter_test_LDADD = $(CMOCKA_LIBS)
endif
