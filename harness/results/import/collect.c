#include "collect.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A metric of a test, as the file first mentions it. Their order makes the headline the same for
 * every label, however the rows are sorted. */
struct import_metric {
    enum kt_better better;
    size_t line, label_count;
};

/* One label's figures for one metric. */
struct import_series {
    size_t run, test, order;
    struct result_metric metric;
    double mean_sum;
    size_t mean_count, line;
    char *problem; /* why it may give no score */
};

/* Names that differ only in case, spaces or a final stop are more often a slip than two things. */
static void warn_of_other_spelling(struct import *import, const char *what, const char *name,
                                   size_t line)
{
    char *plain = kt_format("%s\n%s", what, name), *to = plain;

    for (const char *from = plain; *from; from++)
        if (*from != ' ' && strcmp(from, ".") != 0)
            *to++ = (char)tolower((unsigned char)*from);
    *to = '\0';

    size_t first_line = name_index_add(&import->spellings, plain, line);

    if (first_line != line)
        loader_warn(
            import->loader,
            "%s %zu: the %s \"%.200s\" is spelled almost the same on %s %zu; they count as two",
            import->counted, line, what, name, import->counted, first_line);
    free(plain);
}

struct result_run *import_run(struct import *import, const char *label, size_t line)
{
    size_t position = name_index_find(&import->run_index, label);

    if (position != NAME_INDEX_ABSENT)
        return &import->runs[position];
    if (loader_check_name(import->loader, "the label", label) != 0 ||
        loader_check_limit(import->loader, "labels", import->run_count + 1, RESULT_MAX_LABELS) !=
            0) {
        kt_error_prefix(import->loader->error, "%s %zu", import->counted, line);
        return NULL;
    }
    warn_of_other_spelling(import, "label", label, line);
    name_index_add(&import->run_index, label, import->run_count);

    struct result_run *run = KT_APPEND(import->runs, import->run_count);

    *run = (struct result_run){.label = kt_copy(label), .complete = true};
    return run;
}

static const char *metric_name(const struct import_place *place)
{
    if (place->metric && *place->metric)
        return place->metric;
    return *place->unit ? place->unit : "value";
}

