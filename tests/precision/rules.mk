.PHONY: precision
precision: all kernel ## measure how well ab and compare tell a change from noise (2 idle hours; PARTS=)
	@PATH='$(abspath $(BIN))':"$$PATH" tests/precision/precision.sh '$(BUILD)/precision'
	@PATH='$(abspath $(BIN))':"$$PATH" tests/precision/catalogue.sh '$(BUILD)/precision/catalogue'
	@PATH='$(abspath $(BIN))':"$$PATH" tests/precision/guests.sh '$(BUILD)/precision/guests' '$(KERNEL)'

.PHONY: precision-commands
precision-commands: all ## the same for users' commands and servers, beside hyperfine (2 idle minutes)
	@PATH='$(abspath $(BIN))':"$$PATH" tests/precision/commands.sh '$(BUILD)/precision/commands'

.PHONY: precision-bisect
precision-bisect: all ## how often bisect finds a step of 3% among 16 candidates (4 minutes)
	@PATH='$(abspath $(BIN))':"$$PATH" tests/precision/bisect.sh '$(BUILD)/precision/bisect'
