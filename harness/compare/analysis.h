/* The working state of one side against the baseline, and the steps that fill in its result. */
#ifndef HARNESS_COMPARE_ANALYSIS_H
#define HARNESS_COMPARE_ANALYSIS_H

#include "harness/compare/reducer.h"

struct analysis {
    const struct comparison_settings *settings;
    struct reducer_rules rules;
    struct comparison_side *result;
    bool *shared_hosts;               /* by host number; NULL if the sides share none */
    struct measurement *measurements; /* one for each of the result's tests */
    size_t measurement_count;
    struct name_index differences; /* the keys of the result's */
    size_t varied_count;           /* how often an option has turned out to be the change */
};

/* analysis.c */

/* Compares the tests of result->runs, without verdicts yet. */
struct analysis analysis_run(struct comparison_side *result,
                             const struct comparison_settings *settings, struct stats_drift drift);
/* Leaves the result alone. */
void analysis_free(struct analysis *analysis);
void analysis_free_sides(struct comparison_side *sides, size_t count);
/* Whether the run is on a host that takes part. */
bool analysis_uses(const struct analysis *analysis, const struct side_run *run);
/* Copies its arguments. False if that key has been added before. */
bool analysis_add_difference(struct analysis *analysis, const char *key, const char *baseline_value,
                             const char *value, bool confounder);

/* matching.c */

/* Finds the test in a good run of each side, if both did the same work in it; otherwise it is left
 * out. Either of `tests` may be NULL. */
bool match_test(struct analysis *analysis, const struct side_test *tests[BOTH_SIDES],
                struct side_entry *models[BOTH_SIDES]);
/* Collects the samples of a matched test's metric, or leaves it out. Free both lists' items. */
bool match_metric(struct analysis *analysis, const struct side_test *tests[BOTH_SIDES],
                  const struct result_metric *metric, bool is_total_rate,
                  struct readings readings[BOTH_SIDES]);

/* systems.c: what differs between the two sides' systems, and the warnings that follow. */
void check_systems(struct analysis *analysis);
/* checks.c: warnings about how the runs were made. */
void check_runs(struct analysis *analysis);

/* verdicts.c: the means of sides that are reported together, and all their verdicts. */
void verdicts_give(struct analysis *analyses, size_t count);

/* grid_lines.c: compares the cells of comparison->grid, in the tests whose position is `chosen`. */
void grid_compare(struct comparison *comparison, const bool *chosen,
                  const struct comparison_settings *settings, struct stats_drift drift);

/* gate.c: judges comparison->leading. */
void gate_apply(struct comparison *comparison);

/* attribution.c: NULL unless enough of the plan has run. */
struct comparison_attribution *attribution_build(const struct plan *plan,
                                                 const struct analysis *analyses, size_t count,
                                                 struct comparison_warnings *warnings);
void attribution_free(struct comparison_attribution *attribution);

#endif
