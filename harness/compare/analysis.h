/* The working state of one side against the baseline, and the steps that fill in its result. */
#ifndef HARNESS_COMPARE_ANALYSIS_H
#define HARNESS_COMPARE_ANALYSIS_H

#include "harness/compare/reducer.h"

struct analysis {
    const struct comparison_settings *settings;
    struct reducer_rules rules;
    struct comparison_side *result;
    bool *shared_hosts;            /* by host number */
    struct name_index differences; /* the keys of the result's */
    bool warned_of_flags, warned_of_pooling[BOTH_SIDES];
};

/* One test on both sides. Fill in the analysis and the tests, of which one may be NULL. */
struct match {
    struct analysis *analysis;
    const struct side_test *tests[BOTH_SIDES];
    struct side_entry *models[BOTH_SIDES]; /* a good run of each side */
    bool varied;                           /* an option has turned out to be the change */
};

/* analysis.c */

/* Fills in sides of which only `runs` is set. They are reported, and so judged, together. */
void analysis_run(const struct comparison *comparison, struct comparison_side *sides, size_t count);
void analysis_free_sides(struct comparison_side *sides, size_t count);
/* Whether the run is on a host that takes part. */
bool analysis_uses(const struct analysis *analysis, const struct side_run *run);
/* Copies its strings. False if that key has been added before. */
bool analysis_add_difference(struct analysis *analysis, struct system_difference difference);
/* The side's row for the same test and metric as another side's row, or NULL. */
const struct comparison_test *analysis_find_row(const struct comparison_side *side,
                                                const struct comparison_test *like);

/* matching.c */

/* Finds the models, if both sides did the same work; otherwise the test is left out. */
bool match_test(struct match *match);
/* Collects the samples of a metric of the baseline's model, or leaves it out. The readings start
 * from {0}; free their items. */
bool match_metric(const struct match *match, const struct result_metric *metric,
                  struct readings readings[BOTH_SIDES]);

/* systems.c: what differs between the two sides' systems, and the warnings that follow. */
void check_systems(struct analysis *analysis);
/* checks.c: warnings about how the runs were made. */
void check_runs(struct analysis *analysis);

/* effect.c */

/* Effects that are tested together. Start from {0}, and free the items. */
struct effects {
    struct comparison_effect **items;
    size_t count;
};

/* The weighted sum of log speed-ups, of any tests and sides, allowing for what they share. */
struct stats_estimate effect_sum(const struct measurement_term *terms, size_t count);
/* The kind that is reported. */
enum estimate_kind effect_kind(const struct measurement *measurement);

/* Lets the tests of one side learn from each other: how many outliers are usual, and where
 * replicates are few, how large their variance is. */
void effect_share_evidence(const struct comparison_test *tests, size_t count);
/* The geometric mean of the measurements, without a verdict yet. Of none, all is NaN. */
struct comparison_effect effect_of(const struct measurement *const *measurements, size_t count);
/* Corrects their p-values by Holm's method, gives the verdicts, and frees the list. */
void effect_judge(struct effects *effects, double margin);

/* verdicts.c: the means of sides that are reported together, and all their verdicts. */
void verdicts_give(struct comparison_side *sides, size_t count, double margin);

/* grid_lines.c: compares the cells of comparison->grid, in the tests whose position is `chosen`. */
void grid_compare(struct comparison *comparison, const bool *chosen);

/* gate.c: judges comparison->leading. */
void gate_apply(struct comparison *comparison);

/* attribution.c: sets comparison->attribution, if enough of its plan has run. */
void attribution_build(struct comparison *comparison);
void attribution_free(struct comparison_attribution *attribution);

#endif
