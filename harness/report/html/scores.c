/* The scores of a single label, and how far the samples of each scatter. */
#include "axis.h"
#include "markup.h"
#include "sections.h"

#include <stdlib.h>

static struct html_samples shown_samples(const struct html_sheet *sheet,
                                         const struct html_cell *cell)
{
    const struct result_metric *metric = html_shown_metric(sheet, cell->record);

    return metric ? html_cell_samples(cell, metric) : (struct html_samples){0};
}

static bool scatters(const struct html_samples *samples)
{
    return samples->count > 1 && samples->least > 0;
}

static void write_score(FILE *page, const struct html_sheet *sheet, const struct html_cell *cell,
                        const struct html_axis *axis)
{
    const struct result_metric *metric = html_shown_metric(sheet, cell->record);
    struct html_samples samples = shown_samples(sheet, cell);

    fputs("<tr><th class=\"name\" scope=\"row\">", page);
    html_test_link(page, sheet->comparison->set, cell->record->id);
    if (!metric) {
        html_printf(page, "</th><td class=\"absent\" colspan=\"4\"><b>%s</b> %s</td></tr>\n",
                    result_status_name(cell->record->status), cell->record->reason);
        return;
    }
    fputs("</th>", page);
    html_axis_open_cell(page, axis);
    if (scatters(&samples))
        html_printf(page,
                    "<line class=\"stem\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                    html_axis_place(axis, samples.least / samples.median),
                    html_axis_place(axis, samples.most / samples.median));
    html_samples_thin(&samples);
    for (size_t i = 0; scatters(&samples) && i < samples.count; i++)
        html_printf(page, "<circle class=\"sample\" cx=\"%.2f%%\" cy=\"50%%\" r=\"3\"/>",
                    html_axis_place(axis, samples.values[i] / samples.median));
    html_axis_close_cell(page);
    html_printf(page, "<td class=\"figure\">%s</td><td class=\"unit\">%s</td><td class=\"range\">",
                kt_number(samples.median).text, metric->unit);
    if (scatters(&samples))
        html_printf(page, "%.1f%%", 100 * samples.spread);
    fputs("</td></tr>\n", page);
    free(samples.values);
}

void html_scores(FILE *page, const struct html_sheet *sheet)
{
    struct html_axis axis = {0};

    for (size_t i = 0; i < sheet->row_count; i++) {
        struct html_samples samples = shown_samples(sheet, sheet->rows[i].cells);

        if (scatters(&samples)) {
            html_axis_widen(&axis, (struct comparison_ratio){samples.least / samples.median, 1, 1});
            html_axis_widen(&axis, (struct comparison_ratio){samples.most / samples.median, 1, 1});
        }
        free(samples.values);
    }
    fputs("<section id=\"scores\">\n<h2>Scores</h2>\n<p class=\"key\">A score is the median of its "
          "samples, and the dots show how far each lies from it. The spread is their standard "
          "deviation over their mean: a change smaller than that needs <code>ktoll ab</code> or "
          "more runs to show.</p>\n<table class=\"chart scores\">\n"
          "<thead><tr><th class=\"name\">Test</th>",
          page);
    html_axis_heading(page, &axis);
    fputs("<th class=\"figure\">Score</th><th class=\"unit\">Unit</th>"
          "<th class=\"range\">Spread</th></tr></thead>\n<tbody>\n",
          page);
    for (size_t i = 0; i < sheet->row_count; i++)
        write_score(page, sheet, sheet->rows[i].cells, &axis);
    fputs("</tbody></table>\n</section>\n", page);
}
