/* Running a plan's boots as QEMU guests. */
#ifndef HARNESS_BOOTS_VM_H
#define HARNESS_BOOTS_VM_H

#include "ledger.h"
#include "qemu.h"

/* The caller fills the first part, which stays the caller's, and zeroes the rest. */
struct boots_vm {
    struct ledger *ledger; /* opened as a writer */
    struct boots_machine machine;
    const char *kernel;   /* for variants that name none; may be NULL if all do */
    const char *programs; /* see boots_archive_programs */
    const struct kt_strings *module_directories, *module_names;
    uint64_t disk_bytes; /* 0 for tmpfs */
    uint64_t timeout_ns; /* for one guest; 0 to derive it from the plan */

    struct kt_text archive;
    struct kt_json *settings; /* what must not change during the plan */
    struct kt_strings notes;  /* for the user, each only once */
    bool hopeless;            /* the last failure would happen to every guest */
};

/* Checks the settings against the boots already counted, and builds the initramfs. */
int boots_vm_prepare(struct boots_vm *vm, struct kt_error *error);
/* Whether boots_vm_fit will boot a guest. */
bool boots_vm_needs_probe(const struct boots_vm *vm);
/* Makes a plan without counted boots the guests' own, and saves it. */
int boots_vm_fit(struct boots_vm *vm, struct kt_error *error);
/* Boots one position and counts it. After a failure, the error names the console log. */
int boots_vm_boot(struct boots_vm *vm, size_t position, struct kt_error *error);
void boots_vm_free(struct boots_vm *vm);

#endif
