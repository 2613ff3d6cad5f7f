# SPDX-License-Identifier: BSD-3-Clause
# Copies of the runtime with the I/O part. Only these stand in front of read, write and stdio.
ioruntimedir = $(runtimedir)/io
ioruntime_PROGRAMS = hpcrun/io/libhpcrun.so
hpcrun_io_libhpcrun_so_CFLAGS = $(hpcrun_libhpcrun_so_CFLAGS)
hpcrun_io_libhpcrun_so_LDFLAGS = $(hpcrun_libhpcrun_so_LDFLAGS)
hpcrun_io_libhpcrun_so_LDADD = $(hpcrun_libhpcrun_so_OBJECTS) $(hpcrun_libhpcrun_so_LDADD)
hpcrun_io_libhpcrun_so_DEPENDENCIES = $(hpcrun_libhpcrun_so_OBJECTS)
hpcrun_io_libhpcrun_so_SOURCES = \
	hpcrun/io/files.c hpcrun/io/files.h \
	hpcrun/io/io.c hpcrun/io/io.h \
	hpcrun/io/posix.c \
	hpcrun/io/stdio.c \
	lib/measurement/io_format.h

bothruntimedir = $(runtimedir)/io-memory
bothruntime_PROGRAMS = hpcrun/io/memory/libhpcrun.so
hpcrun_io_memory_libhpcrun_so_CFLAGS = $(hpcrun_libhpcrun_so_CFLAGS)
hpcrun_io_memory_libhpcrun_so_LDFLAGS = $(hpcrun_libhpcrun_so_LDFLAGS)
hpcrun_io_memory_libhpcrun_so_DEPENDENCIES = $(hpcrun_libhpcrun_so_OBJECTS) \
	$(hpcrun_io_libhpcrun_so_OBJECTS) $(hpcrun_memory_libhpcrun_so_OBJECTS)
hpcrun_io_memory_libhpcrun_so_LDADD = $(hpcrun_io_memory_libhpcrun_so_DEPENDENCIES) \
	$(hpcrun_libhpcrun_so_LDADD)
hpcrun_io_memory_libhpcrun_so_SOURCES =

EXTRA_DIST += hpcrun/io/reviewed.txt

if CHECK_SIGNAL_PATH
all-local: hpcrun/io/signal-path.checked
CLEANFILES += hpcrun/io/signal-path.checked
hpcrun/io/signal-path.checked: hpcrun/io/libhpcrun.so hpcrun/io/reviewed.txt
	$(AM_V_GEN)OBJDUMP='$(OBJDUMP)' $(PYTHON) $(srcdir)/tests/tools/signal_path.py \
	    hpcrun/io/libhpcrun.so $(srcdir)/hpcrun/runtime/reviewed.txt \
	    $(srcdir)/hpcrun/io/reviewed.txt && touch $@
endif
