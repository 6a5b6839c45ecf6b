/* Sorts a history's scores into series. */
#include "harness/compare/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMED = 5, MIN_RUNS_OF_TRACK = 3 };

/* Whether the runs keep coming back to a few hosts, or labels. One that follows another for good is
 * a change within one history, and so is a new one every night. */
static bool alternates(const struct result_set *set, bool by_host)
{
    struct name_index seen = {0};
    const char *previous = "";
    size_t switches = 0;

    for (size_t r = 0; r < set->run_count; r++) {
        const char *name = by_host ? set->runs[r].host_id : set->runs[r].label;

        name_index_add(&seen, name, 0);
        switches += r && strcmp(name, previous) != 0;
        previous = name;
    }

    size_t count = seen.count;

    name_index_free(&seen);
    return count > 1 && switches > count && set->run_count >= MIN_RUNS_OF_TRACK * count;
}

static void find_tracks(struct history *history)
{
    const struct result_set *set = history->set;
    bool by_host = alternates(set, true), by_label = alternates(set, false);
    struct name_index index = {0};

    for (size_t r = 0; r < set->run_count; r++) {
        const struct result_run *run = &set->runs[r];
        char *name =
            kt_format("%s%s%s%s", by_label ? run->label : "", by_label && by_host ? ", " : "",
                      by_host ? "host " : "", by_host ? run->host_id : "");
        size_t position = name_index_add(&index, name, history->track_count);

        if (position == history->track_count)
            KT_APPEND(history->tracks, history->track_count)->name = kt_copy(name);

        struct history_track *track = &history->tracks[position];

        *KT_APPEND(track->runs, track->run_count) = r;
        free(name);
    }
    name_index_free(&index);
}

struct stats_estimate history_log_speed(const struct result_metric *metric)
{
    double *logs = kt_allocate(metric->sample_count, sizeof *logs);
    size_t count = 0;
    bool is_usable = metric->better != KT_NEITHER;

    for (size_t i = 0; i < metric->sample_count; i++) {
        is_usable &= !(metric->samples[i] <= 0);
        if (metric->samples[i] > 0)
            logs[count++] = log(metric->samples[i]) * (metric->better == KT_LOWER ? -1 : 1);
    }

    struct stats_estimate speed = stats_mean(logs, is_usable ? count : 0);

    free(logs);
    return speed;
}

static void add_value(struct history_series *series, size_t run, double value)
{
    size_t count = series->count;

    *KT_APPEND(series->runs, count) = run;
    *KT_APPEND(series->values, series->count) = value;
}

struct gathering {
    struct history *history;
    const struct comparison_settings *settings;
    struct name_index by_work, by_test; /* of the present track */
    size_t restart_count;
};

static size_t find_series(struct gathering *gathering, size_t track, size_t run,
                          const struct result_test *test, const struct result_metric *metric)
{
    struct history *history = gathering->history;
    char *work = result_describe_work(test, &gathering->settings->vary);
    char *key =
        kt_format("%s\r%s\r%s\r%s\r%d", test->id, work, metric->name, metric->unit, metric->better);
    size_t position = name_index_add(&gathering->by_work, key, history->series_count);

    if (position == history->series_count) {
        if (name_index_add(&gathering->by_test, test->id, position) != position &&
            gathering->restart_count++ < MAX_NAMED)
            kt_strings_printf(&history->warnings,
                              "%s starts a new series at %s, where its work or unit changed (%s).",
                              test->id, history->set->runs[run].label, *work ? work : metric->unit);
        *KT_APPEND(history->series, history->series_count) = (struct history_series){
            .id = test->id,
            .track = track,
            .position = name_index_find(&history->set->test_id_index, test->id),
            .work = kt_copy(work)};
    }
    free(key);
    free(work);
    return position;
}

static void add_score(struct gathering *gathering, size_t track, size_t run,
                      const struct result_test *test)
{
    struct history *history = gathering->history;
    const struct result_metric *metric = result_find_metric(test, gathering->settings->metric);
    double value = metric ? history_log_speed(metric).value : NAN;

    if (!metric || isnan(value))
        return;

    size_t position = find_series(gathering, track, run, test, metric);

    history->series[position].test = test;
    history->series[position].metric = metric;
    add_value(&history->series[position], run, value);
}

