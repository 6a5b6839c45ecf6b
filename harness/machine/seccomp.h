/* The sandbox of the `seccomp` change. */
#ifndef HARNESS_MACHINE_SECCOMP_H
#define HARNESS_MACHINE_SECCOMP_H

#include <ktoll/error.h>

/* Filters the calling thread and all that it starts, for good. KT_SKIPPED where it cannot. */
int seccomp_install(struct kt_error *error);

#endif
