/* The `sysctl:` change: settings of the running kernel, held for a turn. The guardian has their
 * earlier values, so they come back however this process ends. */
#ifndef HARNESS_MACHINE_SYSCTL_H
#define HARNESS_MACHINE_SYSCTL_H

#include <ktoll/text.h>

/* Restores whatever an earlier call set, then makes each NAME=VALUE and reads it back. A name is
 * as for sysctl(8), or a path under /sys or /proc/sys. Adds PATH=VALUE to `changed` for each that
 * had another value. After a failure nothing stays set; it is KT_SKIPPED without permission. */
int sysctl_set_only(const struct kt_strings *assignments, struct kt_strings *changed,
                    struct kt_error *error);

#endif
