#include "event_meter.h"

#include <sys/resource.h>

static struct kernel_events thread_events(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (struct kernel_events){.switches = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw),
                                  .faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt)};
}

void kernel_meter_start(struct kernel_meter *meter)
{
    if (!meter->running)
        meter->at_start = thread_events();
    meter->running = true;
}

void kernel_meter_stop(struct kernel_meter *meter)
{
    if (!meter->running)
        return;
    struct kernel_events now = thread_events();
    meter->total.switches += now.switches - meter->at_start.switches;
    meter->total.faults += now.faults - meter->at_start.faults;
    meter->running = false;
}
