/* A history as text, Markdown and JSON. harness/docs/history.md lists the keys. */
#include "harness/report/history.h"

#include "harness/report/json.h"
#include "harness/report/page.h"
#include "harness/report/wording.h"

#include <ktoll/version.h>
#include <math.h>

static void print_event(struct page *page, const struct history *history,
                        const struct history_event *event)
{
    KT_SCOPED_MEMORY char *heading = history_run_name(&history->set->runs[event->run]);
    KT_SCOPED(kt_strings_free) struct kt_strings differences = {0};

    page_heading(page, "At %s", heading);
    page_columns(page, "Test|>Speed|95% interval|>Runs after");
    for (size_t i = 0; i < event->step_count; i++) {
        const struct history_step *step = &event->steps[i];
        KT_SCOPED_MEMORY char *name = history_series_name(history, step->series->id, event->track);

        page_cell(page, KT_PLAIN, name);
        page_cell(page, step->ratio.speedup < 1 ? KT_RED : KT_GREEN,
                  wording_change(step->ratio.speedup).text);
        page_cells(page, wording_interval(step->ratio).text,
                   wording_short("%zu", step->stretch->end - step->stretch->first).text, NULL);
    }
    page_end_table(page);
    history_list_differences(event, &differences);
    page_sentence(page, KT_PLAIN, history_event_range(history, event));
    page_list(page, NULL, &differences);
}

void report_history_text(FILE *stream, const struct history *history, const char *title,
                         bool markdown)
{
    struct page page = {.stream = stream, .markdown = markdown};
    KT_SCOPED(kt_strings_free) struct kt_strings causes = {0};

    if (title)
        page_heading(&page, "%s", title);
    page_sentence(&page, KT_BOLD, history_summary(history));
    if (!isnan(history->gate.limit))
        page_sentence(&page, KT_BOLD, history_gate_sentence(history, &causes));
    page_list(&page, NULL, &causes);
    for (size_t e = 0; e < history->event_count; e++)
        print_event(&page, history, &history->events[e]);
    page_sentence(&page, KT_PLAIN, history_method(history));
    page_list(&page, "Warnings:", &history->warnings);
}

static struct kt_json *put_effect(struct kt_json *array, const struct history *history,
                                  const char *id, size_t track, struct comparison_ratio ratio)
{
    struct kt_json *object = kt_json_put_object(array, NULL);

    kt_json_put_string(object, "id", id);
    if (history->track_count > 1)
        kt_json_put_string(object, "track", history->tracks[track].name);
    json_put_ratio(object, ratio);
    return object;
}

static void put_run(struct kt_json *object, const struct result_run *run)
{
    kt_json_put_string(object, "label", run->label);
    kt_json_put_string(object, "started", *run->started ? run->started : NULL);
    kt_json_put(object, "tags", run->tags ? kt_json_copy(run->tags) : kt_json_new(KT_JSON_OBJECT));
}

static void put_event(struct kt_json *document, const struct history *history, size_t index)
{
    const struct history_event *event = &history->events[index];
    struct kt_json *object = kt_json_put_object(kt_json_get(document, "events"), NULL);

    put_run(kt_json_put_object(object, "before"), &history->set->runs[event->before]);
    put_run(kt_json_put_object(object, "after"), &history->set->runs[event->after]);

    struct kt_json *differences = kt_json_put_array(object, "differences");
    for (size_t i = 0; i < event->differences.count; i++) {
        const struct system_difference *difference = &event->differences.items[i];
        json_put_difference(differences, difference->key, difference->before, difference->after);
    }
    for (size_t i = 0; i < event->step_count; i++) {
        const struct history_step *step = &event->steps[i];
        struct kt_json *change = put_effect(kt_json_get(document, "changes"), history,
                                            step->series->id, event->track, step->ratio);

        put_run(change, &history->set->runs[step->run]);
        kt_json_put_number(change, "event", (double)index);
    }
}

static void put_gate(struct kt_json *gate, const struct history *history)
{
    const struct history_check *least = history->gate.least_certain;
    KT_SCOPED(kt_strings_free) struct kt_strings causes = {0};

    kt_json_put_number(gate, "exit_code", history->gate.status);
    json_put_sentence(gate, "summary", history_gate_sentence(history, &causes));
    kt_json_put_strings(gate, "causes", &causes);
    kt_json_put_number(gate, "unseen_loss", least ? 1 - least->ratio.low : NAN);

    struct kt_json *tests = kt_json_put_array(gate, "tests");

    for (size_t i = 0; i < history->gate.check_count; i++) {
        const struct history_check *check = &history->gate.checks[i];

        kt_json_put_number(put_effect(tests, history, check->id, check->track, check->ratio),
                           "exit_code", check->status);
    }
}

void report_history_json(FILE *stream, const struct history *history)
{
    KT_SCOPED_JSON struct kt_json *document = kt_json_new(KT_JSON_OBJECT);

    kt_json_put_number(document, "format", KT_FORMAT);
    kt_json_put_string(document, "kind", "history");
    json_put_sentence(document, "summary", history_summary(history));
    kt_json_put_number(document, "runs", (double)history->set->run_count);
    kt_json_put_number(document, "set_aside", (double)history->set_aside_count);
    kt_json_put_strings(document, "warnings", &history->warnings);
    kt_json_put_array(document, "changes");
    kt_json_put_array(document, "events");
    for (size_t e = 0; e < history->event_count; e++)
        put_event(document, history, e);
    if (isnan(history->gate.limit))
        kt_json_put_null(document, "gate");
    else
        put_gate(kt_json_put_object(document, "gate"), history);
    kt_json_print(stream, document, KT_JSON_INDENTED);
}
