/* Counts what the kernel did to one thread while it was inside windows, so that a test can report
 * the switches or faults that really happened. Start from {0}; use from that thread only. */
#ifndef KERNEL_EVENT_METER_H
#define KERNEL_EVENT_METER_H

#include <stdbool.h>
#include <stdint.h>

struct kernel_events {
    uint64_t switches, faults;
};

struct kernel_meter {
    bool running;
    struct kernel_events at_start, total;
};

/* Each does nothing if the meter is already in that state. */
void kernel_meter_start(struct kernel_meter *meter);
void kernel_meter_stop(struct kernel_meter *meter);

#endif
