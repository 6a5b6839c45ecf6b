#include "harness/compare/comparison.h"

#include "harness/compare/analysis.h"
#include "harness/compare/explanation.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

const struct kt_option comparison_options[] = {
    {"baseline", KT_TEXT(struct comparison_settings, baseline), .value_name = "LABEL",
     .help = "the side that the others are compared with, or in a grid of machines the setting; by "
             "default the first"},
    {"title", KT_TEXT(struct comparison_settings, title), .value_name = "TEXT",
     .help = "the heading of the report"},
    {"only", KT_LIST(struct comparison_settings, only), .value_name = "PATTERN",
     .help = "compare only the tests that this glob or family matches"},
    {"exclude", KT_LIST(struct comparison_settings, exclude), .value_name = "PATTERN",
     .help = "leave out the tests that this glob or family matches"},
    {"weights", KT_CHOICE(struct comparison_settings, weights, "test|metric"), .preset = "test",
     .help = "what counts once in the means: each test's headline, or every metric"},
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
     .help = "exit with 1 if a test or the mean has lost more than this much speed, and with 3 "
             "if that cannot be told"},
    {0},
};

int comparison_read_percentages(const struct comparison_settings *settings,
                                struct comparison_percentages *percentages, struct kt_error *error)
{
    static const struct kt_option table[] = {
        {"drift", KT_PERCENT(struct comparison_percentages, drift), .max = 1},
        {"fail-slower", KT_PERCENT(struct comparison_percentages, fail_slower), .max = 0.99},
        {0},
    };
    KT_SCOPED(kt_options_free) struct kt_options options = {0};
    *percentages = (struct comparison_percentages){.drift = NAN, .fail_slower = NAN};
    if (kt_options_bind(&options, table, percentages, error) < 0 ||
        (settings->drift && kt_options_set(&options, "drift", settings->drift, error) < 0))
        return -1;
    return settings->fail_slower
               ? kt_options_set(&options, "fail-slower", settings->fail_slower, error)
               : 0;
}

int comparison_check_settings(const struct comparison_settings *settings, struct kt_error *error)
{
    struct comparison_percentages percentages;
    return comparison_read_percentages(settings, &percentages, error);
}

static int refuse_name(const char *what, const char *name, const struct kt_strings *known,
                       struct kt_error *error)
{
    struct kt_strings shown = {.items = known->items,
                               .count = known->count < 12 ? known->count : 12};
    KT_SCOPED_MEMORY char *list = kt_strings_join(&shown, "', '");
    return kt_usage(error, "no result has the %s '%.100s', only '%.600s'%s%s", what, name, list,
                    shown.count < known->count ? " and more" : "",
                    kt_did_you_mean("", name, known).text);
}

static int check_metric(const struct result_set *set, const char *name, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings known = {0};
    for (size_t r = 0; r < set->run_count; r++)
        for (size_t t = 0; t < set->runs[r].test_count; t++) {
            const struct result_test *test = &set->runs[r].tests[t];
            if (result_find_metric(test, name))
                return 0;
            for (size_t m = 0; m < test->metric_count && known.count < 20; m++)
                kt_strings_add_once(&known, test->metrics[m].name);
        }
    return known.count ? refuse_name("metric", name, &known, error) : 0;
}

/* A pattern also covers what its name begins: a family's tests, and the points of a sweep. */
static bool matches(const char *pattern, const char *id)
{
    return fnmatch(pattern, id, 0) == 0 ||
           (kt_starts_with(id, pattern) && strchr(".:[", id[strlen(pattern)]));
}

static bool matches_a_test(const char *pattern, const struct kt_strings *ids)
{
    for (size_t i = 0; i < ids->count; i++)
        if (matches(pattern, ids->items[i]))
            return true;
    return false;
}

bool comparison_includes(const struct comparison_settings *settings, const char *id)
{
    bool included = !settings->only.count;
    for (size_t i = 0; i < settings->only.count; i++)
        included |= matches(settings->only.items[i], id);
    for (size_t i = 0; i < settings->exclude.count; i++)
        included &= !matches(settings->exclude.items[i], id);
    return included;
}

/* Marks the positions of the tests that take part. */
static int choose_tests(struct comparison *comparison, bool *chosen, struct kt_error *error)
{
    const struct comparison_settings *settings = comparison->settings;
    const struct kt_strings *ids = &comparison->set->test_ids;
    size_t excluded = 0;
    for (size_t i = 0; i < settings->only.count; i++)
        if (!matches_a_test(settings->only.items[i], ids))
            return refuse_name("test", settings->only.items[i], ids, error);
    for (size_t i = 0; i < settings->exclude.count; i++)
        if (!matches_a_test(settings->exclude.items[i], ids))
            COMPARISON_WARN(&comparison->warnings, WARNING_IDLE_PATTERN,
                            .subject = settings->exclude.items[i]);
    for (size_t i = 0; i < ids->count; i++) {
        chosen[i] = comparison_includes(settings, ids->items[i]);
        excluded += !chosen[i];
    }
    if (excluded)
        COMPARISON_WARN(&comparison->warnings, WARNING_EXCLUDED, .count = excluded,
                        .total = ids->count);
    return 0;
}

static void gather_runs(struct comparison *comparison, const bool *chosen)
{
    const struct result_set *set = comparison->set;
    KT_SCOPED_MEMORY size_t *owners = kt_allocate(set->run_count, sizeof(*owners));
    for (size_t r = 0; r < set->run_count; r++) {
        owners[r] = name_index_find(&set->label_index, set->runs[r].label);
        comparison->emulated |= set->runs[r].emulated;
        comparison->exploratory |= set->runs[r].exploratory;
        kt_warnings_add_all(&comparison->run_warnings, &set->runs[r].warnings);
    }
    comparison->runs = side_runs_gather(set, owners, set->labels.count, chosen);
    for (size_t s = 0; s < set->labels.count; s++)
        comparison->runs[s].label = set->labels.items[s];
}

