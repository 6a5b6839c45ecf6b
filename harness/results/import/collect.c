#include "collect.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* A metric of a test, as the file first mentions it. Their order makes the headline the same for
 * every label, however the rows are sorted. */
struct import_metric {
    const char *name, *unit;
    enum kt_better better;
    size_t order, line, label_count;
};

/* One label's figures for one metric. */
struct import_series {
    const struct import_metric *metric;
    size_t run, test, line;
    double *samples, mean_sum;
    size_t sample_count, mean_count;
    const char *problem; /* why it may give no score */
};

void *import_keep(struct import *import, void *memory)
{
    *KT_APPEND(import->kept, import->kept_count) = memory;
    return memory;
}

void *import_record(struct import *import, size_t size_bytes, const char *key_format, ...)
{
    KT_SCOPED(kt_text_free) struct kt_text key = {0};
    va_list arguments;

    va_start(arguments, key_format);
    kt_text_vprintf(&key, key_format, arguments);
    va_end(arguments);

    size_t position = name_index_add(&import->record_index, key.data, import->kept_count);

    if (position == import->kept_count)
        import_keep(import, kt_allocate(1, size_bytes));
    return import->kept[position];
}

bool import_is_among(const char *word, const char *choices)
{
    size_t length = strlen(word);

    for (const char *end; *choices; choices = end + (*end == '|')) {
        end = strchrnul(choices, '|');
        if ((size_t)(end - choices) == length && strncasecmp(word, choices, length) == 0)
            return true;
    }
    return false;
}

