/* A chart as an SVG file of its own, in dark on white, which any viewer can show.
 *
 * Plots start at x = 0, with names to their left and figures to their right, so that a row can be
 * written before the longest name is known. Lengths are in pixels. */
#include "document.h"
#include "sections.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { PLOT_WIDTH = 440, ROW_HEIGHT = 24, CURVE_HEIGHT = 260, MARGIN = 20, LONGEST_FILE_NAME = 80 };

/* No font is known, so this errs on the wide side. */
static double width_of(const char *text, double font_size)
{
    KT_SCOPED_MEMORY char *printable = kt_printable(text ? text : "");
    return 0.6 * font_size * (double)kt_display_width(printable);
}

static void add_marks(struct svg *svg, const char *marks, double width, double height)
{
    kt_text_printf(&svg->body,
                   "<svg y=\"%g\" width=\"%g\" height=\"%g\" overflow=\"visible\">%s</svg>",
                   svg->bottom, width, height, marks);
}

void svg_add(struct svg *svg, const struct chart_row *row, const char *const *columns,
             size_t column_count, const char *marks)
{
    const char *tone = row->is_heading ? "soft" : "ink";
    double baseline = svg->bottom + 17, x = PLOT_WIDTH;
    html_printf(&svg->body,
                "<g class=\"%s\"><text class=\"end %s\" x=\"-10\" y=\"%g\">%s <tspan "
                "class=\"note\">%s</tspan></text>",
                row->class_name ? row->class_name : "", tone, baseline, row->name,
                row->note ? row->note : "");
    svg->left = fmin(svg->left, -14 - width_of(row->name, 13) - width_of(row->note, 11));
    if (row->absence)
        html_printf(&svg->body, "<text class=\"start soft\" y=\"%g\">%s</text>", baseline,
                    row->status && *row->status ? row->status : row->absence);
    else
        add_marks(svg, marks, PLOT_WIDTH, ROW_HEIGHT);
    for (size_t i = 0; i < column_count; i++) {
        x += strcmp(columns[i], "range") == 0 ? 150 : i ? 115 : 80;
        if (row->figures[i] && !row->status)
            html_printf(&svg->body, "<text class=\"end %s\" x=\"%g\" y=\"%g\">%s</text>", tone, x,
                        baseline, row->figures[i]);
    }
    kt_text_add(&svg->body, "</g>\n");
    svg->right = fmax(svg->right, x);
    svg->bottom += ROW_HEIGHT;
}

void svg_add_line(struct svg *svg, const char *class_name, const char *text)
{
    html_printf(&svg->body, "<text class=\"start %s\" y=\"%g\">%s</text>\n", class_name,
                svg->bottom + 22, text);
    svg->right = fmax(svg->right, width_of(text, 14));
    svg->bottom += ROW_HEIGHT + 4;
}

/* From the title, and unlike any before it. */
static char *file_name(const struct html_files *files, const char *title)
{
    KT_SCOPED(kt_text_free) struct kt_text stem = {0};
    bool gap = false;
    for (; *title && stem.length < LONGEST_FILE_NAME; title++) {
        if (isalnum((unsigned char)*title))
            kt_text_printf(&stem, "%s%c", gap && stem.length ? "-" : "",
                           tolower((unsigned char)*title));
        gap = !isalnum((unsigned char)*title);
    }
    char *name = kt_format("%s.svg", stem.length ? stem.data : "chart");
    if (name_index_find(&files->index, name) != NAME_INDEX_ABSENT) {
        free(name);
        name = kt_format("%s.%zu.svg", stem.length ? stem.data : "chart", files->names.count + 1);
    }
    return name;
}

/* Above the chart, or below it. */
static void add_caption(struct svg *svg, const char *class_name, double font_size, double y,
                        const char *text)
{
    html_printf(&svg->body, "<text class=\"start %s\" x=\"%g\" y=\"%g\">%s</text>\n", class_name,
                svg->left, y, text);
    svg->right = fmax(svg->right, svg->left + width_of(text, font_size));
}

static void add_footer(struct svg *svg, const struct chart *chart)
{
    const struct comparison *comparison = chart->page->comparison;
    double x = INFINITY;
    for (size_t i = 0; chart->legend && i < chart->legend->names.count; i++) {
        const char *name = chart->legend->names.items[i];
        if (x + width_of(name, 13) + 16 > svg->right) {
            x = svg->left;
            svg->bottom += ROW_HEIGHT;
        }
        html_printf(&svg->body,
                    "<rect class=\"share %s\" x=\"%g\" y=\"%g\" width=\"11\" height=\"11\"/><text "
                    "class=\"start ink\" x=\"%g\" y=\"%g\">%s</text>\n",
                    chart_legend_color(chart->legend, i).text, x, svg->bottom - 10, x + 16,
                    svg->bottom, name);
        x += width_of(name, 13) + 30;
    }
    /* The file travels without the page, and so must say this itself. */
    KT_SCOPED(kt_strings_free) struct kt_strings lines = {0};
    sentences_of_marks(&lines, comparison->emulated, comparison->exploratory);
    for (size_t i = 0; i < comparison->set->credits.count; i++)
        kt_strings_printf(&lines, "Source: %s", comparison->set->credits.items[i]);
    for (size_t i = 0; i < lines.count; i++)
        add_caption(svg, "note", 10, svg->bottom += 20, lines.items[i]);
}

void svg_end(struct chart *chart)
{
    struct svg *svg = &chart->svg;
    struct html_files *files = chart->page->files;
    if (!chart->class_name) {
        add_marks(svg, chart->marks.data, PLOT_WIDTH + 160, CURVE_HEIGHT);
        svg->left = -50;
        svg->right = PLOT_WIDTH + 160;
        svg->bottom = CURVE_HEIGHT + 36;
    }
    add_caption(svg, "title", 17, -32, chart->title);
    add_caption(svg, "soft", 13, -12, chart->subtitle ? chart->subtitle : "");
    add_footer(svg, chart);

    char *name = file_name(files, chart->title);
    double x = floor(svg->left) - MARGIN, y = -48 - MARGIN, width = ceil(svg->right) + MARGIN - x,
           height = svg->bottom + MARGIN - y;
    struct kt_text file = {0};
    html_printf(
        &file,
        SVG_FILE_START
        " width=\"%g\" height=\"%g\" viewBox=\"%g %g %g %g\" role=\"img\">\n<title>%s</title>\n",
        width, height, x, y, width, height, chart->title);
    html_svg_style(&file);
    kt_text_printf(&file,
                   "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"#fff\"/>\n%s</svg>\n",
                   x, y, width, height, svg->body.data);
    name_index_add(&files->index, name, 0);
    wording_list(&files->names, name);
    wording_list(&files->contents, kt_text_take(&file));
    kt_text_free(&svg->body);
}
