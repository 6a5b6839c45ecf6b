#include "chart.h"

#include "harness/report/wording.h"
#include "markup.h"

#include <stdlib.h>

enum { COLOR_COUNT = 12 };

void chart_begin(struct chart *chart)
{
    chart->marks = html_open_buffer(&chart->drawn, &chart->drawn_bytes);
    html_printf(chart->page->stream, "<table class=\"chart %s\">\n", chart->class_name);
    if (chart->caption)
        html_printf(chart->page->stream, "<caption>%s</caption>\n", chart->caption);
}

static size_t column_count(const struct chart *chart)
{
    size_t count = 0;
    while (count < CHART_COLUMNS && chart->columns[count])
        count++;
    return count;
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
    html_printf(chart->page->stream, "<tr><td class=\"%s\" colspan=\"%zu\">%s</td></tr>\n",
                class_name, column_count(chart) + 2, text);
}

void chart_end(struct chart *chart)
{
    fputs("</table>\n", chart->page->stream);
    fclose(chart->marks);
    free(chart->drawn);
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
    return wording_short("c%zu", number % COLOR_COUNT);
}
