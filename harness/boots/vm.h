/* Carrying a plan out in guests. The sides of a block take turns with a live baseline. */
#ifndef HARNESS_BOOTS_VM_H
#define HARNESS_BOOTS_VM_H

#include "harness/experiment/experiment.h"
#include "ledger.h"

/* The caller fills the first part, and zeroes the rest. */
struct boots_vm {
    struct ledger *ledger; /* opened as a writer */
    struct guest_settings guest;
    char *programs;
    /* A position was counted, or with an error was not. */
    void (*told)(const struct ledger *ledger, size_t position, const struct kt_error *error);

    struct kt_json *settings; /* what must not change during the plan; the caller frees it */
    struct qemu_shape shape;
    size_t failures;
};

/* Checks the settings against the boots already counted. */
int boots_vm_prepare(struct boots_vm *vm, struct kt_error *error);
/* Whether boots_vm_fit will boot a guest. */
bool boots_vm_needs_probe(const struct boots_vm *vm);
/* Boots the baseline, and fits the plan to what it reports. */
int boots_vm_probe(struct boots_vm *vm, struct kt_error *error);
/* Makes a plan without counted boots the guests' own, and saves it. */
int boots_vm_fit(struct boots_vm *vm, struct kt_error *error);
/* Tries each open position of a block once. It fails only if no guest could do better. */
int boots_vm_run_block(struct boots_vm *vm, size_t block, struct kt_error *error);

#endif
