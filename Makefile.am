# SPDX-License-Identifier: BSD-3-Clause
# Each folder lists its own targets in local.mk.

AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(top_srcdir)
COMMON_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
# hpcrun uses COMMON_CFLAGS alone: a sanitizer cannot be preloaded into an ordinary program.
AM_CFLAGS = $(COMMON_CFLAGS) $(OPENMP_CFLAGS) $(SANITIZER_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed

ARFLAGS = cr

bin_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
noinst_PROGRAMS =
dist_man_MANS =
CLEANFILES =
EXTRA_DIST = autogen.sh CHANGELOG.md LICENSE README.md

include lib/base/local.mk
include api/local.mk
include share/local.mk
include hpcrun/local.mk
include hpcrun/catalog/local.mk
include hpcrun/memory/local.mk
include hpcrun/mpi/local.mk
include hpcrun/timeline/local.mk
include hpcrun/openmp/local.mk
include hpcrun/wall/local.mk
include hpcrun/statistics/local.mk
include hpcrun/io/local.mk

if ANALYSIS
include lib/isa/local.mk
include lib/elf/local.mk
include lib/measurement/local.mk
include lib/xml/local.mk
include lib/database/local.mk
include lib/database/import/local.mk
include lib/formula/local.mk
include hpcstruct/local.mk
include hpcprof/local.mk
include hpcprof/mpi/local.mk
include hpcview/local.mk
include bench/database/local.mk
include bench/measurements/local.mk
endif

include tests/local.mk
