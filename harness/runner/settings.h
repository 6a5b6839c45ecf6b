/* A test's settings: the runner's options and its own, resolved from profile and command line. */
#ifndef HARNESS_RUNNER_SETTINGS_H
#define HARNESS_RUNNER_SETTINGS_H

#include <ktoll/runner.h>

/* Holds pointers into itself: do not copy. */
struct runner_settings {
    const struct kt_test *test;
    struct kt_test configured; /* what `test` points to, if it has a configure function */
    struct kt_options options;
    void *state;
    size_t own_count;    /* the first so many options are the test's own */
    size_t stored_count; /* the first so many options belong in a result */

    uint64_t threads, time_ns, warmup_ns, seed, cpu_count;
    unsigned placement, profile;
    char *directory;
    bool json, slices, windows, describe;
};

/* Free the settings even after a failure. */
int runner_settings_parse(struct runner_settings *settings, const struct kt_test *test,
                          const struct kt_strings *arguments, struct kt_error *error);
void runner_settings_free(struct runner_settings *settings);

/* The steps in which its fixed work can take turns, or 0. */
unsigned runner_steps(const struct runner_settings *settings);

/* Adds "options" and "defining" to a result. */
void runner_settings_record(const struct runner_settings *settings, struct kt_json *result);

#endif
