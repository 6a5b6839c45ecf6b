#include "cgroup.h"

#include <ktoll/cpus.h>
#include <ktoll/file.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The directory of a version 1 controller. Its name need not be the one that the kernel lists: EL7
 * lists cpuacct,cpu and mounts cpu,cpuacct. */
static char *hierarchy_of(const char *root, const char *controller)
{
    KT_SCOPED(kt_strings_free) struct kt_strings entries = {0};
    struct kt_error ignored;
    char *top = kt_format("%s/sys/fs/cgroup", root), *found = NULL;
    kt_list_directory(top, &entries, &ignored);
    for (size_t i = 0; !found && i < entries.count; i++) {
        KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
        kt_strings_split(&names, entries.items[i], ",");
        found = kt_strings_contain(&names, controller) ? kt_copy(entries.items[i]) : NULL;
    }
    free(top);
    return found;
}

void kt_cgroups(const char *root, const char *controller, struct kt_strings *directories)
{
    KT_SCOPED_MEMORY char *memberships = kt_read_setting("%s/proc/self/cgroup", root);
    char *rest = memberships;
    for (char *path; (path = strsep(&rest, "\n"));) {
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path)
            continue;
        KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
        kt_strings_split(&names, controllers, ",");
        KT_SCOPED_MEMORY char *hierarchy = names.count ? NULL : kt_copy("");
        if (kt_strings_contain(&names, controller))
            hierarchy = hierarchy_of(root, controller);
        for (char *end = strchr(path, 0); hierarchy && end; end = strrchr(path, '/')) {
            *end = '\0';
            kt_strings_printf(directories, "/sys/fs/cgroup/%s%s", hierarchy, path);
        }
    }
}

/* The number that is that word of a group's file. NaN for "max" and -1, which both mean no limit.
 */
static double limit_in(const char *root, const char *group, const char *file, size_t word)
{
    KT_SCOPED(kt_strings_free) struct kt_strings words = {0};
    KT_SCOPED_MEMORY char *text = kt_read_setting("%s%s/%s", root, group, file);
    kt_strings_split(&words, text ? text : "", " ");
    double limit = word < words.count ? strtod(words.items[word], NULL) : 0;
    return limit > 0 ? limit : NAN;
}

double kt_cpu_quota(const char *root)
{
    KT_SCOPED(kt_strings_free) struct kt_strings groups = {0};
    double quota = NAN;
    kt_cgroups(root, "cpu", &groups);
    for (size_t i = 0; i < groups.count; i++) {
        const char *group = groups.items[i];
        quota =
            fmin(quota, limit_in(root, group, "cpu.max", 0) / limit_in(root, group, "cpu.max", 1));
        quota = fmin(quota, limit_in(root, group, "cpu.cfs_quota_us", 0) /
                                limit_in(root, group, "cpu.cfs_period_us", 0));
    }
    return isnan(quota) ? 0 : quota;
}

double kt_memory_limit_bytes(const char *root)
{
    static const char *const files[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    KT_SCOPED(kt_strings_free) struct kt_strings groups = {0};
    double limit = NAN;
    kt_cgroups(root, "memory", &groups);
    for (size_t i = 0; i < groups.count; i++)
        for (size_t k = 0; k < KT_LENGTH(files); k++)
            limit = fmin(limit, limit_in(root, groups.items[i], files[k], 0));
    return limit < 0x1p60 ? limit : NAN; /* version 1 spells "none" as nearly 2^63 */
}

double kt_memory_usable_bytes(const char *root)
{
    return fmin((double)sysconf(_SC_PHYS_PAGES) * getpagesize(), kt_memory_limit_bytes(root));
}
