/* What the files of this directory share. */
#ifndef HARNESS_EXPERIMENT_PARTS_H
#define HARNESS_EXPERIMENT_PARTS_H

#include "experiment.h"
#include "trial.h"

/* One replicate of a test: a fresh process for each side, all with one seed. Fill in the first
 * group of members. */
struct round {
    struct experiment *experiment;
    size_t test;
    unsigned number;
    bool sampled; /* a repetition, which gives no score */

    struct trial *trials;
    size_t turn; /* the side that has it, and so the one that a failure came from */
};

/* round.c. Leaves finished trials, or fails as a trial does. */
int round_run(struct round *round, struct kt_error *error);
void round_free(struct round *round);

/* sampling.c. For --explain, gives the trials of a finished round their `sampled`. It fails as the
 * round does. */
int sampling_repeat_round(struct round *round, double wall_seconds, struct kt_error *error);
/* In a repetition, only the side that has the turn is sampled. */
int sampling_pass_turn(struct round *round, size_t side, struct kt_error *error);

/* sizing.c: each test's method and number of rounds. */
void sizing_begin(struct experiment *experiment, size_t index);
void sizing_after_round(struct experiment *experiment, size_t index);
uint64_t sizing_command_timeout_ns(const struct experiment_test *test);
void sizing_plan_user_programs(const struct experiment *experiment, size_t index,
                               struct trial_plan *plan);

/* runs.c: the sides' results. */
void runs_begin(struct experiment *experiment, size_t side);
int runs_describe_machine(struct experiment *experiment, size_t side, struct kt_error *error);
void runs_add_round(const struct round *round, double wall_seconds);
/* Takes the test out of the experiment. Rounds that it finished stay. */
void runs_end_test(struct experiment *experiment, size_t index, enum result_status status,
                   const char *reason);

/* soundness.c. Refuses changes that would measure nothing, or the wrong thing. */
int soundness_check(struct experiment *experiment, struct kt_error *error);

/* difference.c: whether the sides differ as meant. */
/* Ends a test that no change affects. Until it has had a round, what only its processes can refute
 * counts as an effect. */
void difference_judge_test(struct experiment *experiment, size_t index);
void difference_warn_of_unaffected(struct experiment *experiment);

#endif
