# SPDX-License-Identifier: BSD-3-Clause
hpcview_libview_a_SOURCES += \
	hpcview/data/data.h \
	hpcview/data/detail.c hpcview/data/detail.h \
	hpcview/data/model.c hpcview/data/model.h \
	hpcview/data/names.c hpcview/data/names.h \
	hpcview/data/overview.c \
	hpcview/findings/numa.c

if UNIT_TESTS
check_PROGRAMS += tests/unit/memory_test
tests_unit_memory_test_SOURCES = tests/unit/memory_test.c \
	hpcrun/arch/operand_aarch64.c hpcrun/arch/operand_x86_64.c \
	hpcrun/memory/blocks.c hpcrun/memory/precise.c hpcrun/memory/ranges.c hpcrun/memory/sparse.c \
	hpcrun/runtime/descriptor.c hpcrun/runtime/memory.c hpcrun/runtime/message.c \
	hpcrun/sources/ring.c
tests_unit_memory_test_LDADD = $(hpcview_hpcview_LDADD) $(CMOCKA_LIBS) $(ZYDIS_LIBS)
endif
