/* What a test and its helper processes use. */
#ifndef HARNESS_RUNNER_RESOURCES_H
#define HARNESS_RUNNER_RESOURCES_H

#include <ktoll/runner.h>

struct runner_reading {
    struct kt_resources counted;
    /* Live helpers' CPU time is exact only as a total. Timer ticks give its division. */
    double helper_cpu_ns, helper_ticks_ns, helper_user_ticks_ns;
};

enum runner_moment { RUNNER_BEFORE, RUNNER_AFTER };

struct runner_reading runner_read_resources(enum runner_moment moment);
struct kt_resources runner_resources_between(const struct runner_reading *before,
                                             const struct runner_reading *after);

/* The machine's count of page faults that were served with a transparent huge page. */
double runner_huge_faults(void);
/* Whether this process or a live helper has such a page now. */
bool runner_holds_huge_pages(void);

#endif
