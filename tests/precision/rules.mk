.PHONY: precision
precision: all ## measure how well ab and compare tell a change from noise (15 idle minutes)
	@PATH='$(abspath $(BIN))':"$$PATH" tests/precision/precision.sh '$(BUILD)/precision'

.PHONY: precision-commands
precision-commands: all ## the same for users' commands and servers, beside hyperfine (2 idle minutes)
	@PATH='$(abspath $(BIN))':"$$PATH" tests/precision/commands.sh '$(BUILD)/precision/commands'
