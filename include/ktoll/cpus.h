/* The CPUs that this process may use. No fixed ceiling on their number. */
#ifndef KTOLL_CPUS_H
#define KTOLL_CPUS_H

#include <ktoll/memory.h>

/* CPU numbers. The caller frees ids. */
struct kt_cpus {
    unsigned *ids;
    size_t count;
};

/* The calling thread's affinity mask, ascending. */
int kt_cpus_allowed(struct kt_cpus *cpus, struct kt_error *error);
/* Confines the calling thread, and what it starts from now on. */
int kt_cpus_confine(const unsigned *ids, size_t count, struct kt_error *error);
/* Reads and writes the kernel's list syntax, "0-3,8". */
int kt_cpus_parse(const char *list, struct kt_cpus *cpus, struct kt_error *error);
KT_ALLOCATES char *kt_cpus_format(const struct kt_cpus *cpus);

/* The tightest cgroup (v1 or v2) quota on this process, in CPUs; 0 for none. The root is "" but
 * for a recorded tree. */
double kt_cpu_quota(const char *root);
/* The allowed CPUs, or the quota rounded up if that is less. At least 1. */
unsigned kt_cpus_available(void);

#endif
