#include "harness/compare/history.h"

#include "harness/stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_RUNS = 2 * STATS_MIN_STRETCH };

/* Tests share their machine's slow moods, so together they measure how far a run resembles the one
 * before. The second pass allows for that. */
static void find_steps(struct history *history)
{
    KT_SCOPED_MEMORY double *correlations =
        kt_allocate(history->series_count, sizeof *correlations);
    size_t searched = 0, count = 0;

    for (size_t s = 0; s < history->series_count; s++)
        searched += history->series[s].count >= MIN_RUNS;

    double alpha = STATS_ALPHA / fmax((double)searched, 1);

    for (size_t s = 0; s < history->series_count; s++) {
        struct history_series *series = &history->series[s];

        series->steps = stats_find_steps(series->values, series->count, alpha, 0);
        if (series->count >= MIN_RUNS && isfinite(series->steps.correlation))
            correlations[count++] = series->steps.correlation;
    }

    double shared = stats_median(correlations, count);

    for (size_t s = 0; s < history->series_count; s++) {
        struct history_series *series = &history->series[s];

        if (series->steps.stretch_count > 1 && shared > 0) {
            stats_steps_free(&series->steps);
            series->steps = stats_find_steps(series->values, series->count, alpha, shared);
        }
        for (size_t i = 0; series->test && i < series->count; i++)
            history->set_aside_count += series->steps.set_aside[i];
    }
    if (!searched)
        kt_strings_printf(&history->warnings,
                          "Finding a step takes at least %d runs of a test, and none has as many.",
                          MIN_RUNS);
}

static int by_clearness(const void *left_item, const void *right_item)
{
    const struct history_step *left = left_item, *right = right_item;
    double excess = pow(left->stretch->step.value, 2) / left->stretch->step.variance -
                    pow(right->stretch->step.value, 2) / right->stretch->step.variance;

    if (!left->series->test != !right->series->test)
        return left->series->test ? -1 : 1;
    if (excess != 0)
        return excess > 0 ? -1 : 1;
    return (left->series > right->series) - (left->series < right->series);
}

static int by_run(const void *left_item, const void *right_item)
{
    const struct history_event *left = left_item, *right = right_item;

    return (left->run > right->run) - (left->run < right->run);
}

static void add_tag(struct system_diff *diff, const char *name, const struct kt_json *before,
                    const struct kt_json *after)
{
    const char *old = kt_json_string(before, name, "-"), *new = kt_json_string(after, name, "-");

    if (strcmp(old, new) != 0)
        *KT_APPEND(diff->items, diff->count) =
            (struct system_difference){.key = kt_format("tags.%s", name),
                                       .before = kt_copy(old),
                                       .after = kt_copy(new),
                                       .meaning = system_meaning("tags")};
}

static void find_differences(struct history_event *event, const struct result_set *set)
{
    enum { MAX_TAGS = 100 };
    const struct result_run *before = &set->runs[event->before], *after = &set->runs[event->after];
    struct system_facts then = {0}, now = {0};

    KT_JSON_EACH (tag, after->tags)
        if (after->tags->count <= MAX_TAGS)
            add_tag(&event->differences, tag->key, before->tags, after->tags);
    KT_JSON_EACH (tag, before->tags)
        if (before->tags->count <= MAX_TAGS && !kt_json_get(after->tags, tag->key))
            add_tag(&event->differences, tag->key, before->tags, after->tags);
    system_facts_add_run(&then, before);
    system_facts_add_run(&now, after);
    system_diff_add(&event->differences, &then, &now);
    system_facts_free(&then);
    system_facts_free(&now);
}

/* A step joins the event of a clearer one that lies within its own range of places. */
static void add_to_event(struct history *history, const struct history_step *step)
{
    const struct history_series *series = step->series;
    size_t before = series->runs[step->stretch->earliest - 1];
    size_t after = series->runs[step->stretch->latest], e = 0;

    while (e < history->event_count &&
           !(history->events[e].track == series->track && history->events[e].run > before &&
             history->events[e].run <= after))
        e++;
    if (e == history->event_count)
        *KT_APPEND(history->events, history->event_count) = (struct history_event){
            .track = series->track, .run = step->run, .before = before, .after = after};
    *KT_APPEND(history->events[e].steps, history->events[e].step_count) = *step;
}

static void find_events(struct history *history)
{
    KT_SCOPED_MEMORY struct history_step *steps = NULL;

    for (size_t s = 0; s < history->series_count; s++) {
        const struct history_series *series = &history->series[s];

        for (size_t i = 1; i < series->steps.stretch_count; i++) {
            const struct stats_stretch *stretch = &series->steps.stretches[i];

            *KT_APPEND(steps, history->step_count) =
                (struct history_step){.series = series,
                                      .stretch = stretch,
                                      .run = series->runs[stretch->first],
                                      .ratio = comparison_ratio_of(stats_finding(stretch->step))};
        }
    }
    if (!steps)
        return;
    qsort(steps, history->step_count, sizeof *steps, by_clearness);
    for (size_t i = 0; i < history->step_count; i++)
        add_to_event(history, &steps[i]);
    qsort(history->events, history->event_count, sizeof *history->events, by_run);
    for (size_t e = 0; e < history->event_count; e++)
        find_differences(&history->events[e], history->set);
}

static void warn_of_runs(struct history *history)
{
    const struct result_set *set = history->set;
    size_t timeless = 0, emulated = 0;

    kt_strings_add_all(&history->warnings, &set->warnings);
    for (size_t r = 0; r < set->run_count; r++) {
        timeless += isnan(result_start_seconds(&set->runs[r])) != 0;
        emulated += set->runs[r].emulated;
    }
    if (timeless)
        kt_strings_printf(&history->warnings,
                          "%zu of the runs do not say when they started, so they stand %sin the "
                          "order given.",
                          timeless, timeless < set->run_count ? "last, " : "");
    if (emulated)
        kt_strings_printf(&history->warnings,
                          "%zu of the runs are emulated, and say nothing about hardware.",
                          emulated);
}

int history_build(struct history *history, const struct result_set *set,
                  const struct comparison_settings *settings, struct kt_error *error)
{
    struct comparison_percentages percentages;

    *history = (struct history){.set = set};
    if (comparison_read_percentages(settings, &percentages, error) < 0)
        return -1;
    history->gate.limit = percentages.fail_slower;
    warn_of_runs(history);
    history_gather(history, settings);
    if (history->series_count)
        find_steps(history);
    find_events(history);
    if (!isnan(history->gate.limit))
        history_apply_gate(history);
    else if (!history->series_count)
        return kt_usage(error, "no run has a score for the chosen tests and metric");
    return 0;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < history->track_count; i++) {
        free(history->tracks[i].name);
        free(history->tracks[i].runs);
    }
    for (size_t i = 0; i < history->series_count; i++) {
        free(history->series[i].work);
        free(history->series[i].runs);
        free(history->series[i].values);
        stats_steps_free(&history->series[i].steps);
    }
    for (size_t i = 0; i < history->event_count; i++) {
        free(history->events[i].steps);
        system_diff_free(&history->events[i].differences);
    }
    free(history->tracks);
    free(history->series);
    free(history->events);
    free(history->gate.checks);
    kt_strings_free(&history->warnings);
    *history = (struct history){0};
}
