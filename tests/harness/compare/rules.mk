.PHONY: simulations
simulations: $(BUILD)/tests/harness/compare/suite ## print how often intervals hold the truth
	@printf '%-26s %-40s %6s %6s\n' Design Noise Tests Mean
	@KTOLL_SIMULATIONS=1 CK_TIMEOUT_MULTIPLIER=10 CK_RUN_CASE=coverage_test CK_VERBOSITY=minimal $<
