/* A history's sentences. */
#include "harness/report/history.h"
#include "harness/report/wording.h"

#include <math.h>
#include <string.h>

enum { MAX_DIFFERENCES = 12 };

char *history_run_name(const struct result_run *run)
{
    char day[sizeof "2026-01-31"];

    snprintf(day, sizeof day, "%.10s", run->started);
    return strstr(run->label, day) ? kt_copy(run->label) : kt_format("%s (%s)", run->label, day);
}

char *history_series_name(const struct history *history, const char *id, size_t track)
{
    const char *name = strcmp(id, HISTORY_MEAN) == 0 ? "Geometric mean" : id;

    return history->track_count > 1 ? kt_format("%s (%s)", name, history->tracks[track].name)
                                    : kt_copy(name);
}

char *history_summary(const struct history *history)
{
    const struct result_set *set = history->set;
    KT_SCOPED(name_index_free) struct name_index tests = {0}, stepped = {0};
    struct kt_text text = {0};
    KT_SCOPED_MEMORY char *first = history_run_name(set->runs);
    KT_SCOPED_MEMORY char *last = history_run_name(&set->runs[set->run_count - 1]);

    for (size_t s = 0; s < history->series_count && history->series[s].test; s++) {
        name_index_add(&tests, history->series[s].id, s);
        if (history->series[s].steps.stretch_count > 1)
            name_index_add(&stepped, history->series[s].id, s);
    }
    struct kt_short_text all = wording_count(tests.count, "test");
    if (!history->step_count)
        kt_text_printf(&text, "No step shows in %s", all.text);
    else if (!stepped.count)
        kt_text_printf(&text, "The mean of %zu tests stepped", tests.count);
    else
        kt_text_printf(&text, "%zu of %s stepped", stepped.count, all.text);
    kt_text_printf(&text, " over %s, from %s to %s.", wording_count(set->run_count, "run").text,
                   first, last);
    return kt_text_take(&text);
}

char *history_method(const struct history *history)
{
    struct kt_text text = {0};

    kt_text_printf(&text,
                   "A step lasts at least %d runs, and is corrected for the number of tests.",
                   STATS_MIN_STRETCH);
    if (history->track_count > 1)
        kt_text_printf(&text,
                       " The runs alternate between %zu hosts or labels, each followed apart.",
                       history->track_count);
    if (history->set_aside_count)
        kt_text_printf(&text, " Set aside as far from the runs around them: %s.",
                       wording_count(history->set_aside_count, "score").text);
    return kt_text_take(&text);
}

char *history_event_range(const struct history *history, const struct history_event *event)
{
    KT_SCOPED_MEMORY char *before = history_run_name(&history->set->runs[event->before]);
    KT_SCOPED_MEMORY char *after = history_run_name(&history->set->runs[event->after]);

    return kt_format("It happened between %s and %s%s", before, after,
                     event->differences.count ? ", which differ in:"
                                              : ", whose tags and systems are the same.");
}

void history_list_differences(const struct history_event *event, struct kt_strings *lines)
{
    const struct system_diff *diff = &event->differences;
    size_t shown = 0;

    for (; shown < diff->count && shown < MAX_DIFFERENCES && !diff->items[shown].meaning->folded;
         shown++)
        kt_strings_printf(lines, "%s: %s, then %s", diff->items[shown].key,
                          diff->items[shown].before, diff->items[shown].after);
    if (diff->count > shown)
        kt_strings_printf(lines, "%zu more, which --format json lists", diff->count - shown);
}

static void add_check(const struct history *history, const struct history_check *check,
                      struct kt_strings *tests)
{
    KT_SCOPED_MEMORY char *name = history_series_name(history, check->id, check->track);

    if (isnan(check->ratio.speedup))
        kt_strings_printf(tests, "%s has no score at its earlier work; --exclude leaves it out",
                          name);
    else if (isnan(check->ratio.low))
        kt_strings_printf(tests, "%s: %s, without an interval", name,
                          wording_change(check->ratio.speedup).text);
    else
        kt_strings_printf(
            tests, "%s: %s%s", name, wording_ratio(check->ratio).text,
            check->status == COMPARISON_FAILED ? "" : ", which may be chance among so many");
}

char *history_gate_sentence(const struct history *history, struct kt_strings *tests)
{
    const struct history_check *least = history->gate.least_certain;
    double percent = 100 * history->gate.limit;

    for (size_t i = 0; i < history->gate.check_count; i++)
        if (history->gate.checks[i].status != COMPARISON_PASSED)
            add_check(history, &history->gate.checks[i], tests);
    if (history->gate.status == COMPARISON_FAILED)
        return kt_format("Failed: the newest run has lost more than %g%% since the last step.",
                         percent);
    if (history->gate.status == COMPARISON_UNDECIDED)
        return kt_format("Cannot tell whether the newest run has lost more than %g%%%s", percent,
                         least ? "." : ": no test has an earlier score.");
    KT_SCOPED_MEMORY char *name = history_series_name(history, least->id, least->track);
    if (isnan(least->ratio.low))
        return kt_format(
            "Passed: the newest run shows no loss of more than %g%%, but %s has too few runs "
            "to say what could go unseen.",
            percent, name);
    return kt_format(
        "Passed: the newest run shows no loss of more than %g%%. One of %.1f%% could have "
        "gone unseen, in %s.",
        percent, 100 * fmax(1 - least->ratio.low, 0), name);
}
