/* Each mitigation's share of the total cost, as a stacked chart and a table. */
#include "harness/compare/wording.h"
#include "markup.h"
#include "sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COLOR_COUNT = 12 };
/* A vague stack is cut off this far beyond 0 and 100%, lest it squeeze the others. */
static const double vague_reach = 0.3;

struct chart {
    FILE *page;
    const struct comparison *comparison;
    const struct comparison_attribution *attribution;
    struct comparison_split *tests; /* the costliest first */
    double low, high;               /* shares at the edges */
};

/* The mean comes first. */
static const struct comparison_split *split_at(const struct chart *chart, size_t index)
{
    return index ? &chart->tests[index - 1] : &chart->attribution->overall;
}

/* The remainder comes last. */
static struct comparison_share share_at(const struct chart *chart,
                                        const struct comparison_split *split, size_t index)
{
    return index < chart->attribution->mitigation_count ? split->shares[index] : split->remainder;
}

static const char *title_at(const struct chart *chart, size_t index)
{
    return index < chart->attribution->mitigation_count
               ? chart->attribution->mitigations[index]->title
               : "unexplained";
}

static struct kt_short_text color_at(const struct chart *chart, size_t index)
{
    struct kt_short_text name = {"rest"};

    if (index < chart->attribution->mitigation_count)
        snprintf(name.text, sizeof name.text, "c%zu", index % COLOR_COUNT);
    return name;
}

static int costliest_first(const void *left_item, const void *right_item)
{
    const struct comparison_split *left = left_item, *right = right_item;

    if (left->total.speedup != right->total.speedup)
        return left->total.speedup > right->total.speedup ? -1 : 1;
    return strcmp(left->id, right->id);
}

/* A small total gives shares that mean little. */
static bool is_vague(const struct chart *chart, const struct comparison_split *split)
{
    for (size_t i = 0; i < chart->attribution->mitigation_count; i++)
        if (!(split->shares[i].high - split->shares[i].low < 1))
            return true;
    return false;
}

static void measure(struct chart *chart)
{
    for (size_t s = 0; s <= chart->attribution->test_count; s++) {
        const struct comparison_split *split = split_at(chart, s);
        double left = 0, right = 0;

        for (size_t i = 0; split->shares && i <= chart->attribution->mitigation_count; i++) {
            left += fmin(0, share_at(chart, split, i).share);
            right += fmax(0, share_at(chart, split, i).share);
        }
        if (split->shares && is_vague(chart, split)) {
            left = fmax(left, -vague_reach);
            right = fmin(right, 1 + vague_reach);
        }
        chart->low = fmin(chart->low, left);
        chart->high = fmax(chart->high, right);
    }
}

static double place(const struct chart *chart, double share)
{
    return 3 + 92 * fmax(0, fmin(1, (share - chart->low) / (chart->high - chart->low)));
}

static void write_name(const struct chart *chart, const struct comparison_split *split)
{
    html_printf(chart->page, "<tr class=\"%s\"><th class=\"name\" scope=\"row\">",
                split->id ? "" : "mean");
    if (split->id)
        html_test_link(chart->page, chart->comparison->set, split->id);
    else
        fputs("Geometric mean", chart->page);
    if (split->id && chart->comparison->weights == COMPARISON_BY_METRIC)
        html_printf(chart->page, " <small>%s</small>", split->metric);
    fputs("</th>", chart->page);
}

/* Shares above zero stack to the right of it, and those below to the left. */
static void write_stack(const struct chart *chart, const struct comparison_split *split)
{
    double left = 0, right = 0;

    html_printf(chart->page, "<td class=\"plot%s\"><svg aria-hidden=\"true\">",
                is_vague(chart, split) ? " vague" : "");
    for (size_t i = 0; i <= chart->attribution->mitigation_count; i++) {
        struct comparison_share part = share_at(chart, split, i);
        double start = part.share < 0 ? left + part.share : right;

        if (!isfinite(part.share))
            continue;
        *(part.share < 0 ? &left : &right) += part.share;
        html_printf(chart->page,
                    "<rect class=\"share %s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"14%%\" "
                    "height=\"72%%\"><title>%s: %s (%s)</title></rect>",
                    color_at(chart, i).text, place(chart, start),
                    place(chart, start + fabs(part.share)) - place(chart, start),
                    title_at(chart, i), wording_share(part.share).text,
                    wording_share_interval(part).text);
    }
    for (int mark = 0; mark <= 1; mark++)
        html_printf(chart->page, "<rect class=\"zero\" x=\"%.2f%%\" width=\"1\" height=\"100%%\"/>",
                    place(chart, mark));
    fputs("</svg></td>", chart->page);
}

