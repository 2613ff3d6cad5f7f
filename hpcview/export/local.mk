# SPDX-License-Identifier: BSD-3-Clause
hpcview_libview_a_SOURCES += \
	hpcview/export/export.c hpcview/export/export.h \
	hpcview/export/folded.c
