# The test suites and the linters.

SUITES := $(patsubst tests/%/,%,$(sort $(dir $(call find,tests,*_test.c))))
SUPPORT := $(call objects,$(wildcard tests/support/*.c))
CHECK_LIBRARIES = $(shell pkg-config --libs check 2>/dev/null || echo -lcheck)
suite_family = $(filter $(FAMILIES),$(if $(filter workloads/%,$1),$(word 2,$(subst /, ,$1))))
suite_archives = $(if $(filter workloads/%,$1), \
	$(patsubst %,$(BUILD)/lib/family-%.a,$(call suite_family,$1)) $(SHARED) $(RUNNER), \
	$(if $(filter harness/base harness/runner,$1),,$(HARNESS)) $(RUNNER))
suite_programs = $(if $(filter workloads/%,$1), \
	$(patsubst %,$(BIN)/ktoll-%,$(call suite_family,$1)), \
	$(if $(filter harness/cli harness/experiment end_to_end%,$1),$(PROGRAMS), \
	$(if $(filter harness/runner,$1),$(FAMILIES:%=$(BIN)/ktoll-%), \
	$(if $(filter harness/base harness/stats,$1),,$(BIN)/ktoll))))

# Check's macros do not pass the strictest warnings.
TEST_FLAGS := -Wno-pedantic -Wno-conversion -Wno-sign-conversion
$(OBJ)/tests/%.o: FILE_FLAGS = $(TEST_FLAGS)

$(BUILD)/tests/%/suite: $$(call objects,$$(wildcard tests/$$*/*.c)) $(SUPPORT) \
		$$(call suite_archives,$$*) $(BASE)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(CHECK_LIBRARIES) $(LIBRARIES) -o $@

# One suite: make test/workloads/kv, with CK_RUN_CASE=FILE_test for one file of it.
$(SUITES:%=test/%): test/%: $(BUILD)/tests/%/suite $$(call suite_programs,$$*) FORCE
	@KTOLL_TEST_BIN='$(abspath $(BIN))' $<

# ThreadSanitizer finds nothing elsewhere: but for its sampler, ktoll itself has one thread.
THREADED_SUITES := harness/runner harness/sampling \
	$(filter-out workloads/timed workloads/postmark,$(filter workloads/%,$(SUITES)))
CHOSEN_SUITES := $(if $(filter thread,$(SANITIZE)),$(THREADED_SUITES), \
	$(filter-out $(if $(SANITIZE),workloads/timed peers),$(SUITES)))

.PHONY: test test-programs
test: ## install what is missing, build, run all suites (SANITIZE=address,undefined or thread)
	@$(NEED) lz4 check
	+@$(BUILD_NOW) test-programs
	+@tests/total.sh $(BUILD_NOW) --keep-going --output-sync=target $(CHOSEN_SUITES:%=test/%)

test-programs: all $(CHOSEN_SUITES:%=$(BUILD)/tests/%/suite)

ONLY ?= include harness workloads tests
.PHONY: lint format check-all
# The analyzer's time goes into the few functions whose paths it cannot exhaust, so it gets a budget
# for each. DEEP=1 gives it Clang's own, which takes three times as long.
LINT := build/lint$(if $(DEEP),-deep)
TIDY_FLAGS = $(SOURCE_FLAGS) $(WARNINGS) $(FILE_FLAGS) \
	$(if $(DEEP),,-Xclang -analyzer-config -Xclang max-nodes=40000)

lint: $(patsubst %,$(LINT)/%.ok,$(call find,$(ONLY),*.c)) ## clang-format, clang-tidy, shellcheck, layers
	@clang-format --dry-run --Werror $(call find,$(ONLY),*.[ch])
	@echo $(call find,$(ONLY),*.sh) $(call find,$(ONLY),*.bash) $(wildcard .ci/run) | \
		xargs -r shellcheck -x
	@tests/layers.sh

$(LINT)/tests/%.ok: FILE_FLAGS = $(TEST_FLAGS)
$(LINT)/%.ok: % .clang-tidy
	$(call say,TIDY)
	$(Q)$(CC) $(SOURCE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@
-include $(if $(filter lint $(LINT)/%,$(MAKECMDGOALS)),$(call find,$(LINT),*.d))

format: ## rewrite the C files in the project's layout
	@clang-format -i $(call find,$(ONLY),*.[ch])

check-all: ## what CI checks, and the slow checks of things that rarely change
	@env -u MAKEFLAGS .ci/run all
