.PHONY: check-packaging
check-packaging: ## prove the tarball, installation, Clang and aarch64; STEPS= picks some
	+@tests/packaging/check.sh $(STEPS)
