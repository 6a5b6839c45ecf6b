/* A limit on waiting for another process. Time for which the harness itself was stopped, as by
 * Ctrl-Z, is not that process's fault, and hardly counts. */
#ifndef HARNESS_DRIVER_WATCHDOG_H
#define HARNESS_DRIVER_WATCHDOG_H

#include <stdint.h>

struct watchdog {
    uint64_t limit_ns, waited_ns, looked_ns;
};

struct watchdog watchdog_start(uint64_t limit_ns);
/* Brings waited_ns up to date, and returns the time left. Call it at least once a second. */
uint64_t watchdog_left_ns(struct watchdog *watchdog);

#endif
