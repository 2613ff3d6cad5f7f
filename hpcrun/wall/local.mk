# SPDX-License-Identifier: BSD-3-Clause
hpcrun_libhpcrun_so_SOURCES += \
	hpcrun/runtime/loan.h \
	hpcrun/wall/wall.c hpcrun/wall/wall.h \
	hpcrun/wall/watcher.c hpcrun/wall/watcher.h
