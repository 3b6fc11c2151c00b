# The Criterion tests, plain and under the sanitizers; the command line's tests; and the linters.

TESTS += test-cli test-c test-sanitized
LINTS += lint-format lint-python lint-layers lint-kernels $(TIDIED)

PACKAGES += clang libclang-rt-dev llvm gcovr $(if $(DENDEX_DATA),visp-images-data)

.PHONY: test-c test-sanitized test-cli survive coverage lint-format lint-python lint-layers \
  lint-kernels

# An empty list's end is NULL + 0, which clang counts as an overflow.
SANITIZED := -O1 -g1 -DSANITIZED -fno-omit-frame-pointer -fno-sanitize-recover=all \
  -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=pointer-overflow
WITH_SANITIZERS = CC=clang BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZED)' \
  VECTORS=$(VECTORS:avx512=avx2)

# Link-time optimisation would drop the tests, which nothing calls, and Criterion would pass.
$(call objects,tests): override CFLAGS += -fno-lto

$(BUILD)/criterion: $(call objects,tests) $(LIBRARY_OBJECTS)
	@$(COMPILE) $(LDFLAGS) $^ $(LDLIBS) $(shell pkg-config --libs criterion) -o $@

# Unless a sanitizer aborts, Criterion counts its findings as a pass.
test-c test-cli: export ASAN_OPTIONS = abort_on_error=1
test-c test-cli: export UBSAN_OPTIONS = abort_on_error=1:halt_on_error=1:print_stacktrace=1

test-c:
	@$(PARALLEL) $(BUILD)/criterion
	@$(BUILD)/criterion --list | grep test >/dev/null
	$(BUILD)/criterion

# Only this run tests clang's build and, on a processor with AVX-512, the kernels for AVX2. The fuzz
# targets share its objects, and try their seeds and a few hundred mutations.
test-sanitized:
	@$(MAKE) --no-print-directory $(WITH_SANITIZERS) test-c
	@$(MAKE) --no-print-directory $(WITH_SANITIZERS) FUZZ_SECONDS=3 FUZZ_FLAGS='-seed=1 -runs=300' \
	  run-fuzzers

# The files are shared out between two processes, and the slowest tests are listed.
SIDE_BY_SIDE := -n 2 --dist loadfile --durations 8

test-cli: all $(VENV)/python-ready
	MAKEFLAGS= DENDEX=$(abspath $(BUILD)/dendex) $(VENV)/bin/pytest -q -rs $(SIDE_BY_SIDE) \
	  tests/cli $(wildcard tests/test_*.py)

survive: all $(VENV)/ready
	DENDEX=$(abspath $(BUILD)/dendex) DENDEX_THOROUGH=1 \
	  $(VENV)/bin/pytest -q -s tests/cli/test_survival.py

# Atomic counters are many times slower. Threads that race for a plain one can leave it negative, which
# gcovr is told to pass over. Writing the counts does not survive a failed allocation.
coverage: export PYTEST_ADDOPTS = -k 'not failed_allocation'
coverage: $(VENV)/ready
	@mkdir -p $(BUILD)/coverage
	@find $(BUILD)/coverage -name '*.gcda' -delete
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/coverage VENV=$(VENV) CFLAGS='-O2 -g --coverage -fprofile-update=single' \
	  $(filter-out test-sanitized,$(TESTS))
	gcovr --root . --exclude tests/ --gcov-ignore-parse-errors --fail-under-line 90 --print-summary \
	  --html-details $(BUILD)/coverage/index.html --txt $(BUILD)/coverage/lines.txt $(BUILD)/coverage

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-python: $(VENV)/ready
	@$(VENV)/bin/ruff check --quiet .
	@$(VENV)/bin/ruff format --quiet --check .

lint-layers: $(VENV)/ready
	@$(VENV)/bin/python tests/layers.py $(filter-out tests/%,$(C_FILES))

# Clang could not link such a kernel, and any other OpenMP directive would be silently ignored.
lint-kernels:
	@! grep -nP '^VECTORISED (?!static)|#pragma omp (?!simd)' $(C_FILES) || \
	  { echo "Kernels must be static, and threads come from job_spread."; exit 1; }

TIDIED := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

# The analyser's usual bound on the paths of a function takes nearly four times as long, and CI
# cannot spare that. `make lint PATH_NODES=225000` restores it.
PATH_NODES ?= 20000

$(BUILD)/tidy/%.ok: %.c $(filter %.h,$(C_FILES)) $(wildcard .clang-tidy tests/.clang-tidy)
	@mkdir -p $(@D)
	@echo "tidy $<"
	@clang-tidy --quiet $< -- $(DIALECT) -fno-caret-diagnostics \
	  -Xclang -analyzer-config -Xclang max-nodes=$(PATH_NODES)
	@touch $@
