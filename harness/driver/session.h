/* What `ktoll run` and `ktoll ab` share: their common options, the chosen tests, the CPUs, and the
 * watch over the machine while they measure. */
#ifndef HARNESS_DRIVER_SESSION_H
#define HARNESS_DRIVER_SESSION_H

#include "harness/host/host.h"
#include "job.h"

#include <ktoll/command.h>
#include <ktoll/random.h>

enum session_profile { SESSION_QUICK, SESSION_STANDARD, SESSION_FULL };

struct session_settings {
    unsigned profile; /* enum session_profile */
    char *output, *directory, *cpus, *placement;
    struct kt_strings set;
    uint64_t seed, timeout_ns;
    bool force, anonymous;
};

/* Over a struct session_settings, for KT_INCLUDE. */
extern const struct kt_option session_options[];

struct session {
    const struct session_settings *settings;
    struct catalogue catalogue;
    struct kt_strings common; /* options for every workload */
    uint64_t seed;
    struct kt_random random; /* for the schedule */
    struct host_sample beginning;
};

/* The operands are patterns. Confines this process to --cpus, and sweeps the scratch directory.
 * Free the session whether or not that succeeds. */
int session_open(struct session *session, const struct session_settings *settings,
                 const struct kt_invocation *call, struct kt_error *error);
void session_free(struct session *session);

const char *session_profile_name(const struct session *session);
/* The parent of all scratch space. */
const char *session_directory(const struct session *session);
/* The tests' indexes in a new random order, for the caller to free. */
KT_ALLOCATES size_t *session_shuffle(struct session *session);
/* Differs between tests and between rounds, and not with the choice of the other tests. */
uint64_t session_seed(const struct session *session, const struct job *job, unsigned round);
/* How long the watchdog waits for a step that is meant to measure for that long. */
uint64_t session_patience_ns(const struct session *session, const struct job *job, double seconds,
                             bool emulated);

#endif
