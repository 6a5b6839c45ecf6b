/* A guest's whole root file system, built in memory as a cpio archive. */
#ifndef HARNESS_BOOTS_INITRAMFS_H
#define HARNESS_BOOTS_INITRAMFS_H

#include <ktoll/json.h>

/* Adds one entry. Its directory must have been added before. A link's contents are its target. */
void boots_archive_add(struct kt_text *archive, const char *path, unsigned mode,
                       const char *contents, size_t size_bytes);

/* Starts an archive: the mount points, /init, and the static programs that these tests need.
 * `programs` is their bin directory, or NULL to look for it. */
int boots_archive_programs(struct kt_text *archive, const char *programs,
                           const struct kt_strings *tests, struct kt_error *error);

/* Adds, from anywhere under the directories, the modules that tests and the scratch disk may need,
 * the extra ones named, and all that they depend on. They are decompressed, sorted by the release
 * they were built for, and numbered in the order to load them. */
int boots_archive_modules(struct kt_text *archive, const struct kt_strings *directories,
                          const struct kt_strings *extra_names, struct kt_error *error);

/* Writes the archive to a file, with one guest's job at its end. */
int boots_archive_write(const struct kt_text *archive, const struct kt_json *job, const char *path,
                        struct kt_error *error);

#endif