/* A test that has stopped scoring shows no step, which must not read as no change. */
static void warn_of_ended(struct history *history, size_t track)
{
    const struct history_track *own = &history->tracks[track];
    size_t newest = own->runs[own->run_count - 1], count = history->series_count, ended = 0;
    struct name_index settled = {0};

    for (size_t s = 0; s < count; s++)
        if (history->series[s].runs[history->series[s].count - 1] == newest)
            name_index_add(&settled, history->series[s].id, count);
    for (size_t s = 0; s < count; s++)
        if (history->series[s].track == track &&
            name_index_add(&settled, history->series[s].id, s) == s && ended++ < MAX_NAMED)
            kt_strings_printf(&history->warnings, "%s has no score in the newest run, %s.",
                              history->series[s].id, history->set->runs[newest].label);
    if (ended > MAX_NAMED)
        kt_strings_printf(&history->warnings, "%zu more tests have none there.", ended - MAX_NAMED);
    name_index_free(&settled);
}

/* What one run's scores say of the mean: each says how far it has moved since it was last seen, so
 * that a test that comes or goes moves nothing. */
struct link {
    struct member {
        double value, *offset; /* the series' last value less the mean then; NaN before its first */
    } * members;
    size_t count;
};

static void add_mean(struct history *history, size_t track, size_t test_series_count,
                     struct link *links)
{
    double *offsets = kt_allocate(test_series_count, sizeof *offsets);
    const struct history_track *own = &history->tracks[track];
    struct history_series *mean = NULL;

    for (size_t s = 0; s < test_series_count; s++) {
        const struct history_series *series = &history->series[s];

        offsets[s] = NAN;
        for (size_t i = 0; series->track == track && i < series->count; i++)
            if (strcmp(series->id, COMPARISON_CONTROL) != 0)
                *KT_APPEND(links[series->runs[i]].members, links[series->runs[i]].count) =
                    (struct member){.value = series->values[i], .offset = &offsets[s]};
    }
    for (size_t r = 0; r < own->run_count; r++) {
        const struct link *link = &links[own->runs[r]];
        double sum = 0, known = 0;

        if (link->count < 2)
            continue;
        for (size_t i = 0; i < link->count; i++)
            if (!isnan(*link->members[i].offset)) {
                sum += link->members[i].value - *link->members[i].offset;
                known++;
            }
        /* A mean of mostly other tests is another mean. */
        if (!mean || known * 2 < (double)link->count) {
            mean = KT_APPEND(history->series, history->series_count);
            *mean =
                (struct history_series){.id = HISTORY_MEAN, .track = track, .work = kt_copy("")};
        }

        double level = known > 0 ? sum / known : 0;

        add_value(mean, own->runs[r], level);
        for (size_t i = 0; i < link->count; i++)
            *link->members[i].offset = link->members[i].value - level;
    }
    free(offsets);
}

static int by_test(const void *left_item, const void *right_item)
{
    const struct history_series *left = left_item, *right = right_item;

    if (left->position != right->position)
        return left->position < right->position ? -1 : 1;
    return (left->runs[0] > right->runs[0]) - (left->runs[0] < right->runs[0]);
}

void history_gather(struct history *history, const struct comparison_settings *settings)
{
    const struct result_set *set = history->set;
    struct gathering gathering = {.history = history, .settings = settings};
    struct link *links = kt_allocate(set->run_count, sizeof *links);

    find_tracks(history);
    for (size_t track = 0; track < history->track_count; track++) {
        for (size_t r = 0; r < history->tracks[track].run_count; r++) {
            size_t position = history->tracks[track].runs[r];
            const struct result_run *run = &set->runs[position];

            for (size_t t = 0; t < run->test_count; t++)
                if (run->tests[t].status == RESULT_OK &&
                    comparison_includes(settings, run->tests[t].id))
                    add_score(&gathering, track, position, &run->tests[t]);
        }
        warn_of_ended(history, track);
        name_index_free(&gathering.by_work);
        name_index_free(&gathering.by_test);
    }
    if (gathering.restart_count > MAX_NAMED)
        kt_strings_printf(&history->warnings, "%zu more series start anew in the same way.",
                          gathering.restart_count - MAX_NAMED);
    if (history->series_count)
        qsort(history->series, history->series_count, sizeof *history->series, by_test);
    for (size_t track = 0, count = history->series_count; track < history->track_count; track++)
        add_mean(history, track, count, links);
    for (size_t r = 0; r < set->run_count; r++)
        free(links[r].members);
    free(links);
}
