# make peers: ktoll's tests against Debian's builds of the programs that they stand in for.

PEER_DRIVERS := $(patsubst tests/peers/drivers/%.c,$(BUILD)/peers/bin/%, \
	$(wildcard tests/peers/drivers/*.c))
peer_libraries = $(shell sed -n 's/^.*Links with: *\(-[^*]*\).*/\1/p' $1)

# Built on demand by peers.sh, so that only the chosen rows need their libraries.
$(PEER_DRIVERS): $(BUILD)/peers/bin/%: $(BUILD)/obj/tests/peers/drivers/%.o $(BASE)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(call peer_libraries,tests/peers/drivers/$*.c) $(LIBRARIES) -o $@

test/peers: $(BIN)/ktoll-command

.PHONY: peers fidelity
peers: ## race the tests against the real programs (ROWS=glob; see tests/peers/README.md)
	+@BUILD='$(BUILD)' tests/peers/peers.sh

fidelity: all $(BUILD)/peers/bin/sqlite-speedtest ## what a change costs each test, and its original (KERNEL=image adds guests)
	@PATH='$(abspath $(BIN)):$(abspath $(BUILD)/peers/bin)':"$$PATH" \
		tests/peers/fidelity.sh '$(BUILD)/peers/fidelity'
