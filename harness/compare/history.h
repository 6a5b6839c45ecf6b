/* Runs in order of time: where each test and their mean stepped. harness/docs/history.md gives the
 * method. A history borrows from its set. Its strings hold users' text: escape them. */
#ifndef HARNESS_COMPARE_HISTORY_H
#define HARNESS_COMPARE_HISTORY_H

#include "harness/compare/comparison.h"
#include "harness/results/system_diff.h"
#include "harness/stats/steps.h"

#define HISTORY_MEAN "geomean"

/* Runs of hosts or labels that alternate are followed apart. Most histories have one track. */
struct history_track {
    char *name;   /* "" for the only one */
    size_t *runs; /* positions in the set */
    size_t run_count;
    bool is_gated; /* there is a gate, and the track has not ended */
};

/* One test at one kind of work, or the mean of a track's tests. */
struct history_series {
    const char *id;         /* the test's, or HISTORY_MEAN */
    size_t track, position; /* the second among the set's test_ids; a mean's comes after them */
    const struct result_test *test;     /* in its last run; NULL for the mean */
    const struct result_metric *metric; /* of that test */
    char *work;                         /* see result_describe_work */
    size_t *runs;
    double *values; /* logarithms of speed: higher is faster */
    size_t count;
    double offset;  /* a test's last value less the mean then; NaN before it is in a mean */
    bool is_missed; /* the gate needs a score of this work in the newest run, and finds none */
    struct stats_steps steps;
};

struct history_step {
    const struct history_series *series;
    const struct stats_stretch *stretch; /* that it leads to */
    size_t run;                          /* the first after it */
    struct comparison_ratio ratio;
};

/* Steps that may have happened together. The cause lies after `before`, and not after `after`. */
struct history_event {
    size_t track, run, before, after;
    struct history_step *steps; /* the clearest first, and the mean last */
    size_t step_count;
    struct system_diff differences; /* between those two runs; a tag's key is "tags.NAME" */
};

/* The newest run against the stretch since the last step. */
struct history_check {
    const char *id;
    size_t track;
    struct comparison_ratio ratio; /* NaN where the run has no score at the stretch's work */
    enum comparison_gate status;
};

struct history {
    const struct result_set *set;
    struct history_track *tracks;
    size_t track_count;
    struct history_series *series; /* the means last */
    size_t series_count;
    struct history_event *events; /* in order of time */
    size_t event_count, step_count;
    size_t set_aside_count; /* of tests' scores */
    struct kt_strings warnings;

    struct {
        double limit; /* a fraction; NaN without --fail-slower */
        enum comparison_gate status;
        struct history_check *checks;
        size_t check_count;
        const struct history_check *least_certain; /* whose interval allows the largest loss */
    } gate;
};

/* The set's runs are in order of time. Of the settings, those that choose tests and the metric
 * count, and the gate's limit. Errors are KT_USAGE; free the history in any case. */
int history_build(struct history *history, const struct result_set *set,
                  const struct comparison_settings *settings, struct kt_error *error);
void history_free(struct history *history);

/* The run that many before the track's newest, or else its first. */
static inline size_t history_newest(const struct history_track *track, size_t back)
{
    return track->runs[back < track->run_count ? track->run_count - 1 - back : 0];
}

/* The parts of history_build. */
void history_gather(struct history *history, const struct comparison_settings *settings);
void history_apply_gate(struct history *history);

#endif
