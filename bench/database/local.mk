# SPDX-License-Identifier: BSD-3-Clause
noinst_PROGRAMS += make-database
make_database_SOURCES = \
	bench/database/main.c \
	bench/database/program.c bench/database/program.h \
	bench/database/run.c bench/database/run.h
make_database_LDADD = lib/database/libdatabase.a lib/base/libbase.a
