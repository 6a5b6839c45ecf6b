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
    KT_SCOPED(name_index_free) struct name_index seen = {0};
    const char *previous = "";
    size_t switches = 0;

    for (size_t r = 0; r < set->run_count; r++) {
        const char *name = by_host ? set->runs[r].host_id : set->runs[r].label;

        name_index_add(&seen, name, 0);
        switches += r && strcmp(name, previous) != 0;
        previous = name;
    }
    return seen.count > 1 && switches > seen.count &&
           set->run_count >= MIN_RUNS_OF_TRACK * seen.count;
}

static void find_tracks(struct history *history)
{
    const struct result_set *set = history->set;
    bool by_host = alternates(set, true), by_label = alternates(set, false);
    KT_SCOPED(name_index_free) struct name_index index = {0};

    for (size_t r = 0; r < set->run_count; r++) {
        const struct result_run *run = &set->runs[r];
        KT_SCOPED_MEMORY char *name =
            kt_format("%s%s%s%s", by_label ? run->label : "", by_label && by_host ? ", " : "",
                      by_host ? "host " : "", by_host ? run->host_id : "");
        size_t position = name_index_add(&index, name, history->track_count);

        if (position == history->track_count)
            KT_APPEND(history->tracks, history->track_count)->name = kt_copy(name);

        struct history_track *track = &history->tracks[position];

        *KT_APPEND(track->runs, track->run_count) = r;
    }
}

/* A track that has missed a turn of the newest run's has ended. */
static void choose_gated_tracks(struct history *history)
{
    size_t last_turn = 0;

    for (size_t i = 0; i < history->track_count; i++)
        if (history_newest(&history->tracks[i], 0) == history->set->run_count - 1)
            last_turn = history_newest(&history->tracks[i], 1);
    for (size_t i = 0; i < history->track_count; i++)
        history->tracks[i].is_gated = history_newest(&history->tracks[i], 0) >= last_turn;
}

static void add_value(struct history_series *series, size_t run, double value)
{
    size_t count = series->count;

    *KT_APPEND(series->runs, count) = run;
    *KT_APPEND(series->values, series->count) = value;
}

/* The state while one track's runs are sorted. */
struct gathering {
    struct history *history;
    const struct comparison_settings *settings;
    size_t track, *restart_count;
    struct name_index by_work;
    size_t *latest; /* by a test's position: one more than the index of its latest series, or 0 */
    size_t mean;    /* the index of the latest */
    size_t *members, member_count; /* the series that the present run adds to the mean */
};

static void add_score(struct gathering *gathering, size_t run, const struct result_test *test)
{
    struct history *history = gathering->history;
    const struct result_metric *metric = result_find_metric(test, gathering->settings->metric);
    double value = metric ? side_metric_log_mean(metric).value : NAN;

    if (!metric || metric->better == KT_NEITHER || isnan(value))
        return;

    KT_SCOPED_MEMORY char *work = result_describe_work(test, &gathering->settings->vary);
    KT_SCOPED_MEMORY char *key =
        kt_format("%s\r%s\r%s\r%s\r%d", test->id, work, metric->name, metric->unit, metric->better);
    size_t index = name_index_add(&gathering->by_work, key, history->series_count);
    size_t position = name_index_find(&history->set->test_id_index, test->id);
    size_t previous = gathering->latest[position];

    if (index == history->series_count) {
        if (previous && (*gathering->restart_count)++ < MAX_NAMED)
            kt_strings_printf(&history->warnings,
                              "%s starts a new series at %s, where its work or unit changed (%s).",
                              test->id, history->set->runs[run].label, *work ? work : metric->unit);
        *KT_APPEND(history->series, history->series_count) =
            (struct history_series){.id = test->id,
                                    .track = gathering->track,
                                    .position = position,
                                    .work = kt_copy(work),
                                    .offset = NAN};
    }
    /* Work that has only just changed could hide a loss. */
    if (previous && previous != index + 1)
        history->series[previous - 1].is_missed =
            run == history_newest(&history->tracks[gathering->track], 0);
    gathering->latest[position] = index + 1;
    history->series[index].test = test;
    history->series[index].metric = metric;
    add_value(&history->series[index], run, metric->better == KT_LOWER ? -value : value);
    if (strcmp(test->id, COMPARISON_CONTROL) != 0)
        gathering->members[gathering->member_count++] = index;
}