static void write_chart(const struct chart *chart)
{
    FILE *page = chart->page;

    fputs("<ul class=\"legend\">", page);
    for (size_t i = 0; i <= chart->attribution->mitigation_count; i++)
        html_printf(page, "<li><i class=\"%s\"></i>%s</li>", color_at(chart, i).text,
                    title_at(chart, i));
    html_printf(page,
                "</ul>\n<table class=\"chart stacks\">\n<thead><tr><th class=\"name\">Test</th>"
                "<th class=\"plot\"><svg aria-hidden=\"true\"><text x=\"%.2f%%\" y=\"75%%\">0%%"
                "</text><text x=\"%.2f%%\" y=\"75%%\">100%%</text></svg></th>"
                "<th class=\"figure\">All off</th><th class=\"range\">95%% interval</th></tr>"
                "</thead>\n<tbody>\n",
                place(chart, 0), place(chart, 1));
    for (size_t s = 0; s <= chart->attribution->test_count; s++) {
        const struct comparison_split *split = split_at(chart, s);

        write_name(chart, split);
        if (split->shares)
            write_stack(chart, split);
        else
            fputs("<td class=\"absent\">no clear cost to share out</td>", page);
        html_printf(page, "<td class=\"figure\">%s</td><td class=\"range\">%s</td></tr>\n",
                    wording_change(split->total.speedup).text, wording_interval(split->total).text);
    }
    fputs("</tbody></table>\n", page);
}

static void write_table(const struct chart *chart)
{
    FILE *page = chart->page;
    size_t column_count = chart->attribution->mitigation_count + 1;

    fputs("<h3>Shares, with 95% intervals</h3>\n"
          "<div class=\"wide\"><table class=\"data numbers\">\n<thead><tr><th>Test</th>",
          page);
    for (size_t i = 0; i < column_count; i++)
        html_printf(page, "<th><i class=\"%s\"></i>%s</th>", color_at(chart, i).text,
                    title_at(chart, i));
    fputs("</tr></thead>\n", page);
    for (size_t s = 0; s <= chart->attribution->test_count; s++) {
        const struct comparison_split *split = split_at(chart, s);

        if (!split->shares)
            continue;
        write_name(chart, split);
        for (size_t i = 0; i < column_count; i++)
            html_printf(page, "<td>%s <small>%s</small></td>",
                        wording_share(share_at(chart, split, i).share).text,
                        wording_share_interval(share_at(chart, split, i)).text);
        fputs("</tr>\n", page);
    }
    fputs("</table></div>\n", page);
}

void html_attribution(FILE *page, const struct comparison *comparison)
{
    struct chart chart = {page, comparison, comparison->attribution, .high = 1};
    size_t count = chart.attribution->test_count;
    bool has_shares = false;

    chart.tests = kt_allocate(count, sizeof *chart.tests);
    for (size_t i = 0; i < count; i++)
        chart.tests[i] = chart.attribution->tests[i];
    qsort(chart.tests, count, sizeof *chart.tests, costliest_first);
    for (size_t s = 0; s <= count; s++)
        has_shares |= split_at(&chart, s)->shares != NULL;
    measure(&chart);
    fputs("<section id=\"attribution\">\n<h2>Shares of the total cost</h2>\n<p class=\"key\">"
          "A share is the log speed-up with that mitigation alone off, over that with all off. "
          "Mitigations interact and measurements scatter, so a share may be negative or pass 100%. "
          "There is none where the total's interval includes no change, and a stack is pale, "
          "and may be cut off, where a share's interval spans more than the whole cost.</p>\n",
          page);
    write_chart(&chart);
    if (has_shares)
        write_table(&chart);
    fputs("</section>\n", page);
    free(chart.tests);
}
