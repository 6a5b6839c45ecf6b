/* The suite's stand-ins for writing and syncing. Each hook is optional. */
#ifndef TESTS_WORKLOADS_DB_DISK_H
#define TESTS_WORKLOADS_DB_DISK_H

#include <stdbool.h>

enum disk_verdict { DISK_WRITES, DISK_LOSES, DISK_FAILS };

/* Both get the file's name. While on_sync is set, it takes the place of the real call. */
extern enum disk_verdict (*disk_on_write)(const char *name);
extern void (*disk_on_sync)(const char *name);

#endif
