# SPDX-License-Identifier: BSD-3-Clause
hpcview_libview_a_SOURCES += \
	hpcview/data/data.h \
	hpcview/data/detail.c hpcview/data/detail.h \
	hpcview/data/model.c hpcview/data/model.h \
	hpcview/data/names.c hpcview/data/names.h \
	hpcview/data/overview.c \
	hpcview/findings/numa.c
