# These suites hold their family's descriptors, to run them with sabotage.h. Each may stand in for
# the functions that it lists here, with __wrap_NAME.

WRAPPED_kernel := getppid syscall mmap64
WRAPPED_os := fwrite unlink pthread_join malloc execv
WRAPPED_app := page_set_class
WRAPPED_db := fdatasync kt_pwrite_all bank_write_balance bank_write_entry kt_lsm_get kt_lsm_write \
	embedded_add_column
SABOTAGE := $(call objects,tests/workloads/sabotage/sabotage.c)
$(BUILD)/lib/sabotage.a: $(SABOTAGE)

define sabotaged_suite
$(BUILD)/tests/workloads/$1/suite: private LINK += $(SABOTAGE) $(call family_objects,$1) \
	$(WRAPPED_$1:%=-Wl$$(comma)--wrap=%)
$(BUILD)/tests/workloads/$1/suite: $(BUILD)/lib/sabotage.a
endef
$(foreach family,kernel os postmark app db,$(eval $(call sabotaged_suite,$(family))))

# A workload looks for its programs in ../libexec, from wherever it is linked.
$(BUILD)/tests/workloads/os/suite $(BUILD)/tests/workloads/app/suite: | $(BUILD)/tests/workloads/libexec
$(BUILD)/tests/workloads/libexec:
	$(Q)mkdir -p $(@D) $(BUILD)/libexec && ln -sfn ../../libexec $@
