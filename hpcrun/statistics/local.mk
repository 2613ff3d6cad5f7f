# SPDX-License-Identifier: BSD-3-Clause
hpcrun_libhpcrun_so_SOURCES += \
	hpcrun/runtime/proc.h \
	hpcrun/statistics/neighbours.c \
	hpcrun/statistics/statistics.c hpcrun/statistics/statistics.h \
	lib/measurement/statistics_format.h
