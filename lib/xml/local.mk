# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += lib/xml/libsax.a
lib_xml_libsax_a_CFLAGS = $(AM_CFLAGS) $(LIBXML_CFLAGS)
lib_xml_libsax_a_SOURCES = lib/xml/sax.c lib/xml/sax.h
