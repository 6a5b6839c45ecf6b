# Real kernels in emulated guests. KERNEL is a directory with a vmlinuz and its modules.

KERNEL ?= build/kernel

.PHONY: static kernel guests
static: all ## build static programs into build/static/bin
	@$(MAKE) --no-print-directory STATIC=1 SANITIZE= BUILD=build/static OBJ=build/obj all

kernel: ## unpack Debian's kernel into build/kernel, without installing it
	@harness/machine/debian-kernel.sh '$(KERNEL)'

guests: static kernel ## boot Debian's kernel under QEMU, and check experiments in guests (CHECKS=all)
	@tests/guests/guests.sh $(BIN) build/static/bin '$(KERNEL)' build/guests $(CHECKS)

.PHONY: check-bisect
check-bisect: all ## search four of Debian's kernels with bisect, in guests (4 minutes)
	@tests/guests/bisect.sh $(BIN) build/bisect
