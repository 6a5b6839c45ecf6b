/* Each test: what it measures, a bar for each label with the raw samples, and its other figures. */
#include "harness/compare/wording.h"
#include "markup.h"
#include "sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void html_test_link(FILE *page, const struct result_set *set, const char *id)
{
    html_printf(page, "<a href=\"#test-%zu\">%s</a>", name_index_find(&set->test_id_index, id), id);
}

static void write_description(FILE *page, const struct result_test *record)
{
    if (*record->summary)
        html_printf(page, "<p class=\"summary\">%s</p>\n", record->summary);
    if (*record->operation)
        html_printf(page, "<p><b>One operation:</b> %s</p>\n", record->operation);
    if (*record->stands_for)
        html_printf(page, "<p><b>Stands for:</b> %s</p>\n", record->stands_for);
}

/* The value that was compared, so that the bars give the change beside them. The baseline has one
 * for each other label; where these differ, its bar lies midway. */
static double bar_value(const struct html_row *row, const struct html_cell *cell,
                        const struct result_metric *metric, double median)
{
    const struct comparison_test *own = html_cell_compared(cell, metric);
    double least = NAN, most = NAN;

    if (own)
        return own->value;
    for (size_t i = 0; cell->is_baseline && i < row->cell_count; i++) {
        const struct comparison_test *other = html_cell_compared(&row->cells[i], metric);

        least = fmin(least, other ? other->baseline_value : NAN);
        most = fmax(most, other ? other->baseline_value : NAN);
    }
    return isnan(least) ? median : sqrt(least) * sqrt(most);
}

static double bar_length(double value, double longest)
{
    return value > 0 ? 98 * value / longest : 0;
}

/* As a percentage. It keeps neighbours from hiding each other. */
static double dot_height(size_t index, size_t count)
{
    return count > 1 ? 28 + 44 * (double)index / (double)(count - 1) : 50;
}

static void write_bar(FILE *page, struct html_samples *samples, double value, double longest)
{
    html_printf(page,
                "<td class=\"plot\"><svg aria-hidden=\"true\"><rect class=\"bar\" y=\"14%%\" "
                "height=\"72%%\" width=\"%.2f%%\" rx=\"2\"/>",
                bar_length(value, longest));
    html_samples_thin(samples);
    for (size_t i = 0; !samples->published && i < samples->count; i++)
        html_printf(page,
                    "<circle class=\"sample\" cx=\"%.2f%%\" cy=\"%.0f%%\" r=\"2.2\">"
                    "<title>%s</title></circle>",
                    bar_length(samples->values[i], longest), dot_height(i, samples->count),
                    kt_number(samples->values[i]).text);
    html_printf(page, "</svg></td><td class=\"figure\">%s</td>", kt_number(value).text);
}

static void write_absence(FILE *page, const struct result_test *record)
{
    if (record->status == RESULT_OK)
        fputs("<td class=\"absent\" colspan=\"3\">has no such metric</td></tr>\n", page);
    else
        html_printf(page, "<td class=\"absent\" colspan=\"3\"><b>%s</b> %s</td></tr>\n",
                    result_status_name(record->status), record->reason);
}

static void write_label_row(FILE *page, const struct html_row *row, const struct html_cell *cell,
                            const struct result_metric *metric, double longest)
{
    const struct comparison_test *compared = metric ? html_cell_compared(cell, metric) : NULL;
    struct html_samples samples =
        metric ? html_cell_samples(cell, metric) : (struct html_samples){0};

    html_printf(page, "<tr class=\"%s\"><th class=\"name\" scope=\"row\">%s</th>",
                compared ? stats_verdict_name(compared->effect.verdict) : "baseline", cell->label);
    if (!metric || !samples.count) {
        write_absence(page, cell->record);
        return;
    }
    write_bar(page, &samples, bar_value(row, cell, metric, samples.median), longest);
    html_printf(page, "<td class=\"verdict\">%s</td></tr>\n",
                compared ? wording_change(compared->effect.ratio.speedup).text : "");
    if (cell->left_out && !compared)
        html_printf(page, "<tr><td class=\"remark\" colspan=\"4\">Not compared: %s</td></tr>\n",
                    cell->left_out);
    if (samples.unpooled)
        html_printf(page,
                    "<tr><td class=\"remark\" colspan=\"4\">Without %zu run%s that gave no score "
                    "or did other work.</td></tr>\n",
                    samples.unpooled, html_plural(samples.unpooled));
    free(samples.values);
}

/* Without a metric, each label's row says why it has no score. */
static void write_bars(FILE *page, const struct html_row *row, const struct result_metric *metric)
{
    double longest = 0;

    for (size_t i = 0; metric && i < row->cell_count; i++) {
        struct html_samples samples = html_cell_samples(&row->cells[i], metric);

        longest = fmax(longest, samples.most);
        longest = fmax(longest, bar_value(row, &row->cells[i], metric, samples.median));
        free(samples.values);
    }
    fputs("<table class=\"chart bars\">\n", page);
    if (metric) {
        html_printf(page, "<caption><b>%s</b>", metric->name);
        if (*metric->unit && strcmp(metric->name, metric->unit) != 0)
            html_printf(page, " in %s", metric->unit);
        html_printf(page, ", %s is better</caption>\n", kt_better_name(metric->better));
    }
    for (size_t i = 0; i < row->cell_count; i++)
        write_label_row(page, row, &row->cells[i], metric, longest);
    fputs("</table>\n", page);
}

