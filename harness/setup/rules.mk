# From a fresh clone to a stored result.

# These install first and build second, so they call make again.
BUILD_NOW = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
NEED = CC='$(CC) $(CPPFLAGS) $(LDFLAGS)' NO_INSTALL='$(NO_INSTALL)' harness/setup/libraries.sh

# Users' text reaches the script through the environment, unexpanded.
unexport LABEL PROFILE TESTS
run-all: export KTOLL_LABEL := $(value LABEL)
run-all: export KTOLL_PROFILE := $(value PROFILE)
run-all: export KTOLL_TESTS := $(value TESTS)

.PHONY: run-all
run-all: ## install what is missing, build, run every test into results/ (LABEL= PROFILE= TESTS=)
	@$(NEED) lz4
	+@$(BUILD_NOW) all
	@harness/setup/run-all.sh '$(BIN)/ktoll'
