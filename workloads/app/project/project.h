/* A generated project in the current directory, and the make-like driver that builds it. */
#ifndef APP_PROJECT_H
#define APP_PROJECT_H

#include "formats.h"

enum { PROJECT_MAX_IMPORTS = 4, PROJECT_CONSTANTS = 32 };

/* It imports only modules that come before it. */
struct project_module {
    size_t imports[PROJECT_MAX_IMPORTS], import_count;
    size_t *users, user_count; /* those that import it */
    uint64_t values[PROJECT_CONSTANTS];
};

/* Start from {0}. */
struct project {
    struct project_module *modules;
    size_t module_count;
    /* From the values that the generator worked out as it wrote the sources. */
    uint64_t archive_bytes;
    uint32_t archive_checksum;
};

/* Free the project whether or not this fails. */
int project_generate(struct project *project, size_t module_count, uint64_t seed,
                     struct kt_error *error);
void project_free(struct project *project);
int project_check_archive(const struct project *project, struct kt_error *error);

struct kt_short_text project_source_path(size_t module);
struct kt_short_text project_object_path(size_t module);

struct project_tools {
    char *compiler, *archiver;
};

/* Runs each step in a process of its own, up to `jobs` at a time, and counts those that succeed.
 * The caller must have no other children. Returns early, with 0, once kt_stopping() is true. */
int project_make(const struct project *project, const struct project_tools *tools, size_t jobs,
                 uint64_t *step_count, struct kt_error *error);

#endif
