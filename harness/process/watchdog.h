/* A limit on waiting for another process. Time for which the harness itself was stopped is not that
 * process's fault, and hardly counts. After Ctrl-Z a test starts again, and so does the limit. */
#ifndef HARNESS_PROCESS_WATCHDOG_H
#define HARNESS_PROCESS_WATCHDOG_H

#include <stdint.h>

struct watchdog {
    uint64_t limit_ns, waited_ns, looked_ns;
    unsigned suspensions;
};

struct watchdog watchdog_start(uint64_t limit_ns);
/* Brings waited_ns up to date, and returns the time left. Call it at least once a second. */
uint64_t watchdog_left_ns(struct watchdog *watchdog);
/* Since the last look, that much was waited in one piece. */
void watchdog_count(struct watchdog *watchdog, uint64_t waited_ns);

#endif
