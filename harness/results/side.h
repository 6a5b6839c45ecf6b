/* One arm of an experiment or a plan. */
#ifndef HARNESS_RESULTS_SIDE_H
#define HARNESS_RESULTS_SIDE_H

#include <ktoll/text.h>

struct side {
    char *label;
    struct kt_strings changes; /* as `ktoll ab` takes them: "seccomp", "boot:nopti" */
};

#endif
