# `make test` runs this suite on a seeded sample of the tests.

test/conditions: $(PROGRAMS)

.PHONY: conditions
conditions: $(BUILD)/tests/conditions/suite $(PROGRAMS) ## run every test under hostile conditions (CONDITIONS=glob TESTS=patterns SEED=n)
	@KTOLL_TEST_BIN='$(abspath $(BIN))' KTOLL_TEST_PATTERNS="$(or $(subst ',,$(TESTS)),*)" \
		KTOLL_TEST_CONDITIONS='$(CONDITIONS)' KTOLL_TEST_SEED='$(SEED)' CK_TIMEOUT_MULTIPLIER=10 $<
