/* The kernel's counters of what disturbs a run, read at its two ends. */
#include "harness/base/cgroup.h"
#include "host.h"
#include "parts.h"
#include "tree.h"

#include <ktoll/clock.h>
#include <math.h>
#include <string.h>

static void add_to(double *sum, double value)
{
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

/* Steal is the eighth column. The later ones count guests' time a second time. */
static void add_ticks(struct host_sample *sample, const char *table, unsigned cpu)
{
    char name[32];
    snprintf(name, sizeof name, "cpu%u", cpu);
    KT_SCOPED_MEMORY char *columns = host_field(table, name);
    char *next = columns;
    for (int column = 1; next && column <= 8; column++) {
        double ticks = strtod(next, &next);
        add_to(&sample->total_ticks, ticks);
        if (column == 8)
            add_to(&sample->steal_ticks, ticks);
    }
}

static double stall_us(const char *root, const char *path)
{
    KT_SCOPED_MEMORY char *lines = host_read(root, path);
    const char *total = lines ? strstr(lines, "total=") : NULL; /* "some" comes before "full" */
    return host_field_number(total, "total");
}

/* Only a group with a quota counts, and that may be any ancestor. */
static double throttled_us(const char *root)
{
    KT_SCOPED(kt_strings_free) struct kt_strings groups = {0};
    kt_cgroups(root, "cpu", &groups);
    double longest_us = NAN;
    for (size_t i = 0; i < groups.count; i++) {
        KT_SCOPED_MEMORY char *path = kt_format("%s/cpu.stat", groups.items[i]);
        KT_SCOPED_MEMORY char *counters = host_read(root, path);
        longest_us = fmax(longest_us, host_field_number(counters, "throttled_usec"));
        longest_us = fmax(longest_us, host_field_number(counters, "throttled_time") / 1000);
    }
    return longest_us;
}

struct host_sample host_sample_now(const char *root)
{
    root = root ? root : "";
    KT_SCOPED_MEMORY char *paging = host_read(root, "/proc/vmstat");
    struct host_sample sample = {
        .time_ns = kt_now_ns(),
        .total_ticks = NAN,
        .steal_ticks = NAN,
        .cpu_stall_us = stall_us(root, "/proc/pressure/cpu"),
        .memory_stall_us = stall_us(root, "/proc/pressure/memory"),
        .io_stall_us = stall_us(root, "/proc/pressure/io"),
        .throttled_us = throttled_us(root),
        .swapped_pages = host_field_number(paging, "pswpin") + host_field_number(paging, "pswpout"),
        .thermal_events = NAN,
    };
    KT_SCOPED_MEMORY char *table = host_read(root, "/proc/stat");
    struct kt_cpus cpus = host_allowed_cpus(root);
    for (size_t i = 0; i < cpus.count; i++) {
        add_ticks(&sample, table, cpus.ids[i]);
        KT_SCOPED_MEMORY char *path = kt_format(
            HOST_CPU_DIRECTORY "/cpu%u/thermal_throttle/core_throttle_count", cpus.ids[i]);
        add_to(&sample.thermal_events, host_read_number(root, path));
    }
    free(cpus.ids);
    return sample;
}

static double share(double part, double whole)
{
    return part >= 0 && whole > 0 ? round(fmin(part / whole, 1) * 1e4) / 1e4 : NAN;
}

struct kt_json *host_conditions(const struct host_sample *begin, const struct host_sample *end)
{
    double elapsed_us = (double)(end->time_ns - begin->time_ns) / 1000;
    struct kt_json *conditions = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(conditions, "seconds", round(elapsed_us / 1000) / 1000);
    kt_json_put_number(
        conditions, "steal",
        share(end->steal_ticks - begin->steal_ticks, end->total_ticks - begin->total_ticks));
    struct kt_json *pressure = kt_json_put_object(conditions, "pressure");
    kt_json_put_number(pressure, "cpu", share(end->cpu_stall_us - begin->cpu_stall_us, elapsed_us));
    kt_json_put_number(pressure, "memory",
                       share(end->memory_stall_us - begin->memory_stall_us, elapsed_us));
    kt_json_put_number(pressure, "io", share(end->io_stall_us - begin->io_stall_us, elapsed_us));
    kt_json_put_number(conditions, "throttled",
                       share(end->throttled_us - begin->throttled_us, elapsed_us));
    kt_json_put_number(conditions, "swapped_pages", end->swapped_pages - begin->swapped_pages);
    kt_json_put_number(conditions, "thermal_events", end->thermal_events - begin->thermal_events);
    return conditions;
}
