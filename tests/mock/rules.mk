# A directory of programs for testing the runner and experiments: ktoll, the mock family that
# misbehaves on request, and the worked example, which is taken out of the manual.

MOCK := $(BUILD)/tests/mock

$(MOCK)/ktoll: $(BIN)/ktoll
	$(call say,COPY)
	$(Q)rm -f $@ && cp $< $@

$(MOCK)/example.c: workloads/README.md
	$(call say,CUT)
	$(Q)sed -n '/^```c$$/,/^```$$/{/^```/!p}' $< >$@

$(MOCK)/ktoll-mock: $(BUILD)/obj/name-of-mock.o $(call objects,tests/mock/mock.c) $(RUNNER) $(BASE)
$(MOCK)/ktoll-example: $(BUILD)/obj/name-of-example.o $(MOCK)/example.c $(RUNNER) $(BASE)
$(MOCK)/ktoll-mock $(MOCK)/ktoll-example:
	$(call say,LINK)
	$(Q)$(LINK) $(SOURCE_FLAGS) $(WARNINGS) $^ $(LIBRARIES) -o $@

$(MOCK)/qemu: $(call objects,tests/mock/qemu.c) $(HARNESS) $(BASE)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

$(MOCK)/speculation.so: tests/mock/speculation.c
	$(call say,LINK)
	$(Q)$(CC) $(SOURCE_FLAGS) $(WARNINGS) -shared -fPIC $< -o $@

$(BUILD)/tests/harness/runner/suite: | $(MOCK)/ktoll-mock
$(foreach suite,harness/experiment end_to_end,$(BUILD)/tests/$(suite)/suite): \
	| $(addprefix $(MOCK)/,ktoll ktoll-mock ktoll-example speculation.so)
