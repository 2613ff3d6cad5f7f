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

check-local:
	PLUMBLINE_BUILD="$(abs_builddir)/build" $(srcdir)/tests/run

distclean-local:
	rm -rf build

# These folders hold no build products, so the tarball takes all that is in them.
EXTRA_DIST += quickstart examples docs bench tests/fuzz tests/guest tests/programs tests/rough \
	tests/packages tests/run tests/soak $(srcdir)/tests/*.bats $(srcdir)/tests/*.bash
