#include "harness/compare/comparison.h"

#include "harness/compare/contest.h"
#include "harness/compare/gate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct kt_option comparison_options[] = {
    {"baseline", KT_TEXT(struct comparison_settings, baseline), .value_name = "LABEL",
     .help = "the label that the others are compared with; by default the first"},
    {"weights", KT_CHOICE(struct comparison_settings, weights, "test|metric"), .preset = "test",
     .help = "what has one vote in the means: each test's headline, or every metric"},
    {"metric", KT_TEXT(struct comparison_settings, metric), .value_name = "NAME",
     .help = "compare this metric in place of each test's headline"},
    {"margin", KT_PERCENT(struct comparison_settings, margin), .preset = "2%", .min = 0.0001,
     .max = 0.5, .help = "an interval within this much of no change is equivalent"},
    {"drift", KT_TEXT(struct comparison_settings, drift), .value_name = "PERCENT",
     .help = "with one run a side, the standard deviation to allow for drift between the runs, "
             "in place of the usual allowance"},
    {"vary", KT_LIST(struct comparison_settings, vary), .value_name = "OPTION",
     .help = "compare tests although they differ in this option, because that is the experiment"},
    {"fail-slower", KT_TEXT(struct comparison_settings, fail_slower), .value_name = "PERCENT",
     .help = "exit with 1 if a test or the mean has surely lost more than this much speed"},
    {0},
};

/* The settings that may be absent, which an option table cannot tell from zero. NaN if absent. */
struct percentages {
    double drift, fail_slower;
};

static int read_percentages(const struct comparison_settings *settings,
                            struct percentages *percentages, struct kt_error *error)
{
    static const struct kt_option table[] = {
        {"drift", KT_PERCENT(struct percentages, drift), .max = 1},
        {"fail-slower", KT_PERCENT(struct percentages, fail_slower), .max = 0.99},
        {0},
    };
    struct kt_options options = {0};
    *percentages = (struct percentages){NAN, NAN};
    int status = kt_options_bind(&options, table, percentages, error);
    if (status == 0 && settings->drift)
        status = kt_options_set(&options, "drift", settings->drift, error);
    if (status == 0 && settings->fail_slower)
        status = kt_options_set(&options, "fail-slower", settings->fail_slower, error);
    kt_options_free(&options);
    return status;
}

int comparison_check_settings(const struct comparison_settings *settings, struct kt_error *error)
{
    struct percentages percentages;
    return read_percentages(settings, &percentages, error);
}

static int refuse_name(const char *what, const char *name, const struct kt_strings *known,
                       struct kt_error *error)
{
    struct kt_strings shown = {known->items, known->count < 12 ? known->count : 12};
    char *list = kt_strings_join(&shown, "', '");
    kt_error_set(error, KT_USAGE, 0,
                 "no result has the %s '%.100s'; did you mean '%.100s'? There are '%.600s'%s", what,
                 name, kt_nearest(name, known), list,
                 shown.count < known->count ? " and more" : "");
    free(list);
    return -1;
}

static int check_metric(const struct result_set *set, const char *name, struct kt_error *error)
{
    struct kt_strings known = {0};
    bool found = false;
    for (size_t r = 0; r < set->run_count && !found; r++)
        for (size_t t = 0; t < set->runs[r].test_count; t++) {
            const struct result_test *test = &set->runs[r].tests[t];
            found |= result_find_metric(test, name) != NULL;
            for (size_t m = 0; m < test->metric_count && known.count < 20; m++)
                if (!kt_strings_contain(&known, test->metrics[m].name))
                    kt_strings_add(&known, test->metrics[m].name);
        }
    int status = found || !known.count ? 0 : refuse_name("metric", name, &known, error);
    kt_strings_free(&known);
    return status;
}

static const struct pool_side *choose_baseline(const struct pool *pool,
                                               const struct result_set *set, const char *label,
                                               struct kt_error *error)
{
    if (set->run_count == 0) {
        kt_error_set(error, KT_USAGE, 0, "there are no results to compare yet");
        return NULL;
    }
    if (!label)
        label = set->plan && *set->plan->baseline ? set->plan->baseline : set->labels.items[0];
    const struct pool_side *side = pool_find_side(pool, label);
    if (side && side->run_count)
        return side;
    if (result_find_side(set, label))
        kt_error_set(error, KT_USAGE, 0, "the baseline, '%.200s', has not been booted yet", label);
    else
        refuse_name("label", label, &set->labels, error);
    return NULL;
}

