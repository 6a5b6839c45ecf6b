/* What a test and its helper processes use. */
#ifndef HARNESS_RUNNER_RESOURCES_H
#define HARNESS_RUNNER_RESOURCES_H

#include <ktoll/runner.h>

enum runner_moment { RUNNER_BEFORE, RUNNER_AFTER };

struct kt_reading runner_read_resources(enum runner_moment moment);

/* The machine's count of page faults that were served with a transparent huge page. */
double runner_huge_faults(void);
/* Whether this process or a live helper has such a page now. */
bool runner_holds_huge_pages(void);

#endif
