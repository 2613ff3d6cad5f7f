# SPDX-License-Identifier: BSD-3-Clause
hpcprof_libmerge_a_SOURCES += \
	hpcprof/timeline/samples.c \
	hpcprof/timeline/slices.c \
	hpcprof/timeline/spool.c hpcprof/timeline/spool.h \
	hpcprof/timeline/timeline.h
