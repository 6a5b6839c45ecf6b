/* QEMU guests as machines. All guests of one experiment have one shape and the same host CPUs, and
 * only the one that was last spoken to runs: the others are paused, with their clocks. */
#ifndef HARNESS_MACHINE_GUEST_H
#define HARNESS_MACHINE_GUEST_H

#include "initramfs.h"
#include "machine.h"
#include "qemu.h"

#define GUEST_ACCELERATORS "auto|kvm|tcg"
enum guest_accelerator { GUEST_AUTO, GUEST_KVM, GUEST_TCG };

/* As a user gives them. What is NULL or 0 is chosen for this machine. */
struct guest_settings {
    char *kernel; /* for sides that name none */
    char *cpu, *qemu;
    struct kt_strings modules, load, pack;
    unsigned accelerator; /* enum guest_accelerator */
    uint64_t cpus, memory_bytes;
    uint64_t disk_bytes; /* 0 for none */
    uint64_t silence_ns; /* after which a guest counts as hung */
    bool disk_syncs;     /* pass the guest's syncs on to the host's disk */
};

/* What the guests share. Start from {0}. */
struct guests {
    const struct guest_settings *settings;
    struct qemu_shape shape;
    const char *directory;  /* for the disks, which have no name there */
    struct initramfs files; /* add to it before the first guest is made */
    struct kt_warnings warnings;
    struct guest *running;
};

/* Fills in the shape, without starting anything. */
int guests_choose_shape(const struct guest_settings *settings, struct qemu_shape *shape,
                        struct kt_error *error);
/* How many the host's memory holds at once. */
size_t guests_room(const struct guest_settings *settings);

/* Free them whether or not that succeeds, and after their machines. */
int guests_prepare(struct guests *guests, const struct guest_settings *settings, size_t count,
                   const char *directory, struct kt_error *error);
void guests_free(struct guests *guests);
/* A machine that is not booted yet, or NULL. The kernel may be NULL. */
struct machine *guests_add(struct guests *guests, const char *kernel,
                           const struct kt_strings *flags, struct kt_error *error);

/* The rest take a machine of guests_add. */

/* Starts QEMU with a fresh disk, and does not wait for the guest. */
int guest_boot(struct machine *machine, struct kt_error *error);
/* A failure that does not set `lost` is QEMU's own, and would happen to any guest. */
int guest_await_boot(struct machine *machine, struct kt_error *error);
/* What it takes to pause the guest, resume it and get an answer; 0 if it was lost. */
uint64_t guest_switch_cost_ns(struct machine *machine);
/* Returns the end of its console, for the caller to free. It may then boot again. */
KT_ALLOCATES char *guest_shut_down(struct machine *machine);

#endif
