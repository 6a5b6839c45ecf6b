/* The curves of a sweep: the change in speed at each value of an option, with a line for each side.
 */
#include "sections.h"

#include <math.h>

enum { MOST_POINTS = 64, MOST_LABELS = 12 };

struct curve {
    const struct side_test *points[MOST_POINTS]; /* the baseline's, by rising value */
    size_t count;
};

static int by_position(const void *position, const void *test)
{
    size_t a = *(const size_t *)position,
           b = ((const struct comparison_test *)test)->runs[OTHER_SIDE]->position;
    return (a > b) - (a < b);
}

/* Of the test's first metric; NULL if the side lacks it. */
static const struct comparison_effect *effect_at(const struct comparison_side *side,
                                                 const struct side_test *point)
{
    const struct comparison_test *test =
        side->test_count
            ? bsearch(&point->position, side->tests, side->test_count, sizeof(*test), by_position)
            : NULL;
    while (test && test > side->tests && test[-1].test == test->test)
        test--;
    return test ? &test->effect : NULL;
}

/* Values stand evenly apart, since a sweep mostly doubles them. */
static double across(const struct curve *curve, size_t index)
{
    return 100 * ((double)index + 0.5) / (double)curve->count;
}

static void draw_side(struct kt_text *marks, const struct curve *curve,
                      const struct html_axis *axis, const struct comparison_side *side,
                      double shift)
{
    double last_x = NAN, last_y = NAN;
    for (size_t i = 0; i < curve->count; i++) {
        const struct comparison_effect *effect = effect_at(side, curve->points[i]);
        if (!effect)
            continue;
        double x = across(curve, i) + shift, y = 100 - html_axis_place(axis, effect->ratio.speedup);
        if (!isnan(last_x))
            html_printf(marks,
                        "<line class=\"interval\" x1=\"%.2f%%\" y1=\"%.2f%%\" x2=\"%.2f%%\" "
                        "y2=\"%.2f%%\"/>",
                        last_x, last_y, x, y);
        if (!isnan(effect->ratio.low))
            html_printf(
                marks,
                "<line class=\"spread\" x1=\"%.2f%%\" y1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%.2f%%\"/>",
                x, 100 - html_axis_place(axis, effect->ratio.low), x,
                100 - html_axis_place(axis, effect->ratio.high));
        html_printf(marks,
                    "<circle class=\"estimate\" cx=\"%.2f%%\" cy=\"%.2f%%\" "
                    "r=\"4\"><title>%s</title></circle>",
                    x, y, wording_ratio(effect->ratio).text);
        last_x = x;
        last_y = y;
    }
}

static void write_curve(struct html_page *page, const struct curve *curve)
{
    const struct comparison *comparison = page->comparison;
    const struct result_test *model = curve->points[0]->model;
    struct html_axis axis = html_axis_new(page, 0);
    struct chart_legend legend = {0};
    for (size_t s = 0; s < comparison->side_count; s++) {
        kt_strings_add(&legend.names, comparison->sides[s].label);
        for (size_t i = 0; i < curve->count; i++)
            if (effect_at(&comparison->sides[s], curve->points[i]))
                html_axis_widen(&axis, effect_at(&comparison->sides[s], curve->points[i])->ratio);
    }
    KT_SCOPED_MEMORY char *title = kt_format("%s by %s", model->sweep.test, model->sweep.option);
    KT_SCOPED_MEMORY char *subtitle = kt_format(
        "Change in speed against %s, with 95%% intervals; up is faster", comparison->baseline);
    struct chart chart = {.page = page, .title = title, .subtitle = subtitle, .legend = &legend};
    html_printf(page->html, "<h3>%s</h3>\n<p class=\"key\">%s.</p>\n", title, subtitle);
    chart_begin(&chart);
    html_axis_upright(&chart.marks, &axis);
    for (size_t i = 0; i < curve->count; i += 1 + (curve->count - 1) / MOST_LABELS)
        html_printf(&chart.marks, "<text x=\"%.2f%%\" y=\"100%%\" dy=\"16\">%s</text>",
                    across(curve, i),
                    wording_option_value(curve->points[i]->model->sweep.value).text);
    html_printf(&chart.marks, "<text x=\"50%%\" y=\"100%%\" dy=\"32\">%s</text>",
                model->sweep.option);
    for (size_t s = 0; s < comparison->side_count; s++) {
        /* Sides stand a little apart, so that their intervals do not hide each other. */
        double shift =
            (((double)s + 0.5) / (double)comparison->side_count - 0.5) * 12 / (double)curve->count;
        html_printf(&chart.marks, "<g class=\"%s\">", chart_color(s).text);
        draw_side(&chart.marks, curve, &axis, &comparison->sides[s], shift);
        kt_text_add(&chart.marks, "</g>");
    }
    chart_end(&chart);
    kt_strings_free(&legend.names);
}

void html_sweeps(struct html_page *page)
{
    const struct side_runs *baseline =
        comparison_runs_of(page->comparison, page->comparison->baseline);
    bool any = false;
    for (size_t first = 0, end = 0; first < baseline->test_count; first = end) {
        struct curve curve = {0};
        for (; end < baseline->test_count && curve.count < MOST_POINTS &&
               wording_same_sweep(baseline->tests[first].model, baseline->tests[end].model);
             end++) {
            size_t place = curve.count++;
            for (; place && curve.points[place - 1]->model->sweep.value >
                                baseline->tests[end].model->sweep.value;
                 place--)
                curve.points[place] = curve.points[place - 1];
            curve.points[place] = &baseline->tests[end];
        }
        if (!curve.count || !curve.points[0]->model->sweep.test)
            continue;
        kt_text_add(page->html,
                    any ? "" : "<section id=\"sweeps\">\n<h2>The effect at each value</h2>\n");
        any = true;
        write_curve(page, &curve);
    }
    kt_text_add(page->html, any ? "</section>\n" : "");
}
