/* What the files of this directory share. */
#ifndef HARNESS_EXPERIMENT_PARTS_H
#define HARNESS_EXPERIMENT_PARTS_H

#include "experiment.h"
#include "trial.h"

/* One replicate of a test: a fresh process for each side, all with one seed. Fill in the first
 * group of members. */
struct round {
    struct experiment *experiment;
    struct experiment_test *test;
    unsigned number;
    uint64_t side_ns, slice_ns;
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

/* prepare.c. What needs the machines' records: checks the sides, and sizes the tests. */
int prepare_tests(struct experiment *experiment, struct kt_error *error);

/* schedule.c. Which side has that place in replicate `number`, counted from 1. */
size_t schedule_place(size_t side_count, size_t first_side, unsigned number, size_t place);
void schedule_tell(const struct experiment *experiment, const char *text);
/* Until no test is due. It fails only for a lost machine. */
int schedule_run_passes(struct experiment *experiment, struct kt_error *error);

/* selection.c. Narrows and sweeps the catalogue. */
int selection_apply(struct experiment *experiment, struct kt_error *error);

/* precision.c. Once nothing is due: plans another stage, and says whether it did. */
bool precision_plan_more(struct experiment *experiment);

/* resume.c. The settings that a result must repeat to be resumed. */
KT_ALLOCATES struct kt_json *resume_describe_design(struct experiment *experiment);
/* Refuses a system that is not as the run recorded it. */
int resume_check_system(const struct result_run *then, const struct kt_json *record,
                        struct kt_error *error);

/* guests.c */
int guests_make_machines(struct experiment *experiment, struct kt_error *error);
int guests_run_boots(struct experiment *experiment, struct kt_error *error);

/* sizing.c: each test's method and number of rounds. */
#define SIZING_SECONDS_OF_A_TEST 3.9 /* in all, for two sides, unless the design says how long */
void sizing_begin(struct experiment *experiment, struct experiment_test *test);
void sizing_begin_boot(struct experiment *experiment);
void sizing_after_round(struct experiment *experiment, struct experiment_test *test);

/* runs.c: the sides' results. */
int runs_begin(struct experiment *experiment, size_t side, struct kt_error *error);
/* Returns the system record, or NULL. The run keeps its first as its own. */
const struct kt_json *runs_describe_machine(struct experiment *experiment, size_t side,
                                            struct kt_error *error);
void runs_add_round(const struct round *round, double wall_seconds);
void runs_finish(struct experiment *experiment, bool complete);
/* Takes the test out of the experiment. Rounds that it finished stay. */
void runs_end_test(struct experiment *experiment, struct experiment_test *test,
                   enum result_status status, const char *reason);

/* tuning.c: sysctl: changes. */
/* Before any measuring: fails unless each side's can be made, and fills in its `tuned`. */
int tuning_try_sides(struct experiment *experiment, struct kt_error *error);
int tuning_take_turn(const struct round *round, struct kt_error *error);
int tuning_restore(const struct experiment *experiment, struct kt_error *error);

/* soundness.c. Refuses changes that would measure nothing, or the wrong thing. */
int soundness_check(struct experiment *experiment, struct kt_error *error);

/* environment.c. Refuses (KT_USAGE) a NAME=VALUE for glibc that the program would ignore. */
int environment_check(const char *assignment, const char *program, struct kt_error *error);

/* difference.c: whether the sides differ as meant. */
/* Ends a test that no change affects. Until it has had a round, what only its processes can refute
 * counts as an effect. */
void difference_judge_test(struct experiment *experiment, struct experiment_test *test);
void difference_warn_of_unaffected(struct experiment *experiment);

#endif
