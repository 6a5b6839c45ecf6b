/* The sorted plots of changes with their intervals. */
#include "harness/report/sentences.h"
#include "harness/report/wording.h"
#include "markup.h"
#include "sections.h"

#include <math.h>
#include <stdlib.h>

/* Start from an axis, widen it for every effect, begin, and add the rows. */
struct plot {
    struct chart chart;
    struct html_axis axis;
    char *title;
    bool has_intervals, widened, stalled, unsettled;
};

static void widen(struct plot *plot, const struct comparison_effect *effect)
{
    if (isnan(effect->ratio.speedup))
        return;
    html_axis_widen(&plot->axis, effect->ratio);
    plot->has_intervals |= effect->verdict != STATS_UNKNOWN;
    plot->widened |= effect->design.widened;
    plot->stalled |= effect->choice != STATS_ROBUST;
    plot->unsettled |= effect->needed.count > 0;
}

/* Takes over the title. */
static void begin(struct plot *plot, struct html_page *page, const char *subject, char *title)
{
    plot->title = title;
    plot->chart = (struct chart){
        .title = title,
        .subtitle = "Change in speed; right is faster",

        .page = page,
        .class_name = plot->has_intervals ? "changes" : "changes bare",
        .columns = {"figure", plot->has_intervals ? "range" : NULL, "verdict"},
    };
    chart_begin(&plot->chart);
    html_axis_scale(plot->chart.marks, &plot->axis);
    chart_add(&plot->chart, (struct chart_row){.name = subject,
                                               .figures = {"Speed", "95% interval", "Verdict"},
                                               .is_heading = true});
}

static void end(struct plot *plot)
{
    chart_end(&plot->chart);
    free(plot->title);
}

static void draw(FILE *marks, const struct html_axis *axis, struct comparison_ratio ratio)
{
    bool known = !isnan(ratio.low);
    double middle = html_axis_place(axis, ratio.speedup);
    double left = html_axis_place(axis, known ? ratio.low : 1);
    double right = known ? html_axis_place(axis, ratio.high) : middle;

    html_axis_grid(marks, axis);
    html_printf(marks, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                known ? "interval" : "stem", left, right);
    if (left <= 0)
        fputs("<svg y=\"50%\"><path d=\"M-3 0l7-5v10z\"/></svg>", marks);
    if (right >= 100)
        fputs("<svg x=\"100%\" y=\"50%\"><path d=\"M3 0l-7-5v10z\"/></svg>", marks);
    html_printf(marks, "<circle class=\"estimate\" cx=\"%.2f%%\" cy=\"50%%\" r=\"4\"/>", middle);
}

/* The row has its name, and may have a class besides the verdict's. */
static void add(struct plot *plot, const struct comparison_effect *effect, struct chart_row row)
{
    struct kt_short_text change = wording_change(effect->ratio.speedup),
                         verdict = wording_verdict(effect);
    struct kt_short_text range = wording_short("%s%s", wording_interval(effect->ratio).text,
                                               effect->design.widened ? "*" : "");
    struct kt_short_text needed = wording_needed(effect);
    struct kt_short_text class_name = wording_short("%s %s", stats_verdict_name(effect->verdict),
                                                    row.class_name ? row.class_name : "");
    if (isnan(effect->ratio.speedup))
        row.absence = "no test in common";
    else
        draw(plot->chart.marks, &plot->axis, effect->ratio);
    row.class_name = class_name.text;
    row.figures[0] = change.text;
    row.figures[1] = range.text;
    row.figures[2] = verdict.text;
    row.figure_notes[2] = effect->gate == COMPARISON_FAILED ? "beyond the limit" : needed.text;
    chart_add(&plot->chart, row);
}

static void write_key(const struct html_page *page, const struct plot *plot, const char *baseline)
{
    html_printf(page->stream,
                "<p class=\"key\">Right of the line is faster than %s, whichever way the metric "
                "points. The scale is logarithmic, and the band is &plusmn;%g%%.%s%s%s</p>\n",
                baseline, 100 * page->comparison->margin,
                plot->widened ? " A star marks an interval that was widened for drift between runs."
                              : "",
                plot->stalled ? " " WORDING_DAGGER : "",
                plot->unsettled ? " Below an inconclusive verdict stands the size of a fresh "
                                  "experiment with an 80% chance to settle it."
                                : "");
}

