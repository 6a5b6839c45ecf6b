/* Each mitigation's share of the total cost, as a stacked chart and a table. */
#include "sections.h"

#include <math.h>

/* A vague stack is cut off this far beyond 0 and 100%, lest it squeeze the others. */
static const double vague_reach = 0.3;

struct stacks {
    struct html_page *page;
    const struct comparison_attribution *attribution;
    size_t count;     /* of mitigations; the remainder comes after them */
    size_t *order;    /* of the tests, the costliest first */
    double low, high; /* shares at the edges */
    struct chart_legend legend;
};

/* The mean comes first. */
static const struct comparison_split *split_at(const struct stacks *stacks, size_t index)
{
    return index ? &stacks->attribution->tests[stacks->order[index - 1]]
                 : &stacks->attribution->overall;
}

/* A small total gives shares that mean little. */
static bool is_vague(const struct stacks *stacks, const struct comparison_split *split)
{
    for (size_t i = 0; i < stacks->count; i++)
        if (!(split->shares[i].high - split->shares[i].low < 1))
            return true;
    return false;
}

static void widen(struct stacks *stacks, const struct comparison_split *split)
{
    double left = 0, right = 0, reach = is_vague(stacks, split) ? vague_reach : INFINITY;
    for (size_t i = 0; i <= stacks->count; i++) {
        left += fmin(0, split->shares[i].share);
        right += fmax(0, split->shares[i].share);
    }
    stacks->low = fmin(stacks->low, fmax(left, -reach));
    stacks->high = fmax(stacks->high, fmin(right, 1 + reach));
}

static double place(const struct stacks *stacks, double share)
{
    return 3 + 92 * fmax(0, fmin(1, (share - stacks->low) / (stacks->high - stacks->low)));
}

/* Shares above zero stack to the right of it, and those below to the left. */
static void draw(struct kt_text *marks, const struct stacks *stacks,
                 const struct comparison_split *split)
{
    double left = 0, right = 0;
    for (size_t i = 0; i <= stacks->count; i++) {
        struct comparison_share part = split->shares[i];
        double start = part.share < 0 ? left + part.share : right;
        if (!isfinite(part.share))
            continue;
        *(part.share < 0 ? &left : &right) += part.share;
        html_printf(marks,
                    "<rect class=\"share %s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"14%%\" "
                    "height=\"72%%\"><title>%s: %s</title></rect>",
                    chart_legend_color(&stacks->legend, i).text, place(stacks, start),
                    place(stacks, start + fabs(part.share)) - place(stacks, start),
                    stacks->legend.names.items[i], wording_whole_share(part).text);
    }
    html_rule(marks, "zero", place(stacks, 0));
    html_rule(marks, "zero", place(stacks, 1));
}

static const char *metric_of(const struct stacks *stacks, const struct comparison_split *split)
{
    return split->id && stacks->page->comparison->settings->weights == COMPARISON_BY_METRIC
               ? split->metric
               : "";
}

static void write_chart(const struct stacks *stacks)
{
    struct chart chart = {.page = stacks->page,
                          .title = "Shares of the total cost",
                          .legend = &stacks->legend,
                          .class_name = "stacks",
                          .columns = {"figure", "range"},
                          .subject = "Test",
                          .headings = {"All off", "95% interval"}};
    html_printf(
        &chart.marks,
        "<text x=\"%.2f%%\" y=\"75%%\">0%%</text><text x=\"%.2f%%\" y=\"75%%\">100%%</text>",
        place(stacks, 0), place(stacks, 1));
    chart_begin(&chart);
    for (size_t s = 0; s <= stacks->attribution->test_count; s++) {
        const struct comparison_split *split = split_at(stacks, s);
        bool vague = split->shares && is_vague(stacks, split);
        if (split->shares)
            draw(&chart.marks, stacks, split);
        chart_add(
            &chart,
            (struct chart_row){
                .class_name = wording_short("%s %s", s ? "" : "mean", vague ? "vague" : "").text,
                .name = s ? split->id : "Geometric mean",
                .link = s ? chart_test_link(stacks->page, split->id).text : NULL,
                .note = metric_of(stacks, split),
                .figures = {wording_change(split->total.speedup).text,
                            wording_interval(split->total).text},
                .absence = split->shares ? NULL : "no clear cost to share out"});
    }
    chart_end(&chart);
}

static void write_table(const struct stacks *stacks)
{
    struct kt_text *html = stacks->page->html;
    kt_text_add(html,
                "<h3>Shares, with 95% intervals</h3>\n"
                "<div class=\"wide\"><table class=\"data numbers\">\n<thead><tr><th>Test</th>");
    for (size_t i = 0; i <= stacks->count; i++)
        html_printf(html, "<th><i class=\"%s\"></i>%s</th>",
                    chart_legend_color(&stacks->legend, i).text, stacks->legend.names.items[i]);
    kt_text_add(html, "</tr></thead>\n");
    for (size_t s = 0; s <= stacks->attribution->test_count; s++) {
        const struct comparison_split *split = split_at(stacks, s);
        if (!split->shares)
            continue;
        html_printf(html, "<tr class=\"%s\"><th scope=\"row\">%s <small>%s</small></th>",
                    s ? "" : "mean", s ? split->id : "Geometric mean", metric_of(stacks, split));
        for (size_t i = 0; i <= stacks->count; i++)
            html_printf(html, "<td>%s <small>%s</small></td>",
                        wording_share(split->shares[i].share).text,
                        wording_share_interval(split->shares[i]).text);
        kt_text_add(html, "</tr>\n");
    }
    kt_text_add(html, "</table></div>\n");
}

void html_attribution(struct html_page *page)
{
    const struct comparison_attribution *attribution = page->comparison->attribution;
    struct stacks stacks = {.page = page,
                            .attribution = attribution,
                            .count = attribution->mitigation_count,
                            .high = 1,
                            .legend = {.has_remainder = true}};
    for (size_t i = 0; i < stacks.count; i++)
        kt_strings_add(&stacks.legend.names, attribution->mitigations[i]->title);
    kt_strings_add(&stacks.legend.names, "unexplained");
    bool has_shares = false;
    const struct comparison_split *first =
        attribution->test_count ? attribution->tests : &attribution->overall;
    stacks.order =
        wording_rank(&first->total.speedup, attribution->test_count, sizeof(*attribution->tests));
    for (size_t s = 0; s <= attribution->test_count; s++)
        if (split_at(&stacks, s)->shares) {
            has_shares = true;
            widen(&stacks, split_at(&stacks, s));
        }
    kt_text_add(
        page->html,
        "<section id=\"attribution\">\n<h2>Shares of the total cost</h2>\n<p class=\"key\">"
        "A share is the log speed-up with that mitigation alone off, over that with all off. "
        "Mitigations interact and measurements scatter, so a share may be negative or pass 100%. "
        "There is none where the total's interval includes no change, and a stack is pale, "
        "and may be cut off, where a share's interval spans more than the whole cost.</p>\n");
    write_chart(&stacks);
    if (has_shares)
        write_table(&stacks);
    kt_text_add(page->html, "</section>\n");
    free(stacks.order);
    kt_strings_free(&stacks.legend.names);
}
