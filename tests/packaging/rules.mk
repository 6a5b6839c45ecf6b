.PHONY: check-packaging
check-packaging: ## prove the tarball; STEPS=all adds installation, Clang and aarch64
	+@tests/packaging/check.sh $(STEPS)
