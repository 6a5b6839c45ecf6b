/* Progress on standard error: one redrawn line with the time left on a terminal, else a plain line
 * for each step. Nothing is printed while a test runs. */
#ifndef HARNESS_DRIVER_PROGRESS_H
#define HARNESS_DRIVER_PROGRESS_H

#include <ktoll/text.h>

struct progress {
    struct progress_test {
        unsigned done, planned;
        double seconds; /* that its steps have taken */
    } * tests;
    size_t test_count;
    const char *step_name; /* "round", "pair" */
    uint64_t step_start_ns;
};

void progress_start(struct progress *progress, size_t test_count, const char *step_name);
void progress_begin_step(struct progress *progress, size_t test, const char *id);
/* A notable outcome, such as a failure, stays on a terminal too. */
void progress_end_step(struct progress *progress, size_t test, const char *id, const char *outcome,
                       bool notable);
/* Shows another program's messages. */
void progress_pass_on(const char *messages);
void progress_finish(struct progress *progress);

#endif