/* A test that has stopped scoring shows no step, which must not read as no change. The gate names
 * it for as long as the newest run lists it, or until there are enough runs without it to form a
 * stretch. Otherwise a warning does. */
static void find_ended(const struct gathering *gathering)
{
    struct history *history = gathering->history;
    const struct history_track *track = &history->tracks[gathering->track];
    const struct result_run *newest = &history->set->runs[history_newest(track, 0)];
    size_t ended = 0;

    for (size_t s = 0; s < history->series_count; s++) {
        struct history_series *series = &history->series[s];
        size_t last = series->runs[series->count - 1];

        if (!series->test || gathering->latest[series->position] != s + 1 ||
            last == history_newest(track, 0))
            continue;
        series->is_missed = track->is_gated && (result_find_test(newest, series->id) ||
                                                last >= history_newest(track, STATS_MIN_STRETCH));
        if (!series->is_missed && ended++ < MAX_NAMED)
            kt_strings_printf(&history->warnings, "%s has no score in the newest run, %s.",
                              series->id, newest->label);
    }
    if (ended > MAX_NAMED)
        kt_strings_printf(&history->warnings, "%zu more tests have none there.", ended - MAX_NAMED);
}

/* Each of a run's scores says how far the mean has moved since its test was last seen, so that a
 * test that comes or goes moves nothing. */
static void add_mean(struct gathering *gathering, size_t run)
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
                                    .track = gathering->track,
                                    .position = history->set->test_ids.count + gathering->track,
                                    .work = kt_copy("")};
    }

    double level = known > 0 ? sum / known : 0;

    add_value(&history->series[gathering->mean], run, level);
    for (size_t i = 0; i < gathering->member_count; i++) {
        struct history_series *member = &history->series[gathering->members[i]];

        member->offset = member->values[member->count - 1] - level;
    }
}

static void gather_track(struct gathering gathering)
{
    const struct result_set *set = gathering.history->set;
    const struct history_track *track = &gathering.history->tracks[gathering.track];

    gathering.latest = kt_allocate(set->test_ids.count, sizeof *gathering.latest);
    gathering.members = kt_allocate(set->test_ids.count, sizeof *gathering.members);
    for (size_t r = 0; r < track->run_count; r++) {
        const struct result_run *run = &set->runs[track->runs[r]];

        gathering.member_count = 0;
        for (size_t t = 0; t < run->test_count; t++)
            if (run->tests[t].status == RESULT_OK &&
                comparison_includes(gathering.settings, run->tests[t].id))
                add_score(&gathering, track->runs[r], &run->tests[t]);
        if (gathering.member_count > 1)
            add_mean(&gathering, track->runs[r]);
    }
    find_ended(&gathering);
    name_index_free(&gathering.by_work);
    free(gathering.latest);
    free(gathering.members);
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
    size_t restart_count = 0;

    find_tracks(history);
    if (!isnan(history->gate.limit))
        choose_gated_tracks(history);
    for (size_t track = 0; track < history->track_count; track++)
        gather_track((struct gathering){.history = history,
                                        .settings = settings,
                                        .track = track,
                                        .restart_count = &restart_count});
    if (restart_count > MAX_NAMED)
        kt_strings_printf(&history->warnings, "%zu more series start anew in the same way.",
                          restart_count - MAX_NAMED);
    if (history->series_count)
        qsort(history->series, history->series_count, sizeof *history->series, by_test);
}
