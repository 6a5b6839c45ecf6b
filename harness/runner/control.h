/* What a test's processes share with each other and with their supervisor. */
#ifndef HARNESS_RUNNER_CONTROL_H
#define HARNESS_RUNNER_CONTROL_H

#include <ktoll/runner.h>
#include <stdatomic.h>
#include <sys/types.h>

enum { RUNNER_MAX_PROCESSES = 16384 };

struct runner_control {
    atomic_bool stopping;
    atomic_bool verified;     /* helpers may now fail, as their clients go away */
    atomic_bool cause_taken;  /* the first failure is the cause; later ones are its effects */
    atomic_bool cause_stored; /* `cause` may be read */
    atomic_bool returned;     /* the supervised body came to its end */
    atomic_bool serving;      /* "ready" has been said, so the test cannot start again */
    atomic_bool in_slice;
    atomic_bool suspending; /* no slice may begin */
    int result;
    struct kt_error cause;
    pid_t supervisor;
    _Atomic pid_t guarded_group; /* see kt_guard_group */
    atomic_uint process_count;
    _Atomic pid_t processes[RUNNER_MAX_PROCESSES]; /* live helpers; 0 once reaped */
};

/* Shared memory under kt_supervise, else private. Never NULL. */
extern struct runner_control *runner_control;

/* Records the failure if it is the first, and tells everything to stop. Returns -1. */
int runner_fail(const struct kt_error *error);

/* Fills the error with why the test is stopping. Returns -1. */
int runner_cause(struct kt_error *error);

/* kt_supervise for a body that can run again, as it does after Ctrl-Z has spoilt its times. */
int runner_supervise_repeatable(kt_supervised *body, void *argument, unsigned test_flags,
                                const char *parent, struct kt_error *error);

/* A client fails when its server crashes: names the crash in the recorded cause. */
void runner_blame_crashed_helper(void);

#endif
