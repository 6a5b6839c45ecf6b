# The net family's proofs that need static programs.

.PHONY: check-names check-wireguard
check-names: static $(BUILD)/tests/workloads/net/suite $(BIN)/ktoll-net ## look up host names from the static ktoll-net
	@KTOLL_STATIC_NET='$(abspath build/static/bin/ktoll-net)' KTOLL_TEST_BIN='$(abspath $(BIN))' \
		CK_RUN_CASE=names_test $(BUILD)/tests/workloads/net/suite

check-wireguard: static kernel ## run net.wireguard in emulated guests
	@tests/workloads/net/wireguard_guest.sh build/static/bin '$(KERNEL)'
