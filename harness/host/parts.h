/* The parts of the system record. Each adds its members; the root is "" for this machine. */
#ifndef HARNESS_HOST_PARTS_H
#define HARNESS_HOST_PARTS_H

#include "names.h"

#include <ktoll/cpus.h>
#include <ktoll/json.h>

/* architecture, virtualization, container, emulated, fsgsbase and page_table_isolation. */
void host_add_platform(struct kt_json *record, const char *root, const char *cpuinfo);
void host_add_cpu(struct kt_json *record, const char *root, const char *cpuinfo);
void host_add_config(struct kt_json *kernel, const char *root, const char *release);
void host_add_settings(struct kt_json *record, const char *root, const char *scratch);
void host_add_scratch(struct kt_json *record, const char *root, const char *directory,
                      const struct host_names *names, bool anonymous);

/* The CPUs that this process may use; none if that is unknown. The caller frees ids. */
struct kt_cpus host_allowed_cpus(const char *root);

#endif
