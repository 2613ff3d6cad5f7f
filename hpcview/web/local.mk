# SPDX-License-Identifier: BSD-3-Clause
# The page is built with npm in a checkout. A release tarball has it ready, in hpcview/web/bundle.
EXTRA_DIST += package.json package-lock.json tsconfig.json eslint.config.js hpcview/web \
	tests/browser

if PAGE
hpcview_libview_a_CFLAGS += -DPAGE_DIR='"$(PAGE_DIR)"'
hpcview/server/libview_a-bundle.$(OBJEXT): $(PAGE_DIR)/page.html
endif

if BUILD_PAGE
# The build leaves page.html untouched if it comes out the same, so it can run every time.
hpcview/page/page.html: page-sources
	$(AM_V_GEN)$(srcdir)/hpcview/web/install-packages && \
	    node $(srcdir)/hpcview/web/build.js hpcview/page
page-sources:
CLEANFILES += hpcview/page/page.html hpcview/page/policy.txt
endif

dist-page: $(PAGE_DIR)/page.html
	$(MKDIR_P) $(distdir)/hpcview/web/bundle
	cp -f $(PAGE_DIR)/page.html $(PAGE_DIR)/policy.txt $(distdir)/hpcview/web/bundle
dist-hook: dist-page
