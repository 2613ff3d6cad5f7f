# SPDX-License-Identifier: BSD-3-Clause
hpcrun_libhpcrun_so_SOURCES += \
	hpcrun/runtime/measuring.c hpcrun/runtime/measuring.h \
	hpcrun/timeline/api.c \
	hpcrun/timeline/intervals.c hpcrun/timeline/intervals.h \
	hpcrun/timeline/timeline.c hpcrun/timeline/timeline.h \
	lib/measurement/intervals_format.h lib/measurement/timeline_format.h
