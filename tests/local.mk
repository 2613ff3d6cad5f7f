# SPDX-License-Identifier: BSD-3-Clause
# tests/run runs the tests. Each folder lists its own unit tests, in check_PROGRAMS.

.PHONY: unit-tests fuzz-libraries fuzz-target
unit-tests: $(check_PROGRAMS)

# For tests/fuzz/run, which sets FUZZ to a target's name. The runtime's hooks stay out.
fuzz-libraries: $(noinst_LIBRARIES)
fuzz-target:
	$(COMPILE) $(LIBXML_CFLAGS) -Wno-missing-prototypes -fsanitize=fuzzer \
	    $(srcdir)/tests/fuzz/$(FUZZ)_fuzz.c -o $(FUZZ)_fuzz \
	    -Wl,--start-group $$(printf '%s\n' $(noinst_LIBRARIES) | grep -v ^hpcrun/) -Wl,--end-group \
	    $(ELFUTILS_LIBS) $(LIBXML_LIBS) $(SQLITE_LIBS) $(JANSSON_LIBS) $(IBERTY_LIBS) \
	    $(EXPORT_LIBS) $(INFLATE_LIBS) $(ZYDIS_LIBS) -lm

# `make check` tries this very build, and needs no root or network. tests/run is the whole suite.
check-local:
	for test in $(check_PROGRAMS); do case $$test in *_test) ./$$test || exit;; esac; done
	rm -rf staged
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR="$(abs_builddir)/staged"
	$(srcdir)/tests/smoke "staged$(bindir)"
	rm -rf staged

installcheck-local:
	$(srcdir)/tests/smoke "$(bindir)"

distclean-local:
	rm -rf staged

# These folders hold no build products, so the tarball takes all that is in them.
EXTRA_DIST += quickstart examples docs bench tests/fuzz tests/guest tests/programs tests/rough \
	debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	tests/fixtures tests/unit/check.h tests/release tests/smoke \
	tests/packages tests/run tests/cluster tests/soak $(srcdir)/tests/*.bats $(srcdir)/tests/*.bash
