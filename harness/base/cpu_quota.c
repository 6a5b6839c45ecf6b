/* The cgroup CPU quota. */
#include <ktoll/cpus.h>

#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>

static double tighter(double left, double right)
{
    return left > 0 && (right <= 0 || left < right) ? left : right;
}

static double quota_of(const char *directory)
{
    /* Version 2 has "QUOTA PERIOD" or "max PERIOD"; version 1 has two files, and -1 for none. */
    char *quota = kt_read_setting("%s/cpu.max", directory), *period = NULL;
    if (quota) {
        period = kt_copy(quota + strcspn(quota, " "));
    } else {
        quota = kt_read_setting("%s/cpu.cfs_quota_us", directory);
        period = kt_read_setting("%s/cpu.cfs_period_us", directory);
    }
    double quota_us = quota ? strtod(quota, NULL) : 0;
    double period_us = period ? strtod(period, NULL) : 0;
    free(quota);
    free(period);
    return quota_us > 0 && period_us > 0 ? quota_us / period_us : 0;
}

/* Any ancestor may set the limit. In a container the group's path may not exist at all, and the
 * top of the mount is the container's own group. */
static double quota_along(const char *root, const char *mount, const char *group)
{
    char *path = kt_format("%s/sys/fs/cgroup%s%s", root, mount, group);
    char *below_mount = path + strlen(path) - strlen(group);
    double quota = quota_of(path);
    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = '\0';
        quota = tighter(quota, quota_of(path));
    }
    free(path);
    return quota;
}

double kt_cpu_quota(const char *root)
{
    struct kt_strings lines = {0};
    char *groups = kt_read_setting("%s/proc/self/cgroup", root);
    double quota = 0;
    kt_strings_split(&lines, groups ? groups : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *controllers = strchr(lines.items[i], ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        struct kt_strings names = {0};
        kt_strings_split(&names, controllers, ",");
        if (!names.count || kt_strings_contain(&names, "cpu")) {
            char *mount = kt_format("%s%s", names.count ? "/" : "", controllers);
            quota = tighter(quota, quota_along(root, mount, group));
            free(mount);
        }
        kt_strings_free(&names);
    }
    kt_strings_free(&lines);
    free(groups);
    return quota;
}
