/* For each test that changed, a bar for each part of its difference in time per operation. */
#include "harness/report/explanation.h"
#include "sections.h"

#include <math.h>

/* A percentage of the width, within a range of nanoseconds that holds zero. */
static double place(struct stats_interval range, double ns)
{
    return range.high > range.low ? 3 + 94 * (ns - range.low) / (range.high - range.low) : 50;
}

static void draw(struct kt_text *marks, struct stats_interval range,
                 const struct explanation_line *line)
{
    double zero = place(range, 0), end = place(range, line->difference_ns);
    html_rule(marks, "zero", zero);
    if (isfinite(end))
        html_printf(
            marks, "<rect class=\"bar\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"18%%\" height=\"64%%\"/>",
            fmin(zero, end), fabs(end - zero));
    if (!isnan(line->row.interval.low))
        html_line(marks, "interval", place(range, line->row.interval.low),
                  place(range, line->row.interval.high));
}

static void add_line(struct chart *chart, struct stats_interval range,
                     const struct explanation_line *line)
{
    const struct explanation_row *row = &line->row;
    const char *color = !(row->interval.low * row->interval.high > 0) && !line->is_total
                            ? "baseline"
                        : line->difference_ns > 0 ? "slower"
                                                  : "faster";
    struct kt_short_text values =
        wording_short("%s to %s", explanation_time(row->values[BASELINE_SIDE]).text,
                      explanation_time(row->values[OTHER_SIDE]).text);
    draw(&chart->marks, range, line);
    chart_add(chart,
              (struct chart_row){
                  .class_name = wording_short("%s%s", color, line->is_total ? " mean" : "").text,
                  .name = row->name,
                  .note = line->note,
                  .figures = {wording_added_time(line->difference_ns).text,
                              explanation_interval(row->interval).text,
                              isnan(row->values[BASELINE_SIDE]) ? "" : values.text}});
}

static void write_chart(struct html_page *page, const struct comparison_side *side,
                        const struct comparison_test *test)
{
    struct explanation_table table = explanation_table(side, test);
    KT_SCOPED_MEMORY char *title = kt_format("%s, CPU time per operation", test->test->id);
    KT_SCOPED_MEMORY char *subtitle = kt_format("%s against %s", side->label, side->baseline);
    struct chart chart = {.page = page,
                          .title = title,
                          .subtitle = subtitle,
                          .class_name = "parts",
                          .columns = {"figure", "range", "range"},
                          .subject = "Where",
                          .headings = {"Change", "95% interval", "Before and after"}};
    struct stats_interval range = {0};
    for (const struct explanation_line *line = table.lines; line < table.lines + table.line_count;
         line++) {
        range.low = fmin(range.low, fmin(line->difference_ns, line->row.interval.low));
        range.high = fmax(range.high, fmax(line->difference_ns, line->row.interval.high));
    }
    html_printf(page->html, "<h3>%s</h3>\n", title);
    chart_begin(&chart);
    for (size_t i = 0; i < table.line_count; i++)
        add_line(&chart, range, &table.lines[i]);
    for (size_t i = 0; i < table.below.count; i++)
        chart_add_line(&chart, "aside", table.below.items[i]);
    chart_end(&chart);
    explanation_table_free(&table);
}

void html_explanations(struct html_page *page, const struct comparison_side *side)
{
    for (size_t i = 0; i < side->test_count; i++)
        if (explanation_is_due(&side->tests[i]))
            write_chart(page, side, &side->tests[i]);
    html_sentence(page->html, "key", kt_copy(explanation_absence(side)));
}
