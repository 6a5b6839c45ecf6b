test/harness/boots: $(BIN)/ktoll-kernel $(BUILD)/tests/mock/qemu
