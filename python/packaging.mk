# make wheel    a manylinux wheel and an sdist, in dist/
# make install  the command, library, header, pkg-config file and configs, under PREFIX

.PHONY: wheel install

# auditwheel copies in the libraries that dendex needs, and tags the wheel with the oldest glibc that
# can run them.
DIST ?= dist

wheel: all $(VENV)/python-ready
	rm -rf $(BUILD)/wheel
	$(PYTHON) -m build --no-isolation --sdist --wheel --outdir $(BUILD)/wheel
	PATH="$(abspath $(VENV))/bin:$$PATH" auditwheel repair --strip \
	  --wheel-dir $(BUILD)/wheel/repaired $(BUILD)/wheel/*.whl
	$(PYTHON) python/add_licences.py $(BUILD)/wheel/repaired/*.whl
	install -D -m 644 -t "$(DIST)" $(BUILD)/wheel/repaired/*.whl $(BUILD)/wheel/*.tar.gz

STAGE = $(DESTDIR)$(PREFIX)

install: all
	install -D -m 755 $(BUILD)/dendex "$(STAGE)/bin/dendex"
	install -D -m 644 $(BUILD)/libdendex.so "$(STAGE)/lib/libdendex.so.$(VERSION)"
	ln -sf libdendex.so.$(VERSION) "$(STAGE)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(STAGE)/lib/libdendex.so"
	install -D -m 644 include/dendex.h "$(STAGE)/include/dendex.h"
	find configs -type f -exec install -D -m 644 {} "$(STAGE)/share/dendex/{}" \;
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' python/dendex.pc.in | \
	  install -D -m 644 /dev/stdin "$(STAGE)/lib/pkgconfig/dendex.pc"
