/* One QEMU process. Its standard input and output are the agent's port, and its standard error is
 * the guest's console. It has no network, and no file but its kernel, its initramfs and its disk.
 */
#ifndef HARNESS_MACHINE_QEMU_H
#define HARNESS_MACHINE_QEMU_H

#include "harness/process/child.h"
#include "kernel_image.h"

#include <ktoll/cpus.h>

struct qemu_shape {
    bool emulated, disk_syncs;
    /* An emulator's caches are indexed by address, so that a process's speed varies by tens of
     * percent with its layout, and its code is translated again for each. */
    bool fixes_layout;
    const char *cpu;
    unsigned cpus;
    uint64_t memory_bytes;
    /* From qemu_find. */
    char *program;
    unsigned version; /* 702 for 7.2 */
    bool has_nvme;
    const char *mke2fs;
    uint64_t disk_bytes; /* 0 for none, as where there is no mke2fs */
};

/* Finds QEMU, unless the program is given, and what it and this machine can do. */
int qemu_find(struct qemu_shape *shape, const char *program, uint64_t disk_bytes,
              struct kt_error *error);
void qemu_shape_free(struct qemu_shape *shape);
/* Refuses an image that this QEMU cannot load. */
int qemu_check_image(const struct qemu_shape *shape, const char *path,
                     const struct kernel_image *image, struct kt_error *error);

struct qemu_boot {
    char *kernel, *flags;
    int initramfs;
    const char *directory; /* for the disk */
};

/* Start from {0}. */
struct qemu {
    struct child child;
    FILE *monitor; /* QMP; NULL unless it was started */
};

/* End it even after a failure. */
int qemu_start(struct qemu *qemu, const struct qemu_shape *shape, const struct qemu_boot *boot,
               struct kt_error *error);
/* Once the guest has booted: pauses it, and pins it to the host CPUs that all guests get. */
int qemu_settle(struct qemu *qemu, const struct qemu_shape *shape, struct kt_error *error);
/* A paused guest's clocks stand still too. */
void qemu_set_running(struct qemu *qemu, bool running);
/* Returns the end of the console, for the caller to free. */
KT_ALLOCATES char *qemu_end(struct qemu *qemu);

#endif
