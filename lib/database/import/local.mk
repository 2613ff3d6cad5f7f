# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += lib/database/import/libimport.a
lib_database_import_libimport_a_SOURCES = \
	lib/database/import/costs.c \
	lib/database/import/elements.c \
	lib/database/import/experiment.c lib/database/import/experiment.h \
	lib/database/import/import.c lib/database/import/import.h \
	lib/database/import/importer.h \
	lib/database/import/metrics.c \
	lib/database/import/parser.h \
	lib/database/import/parts.c lib/database/import/parts.h \
	lib/database/import/threads.c \
	lib/database/import/traces.c \
	lib/database/import/tree.c
