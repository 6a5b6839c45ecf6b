/* An experiment: sides, each a set of changes on a machine, that take turns over some tests. With
 * one side it is a plain run. It prints nothing. */
#ifndef HARNESS_EXPERIMENT_EXPERIMENT_H
#define HARNESS_EXPERIMENT_EXPERIMENT_H

#include "commands.h"
#include "harness/machine/guest.h"
#include "harness/results/result.h"
#include "harness/results/side.h"
#include "job.h"
#include "privacy.h"

#include <ktoll/clock.h>
#include <ktoll/random.h>

enum { EXPERIMENT_FEWEST_PAIRS = 6 };

/* What to measure, and how much of it. Start from {0}. The experiment borrows all of it. */
struct experiment_design {
    struct kt_strings patterns; /* of tests; none for all */
    struct kt_strings settings; /* [TEST:]OPTION=VALUE */
    struct user_programs own;
    struct kt_strings tags; /* NAME=VALUE */
    char *sweep;            /* OPTION=VALUE,VALUE... */
    char *metric;           /* that every test must give; NULL for its headline */
    unsigned profile;       /* enum kt_profile */
    char *directory, *cpus, *placement;
    uint64_t seed;
    uint64_t cpu_count;  /* that tests are sized for; 0 for those available */
    uint64_t timeout_ns; /* 0 to follow the profile */
    bool anonymous;

    uint64_t rounds;    /* processes of each side and test; 0 to follow the budget */
    uint64_t budget_ns; /* measured for each test, over two sides; 0 for each test's own time */
    uint64_t slice_ns;  /* 0 to choose for each test */
    bool whole_runs;
    /* Above 0, tests get rounds or boots until their intervals' half-widths are this, in place of
     * the rounds and the budget. Without a time limit, it takes a few seconds for each test. */
    double precision;
    uint64_t time_limit_ns;
    bool explain; /* repeat each round under the sampler */

    /* Every side is in a guest if this says so, or names a kernel, or a side has boot: or kernel:.
     */
    bool in_guests;
    struct guest_settings guest;
    uint64_t boots;         /* of each side */
    unsigned earlier_boots; /* of a plan's, so that the sides go on swapping places */

    /* For `precision`: fills one for each test of the result so far, or NaN. */
    void (*find_half_widths)(const void *context, const struct kt_json *document, double *widths);
    /* Optional: whether to measure a test that the patterns chose. */
    bool (*includes)(const void *context, const char *id);
    const void *context;

    char *programs;                        /* where the families are; NULL for beside ktoll */
    struct machine *(*make_machine)(void); /* NULL for this machine */
};

struct experiment_side {
    const struct side *side;
    struct changes changes;
    struct kt_strings tuned; /* PATH=VALUE for each of its sysctl: changes that changes anything */
    struct machine *machine;
    struct job *jobs; /* one for each test */
    struct result_run *run;
};

/* How one test is measured, and how far it has got. */
struct experiment_test {
    const char *id;
    size_t index;          /* among the tests, and among each side's jobs and results */
    const struct job *job; /* the baseline's */
    bool is_command;
    bool sliced, ended; /* an ended one has failed, was skipped or is not affected */
    unsigned steps;     /* the slices that its fixed work comes in, or 0 */
    uint64_t slice_ns, side_ns;
    bool fitted;                     /* side_ns allows for what a round costs */
    unsigned planned_rounds, rounds; /* so far, and up to the end of this boot */
    unsigned rounds_of_a_boot, last_boot, lost_guests;
    size_t first_side;
    double measured_seconds, wall_seconds;
    double sampling_seconds;      /* for --explain, besides wall_seconds */
    struct kt_strings unaffected; /* why changes have no effect on it, though others have */
};

/* All optional. */
struct experiment_observer {
    void (*round_begins)(void *context, size_t test);
    /* Every test that was due has had a round; in guests, a boot is over. */
    void (*pass_ended)(void *context, bool is_last);
    /* A failure, or what a wrapper wrote. */
    void (*message)(void *context, const char *text);
    /* A guest was shut down. The failure is NULL unless the experiment stumbled over this one. */
    void (*guest_ended)(void *context, size_t side, const char *console,
                        const struct kt_error *failure);
    void *context;
};

struct experiment {
    const struct experiment_design *design;
    struct experiment_observer observer;
    const char *scratch; /* on this machine: the design's directory, or the usual one */
    struct catalogue catalogue;
    struct experiment_side *sides; /* the first is the baseline */
    struct result_run *runs;       /* one for each side, with the tests in the same order */
    size_t side_count;
    struct experiment_test *tests;
    size_t test_count;
    struct kt_strings without_metric; /* the chosen tests that are left out for that reason */
    unsigned finished_passes, stages;
    double earlier_seconds; /* spent before it was resumed */
    size_t failed_side;     /* the one that an error of guests, or the last failure, is about */

    bool in_guests;
    struct guests guests;
    unsigned boot, planned_boots, finished_boots, lost_boots; /* all 0 outside guests */
    uint64_t switch_ns;                                       /* from one guest to another */

    struct privacy privacy;
    struct kt_random random; /* for the schedule */
    struct host_sample beginning;
};

/* Whether these sides would be measured in guests. */
bool experiment_needs_guests(const struct experiment_design *design, const struct side *sides,
                             size_t side_count);
/* Checks all that can be known without measuring, and confines this process to the design's CPUs.
 * Free the experiment whether or not that succeeds. */
int experiment_prepare(struct experiment *experiment, const struct experiment_design *design,
                       const struct side *sides, size_t side_count, struct kt_error *error);
/* Takes over the rounds of an earlier result of the same experiment, or refuses (KT_USAGE) with
 * what differs. The set must outlive the experiment. */
int experiment_resume(struct experiment *experiment, struct result_set *earlier,
                      struct kt_error *error);
/* Returns early on an interruption (see signals.h). A test that fails ends only itself, and a guest
 * that dies only that boot, unless none can finish. */
int experiment_run(struct experiment *experiment, struct kt_error *error);
void experiment_free(struct experiment *experiment);

/* The result as it stands, for the caller to free. */
KT_ALLOCATES struct kt_json *experiment_document(struct experiment *experiment);
/* How many of the tests have that status. */
size_t experiment_count(const struct experiment *experiment, enum result_status status);

#endif
