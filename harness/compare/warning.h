/* What a comparison has to tell besides its figures. report/warnings.c has a sentence for each
 * kind, which shows what its fields mean. */
#ifndef HARNESS_COMPARE_WARNING_H
#define HARNESS_COMPARE_WARNING_H

#include <ktoll/text.h>

enum comparison_warning_kind {
    /* Why a test is left out. */
    WARNING_MISSING,
    WARNING_NO_SCORE,
    WARNING_REVISIONS_DIFFER,
    WARNING_OPTION_DIFFERS,
    WARNING_OPTION_DIFFERS_IN_SIDE,
    WARNING_UNITS_DIFFER,
    WARNING_DIRECTIONS_DIFFER,
    WARNING_NOT_POSITIVE,
    WARNING_NO_METRIC,
    WARNING_NO_DIRECTION,
    WARNING_NO_HOST,
    /* About one side and the baseline. */
    WARNING_SOME_RUNS_FAILED,
    WARNING_CONFOUNDER,
    WARNING_IDLE_FLAGS,
    WARNING_IDLE_FLAGS_ON_A_HOST,
    WARNING_UNLIKE_RUNS,
    WARNING_NO_SHARED_HOST,
    WARNING_RUNS_OF_OTHER_HOSTS,
    WARNING_UNPAIRED_RUNS,
    WARNING_SINGLE_BOOT,
    WARNING_SINGLE_PAIR_OF_BOOTS,
    WARNING_UNFINISHED_RUNS,
    WARNING_NO_SCATTER,
    WARNING_NOISY_ROUNDS,
    WARNING_CONTROL_MOVED,
    WARNING_CONTROL_DRIFTED,
    WARNING_TOTAL_RATE,
    /* About the whole. */
    WARNING_UNFINISHED_PLAN,
    WARNING_SHARE_MISSING,
    WARNING_NO_SHARES,
    WARNING_BASELINE_RAN_LATER,
    WARNING_SINGLE_SETTING,
    WARNING_EXCLUDED,
    WARNING_IDLE_PATTERN,
    WARNING_KINDS
};

/* A field that its kind does not use is NULL or 0. */
struct comparison_warning {
    enum comparison_warning_kind kind;
    const char *test, *label, *other_label, *subject, *before, *after;
    size_t count, total;
    double figure;
    bool blinds_gate; /* --fail-slower could not look at something that it should have */
};

/* Start from {0}. */
struct comparison_warnings {
    struct comparison_warning *items;
    size_t count;
    struct kt_strings kept;
};

/* It copies `subject`, `before` and `after`, and borrows the other strings. */
void comparison_warn(struct comparison_warnings *warnings, struct comparison_warning warning);
void comparison_warnings_free(struct comparison_warnings *warnings);

#define COMPARISON_WARN(warnings, ...)                                                             \
    comparison_warn(warnings, (struct comparison_warning){.kind = __VA_ARGS__})

#endif
