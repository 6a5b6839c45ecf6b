/* A comparison: every side of a result set against the baseline. harness/docs/statistics.md gives
 * the method. It holds figures and codes; harness/report/ has the words.
 *
 * A comparison borrows from its set and its settings. Its strings hold users' text: escape them. A
 * number that is not known is NaN. */
#ifndef HARNESS_COMPARE_COMPARISON_H
#define HARNESS_COMPARE_COMPARISON_H

#include "harness/compare/grid.h"
#include "harness/compare/warning.h"
#include "harness/results/system_diff.h"
#include "harness/stats/drift.h"
#include "harness/stats/verdict.h"

#include <ktoll/options.h>

#define COMPARISON_CONTROL "kernel.control"

/* Indexes of the arrays of two. */
enum { BASELINE_SIDE, OTHER_SIDE, BOTH_SIDES };

enum comparison_weights { COMPARISON_BY_TEST, COMPARISON_BY_METRIC };

struct comparison_settings {
    char *baseline;                  /* NULL for the plan's, or else the first label */
    char *title;                     /* NULL for none */
    char *metric;                    /* NULL for each test's headline */
    unsigned weights;                /* enum comparison_weights */
    double margin;                   /* of equivalence, as a fraction */
    char *drift;                     /* the allowance as typed; NULL for the default */
    char *fail_slower;               /* the loss as typed; NULL for no gate */
    struct kt_strings vary;          /* defining options that differ on purpose */
    struct kt_strings only, exclude; /* patterns of tests */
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

/* What an interval rests on. */
struct comparison_design {
    enum comparison_replicate replicate;
    size_t counts[BOTH_SIDES];
    size_t host_count; /* that gave scores; in a mean, the most of any test */
    bool paired;       /* each replicate holds both sides */
    bool widened;      /* by the allowance for drift */
    bool moderated;    /* its variance borrows from the other tests' */
};

/* Above 1 when the side beats the baseline. `low` and `high` bound the 95% interval. */
struct comparison_ratio {
    double speedup, low, high;
};

/* The values are the exit codes. */
enum comparison_gate { COMPARISON_PASSED = 0, COMPARISON_FAILED = 1, COMPARISON_UNDECIDED = 3 };

struct comparison_effect {
    struct comparison_ratio ratio;         /* the answer */
    struct comparison_ratio robust, total; /* without and with stalls and outliers */
    enum stats_choice choice;
    enum stats_verdict verdict;
    double p_value, corrected_p_value;
    struct comparison_design design;
    enum comparison_gate gate;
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
    const struct result_metric *metric; /* name, unit, direction */
    const struct side_test *runs[BOTH_SIDES];
    double baseline_value, value; /* geometric means, whose ratio is the speed-up */
    double added_ns;              /* to one operation, as one thread sees it */
    struct comparison_effect effect;
    bool in_mean;     /* all but the control */
    size_t set_aside; /* outlying rounds or runs of both sides, or pairs that hold a stall */
    struct explanation *explanation; /* or NULL; see explanation.h */
    struct measurement *measurement; /* see reducer.h */
};

struct comparison_mean {
    const char *family; /* NULL for the mean of all tests */
    size_t test_count;  /* with 0 there is no mean */
    struct comparison_effect effect;
};

/* One side against the baseline. */
struct comparison_side {
    const char *label, *baseline;
    const struct side_runs *runs[BOTH_SIDES];
    struct comparison_mean geomean;
    struct comparison_mean
        common; /* of the tests that all sides of its baseline have: rank sides by this */
    struct comparison_mean *families; /* in order of appearance */
    size_t family_count;
    struct comparison_test *tests; /* in the order of the set's test_ids */
    size_t test_count;
    size_t verdict_counts[STATS_VERDICT_COUNT];
    struct comparison_warnings left_out; /* each names its test */
    size_t left_out_unnamed;             /* tests that the side lacks, beyond the first 200 */
    struct system_diff differences;      /* of their systems, and of the options that they vary */
    size_t folded_count;
    struct comparison_warnings warnings;
    struct kt_warnings run_warnings; /* that the runs of both sides stored */
    size_t host_count;               /* compared within; 0 if the sides share none */
    bool emulated, exploratory;
};

/* A fraction of the total cost. It may be negative or pass 1. */
struct comparison_share {
    double share, low, high;
};

struct comparison_split {
    const char *id;                /* NULL for the geometric mean */
    const char *metric;            /* likewise */
    struct comparison_ratio total; /* of all-off */
    struct comparison_share
        *shares; /* one for each mitigation, then the remainder; NULL unless the total excludes 1 */
};

/* For an `attribute` plan. It covers the tests that every side has. */
struct comparison_attribution {
    const struct plan_side **mitigations;
    size_t mitigation_count;
    struct comparison_split overall;
    struct comparison_split *tests;
    size_t test_count;
};

struct comparison {
    const struct result_set *set; /* has the raw samples and the system records */
    struct side_runs *runs;       /* one for each of the set's labels; a plan's may be empty */
    const struct comparison_settings *settings;
    struct stats_drift drift;
    const char *baseline;
    struct comparison_side *sides; /* all but the baseline: none for a set with one label */
    size_t side_count;
    struct grid *grid; /* or NULL */
    /* What the gate judges and a report dwells on: `sides`, or where a grid's labels name its
     * machines, each machine against itself. */
    struct comparison_side *leading;
    size_t leading_count;
    struct comparison_attribution *attribution; /* or NULL */
    struct comparison_warnings warnings;        /* about the whole */
    struct kt_warnings run_warnings;            /* that any run stored */
    bool emulated, exploratory;                 /* if any run is */
    struct {
        double limit; /* a fraction; NaN without --fail-slower */
        enum comparison_gate status;
        bool reversed; /* undecided, since a gain is a loss if the baseline is the wrong one */
        const struct comparison_test *least_certain; /* whose interval allows the largest loss */
    } gate;
};

struct comparison_ratio comparison_ratio_of(struct stats_finding log_speedup);
/* Whether the first one's interval allows a larger loss. One without an interval allows any. */
bool comparison_is_less_certain(struct comparison_ratio ratio, struct comparison_ratio other);

/* The settings that may be absent, which an option table cannot tell from zero. NaN if absent. */
struct comparison_percentages {
    double drift, fail_slower;
};

int comparison_read_percentages(const struct comparison_settings *settings,
                                struct comparison_percentages *percentages, struct kt_error *error);
/* Refuses (KT_USAGE) settings that no results could satisfy: call it before a long experiment. */
int comparison_check_settings(const struct comparison_settings *settings, struct kt_error *error);
/* Whether --only and --exclude leave the test in. */
bool comparison_includes(const struct comparison_settings *settings, const char *id);
/* Errors are KT_USAGE. Free the comparison whether or not it succeeds. */
int comparison_build(struct comparison *comparison, const struct result_set *set,
                     const struct comparison_settings *settings, struct kt_error *error);
/* Before its set is freed. */
void comparison_free(struct comparison *comparison);
/* NULL if no run has that label. */
const struct side_runs *comparison_runs_of(const struct comparison *comparison, const char *label);

#endif
