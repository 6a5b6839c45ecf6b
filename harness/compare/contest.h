/* The working state of one label against the baseline, and the steps that fill in its result. */
#ifndef HARNESS_COMPARE_CONTEST_H
#define HARNESS_COMPARE_CONTEST_H

#include "harness/compare/measurement.h"

struct contest {
    const struct comparison_settings *settings;
    const struct pool_side *sides[SIDE_COUNT];
    struct measurement_rules rules;
    bool *shared_hosts; /* by host number; NULL if the sides share none */
    struct comparison_label *result;
    struct measurement *measurements; /* one for each of the result's tests */
    size_t measurement_count;
    struct name_index varied_options; /* those already reported as the change */
};

/* contest.c. Fill in the settings, the sides, the rules' allowances and the result first. */
void contest_run(struct contest *contest, size_t host_limit);
/* Leaves the result alone. */
void contest_free(struct contest *contest);

/* admission.c */

/* Whether the run is on a host that takes part. */
bool contest_uses(const struct contest *contest, const struct pool_run *run);
/* Takes over the reason. */
void contest_leave_out(struct contest *contest, const char *id, char *reason);
/* Copies its arguments. */
void contest_add_difference(struct contest *contest, const char *key, const char *baseline_value,
                            const char *value, bool confounder);
/* The test in the baseline's first good run, if both sides did the same work in it; otherwise NULL,
 * and it is left out. Either of `tests` may be NULL. */
const struct result_test *contest_admit_test(struct contest *contest,
                                             const struct pool_test *tests[SIDE_COUNT]);
/* Collects the samples of an admitted test's metric, or leaves it out. Free both lists' items. */
bool contest_admit_metric(struct contest *contest, const struct pool_test *tests[SIDE_COUNT],
                          const struct result_metric *metric, struct readings readings[SIDE_COUNT]);

/* means.c: the tests' verdicts, the family means and the geometric mean. */
void contest_judge(struct contest *contest);
/* systems.c: what differs between the two sides' systems, and the warnings that follow. */
void contest_compare_systems(struct contest *contest);
/* cautions.c: the other warnings. */
void contest_add_cautions(struct contest *contest);
/* sentence.c: the sentence and the method. */
void contest_summarize(struct contest *contest);

/* attribution.c: NULL unless the plan is one of attribution and enough of it has run. */
struct comparison_attribution *attribution_build(const struct plan *plan,
                                                 const struct contest *contests, size_t count,
                                                 struct kt_strings *warnings);
void attribution_free(struct comparison_attribution *attribution);

#endif
