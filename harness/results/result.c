/* Looking things up in the model, and releasing it. */
#include "loader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const struct result_test *result_find_test(const struct result_run *run, const char *id)
{
    size_t position = name_index_find(&run->test_index, id);

    return position == NAME_INDEX_ABSENT ? NULL : &run->tests[position];
}

const struct result_metric *result_find_metric(const struct result_test *test, const char *name)
{
    for (size_t i = 0; i < test->metric_count; i++)
        if (!name || strcmp(test->metrics[i].name, name) == 0)
            return &test->metrics[i];
    return NULL;
}

const struct plan_side *result_find_side(const struct result_set *set, const char *label)
{
    return set->plan ? plan_find_side(set->plan, label) : NULL;
}

const char *result_status_name(enum result_status status)
{
    static const char *const names[] = {"ok", "skipped", "failed", "no-effect", "not-run"};

    return names[status];
}

const char *result_usage_name(enum result_usage usage)
{
    static const char *const names[RESULT_USAGE_COUNT] = {
        "user_ns",      "system_ns",   "voluntary_switches", "involuntary_switches",
        "minor_faults", "major_faults"};

    return names[usage];
}

/* RFC 3339, or the same with a space for the T and no zone. */
double result_start_seconds(const struct result_run *run)
{
    struct tm time = {0}, zone = {0};
    const char *rest = strptime(run->started, "%Y-%m-%d", &time);

    if (rest && *rest)
        rest = strptime(rest + 1, "%H:%M:%S", &time);
    if (!rest)
        return NAN;

    double fraction = *rest == '.' ? strtod(rest, NULL) : 0;

    strptime(rest + strspn(rest, ".0123456789"), "%z", &zone);
    return (double)(timegm(&time) - zone.tm_gmtoff) + fraction;
}

char *result_describe_work(const struct result_test *test, const struct kt_strings *varied)
{
    struct kt_strings parts = {0};

    if (test->revision)
        kt_strings_printf(&parts, "revision=%u", test->revision);
    KT_JSON_EACH (option, test->defining) {
        struct kt_text value = {0};

        /* An option that is off is as good as one that an earlier release lacked. */
        if (option->type == KT_JSON_NULL || !kt_json_boolean(option, NULL, true) ||
            kt_json_number(option, NULL, 1) == 0 || kt_strings_contain(varied, option->key))
            continue;
        kt_json_write(&value, option, KT_JSON_ONE_LINE);
        kt_strings_printf(&parts, "%s=%s", option->key, kt_json_string(option, NULL, value.data));
        kt_text_free(&value);
    }
    kt_strings_sort(&parts);

    char *work = kt_strings_join(&parts, " ");

    kt_strings_free(&parts);
    return work;
}

bool result_is_native(const struct result_run *run)
{
    return run->origin == RESULT_FROM_RUN || run->origin == RESULT_FROM_AB ||
           run->origin == RESULT_FROM_WORKLOAD;
}

void result_round_free(struct result_round *round)
{
    free(round->started);
    free(round->slices);
    result_sampled_free(round->sampled);
}

void result_rounds_free(struct result_test *test)
{
    for (size_t i = 0; i < test->round_count; i++)
        result_round_free(&test->rounds[i]);
    free(test->rounds);
    test->rounds = NULL;
    test->round_count = 0;
}

static void free_test(struct result_test *test)
{
    for (size_t i = 0; i < test->metric_count; i++) {
        free(test->metrics[i].name);
        free(test->metrics[i].unit);
        free(test->metrics[i].samples);
    }
    free(test->metrics);
    result_rounds_free(test);
    result_functions_free(test->functions);
    free(test->id);
    free(test->family);
    free(test->reason);
    free(test->summary);
    free(test->operation);
    free(test->stands_for);
    free(test->sweep.test);
    free(test->sweep.option);
}

void result_run_free(struct result_run *run)
{
    for (size_t i = 0; i < run->test_count; i++)
        free_test(&run->tests[i]);
    free(run->tests);
    name_index_free(&run->test_index);
    kt_strings_free(&run->changes);
    kt_strings_free(&run->varied);
    kt_warnings_free(&run->warnings);
    kt_json_free(run->kept);
    free(run->experiment_id);
    free(run->plan_id);
    free(run->label);
    free(run->path);
    free(run->id);
    free(run->profile);
    free(run->started);
    free(run->host_id);
    free(run->boot_id);
    free(run->wrap);
    free(run->cpus);
    *run = (struct result_run){0};
}

void result_set_free(struct result_set *set)
{
    for (size_t i = 0; i < set->run_count; i++)
        result_run_free(&set->runs[i]);
    free(set->runs);
    if (set->plan)
        plan_free(set->plan);
    free(set->plan);
    kt_strings_free(&set->labels);
    kt_strings_free(&set->test_ids);
    kt_strings_free(&set->warnings);
    kt_strings_free(&set->credits);
    name_index_free(&set->label_index);
    name_index_free(&set->test_id_index);
    name_index_free(&set->run_id_index);
    name_index_free(&set->experiment_index);
    name_index_free(&set->given_labels);
    kt_strings_free(&set->run_paths);
    for (size_t i = 0; i < set->shared_index.count; i++)
        kt_json_free(set->shared[i]);
    free(set->shared);
    name_index_free(&set->shared_index);
    *set = (struct result_set){0};
}
