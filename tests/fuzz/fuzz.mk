# Each tests/fuzz/NAME.c is a libFuzzer target. Its corpus and findings are in build/fuzz/NAME/.

FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600

.PHONY: fuzz run-fuzzers

fuzz:
	@$(PARALLEL) CC=clang VECTORS=none BUILD=$(BUILD)/fuzz \
	  CFLAGS='$(SANITIZED) -fsanitize=fuzzer-no-link' run-fuzzers

run-fuzzers: $(FUZZ:%=$(BUILD)/%/fuzzer)
	@set -e; for target in $(FUZZ); do \
	  /usr/bin/python3 tests/fuzz/seeds.py $$target $(BUILD)/$$target/corpus; \
	  (cd $(BUILD)/$$target; \
	   ./fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=60 $(FUZZ_FLAGS) corpus >log 2>&1 || \
	     { tail -n 60 log; exit 1; }; \
	   echo "fuzz $$target: $$(tail -n 1 log)"); \
	done

# libFuzzer will not start unless some code reports its coverage.
$(call objects,tests/fuzz): override CFLAGS += -fsanitize=fuzzer-no-link

.PRECIOUS: $(BUILD)/%.o
$(BUILD)/%/fuzzer: $(BUILD)/tests/fuzz/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(COMPILE) -fsanitize=fuzzer $(LDFLAGS) $^ $(LDLIBS) -o $@

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
