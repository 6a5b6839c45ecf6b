/* A guest's whole root file system, built in memory as a cpio archive. A file of the host's has the
 * same path in the guest. */
#ifndef HARNESS_MACHINE_INITRAMFS_H
#define HARNESS_MACHINE_INITRAMFS_H

#include "change.h"

/* Start from {.limit_bytes = ...}. */
struct initramfs {
    size_t limit_bytes;
    struct kt_text archive;
    struct kt_strings paths;
};

/* Adds one entry and the directories above it, unless it is there. A link's contents are its
 * target. */
void initramfs_add(struct initramfs *files, const char *path, unsigned mode, const char *contents,
                   size_t size_bytes);
/* The mount points, and this program as /init. */
int initramfs_begin(struct initramfs *files, struct kt_error *error);
/* A file, or a directory with all that it holds. A program comes with its interpreter, and with the
 * libraries that it loads under the changes, which may be NULL. */
int initramfs_add_path(struct initramfs *files, const char *path, const struct changes *changes,
                       struct kt_error *error);
/* The shell, and each file and each program on PATH that a word of the shell command names. */
int initramfs_add_command(struct initramfs *files, const char *command,
                          const struct changes *changes, struct kt_error *error);

/* Adds, from anywhere under the directories, the modules that tests and the scratch disk may need,
 * the extra ones named, and all that they depend on. They are decompressed, sorted by the release
 * they were built for, and numbered in the order to load them. A NULL release takes any. */
int initramfs_add_modules(struct initramfs *files, const struct kt_strings *directories,
                          const char *release, const struct kt_strings *extra_names,
                          struct kt_error *error);

/* Returns the descriptor of a file in memory that holds both, or -1. */
int initramfs_write(const struct initramfs *files, const struct initramfs *more,
                    struct kt_error *error);
void initramfs_free(struct initramfs *files);

#endif