const struct side_runs *comparison_runs_of(const struct comparison *comparison, const char *label)
{
    size_t position = name_index_find(&comparison->set->label_index, label);
    return position != NAME_INDEX_ABSENT && comparison->runs[position].run_count
               ? &comparison->runs[position]
               : NULL;
}

/* Returns the label to compare with. A full label asks for every other against that one, so it does
 * away with a grid whose labels name the machines. */
static const char *find_grid(struct comparison *comparison, const char *label)
{
    const struct plan *plan = comparison->set->plan;
    struct grid *grid = plan && plan->preset == PLAN_ATTRIBUTE ? NULL : grid_find(comparison->set);
    if (grid && label && !grid->shares_labels && comparison_runs_of(comparison, label)) {
        grid_free(grid);
        return label;
    }
    comparison->grid = grid;
    for (size_t c = 0; grid && label && c < grid->cell_count; c++)
        if (strcmp(grid->settings.names.items[grid->cells[c].setting], label) == 0)
            return grid->cells[c].label;
    return label;
}

static int choose_baseline(struct comparison *comparison, const char *label, struct kt_error *error)
{
    const struct result_set *set = comparison->set;
    if (!label) {
        label = set->plan && *set->plan->baseline ? set->plan->baseline : set->labels.items[0];
        if (result_earlier_label(set))
            COMPARISON_WARN(&comparison->warnings, WARNING_BASELINE_RAN_LATER, .label = label,
                            .other_label = result_earlier_label(set));
    }
    comparison->baseline = label;
    if (comparison_runs_of(comparison, label))
        return 0;
    if (result_find_side(set, label))
        return kt_usage(error, "the baseline, '%.200s', has not been booted yet", label);
    if (comparison->grid && !comparison->grid->shares_labels && !strstr(label, ": "))
        return refuse_name("setting", label, &comparison->grid->settings.names, error);
    return refuse_name("label", label, &set->labels, error);
}

static void check_plan(struct comparison *comparison, const struct plan *plan)
{
    struct comparison_warning unfinished = {.kind = WARNING_UNFINISHED_PLAN,
                                            .total = plan->boots * plan->side_count};
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct side_runs *side = comparison_runs_of(comparison, plan->sides[i].label);
        if (side)
            unfinished.count += side->run_count < plan->boots ? side->run_count : plan->boots;
        unfinished.blinds_gate |= !side;
    }
    if (unfinished.count < unfinished.total)
        comparison_warn(&comparison->warnings, unfinished);
    comparison->exploratory |= plan->exploratory;
}

static void compare_sides(struct comparison *comparison)
{
    const struct result_set *set = comparison->set;
    const struct side_runs *baseline = comparison_runs_of(comparison, comparison->baseline);
    comparison->sides = kt_allocate(set->labels.count, sizeof(*comparison->sides));
    for (size_t s = 0; s < set->labels.count; s++)
        if (&comparison->runs[s] != baseline && comparison->runs[s].run_count)
            comparison->sides[comparison->side_count++] =
                (struct comparison_side){.runs = {baseline, &comparison->runs[s]},
                                         .exploratory = set->plan && set->plan->exploratory};
    analysis_run(comparison, comparison->sides, comparison->side_count);
    explanations_give(comparison->sides, comparison->side_count);
    if (set->plan && set->plan->preset == PLAN_ATTRIBUTE &&
        strcmp(set->plan->baseline, comparison->baseline) == 0)
        attribution_build(comparison);
    comparison->leading = comparison->sides;
    comparison->leading_count = comparison->side_count;
}

int comparison_build(struct comparison *comparison, const struct result_set *set,
                     const struct comparison_settings *settings, struct kt_error *error)
{
    *comparison = (struct comparison){.set = set, .settings = settings};
    struct comparison_percentages percentages;
    if (comparison_read_percentages(settings, &percentages, error) < 0 ||
        (settings->metric && check_metric(set, settings->metric, error) < 0))
        return -1;
    if (set->run_count == 0)
        return kt_usage(error, "there are no results to compare yet");
    comparison->drift = isnan(percentages.drift) ? stats_default_drift
                                                 : (struct stats_drift){.fixed = percentages.drift};
    KT_SCOPED_MEMORY bool *chosen = kt_allocate(set->test_ids.count, sizeof(*chosen));
    if (choose_tests(comparison, chosen, error) < 0)
        return -1;
    gather_runs(comparison, chosen);
    if (choose_baseline(comparison, find_grid(comparison, settings->baseline), error) < 0)
        return -1;
    if (set->plan)
        check_plan(comparison, set->plan);
    compare_sides(comparison);
    if (comparison->grid)
        grid_compare(comparison, chosen);
    comparison->gate.limit = percentages.fail_slower;
    if (!isnan(comparison->gate.limit))
        gate_apply(comparison);
    return 0;
}

void comparison_free(struct comparison *comparison)
{
    analysis_free_sides(comparison->sides, comparison->side_count);
    grid_free(comparison->grid);
    attribution_free(comparison->attribution);
    if (comparison->runs)
        side_runs_free(comparison->runs, comparison->set->labels.count);
    comparison_warnings_free(&comparison->warnings);
    kt_warnings_free(&comparison->run_warnings);
    *comparison = (struct comparison){0};
}
