/* The sorted plots of changes with their intervals. */
#include "axis.h"
#include "harness/compare/wording.h"
#include "markup.h"
#include "sections.h"

#include <math.h>
#include <stdlib.h>

struct change {
    const struct comparison_effect *effect;
    size_t index; /* in the array that it came from */
};

/* Start from {axis}, add the changes, begin the table, and write each row's name and figures. */
struct plot {
    struct html_axis axis;
    struct change *changes;
    size_t count;
    bool has_intervals;
};

/* What the key has to explain. */
struct marks {
    bool widened, stalled, needs;
};

static void add_change(struct plot *plot, const struct comparison_effect *effect, size_t index)
{
    if (isnan(effect->ratio.speedup))
        return;
    *KT_APPEND(plot->changes, plot->count) = (struct change){effect, index};
    html_axis_widen(&plot->axis, effect->ratio);
    plot->has_intervals |= effect->verdict != STATS_UNKNOWN;
}

static int fastest_first(const void *left_item, const void *right_item)
{
    const struct change *left = left_item, *right = right_item;
    double left_speedup = left->effect->ratio.speedup, right_speedup = right->effect->ratio.speedup;

    if (left_speedup != right_speedup)
        return left_speedup > right_speedup ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static void begin_table(FILE *page, struct plot *plot, const char *subject)
{
    if (plot->count)
        qsort(plot->changes, plot->count, sizeof *plot->changes, fastest_first);
    html_printf(page, "<table class=\"chart%s\">\n<thead><tr><th class=\"name\">%s</th>",
                plot->has_intervals ? "" : " bare", subject);
    html_axis_heading(page, &plot->axis);
    fputs("<th class=\"figure\">Speed</th>", page);
    if (plot->has_intervals)
        fputs("<th class=\"range\">95% interval</th><th class=\"verdict\">Verdict</th>", page);
    fputs("</tr></thead>\n<tbody>\n", page);
}

static void end_table(FILE *page, struct plot *plot)
{
    fputs("</tbody></table>\n", page);
    free(plot->changes);
}

static void write_marks(FILE *page, const struct html_axis *axis, struct comparison_ratio ratio)
{
    bool known = !isnan(ratio.low);
    double middle = html_axis_place(axis, ratio.speedup);
    double left = html_axis_place(axis, known ? ratio.low : 1);
    double right = known ? html_axis_place(axis, ratio.high) : middle;

    html_axis_open_cell(page, axis);
    html_printf(page, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                known ? "interval" : "stem", left, right);
    if (left <= 0)
        fputs("<svg y=\"50%\"><path d=\"M-3 0l7-5v10z\"/></svg>", page);
    if (right >= 100)
        fputs("<svg x=\"100%\" y=\"50%\"><path d=\"M3 0l-7-5v10z\"/></svg>", page);
    html_printf(page, "<circle class=\"estimate\" cx=\"%.2f%%\" cy=\"50%%\" r=\"4\"/>", middle);
    html_axis_close_cell(page);
}

static void begin_row(FILE *page, const struct comparison_effect *effect, bool is_mean)
{
    html_printf(page, "<tr class=\"%s%s\"><th class=\"name\" scope=\"row\">",
                stats_verdict_name(effect->verdict), is_mean ? " mean" : "");
}

static void end_row(FILE *page, const struct plot *plot, const struct comparison_effect *effect)
{
    fputs("</th>", page);
    write_marks(page, &plot->axis, effect->ratio);
    html_printf(page, "<td class=\"figure\">%s</td>", wording_change(effect->ratio.speedup).text);
    if (plot->has_intervals) {
        html_printf(page, "<td class=\"range\">%s%s</td><td class=\"verdict\">%s%s",
                    wording_interval(effect->ratio).text, effect->widened ? "*" : "",
                    stats_verdict_name(effect->verdict),
                    effect->lead == STATS_ROBUST_LEADS ? "" : " †");
        if (effect->needed.count)
            html_printf(page, " <small>needs %s</small>", wording_needed(effect).text);
        if (effect->fails_gate)
            fputs(" <small>beyond the limit</small>", page);
        fputs("</td>", page);
    }
    fputs("</tr>\n", page);
}

static void note_marks(struct marks *marks, const struct comparison_effect *effect)
{
    marks->widened |= effect->widened;
    marks->stalled |= effect->lead != STATS_ROBUST_LEADS;
    marks->needs |= effect->needed.count > 0;
}

static void write_key(FILE *page, const struct plot *plot, const struct comparison *comparison,
                      struct marks marks)
{
    for (size_t i = 0; i < plot->count; i++)
        note_marks(&marks, plot->changes[i].effect);
    html_printf(page,
                "<p class=\"key\">Right of the line is faster than %s, whichever way the metric "
                "points. The scale is logarithmic, and the band is &plusmn;%g%%.",
                comparison->baseline, 100 * comparison->margin);
    if (marks.widened)
        fputs(" A star marks an interval that was widened for drift between runs.", page);
    if (marks.stalled)
        fputs(" &dagger; marks stalls or outlying rounds that fell mostly on one side, and are "
              "counted.",
              page);
    if (marks.needs)
        fputs(" &ldquo;Needs&rdquo; is the size of a fresh experiment with 80% power.", page);
    fputs("</p>\n", page);
}

void html_overview(FILE *page, const struct comparison *comparison)
{
    struct plot plot = {{0, comparison->margin}};

    for (size_t i = 0; i < comparison->label_count; i++)
        if (comparison->labels[i].geomean.votes)
            add_change(&plot, &comparison->labels[i].geomean.effect, i);
    if (!plot.count)
        return;
    fputs("<section>\n<h2>Geometric means</h2>\n", page);
    write_key(page, &plot, comparison, (struct marks){0});
    begin_table(page, &plot, "Label");
    for (const struct change *change = plot.changes; change < plot.changes + plot.count; change++) {
        const struct comparison_label *label = &comparison->labels[change->index];

        begin_row(page, change->effect, false);
        html_printf(page, "<a href=\"#label-%zu\">%s</a> <small>%zu %s%s", change->index,
                    label->label, label->geomean.votes,
                    comparison->weights == COMPARISON_BY_METRIC ? "metric" : "test",
                    html_plural(label->geomean.votes));
        if (label->warnings.count)
            html_printf(page, ", <span class=\"caution\">%zu warning%s</span>",
                        label->warnings.count, html_plural(label->warnings.count));
        fputs("</small>", page);
        end_row(page, &plot, change->effect);
    }
    end_table(page, &plot);
    fputs("</section>\n", page);
}

static void write_families(FILE *page, const struct comparison_label *label, struct html_axis axis)
{
    struct plot plot = {axis};

    for (size_t i = 0; i < label->family_count; i++)
        if (label->families[i].votes)
            add_change(&plot, &label->families[i].effect, i);
    if (plot.count < 2 || plot.count == label->geomean.votes) {
        free(plot.changes);
        return;
    }
    begin_table(page, &plot, "Family");
    for (const struct change *change = plot.changes; change < plot.changes + plot.count; change++) {
        const struct comparison_mean *family = &label->families[change->index];

        begin_row(page, change->effect, false);
        html_printf(page, "%s <small>mean of %zu</small>", family->family, family->votes);
        end_row(page, &plot, change->effect);
    }
    end_table(page, &plot);
}

static void write_left_out(FILE *page, const struct comparison_label *label)
{
    if (!label->left_out_count)
        return;
    fputs("<h3>Left out</h3>\n<ul class=\"plain\">\n", page);
    for (size_t i = 0; i < label->left_out_count; i++)
        html_printf(page, "<li><b>%s</b>: %s</li>\n", label->left_out[i].id,
                    label->left_out[i].reason);
    if (label->left_out_unnamed)
        html_printf(page, "<li>%zu more, which this label lacks</li>\n", label->left_out_unnamed);
    fputs("</ul>\n", page);
}

static void write_tests(FILE *page, const struct comparison *comparison,
                        const struct comparison_label *label, struct plot *plot)
{
    struct marks of_means = {0};

    note_marks(&of_means, &label->geomean.effect);
    for (size_t i = 0; i < label->family_count; i++)
        note_marks(&of_means, &label->families[i].effect);
    write_key(page, plot, comparison, of_means);
    if (label->geomean.votes)
        html_axis_widen(&plot->axis, label->geomean.effect.ratio);
    begin_table(page, plot, "Test");
    if (label->geomean.votes > 1) {
        begin_row(page, &label->geomean.effect, true);
        fputs("Geometric mean", page);
        end_row(page, plot, &label->geomean.effect);
    }
    for (size_t i = 0; i < plot->count; i++) {
        const struct comparison_test *test = &label->tests[plot->changes[i].index];

        begin_row(page, &test->effect, false);
        html_test_link(page, comparison->set, test->test->id);
        if (comparison->weights == COMPARISON_BY_METRIC && test->test->metric_count > 1)
            html_printf(page, " <small>%s</small>", test->metric->name);
        if (!test->votes)
            fputs(" <small>not in the mean</small>", page);
        end_row(page, plot, &test->effect);
    }
    end_table(page, plot);
}

void html_changes(FILE *page, const struct comparison *comparison, size_t label_index)
{
    const struct comparison_label *label = &comparison->labels[label_index];
    struct plot plot = {{2 * label_index + 1, comparison->margin}};

    for (size_t i = 0; i < label->test_count; i++)
        add_change(&plot, &label->tests[i].effect, i);
    if (plot.count) {
        write_tests(page, comparison, label, &plot);
        plot.axis.number++;
        write_families(page, label, plot.axis);
    }
    if (*label->method)
        html_printf(page, "<p class=\"key\">%s</p>\n", label->method);
    write_left_out(page, label);
}
