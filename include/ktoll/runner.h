/* The runner as a library, for a family's commands that run tests under another tool's syntax.
 * Arguments are a test's options, as on its command line. */
#ifndef KTOLL_RUNNER_H
#define KTOLL_RUNNER_H

#include <ktoll/workload.h>

enum { KT_MAX_NOTES = 8 };

/* What the test and its helpers used. */
struct kt_resources {
    double user_ns, system_ns, voluntary_switches, involuntary_switches, minor_faults, major_faults;
};

/* What some processes have used since they began. Start from {0}. */
struct kt_reading {
    struct kt_resources counted;
    /* Live helpers' CPU time is exact only as a total. Timer ticks give its division. */
    double helper_cpu_ns, helper_ticks_ns, helper_user_ticks_ns;
};

/* Adds a live process, with the children that it has reaped. */
void kt_read_process(struct kt_reading *reading, int process);
struct kt_resources kt_resources_between(const struct kt_reading *before,
                                         const struct kt_reading *after);
/* A result's "usage", with the figures for one of that many operations. */
struct kt_json *kt_usage_record(const struct kt_resources *used, double ops);
/* An object for the calling thread: ssbd and stibp ("on" means mitigated), seccomp_filters, no_thp
 * and cpus. */
struct kt_json *kt_state_record(void);

/* Holds no pointer, so it may live in shared memory. */
struct kt_outcome {
    uint64_t ops, bytes, elapsed_ns, warmup_ops;
    double values[KT_MAX_METRICS]; /* by the descriptor's order, in its units; NaN if left out */
    struct kt_resources resources;
    struct kt_histogram latency;
    struct {
        char name[32], text[200];
    } notes[KT_MAX_NOTES];
    size_t note_count;
    char task_state[1024]; /* JSON */
};

/* One of this program's tests, or NULL. */
const struct kt_test *kt_test_find(const char *name);

/* All of `ktoll-FAMILY TEST ARGUMENTS`: prints the result and returns the exit code, or returns -1
 * for bad usage. */
int kt_test_main(const struct kt_test *test, const struct kt_strings *arguments,
                 struct kt_error *error);

/* Runs the body in a supervised child process, and returns its result and error. With
 * KT_USES_FILES among the flags, the body gets scratch space under the parent (NULL for the
 * default). After SIGINT, SIGTERM or SIGHUP it cleans up, and the caller dies of that signal.
 * SIGTSTP stops the body with the caller, and then fails it, since its times would be wrong. */
typedef int kt_supervised(void *argument, const char *directory, struct kt_error *error);
int kt_supervise(kt_supervised *body, void *argument, unsigned test_flags, const char *parent,
                 struct kt_error *error);

/* Measures a test, which need not be registered, in the calling process, and prints nothing. Call
 * it from a supervised body, any number of times. */
int kt_measure(const struct kt_test *test, const struct kt_strings *arguments,
               const char *directory, struct kt_outcome *outcome, struct kt_error *error);

#endif
