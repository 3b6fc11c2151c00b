# The Python package, its notebooks and figures, and installation.
#
# make wheel      a wheel and an sdist, in dist/
# make notebooks  executes the notebooks, and keeps their new figures
# make figures    the pictures in docs/figures/

PACKAGES += git openmpi-bin
TESTS += test-python
LINTS += lint-types

# Threads that spin while they wait would starve the workers that share their cores.
PYTHON = PYTHONPATH=$(CURDIR)/python DENDEX_BUILD=$(BUILD) OMP_WAIT_POLICY=passive $(VENV)/bin/python

.PHONY: test-python lint-types wheel notebooks figures bench-python

$(VENV)/python-ready: python/requirements.txt $(VENV)/ready
	$(VENV)/bin/pip install --quiet -r $<
	@touch $@

test-python: all $(VENV)/python-ready
	$(PYTHON) -m pytest -q $(SIDE_BY_SIDE) tests/python

lint-types: $(VENV)/python-ready
	$(VENV)/bin/mypy --config-file pyproject.toml

wheel: $(VENV)/python-ready
	$(PYTHON) -m build --no-isolation --sdist --wheel

notebooks: all $(VENV)/python-ready
	$(PYTHON) python/execute_notebooks.py $(wildcard notebooks/*.ipynb)

figures: all $(VENV)/python-ready
	$(PYTHON) docs/figures/draw.py

bench-python: all $(VENV)/python-ready
	$(PYTHON) bench/interfaces.py $(BUILD)/dendex

STAGE = $(DESTDIR)$(PREFIX)

install: all
	install -D -m 755 $(BUILD)/dendex "$(STAGE)/bin/dendex"
	install -D -m 644 $(BUILD)/libdendex.so "$(STAGE)/lib/libdendex.so"
	install -D -m 644 include/dendex.h "$(STAGE)/include/dendex.h"
	find configs -type f -exec install -D -m 644 {} "$(STAGE)/share/dendex/{}" \;
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' python/dendex.pc.in | \
	  install -D -m 644 /dev/stdin "$(STAGE)/lib/pkgconfig/dendex.pc"
