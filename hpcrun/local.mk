# SPDX-License-Identifier: BSD-3-Clause

# hpcrun finds the runtime from its own place, so an installation can move.
runtimedir = $(bindir)/../lib/plumbline

bin_PROGRAMS += hpcrun/hpcrun
hpcrun_hpcrun_CPPFLAGS = $(AM_CPPFLAGS) -DRUNTIME_DIR_FROM_BIN='"../lib/plumbline"'
hpcrun_hpcrun_CFLAGS = $(COMMON_CFLAGS)
hpcrun_hpcrun_LDADD = $(HWLOC_LIBS) -ldl
hpcrun_hpcrun_SOURCES = \
	hpcrun/launcher/catalog.h \
	hpcrun/launcher/events.c hpcrun/launcher/events.h \
	hpcrun/launcher/generic.c hpcrun/launcher/generic.h \
	hpcrun/launcher/hpctoolkit.c hpcrun/launcher/hpctoolkit.h \
	hpcrun/launcher/job.c hpcrun/launcher/job.h \
	hpcrun/launcher/listing.c hpcrun/launcher/listing.h \
	hpcrun/launcher/machine.c hpcrun/launcher/machine.h \
	hpcrun/launcher/main.c \
	hpcrun/launcher/options.c hpcrun/launcher/options.h \
	hpcrun/launcher/preload.c hpcrun/launcher/preload.h \
	hpcrun/launcher/program.c hpcrun/launcher/program.h \
	hpcrun/launcher/topology.c hpcrun/launcher/topology.h lib/measurement/topology.h \
	hpcrun/runtime/descriptor.c \
	hpcrun/launcher/refusal.c hpcrun/launcher/refusal.h \
	hpcrun/launcher/sets.c hpcrun/launcher/sets.h \
	hpcrun/launcher/subset.c hpcrun/launcher/subset.h \
	hpcrun/launcher/translate.c hpcrun/launcher/translate.h \
	hpcrun/settings.c hpcrun/settings.h \
	hpcrun/sources/estimate.c \
	lib/base/alloc.c lib/base/duration.c lib/base/error.c lib/base/files.c \
	lib/base/number_list.c lib/base/text.c

if AARCH64
ARCH_SOURCES = hpcrun/arch/aarch64.c hpcrun/arch/aarch64.h hpcrun/arch/decode_aarch64.c \
	hpcrun/arch/rules_aarch64.c hpcrun/unwind/mended_rules.c lib/isa/aarch64.c
ARCH_LIBS =
else
ARCH_SOURCES = hpcrun/arch/x86_64.c hpcrun/arch/x86_64.h hpcrun/arch/decode_x86_64.c
ARCH_LIBS = $(ZYDIS_LIBS)
endif

UNWINDER_SOURCES = $(ARCH_SOURCES) \
	hpcrun/arch/arch.h \
	hpcrun/runtime/descriptor.c hpcrun/runtime/descriptor.h \
	hpcrun/runtime/lock.h \
	hpcrun/runtime/memory.c hpcrun/runtime/memory.h \
	hpcrun/runtime/message.c hpcrun/runtime/message.h \
	hpcrun/runtime/references.c hpcrun/runtime/references.h \
	hpcrun/runtime/sys.h \
	hpcrun/unwind/cfi.c hpcrun/unwind/cfi.h \
	hpcrun/unwind/decode.c hpcrun/unwind/decode.h \
	hpcrun/unwind/frame_pointer.c hpcrun/unwind/frame_pointer.h \
	hpcrun/unwind/image.c hpcrun/unwind/image.h \
	hpcrun/unwind/maps.c hpcrun/unwind/maps.h \
	hpcrun/unwind/mended_rules.h \
	hpcrun/unwind/module.c hpcrun/unwind/module.h \
	hpcrun/unwind/path.h \
	hpcrun/unwind/peek.c hpcrun/unwind/peek.h \
	hpcrun/unwind/rule.h \
	hpcrun/unwind/site.c hpcrun/unwind/site.h \
	hpcrun/unwind/unwind.c hpcrun/unwind/unwind.h \
	lib/elf/eh_frame.c lib/elf/eh_frame.h

# Built as a program, since nothing links to it and libtool would add nothing.
runtime_PROGRAMS = hpcrun/libhpcrun.so
hpcrun_libhpcrun_so_CFLAGS = $(COMMON_CFLAGS) -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	-fasynchronous-unwind-tables -ffunction-sections
hpcrun_libhpcrun_so_LDFLAGS = $(AM_LDFLAGS) -shared -Wl,-z,initfirst,-z,now,-z,nodelete,-z,defs \
	-Wl,-Bsymbolic-functions,--gc-sections,--version-script=$(srcdir)/hpcrun/runtime/versions.map
