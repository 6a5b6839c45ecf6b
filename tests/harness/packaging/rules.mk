test/harness/packaging: $(BUILD)/tools/manuals
