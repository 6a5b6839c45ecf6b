/* Booting one QEMU guest and hearing its reply. */
#ifndef HARNESS_BOOTS_QEMU_H
#define HARNESS_BOOTS_QEMU_H

#include <ktoll/json.h>

struct boots_machine {
    const char *qemu; /* NULL for the usual program of this architecture */
    const char *cpu;
    bool emulated;
    unsigned cpus;
    uint64_t memory_bytes;
};

struct boots_launch {
    const char *kernel, *flags;
    /* Paths. QEMU writes the last three; the disk may be NULL. */
    const char *initramfs, *disk, *console, *reply;
    uint64_t timeout_ns;
};

/* The guest's name for the serial port that leads to the reply file. */
const char *boots_qemu_reply_port(void);

/* Makes an empty ext4 image, as a sparse file. The code is ENOENT if there is no mke2fs. */
int boots_make_disk(const char *path, uint64_t size_bytes, struct kt_error *error);

/* Returns the guest's reply (see guest.h) for the caller to free, or NULL. `never_started` is set
 * when QEMU itself refused, so that no other guest would fare better. */
struct kt_json *boots_qemu_run(const struct boots_machine *machine,
                               const struct boots_launch *launch, bool *never_started,
                               struct kt_error *error);

#endif
