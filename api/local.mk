# SPDX-License-Identifier: BSD-3-Clause
# The libraries are shared, since hpcrun's runtime must be able to stand in front of them. They are
# built as programs, as the runtime is.

include_HEADERS = api/plumbline.h api/plumbline.f90 api/hpctoolkit.h

apidir = $(libdir)
api_PROGRAMS = api/libplumbline.so.0
api_libplumbline_so_0_CFLAGS = $(COMMON_CFLAGS) -fPIC
api_libplumbline_so_0_LDFLAGS = $(AM_LDFLAGS) -shared -Wl,-z,defs,-soname,libplumbline.so.0
api_libplumbline_so_0_SOURCES = api/fortran.c api/plumbline.c

hpctoolkitdir = $(libdir)/hpctoolkit
hpctoolkit_PROGRAMS = api/libhpctoolkit.so.0
api_libhpctoolkit_so_0_CFLAGS = $(COMMON_CFLAGS) -fPIC
api_libhpctoolkit_so_0_LDFLAGS = $(AM_LDFLAGS) -shared -Wl,-z,defs,-soname,libhpctoolkit.so.0
api_libhpctoolkit_so_0_SOURCES = api/hpctoolkit.c api/hpctoolkit_fortran.h

install-data-hook:
	cd "$(DESTDIR)$(apidir)" && $(LN_S) -f libplumbline.so.0 libplumbline.so
	cd "$(DESTDIR)$(hpctoolkitdir)" && $(LN_S) -f libhpctoolkit.so.0 libhpctoolkit.so

uninstall-hook:
	rm -f "$(DESTDIR)$(apidir)/libplumbline.so" "$(DESTDIR)$(hpctoolkitdir)/libhpctoolkit.so"

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = api/plumbline.pc
api/plumbline.pc: api/plumbline.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) api && sed -e 's|@version[@]|$(PACKAGE_VERSION)|' \
	    -e "s|@include_from_lib[@]|$$(realpath -ms --relative-to="$(libdir)" "$(includedir)")|" \
	    $(srcdir)/api/plumbline.pc.in >$@
EXTRA_DIST += api/plumbline.pc.in
CLEANFILES += api/plumbline.pc

if FORTRAN_MODULE
nodist_include_HEADERS = plumbline.mod
plumbline.mod: api/plumbline.f90
	$(AM_V_GEN)$(FC) -c -o plumbline-module.o $(srcdir)/api/plumbline.f90 && touch $@
CLEANFILES += plumbline.mod plumbline-module.o
endif
