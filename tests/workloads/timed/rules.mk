# Copies of the workload programs that fail when they time the harness's code.

TIMED := $(BUILD)/tests/workloads/timed

# What a test may time: each function of these is one call of the C library, or a few instructions.
PRIMITIVES := $(addprefix harness/base/,memory.c transfer.c clock.c histogram.c)
TRAPPED := $(patsubst %.c,$(TIMED)/obj/%.o,$(filter-out $(PRIMITIVES) %/version.c, \
	$(wildcard harness/base/*.c)))
TRAP := $(TRAPPED) $(call objects,tests/workloads/timed/trap/trap.c)

$(TRAPPED): $(TIMED)/obj/%.o: %.c $(BUILD)/obj/%.o
	$(call say,CC)
	$(Q)$(COMPILE) -O0 -g0 -finstrument-functions -c $< -o $@

TIMED_PROGRAMS := $(FAMILIES:%=$(TIMED)/bin/ktoll-%) $(TIMED)/bin/ktoll-mock
$(TIMED)/bin/ktoll-mock: $(call objects,tests/mock/mock.c)
$(TIMED_PROGRAMS): $(TIMED)/bin/ktoll-%: $(BUILD)/obj/name-of-%.o $$(call family_objects,$$*) $(TRAP)
	$(call say,LINK)
	$(Q)$(LINK) -rdynamic -Wl,-S,--wrap=runner_pool_run_window,--wrap=runner_place $(filter %.o,$^) \
		$(SHARED) $(RUNNER) $(BASE) $(LIBRARIES) -o $@

TIMED_HELPERS := $(patsubst $(BUILD)/%,$(TIMED)/%,$(foreach family,$(FAMILIES),$(call helpers,$(family))))
$(TIMED_HELPERS): $(TIMED)/libexec/ktoll/%: $(BUILD)/libexec/ktoll/% $(TRAP)
	$(call say,LINK)
	$(Q)$(LINK) -rdynamic -Wl,-S $(call helper_inputs,$(wildcard workloads/*/programs/$*.c)) \
		$(TRAP) $(BASE) $(LIBRARIES) -o $@

$(TIMED_PROGRAMS): $(SHARED) $(RUNNER) $(BASE)
test/workloads/timed: $(TIMED_PROGRAMS) $(TIMED_HELPERS)
