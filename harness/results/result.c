/* The model's fields in a file, looking things up in it, and releasing it. */
#include "fields.h"

#include <string.h>
#include <time.h>

#define RUN(member) FIELD(struct result_run, member)
const struct field result_run_fields[] = {
    {"label", RUN(label), .type = KT_JSON_STRING},
    {"id", RUN(id), .type = KT_JSON_STRING},
    {"profile", RUN(profile), .type = KT_JSON_STRING},
    {"started", RUN(started)},
    {"seed", RUN(seed)},
    {"complete", RUN(complete), .type = KT_JSON_BOOLEAN},
    {"cpus", RUN(cpus)},
    {"wrap", RUN(wrap)},
    {"tags", RUN(tags), .type = KT_JSON_OBJECT, .sparse = true},
    {"exploratory", RUN(exploratory), .type = KT_JSON_BOOLEAN, .sparse = true},
    {"in_guest", RUN(in_guest), .sparse = true},
    {"changes", RUN(changes), .type = KT_JSON_ARRAY},
    {"varied", RUN(varied), .type = KT_JSON_ARRAY},
    {"experiment", RUN(experiment_id), .nullable = true, .sparse = true},
    {"design", RUN(design), .sparse = true},
    {"system", RUN(system), .type = KT_JSON_OBJECT, .sparse = true},
    {"build", RUN(build), .type = KT_JSON_OBJECT, .sparse = true},
    {"conditions", RUN(conditions), .type = KT_JSON_OBJECT, .sparse = true},
    {0},
};

#define TEST(member) FIELD(struct result_test, member)
const struct field result_test_fields[] = {
    {"status", TEST(status), .type = KT_JSON_STRING, .required = true,
     .choices = "ok|skipped|failed|no-effect|not-run"},
    {"reason", TEST(reason), .type = KT_JSON_STRING, .sparse = true},
    {"samples"},
    {"revision", TEST(revision)},
    {"summary", TEST(summary), .type = KT_JSON_STRING},
    {"operation", TEST(operation), .type = KT_JSON_STRING},
    {"stands_for", TEST(stands_for), .type = KT_JSON_STRING},
    {"metrics", .type = KT_JSON_ARRAY},
    {"options", TEST(options), .sparse = true},
    {"defining"},
    {"notes", TEST(notes), .sparse = true},
    {"method", .choices = "whole-runs|slices", .sparse = true},
    {0},
};

#define METRIC(member) FIELD(struct result_metric, member)
const struct field result_metric_fields[] = {
    {"name", METRIC(name), .type = KT_JSON_STRING, .required = true},
    {"unit", METRIC(unit), .type = KT_JSON_STRING, .required = true},
    {"better", METRIC(better), .type = KT_JSON_STRING, .required = true,
     .choices = "lower|higher|neither"},
    {"value", .type = KT_JSON_NUMBER, .sparse = true},
    {0},
};

#define ROUND(member) FIELD(struct result_round, member)
const struct field result_round_fields[] = {
    {"round", ROUND(number)},
    {"boot", ROUND(boot), .sparse = true},
    {"started", ROUND(started)},
    {"seed", ROUND(seed)},
    {"ops", ROUND(ops), .type = KT_JSON_NUMBER},
    {"seconds", ROUND(seconds), .type = KT_JSON_NUMBER},
    {"wall_seconds", ROUND(wall_seconds)},
    {"metrics"},
    {"usage", .type = KT_JSON_OBJECT},
    {"state", ROUND(state), .type = KT_JSON_OBJECT, .sparse = true},
    {"slices", .type = KT_JSON_ARRAY, .sparse = true},
    {0},
};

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
    KT_SCOPED(kt_strings_free) struct kt_strings parts = {0};

    if (test->revision)
        kt_strings_printf(&parts, "revision=%u", test->revision);
    KT_JSON_EACH (option, test->defining) {
        KT_SCOPED(kt_text_free) struct kt_text value = {0};

        /* An option that is off is as good as one that an earlier release lacked. */
        if (option->type == KT_JSON_NULL || !kt_json_boolean(option, NULL, true) ||
            kt_json_number(option, NULL, 1) == 0 || kt_strings_contain(varied, option->key))
            continue;
        kt_json_write(&value, option, KT_JSON_ONE_LINE);
        kt_strings_printf(&parts, "%s=%s", option->key, kt_json_string(option, NULL, value.data));
    }
    kt_strings_sort(&parts);
    return kt_strings_join(&parts, " ");
}

bool result_is_native(const struct result_run *run)
{
    return run->origin == RESULT_FROM_RUN || run->origin == RESULT_FROM_AB ||
           run->origin == RESULT_FROM_WORKLOAD;
}

void result_drop_rounds(struct result_test *test, size_t kept_count)
{
    while (test->round_count > kept_count) {
        struct result_round *round = &test->rounds[--test->round_count];
        fields_free(result_round_fields, round);
        free(round->slices);
        result_sampled_free(round->sampled);
    }
    for (size_t i = 0; i < test->metric_count; i++)
        test->metrics[i].sample_count = test->round_count;
    if (!test->round_count && test->status == RESULT_OK)
        test->status = RESULT_NOT_RUN;
}

static void free_test(struct result_test *test)
{
    result_drop_rounds(test, 0);
    free(test->rounds);
    for (size_t i = 0; i < test->metric_count; i++) {
        fields_free(result_metric_fields, &test->metrics[i]);
        free(test->metrics[i].samples);
    }
    free(test->metrics);
    result_functions_free(test->functions);
    fields_free(result_test_fields, test);
    free(test->id);
    free(test->family);
    free(test->sweep.test);
    free(test->sweep.option);
}

void result_run_free(struct result_run *run)
{
    for (size_t i = 0; i < run->test_count; i++)
        free_test(&run->tests[i]);
    free(run->tests);
    name_index_free(&run->test_index);
    fields_free(result_run_fields, run);
    kt_warnings_free(&run->warnings);
    kt_json_free(run->kept);
    free(run->plan_id);
    free(run->path);
    free(run->host_id);
    free(run->boot_id);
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