static void check_plan(struct comparison *comparison, const struct pool *pool)
{
    const struct plan *plan = comparison->set->plan;
    size_t done = 0, planned = plan->boots * plan->side_count;
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct pool_side *side = pool_find_side(pool, plan->sides[i].label);
        if (side)
            done += side->run_count < plan->boots ? side->run_count : plan->boots;
    }
    if (done < planned)
        kt_strings_printf(&comparison->warnings,
                          "Only %zu of the plan's %zu boots have run. Finish it whatever this "
                          "shows: stopping at a result that pleases makes false verdicts likely.",
                          done, planned);
}

static void run_contests(struct comparison *comparison, const struct pool *pool,
                         const struct contest *model)
{
    const struct plan *plan = comparison->set->plan;
    bool attributes =
        plan && plan->preset == PLAN_ATTRIBUTE && strcmp(plan->baseline, comparison->baseline) == 0;
    struct contest *contests = kt_allocate(pool->side_count, sizeof(*contests));
    comparison->labels = kt_allocate(pool->side_count, sizeof(*comparison->labels));
    for (size_t s = 0; s < pool->side_count; s++) {
        if (&pool->sides[s] == model->sides[BASELINE_SIDE] || !pool->sides[s].run_count)
            continue;
        struct contest *contest = &contests[comparison->label_count];
        *contest = *model;
        contest->sides[LABEL_SIDE] = &pool->sides[s];
        contest->result = &comparison->labels[comparison->label_count++];
        contest->result->exploratory = plan && plan->exploratory;
        contest_run(contest, pool->host_limit);
        if (!attributes)
            contest_free(contest);
    }
    if (attributes)
        comparison->attribution =
            attribution_build(plan, contests, comparison->label_count, &comparison->warnings);
    for (size_t i = 0; i < comparison->label_count; i++)
        contest_free(&contests[i]);
    free(contests);
}

static void describe_whole(struct comparison *comparison, const struct pool *pool)
{
    const struct result_set *set = comparison->set;
    for (size_t i = 0; i < set->warnings.count; i++)
        kt_strings_add(&comparison->warnings, set->warnings.items[i]);
    for (size_t r = 0; r < set->run_count; r++) {
        comparison->emulated |= set->runs[r].emulated;
        comparison->exploratory |= set->runs[r].exploratory;
    }
    if (set->plan) {
        comparison->exploratory |= set->plan->exploratory;
        check_plan(comparison, pool);
    }
}

int comparison_build(struct comparison *comparison, const struct result_set *set,
                     const struct comparison_settings *settings, struct kt_error *error)
{
    *comparison = (struct comparison){
        .set = set, .weights = settings->weights, .margin = settings->margin, .fail_slower = NAN};
    struct percentages percentages;
    if (read_percentages(settings, &percentages, error) < 0 ||
        (settings->metric && check_metric(set, settings->metric, error) < 0))
        return -1;

    struct pool pool;
    pool_build(&pool, set);
    const struct pool_side *baseline = choose_baseline(&pool, set, settings->baseline, error);
    if (baseline) {
        struct contest model = {
            .settings = settings, .sides = {baseline}, .rules.drift = stats_default_drift};
        if (!isnan(percentages.drift))
            model.rules.drift = model.rules.import_drift =
                (struct stats_drift){.fixed = percentages.drift};
        comparison->baseline = baseline->label;
        comparison->metric = settings->metric;
        comparison->fail_slower = percentages.fail_slower;
        describe_whole(comparison, &pool);
        run_contests(comparison, &pool, &model);
        if (!isnan(comparison->fail_slower))
            gate_apply(comparison);
    }
    pool_free(&pool);
    return baseline ? 0 : -1;
}

static void free_label(struct comparison_label *label)
{
    for (size_t i = 0; i < label->left_out_count; i++)
        free(label->left_out[i].reason);
    for (size_t i = 0; i < label->difference_count; i++) {
        free(label->differences[i].key);
        free(label->differences[i].baseline_value);
        free(label->differences[i].value);
    }
    free(label->left_out);
    free(label->differences);
    free(label->families);
    free(label->tests);
    free(label->sentence);
    free(label->method);
    kt_strings_free(&label->warnings);
    kt_strings_free(&label->noise);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->label_count; i++)
        free_label(&comparison->labels[i]);
    free(comparison->labels);
    attribution_free(comparison->attribution);
    kt_strings_free(&comparison->warnings);
    *comparison = (struct comparison){0};
}
