#include "bisect.h"

#include "json.h"
#include "wording.h"
#include <ktoll/version.h>

static const struct {
    const char *name, *words;
} verdicts[] = {
    [BISECT_GOOD] = {.name = "good", .words = "is good"},
    [BISECT_BAD] = {.name = "bad", .words = "is bad"},
    [BISECT_BETWEEN] = {.name = "between", .words = "lies between"},
    [BISECT_UNDECIDED] = {.name = "undecided", .words = "cannot be decided"},
    [BISECT_UNUSABLE] = {.name = "unusable", .words = "cannot be measured"},
};

/* Candidates may be spelled alike, so each has its number. */
static void add_name(struct kt_text *text, const struct bisect *bisect, size_t position)
{
    if (position == 0 || position == bisect->count - 1)
        kt_text_printf(text, "the %s end", position ? "bad" : "good");
    else
        kt_text_printf(text, "candidate %zu", position);
    kt_text_printf(text, " (%s)", bisect->changes[position]);
}

static void add_speed(struct kt_text *text, const struct bisect *bisect,
                      struct comparison_ratio ratio, size_t baseline)
{
    kt_text_printf(text, "%s against ", wording_ratio(ratio).text);
    add_name(text, bisect, baseline);
}

static void print_paragraph(FILE *stream, const char *lead, struct kt_text *text)
{
    kt_print_wrapped(stream, lead, "%s.", text->data);
    kt_text_free(text);
}

void report_bisect_candidate(FILE *stream, const struct bisect *bisect,
                             const struct bisect_candidate *candidate)
{
    struct kt_text text = {0};
    kt_text_printf(&text, "Candidate %zu (%s) %s: ", candidate->position,
                   bisect->changes[candidate->position], verdicts[candidate->verdict].words);
    if (candidate->reason) {
        kt_text_add(&text, candidate->reason);
    } else {
        kt_text_add(&text, "its speed is ");
        add_speed(&text, bisect, candidate->over_good, candidate->good);
        kt_text_add(&text, ", and ");
        add_speed(&text, bisect, candidate->over_bad, candidate->bad);
    }
    if (candidate->differs_from_both)
        kt_text_add(&text, ". It differs from both, so there is more than one step");
    print_paragraph(stream, "", &text);
}

static void print_answer(FILE *stream, const struct bisect *bisect)
{
    struct kt_text text = {0};
    size_t first_bad = bisect_first_bad(bisect), confirmed = 0;
    for (size_t i = 0; i < bisect->step_count; i++)
        confirmed += bisect->steps[i].confirmed;
    if (confirmed > 1)
        kt_text_printf(&text, "The difference comes in %zu steps. ", confirmed);
    if (!bisect->ends_differ) {
        kt_text_add(&text, "The ends were not shown to differ, so there is nothing to search. "
                           "Check them with ktoll ab, or allow more --looks");
    } else if (first_bad) {
        kt_text_add(&text, "The first bad one is ");
        add_name(&text, bisect, first_bad);
    } else if (confirmed) {
        kt_text_add(&text, "The first bad one is not known, since candidates next to the step "
                           "could not be measured or decided");
    } else {
        kt_text_add(&text, "No step was confirmed: the difference is spread over many "
                           "candidates, or the noise needs more --looks");
    }
    print_paragraph(stream, "", &text);
}

static void print_step(FILE *stream, const struct bisect *bisect, const struct bisect_step *step)
{
    struct kt_text text = {0};
    kt_text_add(&text, step->confirmed ? "Confirmed: " : "Not confirmed: ");
    add_name(&text, bisect, step->after);
    kt_text_add(&text, " is ");
    add_speed(&text, bisect, step->ratio, step->before);
    if (step->after > step->before + 1)
        kt_text_printf(&text, ". The step may also lie at the %zu passed over between them",
                       step->after - step->before - 1);
    if (step->rest_is_open)
        kt_text_add(&text, ". The noise may hide a further step");
    print_paragraph(stream, "- ", &text);
}

void report_bisect_text(FILE *stream, const struct bisect *bisect,
                        const struct bisect_subject *subject)
{
    struct kt_text text = {0};
    if (bisect->ends_differ && bisect->count == 3)
        report_bisect_candidate(stream, bisect, bisect->candidates);
    else
        print_answer(stream, bisect);
    for (size_t i = 0; i < bisect->step_count; i++)
        print_step(stream, bisect, &bisect->steps[i]);
    kt_text_printf(&text, "In %s, the speed of ", subject->test);
    add_name(&text, bisect, bisect->count - 1);
    kt_text_add(&text, " is ");
    add_speed(&text, bisect, bisect->ends, 0);
    if (bisect->ends_differ && bisect->ends.speedup > 1)
        kt_text_add(&text, ", so here \"bad\" means faster");
    kt_text_printf(&text,
                   ". Intervals are 95%% ones. Each verdict has a chance of error of at most %g%%, "
                   "over all its looks; this took %s",
                   bisect->risk * 100, wording_count(bisect->experiment_count, "experiment").text);
    print_paragraph(stream, "", &text);
    for (size_t i = 0; i < subject->warnings.count; i++)
        kt_print_wrapped(stream, "Warning: ", "%s", subject->warnings.items[i]);
}

static struct kt_json *put_position(struct kt_json *parent, const char *key,
                                    const struct bisect *bisect, size_t position)
{
    struct kt_json *object = kt_json_put_object(parent, key);
    kt_json_put_number(object, "position", (double)position);
    kt_json_put_string(object, "change", bisect->changes[position]);
    return object;
}

void report_bisect_json(FILE *stream, const struct bisect *bisect,
                        const struct bisect_subject *subject)
{
    KT_SCOPED_JSON struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    size_t first_bad = bisect_first_bad(bisect);
    kt_json_put_number(document, "format", KT_FORMAT);
    kt_json_put_string(document, "test", subject->test);
    kt_json_put_string(document, "first_bad", first_bad ? bisect->changes[first_bad] : NULL);
    kt_json_put_number(document, "risk", bisect->risk);
    kt_json_put_number(document, "experiments", bisect->experiment_count);
    kt_json_put_boolean(document, "emulated", subject->emulated);
    struct kt_json *ends = kt_json_put_object(document, "ends");
    kt_json_put_boolean(ends, "differ", bisect->ends_differ);
    json_put_ratio(ends, bisect->ends);
    struct kt_json *steps = kt_json_put_array(document, "steps");
    for (size_t i = 0; i < bisect->step_count; i++) {
        const struct bisect_step *step = &bisect->steps[i];
        struct kt_json *entry = put_position(steps, NULL, bisect, step->after);
        json_put_ratio(put_position(entry, "against", bisect, step->before), step->ratio);
        kt_json_put_boolean(entry, "confirmed", step->confirmed);
        kt_json_put_boolean(entry, "rest_is_open", step->rest_is_open);
    }
    struct kt_json *candidates = kt_json_put_array(document, "candidates");
    for (size_t i = 0; i < bisect->candidate_count; i++) {
        const struct bisect_candidate *candidate = &bisect->candidates[i];
        struct kt_json *entry = put_position(candidates, NULL, bisect, candidate->position);
        kt_json_put_string(entry, "verdict", verdicts[candidate->verdict].name);
        kt_json_put_string(entry, "reason", candidate->reason);
        json_put_ratio(put_position(entry, "good", bisect, candidate->good), candidate->over_good);
        json_put_ratio(put_position(entry, "bad", bisect, candidate->bad), candidate->over_bad);
    }
    kt_json_put_strings(document, "warnings", &subject->warnings);
    kt_json_print(stream, document, KT_JSON_INDENTED);
}
