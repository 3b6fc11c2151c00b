# make setup    install what the build and the tests need (Debian 12)
# make          build/dendex and build/libdendex.so
# make demo     the paper's Table 1
# make test     every test, plain and under the sanitizers
# make survive  kills, full disks, flipped bits and failed allocations, at their full counts
# make coverage the share of the C source's lines that the tests run
# make fuzz     each fuzz target for ten minutes; set FUZZ and FUZZ_SECONDS for others
# make lint     formatters, linters and the direction of includes
# make bench    dendex beside the baselines and its peers; bench-points, bench-stars,
#               bench-shapes and bench-sift are its parts
# make install  the command, library, header, pkg-config file and configs, under PREFIX
#
# VECTORS=avx2 leaves the AVX-512 kernels out, and VECTORS=none those for AVX2 too.

PREFIX ?= /usr/local
BUILD ?= build
# Clang 14 crashes in link-time optimisation of kernels that are chosen at run time.
CFLAGS ?= -O3 -g1 $(if $(CLANG),,-flto=auto)
VECTORS ?= avx512
VERSION := $(shell sed -n 's/.*DENDEX_VERSION "\(.*\)"/\1/p' include/dendex.h)
SONAME := libdendex.so.$(firstword $(subst ., ,$(VERSION)))

PACKAGES := build-essential pkg-config libhdf5-dev libyaml-dev libcsv-dev libjansson-dev \
  librandom123-dev libxxhash-dev libpng-dev libjpeg-dev libtiff-dev libutf8proc-dev \
  libcriterion-dev clang-format clang-tidy python3-venv time
FOLDERS := base signal io vision stimulus shifter dendrite learn verify store net sim api
LIBRARIES := hdf5 yaml-0.1 jansson libxxhash libpng libjpeg libtiff-4 libutf8proc

# Without contraction, every processor rounds alike. The next two let loops become vectors.
DIALECT = -std=gnu17 -D_GNU_SOURCE -pthread -fopenmp-simd \
  -ffp-contract=off -fno-math-errno -fno-trapping-math \
  -I. -Iinclude $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
BITS_avx512 := 512
BITS_avx2 := 256
BITS_none := 0
CLANG := $(findstring clang,$(shell $(CC) --version))
# To clang, `omp simd` is an order rather than a hint, so it warns of a loop that it leaves alone.
WARNINGS := -Wall -Wextra -Wshadow -Wno-missing-field-initializers $(if $(CLANG),-Wno-pass-failed) \
  $(if $(CI),-Werror)
# Clang gives the chooser of a static kernel a global name, which two files might share.
TUNING := -fPIC -fno-semantic-interposition \
  -DVECTOR_BITS=$(or $(BITS_$(VECTORS)),$(error VECTORS must be avx512, avx2 or none)) \
  $(if $(filter x86_64,$(shell uname -m)),-mprefer-vector-width=512) \
  $(if $(CLANG),-funique-internal-linkage-names)
LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -lcsv -lm
COMPILE = $(CC) $(DIALECT) $(WARNINGS) $(TUNING) $(CFLAGS)

objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(addsuffix /*.c,$(1))))
LIBRARY_OBJECTS := $(call objects,$(FOLDERS))
C_FILES := $(wildcard $(addsuffix /*.[ch],$(FOLDERS) cli include tests tests/cli tests/fuzz))
VENV ?= $(BUILD)/venv
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# Goals run in the order given, as in `make setup test`, and each one builds in parallel.
PARALLEL = +$(MAKE) --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all setup demo test lint format bench bench-scale bench-photographs bench-growth bench-verdict bench-pictures install clean

all:
	@$(PARALLEL) $(BUILD)/dendex $(BUILD)/libdendex.so

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/api/shipped.o: $(wildcard configs/*.yaml)

$(BUILD)/dendex: $(call objects,cli) $(LIBRARY_OBJECTS)
	@$(COMPILE) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(BUILD)/libdendex.so: $(LIBRARY_OBJECTS) include/dendex.map
	@$(COMPILE) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=include/dendex.map \
	  $(LIBRARY_OBJECTS) $(LDLIBS) -o $@
	@ln -sf libdendex.so $(BUILD)/$(SONAME)

setup:
	@dpkg -s $(PACKAGES) >/dev/null 2>&1 || { $(SUDO) apt-get update && \
	  $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $(PACKAGES); }

# Python's tools, for the tests, the linters and the benchmarks.
# Modules are compiled as they are first used. Without that cache, each process would take seconds.
unexport PYTHONDONTWRITEBYTECODE
$(VENV)/ready: tests/requirements.txt
	/usr/bin/python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --no-compile -r $<
	@touch $@

demo: all
	$(BUILD)/dendex run configs/table1.yaml

# Each part adds its own goals to TESTS and LINTS.
include tests/tests.mk tests/fuzz/fuzz.mk
-include python/python.mk

# The suites run side by side, so that no core idles while one of them builds or ends.
test:
	@$(PARALLEL) $(VENV)/python-ready all
	@$(PARALLEL) --keep-going --output-sync $(TESTS)

lint: $(VENV)/ready
	@$(PARALLEL) $(LINTS)

format: $(VENV)/ready
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format --quiet .

bench-scale: all $(VENV)/ready
	$(VENV)/bin/python bench/scale.py $(BUILD)/dendex

bench-growth: all $(VENV)/python-ready
	$(PYTHON) bench/growth.py $(BUILD)/dendex $(BENCH)

bench-verdict: all $(VENV)/python-ready
	$(PYTHON) bench/verdict.py $(BUILD)/dendex docs/figures/verdict.png "$(DENDEX_DATA)"

bench-pictures: all $(VENV)/peers-ready
	$(PYTHON) bench/pictures.py $(BUILD)/dendex "$(DENDEX_DATA)" $(BENCH)

bench-photographs: all $(VENV)/python-ready
	$(PYTHON) bench/photographs.py $(BUILD)/dendex "$(DENDEX_DATA)"

$(VENV)/peers-ready: bench/requirements.txt $(VENV)/python-ready
	$(VENV)/bin/pip install --quiet -r $<
	@touch $@

.PHONY: bench-learning bench-points bench-stars bench-shapes bench-sift

# The races on photographs need the public data.
bench: bench-points bench-shapes $(if $(DENDEX_DATA),bench-stars bench-sift)

bench-points: all $(VENV)/ready
	$(VENV)/bin/python bench/race.py $(BUILD)/dendex $(BENCH)

bench-learning: all $(VENV)/peers-ready
	$(PYTHON) bench/learning.py "$(DENDEX_DATA)" $(BENCH)

bench-stars: all $(VENV)/peers-ready
	$(PYTHON) bench/stars.py "$(DENDEX_DATA)"

bench-shapes: all $(VENV)/peers-ready
	rm -rf $(BUILD)/blobs
	$(PYTHON) bench/cluttered_shapes.py blobs $(BUILD)/blobs --scenes 100
	$(PYTHON) bench/drawings.py $(BUILD)/dendex clutter $(BUILD)/blobs
	$(PYTHON) bench/drawings.py $(BUILD)/dendex hough $(BUILD)/blobs

bench-sift: all $(VENV)/peers-ready
	$(PYTHON) bench/pictures.py $(BUILD)/dendex "$(DENDEX_DATA)" --objects 100 \
	  --peers "$(abspath $(VENV)/bin/python bench/keypoint_peers.py)"

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*.d)
