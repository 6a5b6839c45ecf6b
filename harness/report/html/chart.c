#include "chart.h"

#include <string.h>

static size_t column_count(const struct chart *chart)
{
    size_t count = 0;
    while (count < CHART_COLUMNS && chart->columns[count])
        count++;
    return count;
}

static bool has_file(const struct chart *chart)
{
    return chart->page->files && chart->title;
}

void chart_begin(struct chart *chart)
{
    struct kt_text *html = chart->page->html;
    if (chart->legend)
        chart_write_legend(html, chart->legend);
    if (!chart->class_name)
        return;
    html_printf(html, "<table class=\"chart %s\">\n", chart->class_name);
    if (chart->caption)
        html_printf(html, "<caption>%s</caption>\n", chart->caption);
    /* The first row may span them all, and so cannot give the columns their widths. */
    kt_text_add(html, "<colgroup><col class=\"name\"><col>");
    for (size_t i = 0; i < column_count(chart); i++)
        html_printf(html, "<col class=\"%s\">", chart->columns[i]);
    kt_text_add(html, "</colgroup>\n");
    struct chart_row headings = {.name = chart->subject, .is_heading = true};
    memcpy(headings.figures, chart->headings, sizeof(headings.figures));
    if (chart->subject)
        chart_add(chart, headings);
}

static void write_note(struct kt_text *html, const char *note)
{
    if (note && *note)
        html_printf(html, " <small>%s</small>", note);
}

void chart_add(struct chart *chart, struct chart_row row)
{
    struct kt_text *html = chart->page->html;
    const char *cell = row.is_heading ? "th" : "td";
    KT_SCOPED_MEMORY char *marks = kt_text_take(&chart->marks);
    if (has_file(chart))
        svg_add(&chart->svg, &row, chart->columns, column_count(chart), marks);
    kt_text_add(html, row.is_heading ? "<thead>" : "");
    html_printf(html, "<tr class=\"%s\"><th class=\"name\" scope=\"%s\">",
                row.class_name ? row.class_name : "", row.is_heading ? "col" : "row");
    if (row.link)
        html_printf(html, "<a href=\"#%s\">%s</a>", row.link, row.name);
    else
        html_printf(html, "%s", row.name);
    write_note(html, row.note);
    if (row.warning)
        html_printf(html, " <small class=\"warning\">%s</small>", row.warning);
    if (row.status)
        html_printf(html, "</th><td class=\"absent\" colspan=\"%zu\"><b>%s</b> %s</td>",
                    column_count(chart) + 1, row.status, row.absence);
    else if (row.absence)
        html_printf(html, "</th><td class=\"absent\">%s</td>", row.absence);
    else
        kt_text_printf(html, "</th><%s class=\"plot\"><svg aria-hidden=\"true\">%s</svg></%s>",
                       cell, marks, cell);
    for (size_t i = 0; !row.status && i < column_count(chart); i++) {
        html_printf(html, "<%s class=\"%s\">%s", cell, chart->columns[i],
                    row.figures[i] ? row.figures[i] : "");
        write_note(html, row.figure_notes[i]);
        html_printf(html, "</%s>", cell);
    }
    kt_text_add(html, row.is_heading ? "</tr></thead>\n" : "</tr>\n");
}

void chart_add_line(struct chart *chart, const char *class_name, const char *text)
{
    if (has_file(chart))
        svg_add_line(&chart->svg, class_name, text);
    html_printf(chart->page->html, "<tr><td class=\"%s\" colspan=\"%zu\">%s</td></tr>\n",
                class_name, column_count(chart) + 2, text);
}

void chart_end(struct chart *chart)
{
    if (chart->class_name)
        kt_text_add(chart->page->html, "</table>\n");
    else
        kt_text_printf(chart->page->html,
                       "<div class=\"curve\"><svg aria-hidden=\"true\">%s</svg></div>\n",
                       chart->marks.data);
    if (has_file(chart))
        svg_end(chart);
    kt_text_free(&chart->marks);
}

void chart_write_legend(struct kt_text *html, const struct chart_legend *legend)
{
    kt_text_add(html, "<ul class=\"legend\">");
    for (size_t i = 0; i < legend->names.count; i++)
        html_printf(html, "<li><i class=\"%s\"></i>%s</li>", chart_legend_color(legend, i).text,
                    legend->names.items[i]);
    kt_text_add(html, "</ul>\n");
}

struct kt_short_text chart_legend_color(const struct chart_legend *legend, size_t index)
{
    return legend->has_remainder && index + 1 == legend->names.count ? wording_short("rest")
                                                                     : chart_color(index);
}

struct kt_short_text chart_test_link(const struct html_page *page, const char *id)
{
    return wording_short("test-%zu", name_index_find(&page->comparison->set->test_id_index, id));
}

struct kt_short_text chart_color(size_t number)
{
    return wording_short("c%zu", number % CHART_COLORS);
}
