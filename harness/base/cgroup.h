/* This process's control groups, of version 1 or 2. The root is "" but for a recorded tree. */
#ifndef HARNESS_BASE_CGROUP_H
#define HARNESS_BASE_CGROUP_H

#include <ktoll/text.h>

/* Adds the directories of the process's group and its ancestors, innermost first: those of the
 * version 1 controller, and those of version 2. They do not start with the root. In a container
 * most may not exist, and the top of the mount is the container's own group. */
void kt_cgroups(const char *root, const char *controller, struct kt_strings *directories);

/* The tightest limit on its memory, or NaN for none. */
double kt_memory_limit_bytes(const char *root);
/* That, or the machine's memory if it is less. */
double kt_memory_usable_bytes(const char *root);

#endif
