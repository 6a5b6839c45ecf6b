.PHONY: simulations
simulations: $(BUILD)/tests/harness/compare/suite ## print how often intervals hold the truth
	@printf '%-16s %-36s %6s %6s\n' Design Noise Tests Mean
	@KTOLL_SHOW_FIGURES=1 CK_RUN_CASE=coverage_test CK_VERBOSITY=minimal $<
