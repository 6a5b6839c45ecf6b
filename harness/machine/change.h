/* The CHANGEs of `ktoll ab`: parsing them, and putting a process under them. */
#ifndef HARNESS_MACHINE_CHANGE_H
#define HARNESS_MACHINE_CHANGE_H

#include "harness/base/task_state.h"

#define CHANGE_SPELLINGS                                                                           \
    "none, ssbd, stibp, seccomp, no-thp, env:NAME=VALUE, dir:PATH, set:OPTION=VALUE, "             \
    "sysctl:NAME=VALUE, wrap:COMMAND, hook:COMMAND, boot:FLAGS or kernel:IMAGE"

/* One side. Start from {0}. */
struct changes {
    bool none, ssbd, stibp, seccomp, no_thp;
    struct kt_strings environment; /* NAME=VALUE */
    struct kt_strings settings;    /* [TEST:]OPTION=VALUE */
    struct kt_strings wrappers;    /* the outermost first */
    struct kt_strings sysctls;     /* NAME=VALUE */
    struct kt_strings hooks;
    char *directory; /* absolute, or NULL */
    struct kt_strings boot_flags;
    char *kernel;                /* absolute, or NULL */
    struct kt_strings inherited; /* as typed: those that changes_apply applies */
};

/* Adds to the side. Errors are KT_USAGE. */
int changes_parse(struct changes *changes, const struct kt_strings *words, struct kt_error *error);
void changes_free(struct changes *changes);

/* The value that the side's processes get, or NULL. */
const char *changes_variable(const struct changes *changes, const char *name);

/* Applies what a process hands down through fork and exec: speculation controls, huge pages, the
 * environment and the filter. KT_SKIPPED where this kernel cannot. */
int changes_apply(const struct changes *changes, const struct kt_speculation *speculation,
                  struct kt_error *error);

/* Restores whatever an earlier call set, then makes each NAME=VALUE and reads it back. A name is
 * as for sysctl(8), or a path under /sys or /proc/sys. Adds PATH=VALUE to `changed` for each that
 * had another value. After a failure nothing stays set; it is KT_SKIPPED without permission. */
int sysctl_set_only(const struct kt_strings *assignments, struct kt_strings *changed,
                    struct kt_error *error);

#endif
