/* The plots of changes with their intervals. */
#include "sections.h"

#include <math.h>

/* Start from an axis, widen it for every effect, begin, and add the rows. */
struct plot {
    struct chart chart;
    struct html_axis axis;
    bool of_grid; /* it has bars in the settings' colours, where others have dots */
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

static void begin(struct plot *plot, struct html_page *page, const char *subject, const char *title)
{
    static const char *const classes[2][2] = {{"changes bare", "changes"}, {"grid bare", "grid"}};
    plot->chart = (struct chart){
        .page = page,
        .title = title,
        .subtitle = plot->of_grid ? "Change in speed, by the geometric mean; right is faster"
                                  : "Change in speed; right is faster",
        .class_name = classes[plot->of_grid][plot->has_intervals],
        .columns = {"figure", plot->has_intervals ? "range" : NULL, "verdict"},
        .subject = subject,
        .headings = {"Speed", "95% interval", "Verdict"}};
    html_axis_scale(&plot->chart.marks, &plot->axis);
    chart_begin(&plot->chart);
}

static struct kt_short_text tests_in(const struct html_page *page,
                                     const struct comparison_side *side)
{
    return wording_count(side->common.test_count, wording_counted(page->comparison));
}

static void draw(struct kt_text *marks, const struct html_axis *axis, struct comparison_ratio ratio)
{
    bool known = !isnan(ratio.low);
    double middle = html_axis_place(axis, ratio.speedup);
    double left = html_axis_place(axis, known ? ratio.low : 1);
    double right = known ? html_axis_place(axis, ratio.high) : middle;

    html_axis_grid(marks, axis);
    html_line(marks, known ? "interval" : "stem", left, right);
    if (left <= 0)
        kt_text_add(marks, "<svg y=\"50%\"><path d=\"M-3 0l7-5v10z\"/></svg>");
    if (right >= 100)
        kt_text_add(marks, "<svg x=\"100%\" y=\"50%\"><path d=\"M3 0l-7-5v10z\"/></svg>");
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
        draw(&plot->chart.marks, &plot->axis, effect->ratio);
    row.class_name = class_name.text;
    row.figures[0] = change.text;
    row.figures[1] = range.text;
    row.figures[2] = verdict.text;
    row.figure_notes[2] = effect->gate == COMPARISON_FAILED ? "beyond the limit" : needed.text;
    chart_add(&plot->chart, row);
}

static void write_key(const struct html_page *page, const struct plot *plot, const char *baseline)
{
    html_printf(page->html,
                "<p class=\"key\">Right of the line is faster than %s, whichever way the metric "
                "points. The scale is logarithmic, and the band is &plusmn;%g%%.%s%s%s</p>\n",
                baseline, 100 * page->comparison->settings->margin,
                plot->widened ? " A star marks an interval that was widened for drift between runs."
                              : "",
                plot->stalled ? " " WORDING_DAGGER : "",
                plot->unsettled ? " Below an inconclusive verdict stands the size of a fresh "
                                  "experiment with an 80% chance to settle it."
                                : "");
}

void html_ranking(struct html_page *page, const struct comparison_side *sides, size_t count)
{
    struct plot plot = {.axis = html_axis_new(page, page->comparison->settings->margin)};
    KT_SCOPED_MEMORY size_t *order =
        wording_rank(&sides->common.effect.ratio.speedup, count, sizeof(*sides));
    for (size_t i = 0; i < count; i++)
        widen(&plot, &sides[i].common.effect);
    KT_SCOPED_MEMORY char *title = kt_format("Geometric means against %s", sides->baseline);
    begin(&plot, page, "Side", title);
    for (size_t i = 0; i < count; i++) {
        const struct comparison_side *side = &sides[order[i]];
        size_t warnings = side->warnings.count;
        add(&plot, &side->common.effect,
            (struct chart_row){
                .name = side->label,
                .link = wording_short("side-%zu", side->runs[OTHER_SIDE]->number).text,
                .note = tests_in(page, side).text,
                .warning = warnings ? wording_count(warnings, "warning").text : NULL});
    }
    chart_end(&plot.chart);
    html_sentence(page->html, "key", sentence_ranking(sides, count));
    plot.stalled = false; /* that sentence has explained the dagger */
    write_key(page, &plot, sides->baseline);
}

static void write_families(struct html_page *page, const struct comparison_side *side,
                           struct plot *plot)
{
    KT_SCOPED_MEMORY size_t *order = wording_rank(&side->families->effect.ratio.speedup,
                                                  side->family_count, sizeof(*side->families));
    plot->axis.number = html_axis_new(page, 0).number;
    KT_SCOPED_MEMORY char *title =
        kt_format("%s against %s, by family", side->label, side->baseline);
    begin(plot, page, "Family", title);
    for (size_t i = 0; i < side->family_count; i++) {
        const struct comparison_mean *family = &side->families[order[i]];
        add(plot, &family->effect,
            (struct chart_row){.name = family->family,
                               .note = wording_short("mean of %zu", family->test_count).text});
    }
    chart_end(&plot->chart);
}

static void write_tests(struct html_page *page, const struct comparison_side *side,
                        struct plot *plot)
{
    KT_SCOPED_MEMORY size_t *order =
        wording_rank(&side->tests->effect.ratio.speedup, side->test_count, sizeof(*side->tests));
    KT_SCOPED_MEMORY char *title = kt_format("%s against %s", side->label, side->baseline);
    begin(plot, page, "Test", title);
    if (side->geomean.test_count > 1)
        add(plot, &side->geomean.effect,
            (struct chart_row){.name = "Geometric mean", .class_name = "mean"});
    for (size_t i = 0; i < side->test_count; i++) {
        const struct comparison_test *test = &side->tests[order[i]];
        bool of_several = page->comparison->settings->weights == COMPARISON_BY_METRIC &&
                          test->test->metric_count > 1;
        struct kt_short_text added =
            wording_short("%s/op", wording_added_time(test->added_ns).text);
        const char *uncounted = test->in_mean ? NULL : "not in the mean";
        add(plot, &test->effect,
            (struct chart_row){.name = test->test->id,
                               .link = chart_test_link(page, test->test->id).text,
                               .note = of_several ? test->metric->name : uncounted,
                               .figure_notes = {isnan(test->added_ns) ? NULL : added.text}});
    }
    chart_end(&plot->chart);
}

void html_changes(struct html_page *page, const struct comparison_side *side)
{
    struct plot plot = {.axis = html_axis_new(page, page->comparison->settings->margin)};
    KT_SCOPED(kt_strings_free) struct kt_strings left_out = {0};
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
    html_sentence(page->html, "key", sentence_method(page->comparison, side));
    sentences_of_left_out(&left_out, side);
    if (left_out.count)
        kt_text_add(page->html, "<h3>Left out</h3>\n");
    html_list(page->html, "plain", &left_out);
}

static void add_bar(struct plot *plot, const struct comparison_side *side, const char *name)
{
    const struct html_page *page = plot->chart.page;
    const struct html_axis *axis = &plot->axis;
    struct comparison_ratio ratio = side->common.effect.ratio;
    size_t setting = grid_cell_of(page->comparison->grid, side->runs[OTHER_SIDE])->setting;
    double zero = html_axis_place(axis, 1), end = html_axis_place(axis, ratio.speedup);
    html_axis_grid(&plot->chart.marks, axis);
    if (!isnan(ratio.speedup))
        html_printf(&plot->chart.marks,
                    "<rect class=\"bar\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"14%%\" height=\"72%%\" "
                    "rx=\"2\"/>",
                    fmin(zero, end), fabs(end - zero));
    if (!isnan(ratio.low))
        html_line(&plot->chart.marks, "whisker", html_axis_place(axis, ratio.low),
                  html_axis_place(axis, ratio.high));
    chart_add(&plot->chart,
              (struct chart_row){.class_name = chart_color(setting).text,
                                 .name = name,
                                 .note = tests_in(page, side).text,
                                 .figures = {wording_change(ratio.speedup).text,
                                             wording_interval(ratio).text,
                                             wording_verdict(&side->common.effect).text}});
}

void html_grid_lines(struct html_page *page, const struct grid_lines *lines, const char *title)
{
    const struct grid *grid = page->comparison->grid;
    struct plot plot = {.axis = html_axis_new(page, 0), .of_grid = true};
    for (size_t i = 0; i < lines->side_count; i++)
        widen(&plot, &lines->sides[i].common.effect);
    html_printf(page->html, "<h2>%s</h2>\n", title);
    begin(&plot, page, "", title);
    for (size_t l = 0; l < lines->names.count; l++) {
        const struct grid_line *line = &lines->lines[l];
        KT_SCOPED_MEMORY char *heading = kt_format("%s, against %s", lines->names.items[l],
                                                   wording_in_line(grid, lines, line->baseline));
        if (line->side_count)
            chart_add_line(&plot.chart, "group", heading);
        for (size_t i = 0; i < line->side_count; i++)
            add_bar(&plot, &line->sides[i],
                    wording_in_line(grid, lines, line->sides[i].runs[OTHER_SIDE]));
    }
    chart_end(&plot.chart);
    html_sentence(page->html, "key", sentence_ranking(lines->sides, lines->side_count));
}
