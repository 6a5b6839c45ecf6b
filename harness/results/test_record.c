#include "test_record.h"

#include <string.h>

enum { MAX_OPTIONS = 256 };

/* Beyond these, sums and ratios could overflow. */
static bool is_score(double value)
{
    return value >= RESULT_MIN_SCORE && value <= RESULT_MAX_SCORE;
}

void test_record_add_metric(const struct kt_json *record, struct result_test *test)
{
    struct result_metric *metric = KT_APPEND(test->metrics, test->metric_count);
    metric->better = KT_NEITHER;
    fields_read(record, result_metric_fields, metric);
}

static int read_metric(struct loader *loader, const struct kt_json *record,
                       struct result_test *test)
{
    const char *name = kt_json_string(record, "name", "");
    if (fields_check(loader, record, result_metric_fields) != 0 ||
        loader_check_name(loader, "its name", name) != 0)
        return -1;
    if (result_find_metric(test, name))
        return loader_fail(loader, "\"%.100s\" is listed twice", name);
    if (test->metric_count == RESULT_MAX_METRICS)
        return loader_fail(loader, "the limit is %d metrics", RESULT_MAX_METRICS);
    test_record_add_metric(record, test);
    return 0;
}

/* Comparing two objects takes time that grows with the square of their size. */
static bool is_plain_value(const struct kt_json *value)
{
    KT_JSON_EACH (item, value)
        if (item->count)
            return false;
    return value->type != KT_JSON_OBJECT;
}

int test_record_defining(struct loader *loader, const struct kt_json *record,
                         const struct kt_json **defining)
{
    const struct kt_json *options = fields_get(record, "options");
    bool listed = fields_get(record, "defining") != NULL;
    *defining = NULL;
    if (!options)
        return 0;
    if (options->type != KT_JSON_OBJECT || options->count > MAX_OPTIONS)
        return loader_fail(loader, "\"options\" must be an object of at most %d members",
                           MAX_OPTIONS);
    KT_JSON_EACH (option, options)
        if (!is_plain_value(option))
            return loader_fail(loader,
                               "the option \"%.100s\" must be a plain value or a list of them",
                               option->key);
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    if (fields_strings(loader, record, "defining", &names) != 0)
        return -1;
    /* Without a list, every option counts except those that never define the work. */
    if (!listed)
        kt_strings_split(&names, "seed dir time", " ");
    struct kt_json *chosen = loader_keep(loader, kt_json_new(KT_JSON_OBJECT));
    KT_JSON_EACH (option, options)
        if (kt_strings_contain(&names, option->key) == listed)
            kt_json_put(chosen, option->key, kt_json_copy(option));
    *defining = chosen;
    return 0;
}

int test_record_describe(struct loader *loader, const struct kt_json *record,
                         struct result_test *test)
{
    if (fields_check(loader, record, result_test_fields) != 0 ||
        test_record_defining(loader, record, &test->defining) != 0)
        return -1;
    fields_read(record, result_test_fields, test);
    test->sliced = strcmp(kt_json_string(record, "method", ""), "slices") == 0;
    const struct kt_json *sweep = kt_json_get(record, "sweep");
    if (kt_json_string(sweep, "test", NULL)) {
        test->sweep.test = fields_copy(sweep, "test");
        test->sweep.option = fields_copy(sweep, "option");
        test->sweep.value = kt_json_number(sweep, "value", NAN);
    }
    KT_JSON_EACH (metric, fields_get(record, "metrics"))
        if (read_metric(loader, metric, test) != 0)
            return kt_fail_within(loader->error, "metric %zu", test->metric_count + 1);
    return 0;
}

int test_record_scores(struct loader *loader, const struct kt_json *array, double **scores,
                       size_t *count)
{
    KT_JSON_EACH (item, array) {
        if (!is_score(kt_json_number(item, NULL, NAN)))
            return loader_fail(loader, "item %zu of \"%s\" must be a number from %g to %g",
                               *count + 1, array->key, RESULT_MIN_SCORE, RESULT_MAX_SCORE);
        *KT_APPEND(*scores, *count) = item->number;
    }
    return 0;
}

struct result_round *test_record_new_round(const struct kt_json *record, struct result_test *test)
{
    struct result_round *round = KT_APPEND(test->rounds, test->round_count);
    for (enum result_usage usage = 0; usage < RESULT_USAGE_COUNT; usage++)
        round->usage[usage] =
            kt_json_number(kt_json_get(record, "usage"), result_usage_name(usage), NAN);
    for (size_t i = 0; i < test->metric_count; i++)
        *KT_APPEND(test->metrics[i].samples, test->metrics[i].sample_count) = NAN;
    return round;
}

int test_record_add_round(struct loader *loader, const struct kt_json *record,
                          struct result_test *test)
{
    if (fields_check(loader, record, result_round_fields) != 0)
        return -1;
    unsigned previous = test->round_count ? test->rounds[test->round_count - 1].number : 0;
    struct result_round *round = test_record_new_round(record, test);
    round->number = previous + 1;
    fields_read(record, result_round_fields, round);
    if (test->round_count > 1 && round->number <= previous)
        return loader_fail(loader, "its number is %u, which does not follow %u", round->number,
                           previous);
    return test_record_scores(loader, fields_get(record, "slices"), &round->slices,
                              &round->slice_count);
}

int test_record_check(struct loader *loader, const struct result_test *test)
{
    if (test->status != RESULT_OK)
        return 0;
    if (!test->metric_count)
        return loader_fail(loader, "it is ok, but has no \"metrics\" to give the unit of its "
                                   "samples and which way is better");

    const struct result_metric *headline = &test->metrics[0];

    if (!headline->sample_count)
        return loader_fail(loader, "it is ok, but has no samples");
    for (size_t i = 0; i < headline->sample_count; i++)
        if (!is_score(headline->samples[i]))
            return loader_fail(loader, "sample %zu of \"%.100s\" %s a number from %g to %g", i + 1,
                               headline->name,
                               isnan(headline->samples[i]) ? "is missing; it must be" : "must be",
                               RESULT_MIN_SCORE, RESULT_MAX_SCORE);
    return 0;
}
