/* The per-task settings that change what code costs, as the kernel reports them. */
#ifndef HARNESS_BASE_TASK_STATE_H
#define HARNESS_BASE_TASK_STATE_H

#include <ktoll/json.h>

/* prctl's speculation calls, as a seam: most virtual machines offer no control to test against.
 * Both return -1 and set errno on failure. */
struct kt_speculation {
    int (*get)(unsigned long control);
    int (*set)(unsigned long control, unsigned long value);
};
extern const struct kt_speculation kt_kernel_speculation;

/* Names an answer of `get` for store bypass or indirect branches. "on" means mitigated: "off", "on"
 * or "locked on" under per-task control, else "always off", "always on", "not affected" or
 * "unsupported". */
const char *kt_speculation_name(int answer);

/* An object for the calling thread: ssbd and stibp (names as above), seccomp_filters, no_thp, cpus.
 */
struct kt_json *kt_task_state(void);

#endif
