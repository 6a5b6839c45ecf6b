/* The scores of a single side, and how far the samples of each scatter. */
#include "sections.h"

const struct result_metric *html_shown_metric(const struct comparison *comparison,
                                              const struct result_test *test)
{
    const struct result_metric *chosen = result_find_metric(test, comparison->settings->metric);
    return test->status != RESULT_OK ? NULL : chosen ? chosen : test->metrics;
}

struct stats_summary html_summary(const struct side_test *test, const struct result_metric *metric)
{
    struct side_score score = metric ? side_score(test, metric) : (struct side_score){0};
    free(score.samples);
    return score.summary;
}

size_t html_thin_samples(struct side_score *score)
{
    size_t count = score->summary.count;
    if (count <= HTML_MAX_DOTS)
        return count;
    stats_sort(score->samples, count);
    for (size_t i = 0; i < HTML_MAX_DOTS; i++)
        score->samples[i] = score->samples[i * (count - 1) / (HTML_MAX_DOTS - 1)];
    return HTML_MAX_DOTS;
}

static bool scatters(struct stats_summary summary)
{
    return summary.count > 1 && summary.least > 0;
}

static void add_score(struct chart *chart, const struct side_test *test,
                      const struct html_axis *axis)
{
    const struct result_metric *metric = html_shown_metric(chart->page->comparison, test->model);
    struct side_score score = metric ? side_score(test, metric) : (struct side_score){0};
    struct stats_summary summary = score.summary;
    html_axis_grid(&chart->marks, axis);
    if (scatters(summary)) {
        html_line(&chart->marks, "stem", html_axis_place(axis, summary.least / summary.median),
                  html_axis_place(axis, summary.most / summary.median));
        for (size_t i = 0, count = html_thin_samples(&score); i < count; i++)
            html_printf(&chart->marks,
                        "<circle class=\"sample\" cx=\"%.2f%%\" cy=\"50%%\" r=\"3\"/>",
                        html_axis_place(axis, score.samples[i] / summary.median));
    }
    chart_add(chart,
              (struct chart_row){
                  .name = test->id,
                  .link = chart_test_link(chart->page, test->id).text,
                  .figures = {kt_number(summary.median).text, metric ? metric->unit : NULL,
                              scatters(summary) ? wording_short("%.1f%%", 100 * summary.spread).text
                                                : NULL},
                  .status = metric ? NULL : result_status_name(test->model->status),
                  .absence = metric ? NULL : test->model->reason});
    free(score.samples);
}

void html_scores(struct html_page *page)
{
    const struct side_runs *side = comparison_runs_of(page->comparison, page->comparison->baseline);
    struct chart chart = {.page = page,
                          .title = "Scores",
                          .subtitle = "Each sample against its median",
                          .class_name = "scores",
                          .columns = {"figure", "unit", "range"},
                          .subject = "Test",
                          .headings = {"Score", "Unit", "Spread"}};
    struct html_axis axis = html_axis_new(page, 0);

    for (size_t i = 0; i < side->test_count; i++) {
        const struct side_test *test = &side->tests[i];
        struct stats_summary summary =
            html_summary(test, html_shown_metric(page->comparison, test->model));
        if (!scatters(summary))
            continue;
        html_axis_include(&axis, summary.least / summary.median);
        html_axis_include(&axis, summary.most / summary.median);
    }
    kt_text_add(
        page->html,
        "<section id=\"scores\">\n<h2>Scores</h2>\n<p class=\"key\">A score is the median of its "
        "samples, and the dots show how far each lies from it. The spread is their standard "
        "deviation over their mean: a change smaller than that needs <code>ktoll ab</code> or "
        "more runs to show.</p>\n");
    html_axis_scale(&chart.marks, &axis);
    chart_begin(&chart);
    for (size_t i = 0; i < side->test_count; i++)
        add_score(&chart, &side->tests[i], &axis);
    chart_end(&chart);
    kt_text_add(page->html, "</section>\n");
}
