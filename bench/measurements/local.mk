# SPDX-License-Identifier: BSD-3-Clause
noinst_PROGRAMS += make-measurements
make_measurements_SOURCES = \
	bench/measurements/copy.c bench/measurements/copy.h \
	bench/measurements/main.c \
	bench/measurements/original.c bench/measurements/original.h
make_measurements_LDADD = lib/measurement/libmeasurement.a lib/base/libbase.a