/* Names that differ only in case, spaces or a final stop are more often a slip than two things. */
static void warn_of_other_spelling(struct import *import, const char *what, const char *name,
                                   size_t line)
{
    KT_SCOPED_MEMORY char *plain = kt_copy(name);
    char *to = plain;

    for (const char *from = name; *from; from++)
        if (*from != ' ' && strcmp(from, ".") != 0)
            *to++ = (char)tolower((unsigned char)*from);
    *to = '\0';

    size_t *first_line = import_record(import, sizeof *first_line, "spelling %s\r%s", what, plain);

    if (!*first_line)
        *first_line = line;
    if (*first_line != line)
        loader_warn(
            import->loader,
            "%s %zu: the %s \"%.200s\" is spelled almost the same on %s %zu; they count as two",
            import->counted, line, what, name, import->counted, *first_line);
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

static struct import_metric *find_metric(struct import *import, const struct import_place *place)
{
    const char *name = metric_name(place);
    struct import_metric *metric =
        import_record(import, sizeof *metric, "metric %s\r%s\r%s", place->test, name, place->unit);

    if (!metric->name) {
        KT_SCOPED_MEMORY char *shown = kt_format("%s (%s)", place->test, name);

        warn_of_other_spelling(import, "test", shown, place->line);
        *metric = (struct import_metric){.name = import_keep(import, kt_copy(name)),
                                         .unit = import_keep(import, kt_copy(place->unit)),
                                         .better = place->better,
                                         .order = import->series_count,
                                         .line = place->line};
    }
    return metric;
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

static int start_series(struct import *import, const struct import_place *place,
                        struct import_series *series)
{
    struct loader *loader = import->loader;
    struct result_run *run = import_run(import, place->label, place->line);

    if (!run)
        return -1;
    if (loader_check_name(loader, "the test's name", place->test) != 0 ||
        loader_check_name(loader, "the metric's name", metric_name(place)) != 0 ||
        (*place->unit && loader_check_name(loader, "the unit", place->unit) != 0) ||
        loader_check_limit(loader, "tests", run->test_count, RESULT_MAX_TESTS) != 0 ||
        loader_check_limit(loader, "combinations of a label and a metric", import->series_count + 1,
                           RESULT_MAX_SERIES) != 0)
        return kt_fail_within(loader->error, "%s %zu", import->counted, place->line);

    struct import_metric *metric = find_metric(import, place);

    metric->label_count++;
    *series = (struct import_series){.metric = metric,
                                     .run = (size_t)(run - import->runs),
                                     .test = find_test(run, place),
                                     .line = place->line};
    *KT_APPEND(import->series, import->series_count) = series;
    return 0;
}

/* Finds the place's series, and checks that the value suits it. */
static int find_series(struct import *import, const struct import_place *place, double value,
                       struct import_series **found)
{
    struct import_series *series =
        import_record(import, sizeof *series, "series %s\r%s\r%s\r%s", place->label, place->test,
                      metric_name(place), place->unit);

    if (!series->metric && start_series(import, place, series) != 0)
        return -1;
    if (fabs(value) > RESULT_MAX_SCORE || (value != 0 && fabs(value) < RESULT_MIN_SCORE))
        return import_fail(import, place->line, "the value is outside the limits of %g to %g",
                           RESULT_MIN_SCORE, RESULT_MAX_SCORE);
    if (series->metric->better != place->better)
        return import_fail(
            import, place->line, "better is \"%s\" for \"%.200s\", but \"%s\" on %s %zu",
            kt_better_name(place->better), place->test, kt_better_name(series->metric->better),
            import->counted, series->metric->line);
    if (value <= 0 && !series->problem)
        series->problem =
            import_keep(import, kt_format("%s %zu has the value %g, which gives no ratio",
                                          import->counted, place->line, value));
    *found = series;
    return 0;
}

int import_sample(struct import *import, const struct import_place *place, double value)
{
    struct import_series *series;

    if (find_series(import, place, value, &series) != 0)
        return -1;
    *KT_APPEND(series->samples, series->sample_count) = value;
    return 0;
}

int import_mean(struct import *import, const struct import_place *place, double value)
{
    struct import_series *series;

    if (find_series(import, place, value, &series) != 0)
        return -1;
    series->mean_sum += value;
    series->mean_count++;
    return 0;
}

int import_failure(struct import *import, const struct import_place *place, const char *reason)
{
    struct import_series *series;

    if (find_series(import, place, NAN, &series) != 0)
        return -1;
    if (!series->problem)
        series->problem = import_keep(import, kt_copy(reason));
    return 0;
}

static bool gives_score(const struct import_series *series)
{
    for (size_t i = 0; i < series->sample_count; i++)
        if (series->samples[i] < RESULT_MIN_SCORE)
            return false;
    return series->sample_count > 0;
}

/* Moves the series into its test, whose first one decides the status. */
static int place_series(struct import *import, struct import_series *series)
{
    const struct result_run *run = &import->runs[series->run];
    struct result_test *test = &run->tests[series->test];
    const struct import_metric *metric = series->metric;

    if (test->metric_count == RESULT_MAX_METRICS)
        return import_fail(import, series->line, "\"%.200s\" has more metrics than the limit of %d",
                           test->id, RESULT_MAX_METRICS);
    if (result_find_metric(test, metric->name))
        return import_fail(import, series->line, "\"%.100s\" of \"%.200s\" has two units",
                           metric->name, test->id);
    if (series->mean_count > (series->sample_count ? 0 : 1))
        loader_warn(import->loader, "%s %zu: \"%.100s\" has several entries for \"%.200s\"; %s",
                    import->counted, series->line, run->label, test->id,
                    series->sample_count ? "those without raw samples are passed over"
                                         : "using their mean");
    if (test->metric_count && import->run_count > 1 && metric->label_count == 1)
        loader_warn(import->loader,
                    "%s %zu: only \"%.100s\" has \"%.60s\" for \"%.200s\", so those values are not "
                    "compared",
                    import->counted, series->line, run->label, metric->name, test->id);
    if (series->mean_count && !series->sample_count)
        *KT_APPEND(series->samples, series->sample_count) =
            series->mean_sum / (double)series->mean_count;
    if (!test->metric_count && !gives_score(series)) {
        test->status = RESULT_FAILED;
        test->reason = kt_copy(series->problem ? series->problem : "");
    }
    test->metrics = kt_reallocate(test->metrics, test->metric_count + 1, sizeof *test->metrics);
    test->metrics[test->metric_count++] =
        (struct result_metric){.name = kt_copy(metric->name),
                               .unit = kt_copy(metric->unit),
                               .better = metric->better,
                               .samples = series->samples,
                               .sample_count = series->sample_count,
                               /* One figure is all that a table of published means shows. */
                               .mean_only = series->sample_count == 1};
    series->samples = NULL;
    return 0;
}

/* The file's order, except that a metric without a direction never leads one that has it. */
static int compare_series(const void *left_item, const void *right_item)
{
    const struct import_series *left = *(struct import_series *const *)left_item;
    const struct import_series *right = *(struct import_series *const *)right_item;
    int undirected = (left->metric->better == KT_NEITHER) - (right->metric->better == KT_NEITHER);

    if (undirected)
        return undirected;
    if (left->metric != right->metric)
        return left->metric->order < right->metric->order ? -1 : 1;
    return (left->run > right->run) - (left->run < right->run);
}

static int add_runs(struct import *import)
{
    if (!import->series_count)
        return loader_fail(import->loader, "it holds no results");
    qsort(import->series, import->series_count, sizeof(struct import_series *), compare_series);
    for (size_t i = 0; i < import->series_count; i++)
        if (place_series(import, import->series[i]) != 0)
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
    for (size_t i = 0; i < import->series_count; i++)
        free(import->series[i]->samples);
    for (size_t i = 0; i < import->kept_count; i++)
        free(import->kept[i]);
    free(import->runs);
    free(import->series);
    free(import->kept);
    name_index_free(&import->run_index);
    name_index_free(&import->record_index);
    return result;
}