hpcrun_libhpcrun_so_LDADD = $(ARCH_LIBS) -lpthread -ldl
hpcrun_libhpcrun_so_SOURCES = $(UNWINDER_SOURCES) \
	hpcrun/runtime/actions.c \
	hpcrun/runtime/altstack.c \
	hpcrun/runtime/binaries.c hpcrun/runtime/binaries.h \
	hpcrun/runtime/cct.c hpcrun/runtime/cct.h \
	hpcrun/runtime/clock_pair.h \
	hpcrun/runtime/create.c \
	hpcrun/runtime/environment.c hpcrun/runtime/environment.h \
	hpcrun/runtime/exec.c \
	hpcrun/runtime/flush.c hpcrun/runtime/flush.h \
	hpcrun/runtime/guard.c hpcrun/runtime/guard.h \
	hpcrun/runtime/late.c hpcrun/runtime/late.h \
	hpcrun/arch/trampoline_aarch64.h hpcrun/arch/trampoline_x86_64.h \
	hpcrun/runtime/masks.c \
	hpcrun/runtime/output.c hpcrun/runtime/output.h \
	hpcrun/runtime/part.c hpcrun/runtime/part.h \
	hpcrun/runtime/path_cache.c hpcrun/runtime/path_cache.h \
	hpcrun/runtime/process.c hpcrun/runtime/process.h \
	hpcrun/runtime/real.c hpcrun/runtime/real.h \
	hpcrun/runtime/role.c hpcrun/runtime/role.h \
	hpcrun/runtime/rows.c hpcrun/runtime/rows.h \
	hpcrun/runtime/sample.c hpcrun/runtime/sample.h \
	hpcrun/runtime/signals.h \
	hpcrun/runtime/thread.c hpcrun/runtime/thread.h \
	hpcrun/settings.c hpcrun/settings.h \
	hpcrun/sources/counter.c hpcrun/sources/counter.h \
	hpcrun/sources/cputime.c \
	hpcrun/sources/estimate.c hpcrun/sources/estimate.h \
	hpcrun/sources/kernel.c hpcrun/sources/kernel.h \
	hpcrun/sources/kernel_names.c hpcrun/sources/kernel_names.h \
	hpcrun/sources/perf.c hpcrun/sources/perf.h \
	hpcrun/sources/ring.c hpcrun/sources/ring.h \
	hpcrun/sources/perf_map.c \
	hpcrun/sources/placement.c hpcrun/sources/placement.h \
	hpcrun/sources/source.c hpcrun/sources/source.h \
	lib/measurement/format.h lib/measurement/measurement.h \
	lib/measurement/writer.c lib/measurement/writer.h

EXTRA_DIST += hpcrun/runtime/reviewed.txt hpcrun/runtime/versions.map
dist_man_MANS += docs/man/hpcrun.1

if CHECK_SIGNAL_PATH
all-local: hpcrun/signal-path.checked
CLEANFILES += hpcrun/signal-path.checked
hpcrun/signal-path.checked: hpcrun/libhpcrun.so hpcrun/runtime/reviewed.txt
	$(AM_V_GEN)OBJDUMP='$(OBJDUMP)' $(PYTHON) $(srcdir)/tests/tools/signal_path.py hpcrun/libhpcrun.so \
	    $(srcdir)/hpcrun/runtime/reviewed.txt && touch $@
endif

if UNIT_TESTS
check_LIBRARIES = tests/unit/libuntabled.a
tests_unit_libuntabled_a_SOURCES = tests/unit/unwind_work.c tests/unit/unwind_work.h
tests_unit_libuntabled_a_CFLAGS = $(COMMON_CFLAGS) -DWORK=work_without_tables \
	-fno-asynchronous-unwind-tables -fno-unwind-tables

check_PROGRAMS += tests/unit/unwind_test
tests_unit_unwind_test_SOURCES = tests/unit/unwind_test.c tests/unit/unwind_work.c \
	tests/unit/stepper.c tests/unit/stepper.h $(UNWINDER_SOURCES)
tests_unit_unwind_test_CFLAGS = $(COMMON_CFLAGS) -DWORK=work_with_tables
tests_unit_unwind_test_LDADD = tests/unit/libuntabled.a $(CMOCKA_LIBS) $(ARCH_LIBS) -ldl
endif
