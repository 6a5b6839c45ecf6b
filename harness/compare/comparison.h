/* A comparison: every label of a result set against the baseline. harness/docs/statistics.md gives
 * the method.
 *
 * A comparison borrows from its set and its settings. Its strings, sentences included, hold
 * users' text: escape them. A number that is not known is NaN. */
#ifndef HARNESS_COMPARE_COMPARISON_H
#define HARNESS_COMPARE_COMPARISON_H

#include "harness/results/result.h"
#include "harness/stats/verdict.h"

#include <ktoll/options.h>

#define COMPARISON_CONTROL "kernel.control"

enum comparison_weights { COMPARISON_BY_TEST, COMPARISON_BY_METRIC };

struct comparison_settings {
    char *baseline;         /* NULL for the plan's, or else the first label */
    char *metric;           /* NULL for each test's headline */
    unsigned weights;       /* enum comparison_weights */
    double margin;          /* of equivalence, as a fraction */
    char *drift;            /* the allowance as typed; NULL for the default */
    char *fail_slower;      /* the loss as typed; NULL for no gate */
    struct kt_strings vary; /* defining options that differ on purpose */
};

/* Over a struct comparison_settings, for KT_INCLUDE. */
extern const struct kt_option comparison_options[];

/* From the smallest to the largest. A sample is one of an imported file's. */
enum comparison_replicate {
    COMPARISON_NO_REPLICATE,
    COMPARISON_SAMPLE,
    COMPARISON_PROCESS,
    COMPARISON_PAIR,
    COMPARISON_RUN,
    COMPARISON_BOOT,
    COMPARISON_HOST,
};

/* Above 1 when the label beats the baseline. `low` and `high` bound the 95% interval. */
struct comparison_ratio {
    double speedup, low, high;
};

struct comparison_effect {
    struct comparison_ratio ratio;         /* the answer */
    struct comparison_ratio robust, total; /* without and with stalls and outlying rounds */
    enum stats_lead lead;
    enum stats_verdict verdict;
    double p_value, corrected_p_value; /* the same, for the mean of all tests */
    enum comparison_replicate replicate;
    size_t baseline_count, count; /* of replicates */
    bool widened;                 /* by the allowance for drift */
    bool fails_gate;              /* confidently slower than --fail-slower allows */
    /* If inconclusive: a fresh experiment with 80% power to find a change of that fraction. */
    struct {
        unsigned count; /* a side; 0 for other verdicts */
        enum comparison_replicate replicate;
        double change;
    } needed;
    struct stats_finding finding; /* the answer's logarithm */
};

/* One metric of one test: the headline, unless the settings ask for others. */
struct comparison_test {
    const struct result_test *test;     /* in one of the baseline's runs: id, family, summary */
    const struct result_metric *metric; /* of that test: name, unit, direction */
    double baseline_value, value;       /* geometric means, whose ratio is the speed-up */
    struct comparison_effect effect;
    bool votes;       /* in the means: all but the control */
    size_t set_aside; /* outlying rounds, of both sides */
    double baseline_usage[RESULT_USAGE_COUNT], usage[RESULT_USAGE_COUNT]; /* per operation */
};

struct comparison_mean {
    const char *family; /* NULL for the mean of all tests */
    size_t votes;       /* with 0 there is no mean */
    struct comparison_effect effect;
};

struct comparison_omission {
    const char *id;
    char *reason; /* "failed in B: no space left" */
};

struct comparison_difference {
    char *key; /* "cpu.governor", "vulnerabilities.meltdown", "build.libc", "changes" */
    char *baseline_value, *value;
    bool confounder; /* it moves scores and is seldom the subject; a warning says so too */
};

/* One label against the baseline. */
struct comparison_label {
    const char *label;
    char *sentence; /* the result, to quote */
    char *method;   /* a sentence or two on what the intervals rest on */
    struct comparison_mean geomean;
    struct comparison_mean *families; /* in order of appearance */
    size_t family_count;
    struct comparison_test *tests; /* in the order of the set's test_ids */
    size_t test_count;
    size_t verdict_counts[STATS_VERDICT_COUNT];
    struct comparison_omission *left_out;
    size_t left_out_count;
    size_t left_out_unnamed; /* tests that the label lacks, beyond the first 200 */
    struct comparison_difference *differences;
    size_t difference_count;
    struct kt_strings warnings; /* about this comparison: show them */
    struct kt_strings noise;    /* what the runs themselves warned of */
    size_t host_count;          /* compared within; 0 if the sides share none */
    bool emulated, exploratory;
};

/* A fraction of the total cost. It may be negative or pass 1. */
struct comparison_share {
    double share, low, high;
};

struct comparison_split {
    const char *id;                  /* NULL for the geometric mean */
    const char *metric;              /* likewise */
    struct comparison_ratio total;   /* of all-off */
    struct comparison_share *shares; /* one for each mitigation; NULL unless total excludes 1 */
    struct comparison_share remainder;
};

/* For an `attribute` plan. It covers the tests that every variant has. */
struct comparison_attribution {
    const struct plan_side **mitigations;
    size_t mitigation_count;
    struct comparison_split overall;
    struct comparison_split *tests;
    size_t test_count;
};

struct comparison {
    const struct result_set *set; /* has the raw samples and the system records */
    const char *baseline;
    const char *metric; /* that the settings chose, or NULL */
    enum comparison_weights weights;
    double margin, fail_slower;      /* fractions; the second is NaN without a gate */
    struct comparison_label *labels; /* all but the baseline: none for a set with one label */
    size_t label_count;
    struct comparison_attribution *attribution; /* or NULL */
    struct kt_strings warnings;                 /* about the whole, the set's notes included */
    bool emulated, exploratory;                 /* if any run is */
    bool fails_gate;
};

/* Refuses (KT_USAGE) settings that no results could satisfy: call it before a long experiment. */
int comparison_check_settings(const struct comparison_settings *settings, struct kt_error *error);
/* Errors are KT_USAGE. Free the comparison whether or not it succeeds. */
int comparison_build(struct comparison *comparison, const struct result_set *set,
                     const struct comparison_settings *settings, struct kt_error *error);
void comparison_free(struct comparison *comparison);

#endif
