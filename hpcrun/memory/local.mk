# SPDX-License-Identifier: BSD-3-Clause
# A second copy of the runtime, with the memory part. Only this one stands in front of malloc.
memoryruntimedir = $(runtimedir)/memory
memoryruntime_PROGRAMS = hpcrun/memory/libhpcrun.so
hpcrun_memory_libhpcrun_so_CFLAGS = $(hpcrun_libhpcrun_so_CFLAGS) -fno-builtin-malloc -fno-builtin-free
hpcrun_memory_libhpcrun_so_LDFLAGS = $(hpcrun_libhpcrun_so_LDFLAGS)
hpcrun_memory_libhpcrun_so_LDADD = $(hpcrun_libhpcrun_so_OBJECTS) $(hpcrun_libhpcrun_so_LDADD)
hpcrun_memory_libhpcrun_so_DEPENDENCIES = $(hpcrun_libhpcrun_so_OBJECTS)
hpcrun_memory_libhpcrun_so_SOURCES = \
	hpcrun/arch/operand.h \
	hpcrun/memory/access.c hpcrun/memory/access.h \
	hpcrun/memory/allocator.c hpcrun/memory/allocator.h \
	hpcrun/memory/blocks.c hpcrun/memory/blocks.h \
	hpcrun/memory/choose.c \
	hpcrun/memory/code.h \
	hpcrun/memory/faults.c hpcrun/memory/faults.h \
	hpcrun/memory/heap.c hpcrun/memory/heap.h \
	hpcrun/memory/hooks.c \
	hpcrun/memory/operators.c hpcrun/memory/operators.h \
	hpcrun/memory/origins.c hpcrun/memory/origins.h \
	hpcrun/memory/pages.c hpcrun/memory/pages.h \
	hpcrun/memory/part.c \
	hpcrun/memory/precise.c hpcrun/memory/precise.h \
	hpcrun/memory/ranges.c hpcrun/memory/ranges.h \
	hpcrun/memory/sparse.c hpcrun/memory/sparse.h \
	hpcrun/memory/spe.c hpcrun/memory/spe.h \
	hpcrun/memory/state.h \
	hpcrun/memory/statics.c hpcrun/memory/statics.h \
	hpcrun/memory/tally.h \
	hpcrun/memory/touch.c hpcrun/memory/touch.h \
	lib/measurement/data_format.h
if AARCH64
hpcrun_memory_libhpcrun_so_SOURCES += hpcrun/arch/operand_aarch64.c
else
hpcrun_memory_libhpcrun_so_SOURCES += hpcrun/arch/operand_x86_64.c
endif

hpcrun_hpcrun_SOURCES += hpcrun/launcher/memory.c hpcrun/launcher/memory.h
EXTRA_DIST += hpcrun/memory/reviewed.txt

if CHECK_SIGNAL_PATH
all-local: hpcrun/memory/signal-path.checked
CLEANFILES += hpcrun/memory/signal-path.checked
hpcrun/memory/signal-path.checked: hpcrun/memory/libhpcrun.so hpcrun/memory/reviewed.txt
	$(AM_V_GEN)OBJDUMP='$(OBJDUMP)' $(PYTHON) $(srcdir)/tests/tools/signal_path.py \
	    hpcrun/memory/libhpcrun.so $(srcdir)/hpcrun/runtime/reviewed.txt \
	    $(srcdir)/hpcrun/memory/reviewed.txt && touch $@
endif
