# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += lib/isa/libisa.a
lib_isa_libisa_a_SOURCES = lib/isa/aarch64.c lib/isa/aarch64_fields.h lib/isa/isa.h \
	lib/isa/text.c lib/isa/x86_64.c lib/isa/x86_64_registers.h