void html_ranking(struct html_page *page, const struct comparison_side *sides, size_t count)
{
    struct plot plot = {.axis = chart_new_axis(page, page->comparison->margin)};
    size_t *order = wording_rank(&sides->common.effect.ratio.speedup, count, sizeof(*sides));
    for (size_t i = 0; i < count; i++)
        widen(&plot, &sides[i].common.effect);
    begin(&plot, page, "Side", kt_format("Geometric means against %s", sides->baseline));
    for (size_t i = 0; i < count; i++) {
        const struct comparison_side *side = &sides[order[i]];
        size_t tests = side->common.test_count, warnings = side->warnings.count;
        add(&plot, &side->common.effect,
            (struct chart_row){
                .name = side->label,
                .link = wording_short("side-%zu", side->runs[OTHER_SIDE]->number).text,
                .note = wording_short("%zu %s%s", tests, wording_counted(page->comparison),
                                      wording_plural(tests))
                            .text,
                .warning =
                    warnings
                        ? wording_short("%zu warning%s", warnings, wording_plural(warnings)).text
                        : NULL});
    }
    end(&plot);
    html_sentence(page->stream, "key", sentence_ranking(sides, count));
    write_key(page, &plot, sides->baseline);
    free(order);
}

static void write_families(struct html_page *page, const struct comparison_side *side,
                           struct plot *plot)
{
    size_t *order = wording_rank(&side->families->effect.ratio.speedup, side->family_count,
                                 sizeof(*side->families));
    plot->axis.number = chart_new_axis(page, 0).number;
    begin(plot, page, "Family", kt_format("%s against %s, by family", side->label, side->baseline));
    for (size_t i = 0; i < side->family_count; i++) {
        const struct comparison_mean *family = &side->families[order[i]];
        add(plot, &family->effect,
            (struct chart_row){.name = family->family,
                               .note = wording_short("mean of %zu", family->test_count).text});
    }
    end(plot);
    free(order);
}

static void write_tests(struct html_page *page, const struct comparison_side *side,
                        struct plot *plot)
{
    size_t *order =
        wording_rank(&side->tests->effect.ratio.speedup, side->test_count, sizeof(*side->tests));
    begin(plot, page, "Test", kt_format("%s against %s", side->label, side->baseline));
    if (side->geomean.test_count > 1)
        add(plot, &side->geomean.effect,
            (struct chart_row){.name = "Geometric mean", .class_name = "mean"});
    for (size_t i = 0; i < side->test_count; i++) {
        const struct comparison_test *test = &side->tests[order[i]];
        bool of_several =
            page->comparison->weights == COMPARISON_BY_METRIC && test->test->metric_count > 1;
        add(plot, &test->effect,
            (struct chart_row){
                .name = test->test->id,
                .link = chart_test_link(page, test->test->id).text,
                .note = of_several      ? test->metric->name
                        : test->in_mean ? NULL
                                        : "not in the mean",
                .figure_notes = {
                    isnan(test->added_ns)
                        ? NULL
                        : wording_short("%s/op", wording_added_time(test->added_ns).text).text}});
    }
    end(plot);
    free(order);
}

void html_changes(struct html_page *page, const struct comparison_side *side)
{
    struct plot plot = {.axis = chart_new_axis(page, page->comparison->margin)};
    struct kt_strings left_out = {0};
    widen(&plot, &side->geomean.effect);
    for (size_t i = 0; i < side->test_count; i++)
        widen(&plot, &side->tests[i].effect);
    for (size_t i = 0; i < side->family_count; i++)
        widen(&plot, &side->families[i].effect);
    if (side->test_count) {
        write_key(page, &plot, side->baseline);
        write_tests(page, side, &plot);
    }
    if (wording_shows_families(side))
        write_families(page, side, &plot);
    html_sentence(page->stream, "key", sentence_method(page->comparison, side));
    sentences_of_left_out(&left_out, side);
    if (left_out.count)
        fputs("<h3>Left out</h3>\n", page->stream);
    html_list(page->stream, "plain", &left_out);
}
