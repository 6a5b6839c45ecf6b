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
    size_t mean;                   /* the present track's latest */
    size_t *members, member_count; /* the series that the present run adds to the mean */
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
            .work = kt_copy(work),
            .offset = NAN};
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
    double value = metric ? side_metric_log_mean(metric).value : NAN;

    if (!metric || metric->better == KT_NEITHER || isnan(value))
        return;

    size_t position = find_series(gathering, track, run, test, metric);

    history->series[position].test = test;
    history->series[position].metric = metric;
    add_value(&history->series[position], run, metric->better == KT_LOWER ? -value : value);
    if (strcmp(test->id, COMPARISON_CONTROL) != 0)
        gathering->members[gathering->member_count++] = position;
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
        if (history->series[s].track == track && history->series[s].test &&
            name_index_add(&settled, history->series[s].id, s) == s && ended++ < MAX_NAMED)
            kt_strings_printf(&history->warnings, "%s has no score in the newest run, %s.",
                              history->series[s].id, history->set->runs[newest].label);
    if (ended > MAX_NAMED)
        kt_strings_printf(&history->warnings, "%zu more tests have none there.", ended - MAX_NAMED);
    name_index_free(&settled);
}

/* Each of a run's scores says how far the mean has moved since its test was last seen, so that a
 * test that comes or goes moves nothing. */
static void add_mean(struct gathering *gathering, size_t track, size_t run)
{
    struct history *history = gathering->history;
    double sum = 0, known = 0;

    for (size_t i = 0; i < gathering->member_count; i++) {
        const struct history_series *member = &history->series[gathering->members[i]];

        if (!isnan(member->offset)) {
            sum += member->values[member->count - 1] - member->offset;
            known++;
        }
    }
    /* A mean of mostly other tests is another mean. */
    if (known * 2 < (double)gathering->member_count) {
        gathering->mean = history->series_count;
        *KT_APPEND(history->series, history->series_count) =
            (struct history_series){.id = HISTORY_MEAN,
                                    .track = track,
                                    .position = history->set->test_ids.count + track,
                                    .work = kt_copy("")};
    }

    double level = known > 0 ? sum / known : 0;

    add_value(&history->series[gathering->mean], run, level);
    for (size_t i = 0; i < gathering->member_count; i++) {
        struct history_series *member = &history->series[gathering->members[i]];

        member->offset = member->values[member->count - 1] - level;
    }
}

static void add_run(struct gathering *gathering, size_t track, size_t position)
{
    const struct result_run *run = &gathering->history->set->runs[position];

    gathering->member_count = 0;
    for (size_t t = 0; t < run->test_count; t++)
        if (run->tests[t].status == RESULT_OK &&
            comparison_includes(gathering->settings, run->tests[t].id))
            add_score(gathering, track, position, &run->tests[t]);
    if (gathering->member_count > 1)
        add_mean(gathering, track, position);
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
    KT_SCOPED_MEMORY size_t *members = kt_allocate(history->set->test_ids.count, sizeof *members);
    struct gathering gathering = {.history = history, .settings = settings, .members = members};

    find_tracks(history);
    for (size_t track = 0; track < history->track_count; track++) {
        for (size_t r = 0; r < history->tracks[track].run_count; r++)
            add_run(&gathering, track, history->tracks[track].runs[r]);
        warn_of_ended(history, track);
        name_index_free(&gathering.by_work);
        name_index_free(&gathering.by_test);
    }
    if (gathering.restart_count > MAX_NAMED)
        kt_strings_printf(&history->warnings, "%zu more series start anew in the same way.",
                          gathering.restart_count - MAX_NAMED);
    if (history->series_count)
        qsort(history->series, history->series_count, sizeof *history->series, by_test);
}
