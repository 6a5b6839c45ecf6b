# Each NAME_fuzz.c here is a target, linked twice: with libFuzzer for `make fuzz`, and with
# replay/main.c for `make test`. It gets the families whose headers it includes.

FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(sort $(wildcard tests/fuzz/*_fuzz.c)))
FUZZ_SUPPORT := $(BUILD)/lib/fuzz-support.a
TARGETS ?= $(FUZZ_TARGETS)
SECONDS ?= 300
FUZZ_CC ?= clang

fuzz_families = $(filter $(FAMILIES), \
	$(sort $(shell sed -n 's|^.include "workloads/\([a-z]*\)/.*|\1|p' tests/fuzz/$1_fuzz.c)))
fuzz_inputs = $(call objects,tests/fuzz/$1_fuzz.c) $(FUZZ_SUPPORT) \
	$(foreach family,$(call fuzz_families,$1),$(BUILD)/lib/family-$(family).a) \
	$(SHARED) $(HARNESS) $(RUNNER) $(BASE)

$(FUZZ_SUPPORT): $(call objects,$(filter-out %_fuzz.c,$(wildcard tests/fuzz/*.c)))

REPLAY := $(BUILD)/tests/fuzz/replay
REPLAY_MAIN := $(call objects,tests/fuzz/replay/main.c tests/fuzz/replay/mutate.c)

$(FUZZ_TARGETS:%=$(REPLAY)/%): $(REPLAY)/%: $(REPLAY_MAIN) $$(call fuzz_inputs,$$*)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

$(REPLAY)/planted: $(REPLAY_MAIN) $(call objects,tests/fuzz/replay/planted.c) $(BASE)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/fuzz/properties/suite: | $(FUZZ_TARGETS:%=$(REPLAY)/%) $(REPLAY)/planted

$(FUZZ_TARGETS:%=$(BUILD)/fuzzers/%): $(BUILD)/fuzzers/%: $$(call fuzz_inputs,$$*)
	$(call say,LINK)
	$(Q)$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

.PHONY: fuzz
fuzz: ## run libFuzzer on the parsers, under sanitizers (TARGETS=names SECONDS=300)
	$(if $(filter-out $(FUZZ_TARGETS),$(TARGETS)),$(error TARGETS must be among: $(FUZZ_TARGETS)))
	@$(MAKE) --no-print-directory BUILD=build/fuzz CC='$(FUZZ_CC)' SANITIZE=address,undefined \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' STATIC= $(TARGETS:%=build/fuzz/fuzzers/%)
	@FUZZ_FLAGS='$(FUZZ_FLAGS)' tests/fuzz/fuzz.sh build/fuzz '$(SECONDS)' $(TARGETS)