/* Gives the metric's position in the file's order. */
static int find_metric(struct import *import, const struct import_place *place, size_t *order)
{
    struct loader *loader = import->loader;

    if (loader_check_name(loader, "the test's name", place->test) != 0 ||
        loader_check_name(loader, "the metric's name", metric_name(place)) != 0 ||
        (*place->unit && loader_check_name(loader, "the unit", place->unit) != 0))
        return -1;
    import->key.length = 0; /* decoded text never holds \r */
    kt_text_printf(&import->key, "%s\r%s\r%s", place->test, metric_name(place), place->unit);
    *order = name_index_add(&import->metric_index, import->key.data, import->metric_count);
    if (*order == import->metric_count) {
        char *shown = kt_format("%s (%s)", place->test, metric_name(place));

        warn_of_other_spelling(import, "test", shown, place->line);
        free(shown);
        *KT_APPEND(import->metrics, import->metric_count) =
            (struct import_metric){.better = place->better, .line = place->line};
    }

    const struct import_metric *metric = &import->metrics[*order];

    if (metric->better == place->better)
        return 0;
    return loader_fail(loader, "better is \"%s\" for \"%.200s\", but \"%s\" on %s %zu",
                       kt_better_name(place->better), place->test, kt_better_name(metric->better),
                       import->counted, metric->line);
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

static struct import_series *find_series(struct import *import, const struct import_place *place,
                                         double value)
{
    struct loader *loader = import->loader;
    struct result_run *run = import_run(import, place->label, place->line);
    size_t order;
    char key[48];

    if (!run)
        return NULL;
    if (fabs(value) > RESULT_MAX_SCORE || (value != 0 && fabs(value) < RESULT_MIN_SCORE)) {
        import_fail(import, place->line, "the value is outside the limits of %g to %g",
                    RESULT_MIN_SCORE, RESULT_MAX_SCORE);
        return NULL;
    }
    if (find_metric(import, place, &order) != 0 ||
        loader_check_limit(loader, "tests", run->test_count, RESULT_MAX_TESTS) != 0 ||
        loader_check_limit(loader, "combinations of a label and a metric", import->series_count,
                           RESULT_MAX_SERIES) != 0) {
        kt_error_prefix(loader->error, "%s %zu", import->counted, place->line);
        return NULL;
    }
    snprintf(key, sizeof key, "%zx", order * RESULT_MAX_LABELS + (size_t)(run - import->runs));

    size_t position = name_index_add(&import->series_index, key, import->series_count);

    if (position == import->series_count) {
        import->metrics[order].label_count++;
        *KT_APPEND(import->series, import->series_count) =
            (struct import_series){.run = (size_t)(run - import->runs),
                                   .test = find_test(run, place),
                                   .order = order,
                                   .line = place->line,
                                   .metric = {.name = kt_copy(metric_name(place)),
                                              .unit = kt_copy(place->unit),
                                              .better = place->better}};
    }

    struct import_series *series = &import->series[position];

    if (value <= 0 && !series->problem)
        series->problem = kt_format("%s %zu has the value %g, which gives no ratio",
                                    import->counted, place->line, value);
    return series;
}

int import_sample(struct import *import, const struct import_place *place, double value)
{
    struct import_series *series = find_series(import, place, value);

    if (series)
        *KT_APPEND(series->metric.samples, series->metric.sample_count) = value;
    return series ? 0 : -1;
}

int import_mean(struct import *import, const struct import_place *place, double value)
{
    struct import_series *series = find_series(import, place, value);

    if (!series)
        return -1;
    series->mean_sum += value;
    series->mean_count++;
    return 0;
}

int import_failure(struct import *import, const struct import_place *place, const char *reason)
{
    struct import_series *series = find_series(import, place, NAN);

    if (series && !series->problem)
        series->problem = kt_copy(reason);
    return series ? 0 : -1;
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
    const struct result_run *run = &import->runs[series->run];
    struct result_test *test = &run->tests[series->test];
    struct result_metric *metric = &series->metric;

    if (test->metric_count == RESULT_MAX_METRICS)
        return import_fail(import, series->line, "\"%.200s\" has more metrics than the limit of %d",
                           test->id, RESULT_MAX_METRICS);
    if (result_find_metric(test, metric->name))
        return import_fail(import, series->line, "\"%.100s\" of \"%.200s\" has two units",
                           metric->name, test->id);
    if (series->mean_count > (metric->sample_count ? 0 : 1))
        loader_warn(import->loader, "%s %zu: \"%.100s\" has several entries for \"%.200s\"; %s",
                    import->counted, series->line, run->label, test->id,
                    metric->sample_count ? "those without raw samples are passed over"
                                         : "using their mean");
    if (test->metric_count && import->run_count > 1 &&
        import->metrics[series->order].label_count == 1)
        loader_warn(import->loader,
                    "%s %zu: only \"%.100s\" has \"%.60s\" for \"%.200s\", so those values are not "
                    "compared",
                    import->counted, series->line, run->label, metric->name, test->id);
    if (series->mean_count && !metric->sample_count)
        *KT_APPEND(metric->samples, metric->sample_count) =
            series->mean_sum / (double)series->mean_count;
    /* One figure is all that a table of published means shows. */
    metric->mean_only = metric->sample_count == 1;
    if (!test->metric_count && !gives_score(metric)) {
        test->status = RESULT_FAILED;
        test->reason = series->problem;
        series->problem = NULL;
    }
    test->metrics = kt_reallocate(test->metrics, test->metric_count + 1, sizeof *test->metrics);
    test->metrics[test->metric_count++] = *metric;
    *metric = (struct result_metric){0};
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

    size_t count = 0;

    for (size_t i = 0; i < import->run_count; i++) {
        struct result_run run = import->runs[i];

        import->runs[i] = (struct result_run){0};
        run.origin = import->origin;
        if (run.test_count) {
            import->runs[count++] = run;
        } else {
            loader_warn(import->loader, "the system \"%.100s\" has no results", run.label);
            result_run_free(&run);
        }
    }
    return loader_add_runs(import->loader, import->runs, count);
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
