test/harness/boots: $(BIN)/ktoll-kernel
