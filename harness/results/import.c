#include "import.h"

#include "decode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A metric of a test, as the file first mentions it. Their order makes the headline the same for
 * every label, however the rows are sorted. */
struct import_metric {
    enum kt_better better;
    size_t line;
};

/* One label's figures for one metric. */
struct import_series {
    size_t run, test, order;
    struct result_metric metric;
    double mean_sum;
    size_t mean_count, line;
    char *problem; /* why it may give no score */
};

/* Names that look alike are more often a slip than two things, but MB/s is not Mb/s. */
static void note_other_spelling(struct import *import, const char *what, const char *name,
                                size_t line)
{
    char *outline = result_outline(name);
    char *folded = kt_format("%s\n%s", what, outline);
    size_t first_line = name_index_add(&import->spellings, folded, line);

    if (first_line != line)
        loader_note(
            import->loader,
            "line %zu: the %s \"%.200s\" is spelled almost the same on line %zu; they count as two",
            line, what, name, first_line);
    free(folded);
    free(outline);
}

struct result_run *import_run(struct import *import, const char *label, size_t line)
{
    size_t position = name_index_find(&import->run_index, label);

    if (position != NAME_INDEX_ABSENT)
        return &import->runs[position];
    if (loader_check_name(import->loader, "the label", label) != 0) {
        kt_error_prefix(import->loader->error, "line %zu", line);
        return NULL;
    }
    if (import->run_count == RESULT_MAX_LABELS) {
        kt_error_set(import->loader->error, KT_USAGE, 0,
                     "line %zu: there are more labels than the limit of %d", line,
                     RESULT_MAX_LABELS);
        return NULL;
    }
    note_other_spelling(import, "label", label, line);
    name_index_add(&import->run_index, label, import->run_count);

    struct result_run *run = KT_APPEND(import->runs, import->run_count);

    run->label = kt_copy(label);
    run->origin = import->origin;
    run->complete = true;
    return run;
}

static const char *metric_name(const struct import_place *place)
{
    if (place->metric && *place->metric)
        return place->metric;
    return *place->unit ? place->unit : "value";
}

/* The metric's position in the file's order, or NAME_INDEX_ABSENT after an error. */
static size_t find_metric(struct import *import, const struct import_place *place)
{
    struct loader *loader = import->loader;

    if (loader_check_name(loader, "the test's name", place->test) != 0 ||
        loader_check_name(loader, "the metric's name", metric_name(place)) != 0 ||
        (*place->unit && loader_check_name(loader, "the unit", place->unit) != 0))
        return NAME_INDEX_ABSENT;
    import->key.length = 0;
    kt_text_add(&import->key, place->test);
    kt_text_add(&import->key, "\r"); /* which decoded text never holds */
    kt_text_add(&import->key, metric_name(place));
    kt_text_add(&import->key, "\r");
    kt_text_add(&import->key, place->unit);

    size_t order = name_index_add(&import->metric_index, import->key.data, import->metric_count);

    if (order == import->metric_count) {
        char *shown = kt_format("%s (%s, %s)", place->test, metric_name(place), place->unit);

        if (strcmp(metric_name(place), place->unit) == 0)
            sprintf(shown, "%s (%s)", place->test, place->unit);
        note_other_spelling(import, "test", shown, place->line);
        free(shown);
        *KT_APPEND(import->metrics, import->metric_count) =
            (struct import_metric){place->better, place->line};
    }
    if (import->metrics[order].better == place->better)
        return order;
    kt_error_set(loader->error, KT_USAGE, 0,
                 "better is \"%s\" for \"%.200s\", but \"%s\" on line %zu",
                 kt_better_name(place->better), place->test,
                 kt_better_name(import->metrics[order].better), import->metrics[order].line);
    return NAME_INDEX_ABSENT;
}

static size_t find_test(struct result_run *run, const struct import_place *place)
{
    size_t position = name_index_find(&run->test_index, place->test);

    if (position != NAME_INDEX_ABSENT)
        return position;

    /* "Redis: GET" is of the family Redis, and "kv.fillseq" of kv. */
    struct result_test *test =
        loader_add_test(run, place->test, strpbrk(place->test, ": ") ? ':' : '.');

    if (place->family && *place->family) {
        free(test->family);
        test->family = kt_copy(place->family);
    }
    test->defining = place->defining;
    return run->test_count - 1;
}

static struct import_series *find_series(struct import *import, const struct import_place *place)
{
    struct result_run *run = import_run(import, place->label, place->line);
    char key[48];

    if (!run)
        return NULL;

    size_t order = find_metric(import, place);

    if (order == NAME_INDEX_ABSENT) {
        kt_error_prefix(import->loader->error, "line %zu", place->line);
        return NULL;
    }
    snprintf(key, sizeof key, "%zx", order * RESULT_MAX_LABELS + (size_t)(run - import->runs));

    size_t position = name_index_add(&import->series_index, key, import->series_count);

    if (position < import->series_count)
        return &import->series[position];
    if (import->series_count == RESULT_MAX_SERIES || run->test_count > RESULT_MAX_TESTS) {
        kt_error_set(import->loader->error, KT_USAGE, 0,
                     "line %zu: the limits are %d tests, and %d pairs of a label and a metric",
                     place->line, RESULT_MAX_TESTS, RESULT_MAX_SERIES);
        return NULL;
    }

