# SPDX-License-Identifier: BSD-3-Clause
# What a shell needs to find the commands and complete their words.

completiondir = $(datadir)/bash-completion/completions
COMPLETED = hpcrun hpcstruct hpcprof hpcprof-mpi hpcview

# bash-completion looks for a file named after the command.
install-data-local: install-completion
install-completion:
	$(MKDIR_P) "$(DESTDIR)$(completiondir)"
	for name in $(COMPLETED); do \
	    $(INSTALL_DATA) $(srcdir)/share/completion.bash "$(DESTDIR)$(completiondir)/$$name" || exit; \
	done

uninstall-local: uninstall-completion
uninstall-completion:
	for name in $(COMPLETED); do rm -f "$(DESTDIR)$(completiondir)/$$name"; done
.PHONY: install-completion uninstall-completion

modulefiledir = $(datadir)/modulefiles/plumbline
modulefile_DATA = share/$(PACKAGE_VERSION)
share/$(PACKAGE_VERSION): share/modulefile.in Makefile
	$(AM_V_GEN)$(MKDIR_P) share && from() { realpath -ms --relative-to="$(modulefiledir)" "$$1"; } && \
	    sed -e 's|@version[@]|$(PACKAGE_VERSION)|' -e "s|@bin[@]|$$(from "$(bindir)")|" \
	    -e "s|@man[@]|$$(from "$(mandir)")|" -e "s|@data[@]|$$(from "$(datadir)")|" \
	    -e "s|@pkgconfig[@]|$$(from "$(pkgconfigdir)")|" $(srcdir)/share/modulefile.in >$@
CLEANFILES += share/$(PACKAGE_VERSION)
EXTRA_DIST += share/completion.bash share/modulefile.in

# The manual's pages link to each other and to the example, so they keep their places.
MANUAL = unset CDPATH; cd $(srcdir) && echo README.md docs/*.md docs/*/*.md docs/images/* examples/*.*
install-data-local: install-manual
install-manual:
	for file in $$($(MANUAL)); do \
	    folder="$(DESTDIR)$(docdir)/$$(dirname $$file)"; \
	    $(MKDIR_P) "$$folder" && $(INSTALL_DATA) $(srcdir)/$$file "$$folder" || exit; \
	done

uninstall-local: uninstall-manual
uninstall-manual:
	for file in $$($(MANUAL)); do rm -f "$(DESTDIR)$(docdir)/$$file"; done
.PHONY: install-manual uninstall-manual
