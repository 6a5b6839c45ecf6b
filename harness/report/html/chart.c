#include "chart.h"

#include "harness/report/wording.h"
#include "markup.h"
#include "svg.h"

#include <stdlib.h>

static size_t column_count(const struct chart *chart)
{
    size_t count = 0;
    while (count < CHART_COLUMNS && chart->columns[count])
        count++;
    return count;
}

void chart_begin(struct chart *chart)
{
    chart->marks = html_open_buffer(&chart->drawn, &chart->drawn_bytes);
    if (chart->page->files && chart->title)
        svg_begin(chart);
    if (!chart->class_name)
        return;
    html_printf(chart->page->stream, "<table class=\"chart %s\">\n", chart->class_name);
    if (chart->caption)
        html_printf(chart->page->stream, "<caption>%s</caption>\n", chart->caption);
    /* The first row may span them all, and so cannot give the columns their widths. */
    fputs("<colgroup><col class=\"name\"><col>", chart->page->stream);
    for (size_t i = 0; i < column_count(chart); i++)
        html_printf(chart->page->stream, "<col class=\"%s\">", chart->columns[i]);
    fputs("</colgroup>\n", chart->page->stream);
}

static void write_note(FILE *page, bool is_warning, const char *note)
{
    if (note && *note)
        html_printf(
            page, is_warning ? " <small class=\"warning\">%s</small>" : " <small>%s</small>", note);
}

void chart_add(struct chart *chart, struct chart_row row)
{
    FILE *page = chart->page->stream;
    const char *cell = row.is_heading ? "th" : "td";
    fflush(chart->marks);
    if (chart->svg)
        svg_add(chart, &row, column_count(chart));
    fputs(row.is_heading ? "<thead>" : "", page);
    html_printf(page, "<tr class=\"%s\"><th class=\"name\" scope=\"%s\">",
                row.class_name ? row.class_name : "", row.is_heading ? "col" : "row");
    if (row.link)
        html_printf(page, "<a href=\"#%s\">%s</a>", row.link, row.name);
    else
        html_printf(page, "%s", row.name);
    write_note(page, false, row.note);
    write_note(page, true, row.warning);
    if (row.status)
        html_printf(page, "</th><td class=\"absent\" colspan=\"%zu\"><b>%s</b> %s</td>",
                    column_count(chart) + 1, row.status, row.absence);
    else if (row.absence)
        html_printf(page, "</th><td class=\"absent\">%s</td>", row.absence);
    else
        fprintf(page, "</th><%s class=\"plot\"><svg aria-hidden=\"true\">%.*s</svg></%s>", cell,
                (int)chart->drawn_bytes, chart->drawn, cell);
    for (size_t i = 0; !row.status && i < column_count(chart); i++) {
        html_printf(page, "<%s class=\"%s\">%s", cell, chart->columns[i],
                    row.figures[i] ? row.figures[i] : "");
        write_note(page, false, row.figure_notes[i]);
        html_printf(page, "</%s>", cell);
    }
    fputs(row.is_heading ? "</tr></thead>\n" : "</tr>\n", page);
    fseek(chart->marks, 0, SEEK_SET);
}

void chart_add_line(struct chart *chart, const char *class_name, const char *text)
{
    if (chart->svg)
        svg_add_line(chart, class_name, text);
    html_printf(chart->page->stream, "<tr><td class=\"%s\" colspan=\"%zu\">%s</td></tr>\n",
                class_name, column_count(chart) + 2, text);
}

void chart_end(struct chart *chart)
{
    fflush(chart->marks);
    if (chart->class_name)
        fputs("</table>\n", chart->page->stream);
    else
        fprintf(chart->page->stream,
                "<div class=\"curve\"><svg aria-hidden=\"true\">%s</svg></div>\n", chart->drawn);
    if (chart->svg)
        svg_end(chart);
    fclose(chart->marks);
    free(chart->drawn);
}

void chart_legend(FILE *page, const struct kt_strings *names)
{
    fputs("<ul class=\"legend\">", page);
    for (size_t i = 0; i < names->count; i++)
        html_printf(page, "<li><i class=\"%s\"></i>%s</li>", chart_color(i).text, names->items[i]);
    fputs("</ul>\n", page);
}

struct html_axis chart_new_axis(struct html_page *page, double margin)
{
    return (struct html_axis){.number = page->axis_count++, .margin = margin};
}

struct kt_short_text chart_test_link(const struct html_page *page, const char *id)
{
    return wording_short("test-%zu", name_index_find(&page->comparison->set->test_id_index, id));
}

struct kt_short_text chart_color(size_t number)
{
    return wording_short("c%zu", number % CHART_COLORS);
}
