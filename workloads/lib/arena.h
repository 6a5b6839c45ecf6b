#ifndef WORKLOADS_LIB_ARENA_H
#define WORKLOADS_LIB_ARENA_H

#include <ktoll/error.h>

/* For the prepare of a test that allocates in its timed loop. glibc reserves 64 MiB of address
 * space for a thread's heap. Where a limit refuses that, it silently makes system calls for every
 * allocation, which is other work: this skips then. */
int kt_need_arena(struct kt_error *error);

#endif