    struct import_series *series = KT_APPEND(import->series, import->series_count);

    series->run = (size_t)(run - import->runs);
    series->test = find_test(run, place);
    series->order = order;
    series->line = place->line;
    series->metric =
        (struct result_metric){kt_copy(metric_name(place)), kt_copy(place->unit), place->better};
    return series;
}

int import_value(struct import *import, const struct import_place *place, enum import_kind kind,
                 double value)
{
    struct import_series *series = find_series(import, place);

    if (!series)
        return -1;
    if (fabs(value) > RESULT_MAX_SCORE || (value != 0 && fabs(value) < RESULT_MIN_SCORE))
        return loader_fail(import->loader, "line %zu: the value is outside the limits of %g to %g",
                           place->line, RESULT_MIN_SCORE, RESULT_MAX_SCORE);
    if (value <= 0 && !series->problem)
        series->problem =
            kt_format("line %zu has the value %g, which gives no ratio", place->line, value);
    if (kind == IMPORT_SAMPLE) {
        *KT_APPEND(series->metric.samples, series->metric.sample_count) = value;
    } else {
        series->mean_sum += value;
        series->mean_count++;
    }
    return 0;
}

int import_failure(struct import *import, const struct import_place *place, const char *reason)
{
    struct import_series *series = find_series(import, place);

    if (!series)
        return -1;
    if (!series->problem)
        series->problem = kt_copy(reason);
    return 0;
}

static void settle_means(struct import *import, struct import_series *series)
{
    const struct result_run *run = &import->runs[series->run];
    struct result_metric *metric = &series->metric;

    if (series->mean_count > (metric->sample_count ? 0 : 1))
        loader_note(import->loader, "line %zu: \"%.100s\" has several entries for \"%.200s\"; %s",
                    series->line, run->label, run->tests[series->test].id,
                    metric->sample_count ? "those without raw samples are passed over"
                                         : "using their mean");
    if (series->mean_count && !metric->sample_count)
        *KT_APPEND(metric->samples, metric->sample_count) =
            series->mean_sum / (double)series->mean_count;
    /* One figure is all that a table of published means shows. */
    metric->mean_only = metric->sample_count == 1;
}

static bool gives_score(const struct result_metric *metric)
{
    for (size_t i = 0; i < metric->sample_count; i++)
        if (metric->samples[i] < RESULT_MIN_SCORE)
            return false;
    return metric->sample_count > 0;
}

/* Moves the series into its test, whose first one decides the status. */
static int place_series(struct import *import, struct import_series *series)
{
    struct result_test *test = &import->runs[series->run].tests[series->test];

    if (test->metric_count == RESULT_MAX_METRICS)
        return loader_fail(import->loader,
                           "line %zu: \"%.200s\" has more metrics than the limit of %d",
                           series->line, test->id, RESULT_MAX_METRICS);
    if (result_find_metric(test, series->metric.name))
        return loader_fail(import->loader, "line %zu: \"%.100s\" of \"%.200s\" has two units",
                           series->line, series->metric.name, test->id);
    settle_means(import, series);
    if (!test->metric_count && !gives_score(&series->metric)) {
        test->status = RESULT_FAILED;
        test->reason = series->problem;
        series->problem = NULL;
    }

    struct result_metric *metric =
        loader_add_metric(test, series->metric.name, series->metric.unit, series->metric.better);

    metric->samples = series->metric.samples;
    metric->sample_count = series->metric.sample_count;
    metric->mean_only = series->metric.mean_only;
    series->metric.samples = NULL;
    return 0;
}

/* The file's order, except that a metric without a direction never leads one that has it. */
static int compare_series(const void *left_item, const void *right_item)
{
    const struct import_series *left = left_item, *right = right_item;
    int undirected = (left->metric.better == KT_NEITHER) - (right->metric.better == KT_NEITHER);

    if (undirected)
        return undirected;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return (left->run > right->run) - (left->run < right->run);
}

static int add_runs(struct import *import)
{
    if (!import->series_count)
        return loader_fail(import->loader, "it holds no results");
    qsort(import->series, import->series_count, sizeof *import->series, compare_series);
    for (size_t i = 0; i < import->series_count; i++)
        if (place_series(import, &import->series[i]) != 0)
            return -1;
    for (size_t i = 0; i < import->run_count; i++) {
        if (!import->runs[i].test_count)
            loader_note(import->loader, "the system \"%.100s\" has no results",
                        import->runs[i].label);
        else if (loader_add_run(import->loader, &import->runs[i]) != 0)
            return -1;
    }
    return 0;
}

int import_finish(struct import *import, int result)
{
    if (result == 0)
        result = add_runs(import);
    for (size_t i = 0; i < import->run_count; i++)
        result_run_free(&import->runs[i]);
    for (size_t i = 0; i < import->series_count; i++) {
        free(import->series[i].metric.name);
        free(import->series[i].metric.unit);
        free(import->series[i].metric.samples);
        free(import->series[i].problem);
    }
    free(import->runs);
    free(import->series);
    free(import->metrics);
    name_index_free(&import->run_index);
    name_index_free(&import->series_index);
    name_index_free(&import->metric_index);
    name_index_free(&import->spellings);
    kt_text_free(&import->key);
    return result;
}
