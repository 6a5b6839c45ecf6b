#include "placement.h"

#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>

/* A core is known by the lowest CPU among its SMT siblings. */
static unsigned long core_of(unsigned cpu)
{
    char *siblings =
        kt_read_setting("/sys/devices/system/cpu/cpu%u/topology/thread_siblings_list", cpu);
    unsigned long core = siblings ? strtoul(siblings, NULL, 10) : cpu;
    free(siblings);
    return core;
}

/* One CPU of every core comes before any core's second one. The first core goes to the end of that
 * group, because it usually takes most interrupts. */
int runner_order_cpus(struct kt_cpus *order, struct kt_error *error)
{
    if (kt_cpus_allowed(order, error) < 0)
        return -1;
    unsigned long *cores = kt_allocate(order->count, sizeof *cores);
    size_t core_count = 0;
    for (size_t i = 0; i < order->count; i++) {
        unsigned cpu = order->ids[i];
        unsigned long core = core_of(cpu);
        size_t seen = 0;
        while (seen < core_count && cores[seen] != core)
            seen++;
        if (seen < core_count)
            continue;
        size_t place = core_count ? core_count - 1 : 0;
        memmove(order->ids + place + 1, order->ids + place, (i - place) * sizeof cpu);
        order->ids[place] = cpu;
        cores[core_count++] = core;
    }
    free(cores);
    return 0;
}

int runner_place(const struct kt_cpus *order, enum kt_placement placement, int position,
                 struct kt_error *error)
{
    if (placement == KT_FREE)
        return 0;
    if (placement == KT_SAME_CPU)
        return kt_cpus_confine(order->ids, 1, error);
    if (position == KT_UNPINNED)
        return kt_cpus_confine(order->ids, order->count, error);
    return kt_cpus_confine(&order->ids[(size_t)position % order->count], 1, error);
}