static bool has_bars(const struct html_sheet *sheet, const struct html_row *row,
                     const struct result_metric *metric)
{
    for (size_t i = 0; i < row->cell_count; i++)
        if (html_cell_compared(&row->cells[i], metric))
            return true;
    return metric == html_shown_metric(sheet, html_row_record(row));
}

static void write_other_metrics(FILE *page, const struct html_row *row, const bool *drawn)
{
    const struct result_test *record = html_row_record(row);

    fputs("<div class=\"wide\"><table class=\"data numbers\">\n<thead><tr><th>Median</th>", page);
    for (size_t m = 0; m < record->metric_count; m++) {
        const struct result_metric *metric = &record->metrics[m];

        if (!drawn[m])
            html_printf(page, "<th>%s <small>%s</small></th>", metric->name,
                        strcmp(metric->name, metric->unit) == 0 ? "" : metric->unit);
    }
    fputs("</tr></thead>\n", page);
    for (size_t i = 0; i < row->cell_count; i++) {
        html_printf(page, "<tr><th scope=\"row\">%s</th>", row->cells[i].label);
        for (size_t m = 0; m < record->metric_count; m++) {
            if (drawn[m])
                continue;

            struct html_samples samples = html_cell_samples(&row->cells[i], &record->metrics[m]);

            html_printf(page, "<td>%s</td>", kt_number(samples.median).text);
            free(samples.values);
        }
        fputs("</tr>\n", page);
    }
    fputs("</table></div>\n", page);
}

static void write_usage(FILE *page, const struct html_row *row)
{
    fputs("<div class=\"wide\"><table class=\"data numbers\">\n<thead><tr><th>Per operation</th>"
          "<th>User <small>ns</small></th><th>System <small>ns</small></th>"
          "<th>Switches <small>voluntary</small></th><th>Switches <small>forced</small></th>"
          "<th>Faults <small>minor</small></th><th>Faults <small>major</small></th></tr></thead>\n",
          page);
    for (size_t i = 0; i < row->cell_count; i++) {
        html_printf(page, "<tr><th scope=\"row\">%s</th>", row->cells[i].label);
        for (enum result_usage usage = 0; usage < RESULT_USAGE_COUNT; usage++)
            html_printf(page, "<td>%s</td>",
                        kt_number(html_cell_usage(&row->cells[i], usage)).text);
        fputs("</tr>\n", page);
    }
    fputs("</table></div>\n", page);
}

static void write_options(FILE *page, const struct html_cell *cell)
{
    struct kt_text text = {0};

    if (cell->record->revision)
        kt_text_printf(&text, "revision %u", cell->record->revision);
    KT_JSON_EACH (option, cell->record->defining) {
        kt_text_printf(&text, "%s%s=", text.length ? ", " : "", option->key);
        kt_json_write(&text, option, KT_JSON_ONE_LINE);
    }
    if (text.length)
        html_printf(page, "<p class=\"key\">In %s: %s</p>\n", cell->label, text.data);
    kt_text_free(&text);
}

static void write_test(FILE *page, const struct html_sheet *sheet, size_t position)
{
    const struct html_row *row = &sheet->rows[position];
    const struct result_test *record = html_row_record(row);
    size_t metric_count = record->status == RESULT_OK ? record->metric_count : 0, drawn_count = 0;
    bool drawn[RESULT_MAX_METRICS] = {0}, has_usage = false;

    html_printf(page, "<article id=\"test-%zu\">\n<h3>%s</h3>\n", position, record->id);
    write_description(page, record);
    for (size_t m = 0; m < metric_count; m++) {
        drawn[m] = has_bars(sheet, row, &record->metrics[m]);
        if (drawn[m]) {
            write_bars(page, row, &record->metrics[m]);
            drawn_count++;
        }
    }
    if (!drawn_count)
        write_bars(page, row, NULL);
    for (size_t i = 0; i < row->cell_count; i++)
        has_usage |= !isnan(html_cell_usage(&row->cells[i], RESULT_USER_NS));
    if (has_usage || drawn_count < metric_count) {
        html_printf(page, "<details class=\"more\"><summary>%s</summary>\n",
                    has_usage ? "Where the time went, and other figures" : "Other figures");
        if (has_usage)
            write_usage(page, row);
        if (drawn_count < metric_count)
            write_other_metrics(page, row, drawn);
        write_options(page, &row->cells[0]);
        fputs("</details>\n", page);
    }
    fputs("</article>\n", page);
}

void html_tests(FILE *page, const struct html_sheet *sheet)
{
    html_printf(page,
                "<section id=\"tests\">\n<h2>Each test</h2>\n<p class=\"key\">Bars start at zero "
                "and end at %s. Dots are the raw samples, where the files have them; of more than "
                "%zu, evenly spaced ranks are drawn.</p>\n",
                sheet->comparison->label_count
                    ? "the value compared, a geometric mean that may set outlying samples aside, "
                      "or else at the median. The percentage is the change in speed"
                    : "the median",
                (size_t)HTML_MAX_DOTS);
    for (size_t i = 0; i < sheet->row_count; i++)
        write_test(page, sheet, i);
    fputs("</section>\n", page);
}
