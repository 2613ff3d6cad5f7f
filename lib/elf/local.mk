# SPDX-License-Identifier: BSD-3-Clause
noinst_LIBRARIES += lib/elf/libelfbytes.a
lib_elf_libelfbytes_a_SOURCES = lib/elf/eh_frame.c lib/elf/eh_frame.h
