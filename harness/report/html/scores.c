/* The scores of a single side, and how far the samples of each scatter. */
#include "harness/report/wording.h"
#include "markup.h"
#include "sections.h"

#include <stdlib.h>

const struct result_metric *html_shown_metric(const struct comparison *comparison,
                                              const struct result_test *test)
{
    const struct result_metric *chosen = result_find_metric(test, comparison->metric);
    return test->status != RESULT_OK ? NULL : chosen ? chosen : test->metrics;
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
    html_axis_grid(chart->marks, axis);
    if (scatters(summary)) {
        html_printf(chart->marks,
                    "<line class=\"stem\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                    html_axis_place(axis, summary.least / summary.median),
                    html_axis_place(axis, summary.most / summary.median));
        for (size_t i = 0, count = html_thin_samples(&score); i < count; i++)
            html_printf(chart->marks,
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
                          .columns = {"figure", "unit", "range"}};
    struct html_axis axis = chart_new_axis(page, 0);

    for (size_t i = 0; i < side->test_count; i++) {
        const struct result_metric *metric =
            html_shown_metric(page->comparison, side->tests[i].model);
        struct side_score score =
            metric ? side_score(&side->tests[i], metric) : (struct side_score){0};
        for (int end = 0; end < 2 && scatters(score.summary); end++)
            html_axis_widen(&axis, (struct comparison_ratio){
                                       .speedup = (end ? score.summary.most : score.summary.least) /
                                                  score.summary.median,
                                       .low = 1,
                                       .high = 1});
        free(score.samples);
    }
    fputs("<section id=\"scores\">\n<h2>Scores</h2>\n<p class=\"key\">A score is the median of its "
          "samples, and the dots show how far each lies from it. The spread is their standard "
          "deviation over their mean: a change smaller than that needs <code>ktoll ab</code> or "
          "more runs to show.</p>\n",
          page->stream);
    chart_begin(&chart);
    html_axis_scale(chart.marks, &axis);
    chart_add(&chart, (struct chart_row){.name = "Test",
                                         .figures = {"Score", "Unit", "Spread"},
                                         .is_heading = true});
    for (size_t i = 0; i < side->test_count; i++)
        add_score(&chart, &side->tests[i], &axis);
    chart_end(&chart);
    fputs("</section>\n", page->stream);
}
