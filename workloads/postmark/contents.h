/* Writes and checks the contents of files. A file is a stretch of one endless printable text,
 * starting at a place that its number decides, so every byte of it is known without a copy. */
#ifndef POSTMARK_CONTENTS_H
#define POSTMARK_CONTENTS_H

#include "settings.h"

#include <ktoll/error.h>

struct pm_file {
    uint64_t number, size_bytes;
    uint32_t location, subdirectory;
};

/* Start from {0}. */
struct pm_contents {
    const struct pm_settings *settings;
    char *text, *block;
};

int pm_contents_create(struct pm_contents *contents, const struct pm_settings *settings,
                       struct kt_error *error);
void pm_contents_free(struct pm_contents *contents);

/* Adds that many bytes, a block at a time, and updates the size. A file of size 0 is created. */
int pm_contents_extend(const struct pm_contents *contents, const char *path, struct pm_file *file,
                       uint64_t more_bytes, struct kt_error *error);
/* Reads the file's size in bytes, a block at a time, and fails on any that is wrong or missing. */
int pm_contents_check(const struct pm_contents *contents, const char *path,
                      const struct pm_file *file, struct kt_error *error);

#endif
