# The test suites and the linters.

SUITES := $(patsubst tests/%/,%,$(sort $(dir $(call find,tests,*_test.c))))
SUPPORT := $(call objects,$(wildcard tests/support/*.c))
CHECK_LIBRARIES = $(shell pkg-config --libs check 2>/dev/null || echo -lcheck)
suite_family = $(filter $(FAMILIES),$(if $(filter workloads/%,$1),$(word 2,$(subst /, ,$1))))
suite_archives = $(if $(filter workloads/%,$1), \
	$(patsubst %,$(BUILD)/lib/family-%.a,$(call suite_family,$1)) $(SHARED) $(RUNNER), \
	$(HARNESS) $(RUNNER))
suite_programs = $(if $(filter workloads/%,$1), \
	$(patsubst %,$(BIN)/ktoll-%,$(call suite_family,$1)), \
	$(if $(filter harness/cli harness/driver harness/runner end_to_end%,$1),$(PROGRAMS), \
	$(if $(filter harness/base harness/stats,$1),,$(BIN)/ktoll)))

# Check's macros do not pass the strictest warnings.
$(BUILD)/obj/tests/%.o: FILE_FLAGS = -Wno-pedantic -Wno-conversion -Wno-sign-conversion

$(BUILD)/tests/%/suite: $$(call objects,$$(wildcard tests/$$*/*.c)) $(SUPPORT) \
		$$(call suite_archives,$$*) $(BASE)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(CHECK_LIBRARIES) $(LIBRARIES) -o $@

# One suite: make test/workloads/kv, with CK_RUN_CASE=FILE_test for one file of it.
$(SUITES:%=test/%): test/%: $(BUILD)/tests/%/suite $$(call suite_programs,$$*) FORCE
	@KTOLL_TEST_BIN='$(abspath $(BIN))' $<

.PHONY: test test-programs
test: ## install what is missing, build, run all suites (SANITIZE=address,undefined or thread)
	@$(NEED) lz4 check
	+@$(BUILD_NOW) test-programs
	+@tests/total.sh $(BUILD_NOW) --keep-going --output-sync=target $(SUITES:%=test/%)

test-programs: all $(SUITES:%=$(BUILD)/tests/%/suite)

ONLY ?= include harness workloads tests
.PHONY: lint format
lint: $(patsubst %,build/lint/%.ok,$(call find,$(ONLY),*.c)) ## clang-format, clang-tidy, shellcheck
	@clang-format --dry-run --Werror $(call find,$(ONLY),*.[ch])
	@echo $(call find,$(ONLY),*.sh) $(call find,$(ONLY),*.bash) $(wildcard .ci/run) | \
		xargs -r shellcheck -x

build/lint/%.ok: % .clang-tidy
	$(call say,TIDY)
	$(Q)$(CC) $(SOURCE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)clang-tidy --quiet $< -- $(SOURCE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@
-include $(call find,build/lint,*.d)

format: ## rewrite the C files in the project's layout
	@clang-format -i $(call find,$(ONLY),*.[ch])
