.PHONY: precision
precision: all ## measure how well ab and compare tell a change from noise (15 idle minutes)
	@PATH='$(abspath $(BIN))':"$$PATH" tests/precision/precision.sh '$(BUILD)/precision'
