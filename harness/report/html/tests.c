/* Each test: what it measures, a bar for each side with the raw samples, and its other figures. */
#include "sections.h"

#include <math.h>
#include <string.h>

/* One test on one side. */
struct bar {
    const struct side_runs *side;
    const struct side_test *runs;
    const struct comparison_test *compared; /* one for each metric compared */
    size_t compared_count;
    const struct comparison_warning *left_out;
    const struct side_runs *baseline; /* NULL if it is one */
};

/* One test on all the sides that have it. */
struct bars {
    struct bar *items;
    size_t count;
    const struct result_test *model; /* the first with a score, or else the first */
};

/* The side's bar of that test, if it is the last one added. */
static struct bar *last_bar(struct bars *tests, const struct result_set *set,
                            const struct side_runs *side, const char *id)
{
    struct bars *bars = &tests[name_index_find(&set->test_id_index, id)];
    return bars->count && bars->items[bars->count - 1].side == side ? &bars->items[bars->count - 1]
                                                                    : NULL;
}

/* A side must follow its baseline, for which `side` is NULL. */
static void add_bars(struct bars *tests, const struct result_set *set, const struct side_runs *runs,
                     const struct comparison_side *side)
{
    for (const struct side_test *test = runs->tests;
         runs->tests && test < runs->tests + runs->test_count; test++) {
        struct bars *bars = &tests[test->position];
        *KT_APPEND(bars->items, bars->count) = (struct bar){
            .side = runs, .runs = test, .baseline = side ? side->runs[BASELINE_SIDE] : NULL};
        if (!bars->model || (bars->model->status != RESULT_OK && test->model->status == RESULT_OK))
            bars->model = test->model;
    }
    for (size_t i = 0; side && i < side->test_count; i++) {
        struct bar *bar = last_bar(tests, set, runs, side->tests[i].test->id);
        if (bar && bar->compared_count++ == 0)
            bar->compared = &side->tests[i];
    }
    for (size_t i = 0; side && i < side->left_out.count; i++) {
        struct bar *bar = last_bar(tests, set, runs, side->left_out.items[i].test);
        if (bar)
            bar->left_out = &side->left_out.items[i];
    }
}

/* NULL unless that metric was compared with the baseline. */
static const struct comparison_test *compared_in(const struct bar *bar,
                                                 const struct result_metric *metric)
{
    for (size_t i = 0; metric && i < bar->compared_count; i++)
        if (strcmp(bar->compared[i].metric->name, metric->name) == 0 &&
            strcmp(bar->compared[i].metric->unit, metric->unit) == 0)
            return &bar->compared[i];
    return NULL;
}

/* The value that was compared, so that the bars give the change beside them. A baseline has one for
 * each other side; where these differ, its bar lies midway. */
static double bar_value(const struct bars *bars, size_t index, const struct result_metric *metric,
                        double median)
{
    const struct bar *bar = &bars->items[index];
    const struct comparison_test *own = compared_in(bar, metric);
    double least = NAN, most = NAN;
    if (own)
        return own->value;
    for (size_t i = index + 1; i < bars->count && bars->items[i].baseline == bar->side; i++) {
        const struct comparison_test *other = compared_in(&bars->items[i], metric);
        least = fmin(least, other ? other->baseline_value : NAN);
        most = fmax(most, other ? other->baseline_value : NAN);
    }
    return isnan(least) ? median : sqrt(least) * sqrt(most);
}

static double bar_length(double value, double longest)
{
    return value > 0 ? 98 * value / longest : 0;
}

static void draw(struct kt_text *marks, struct side_score *score, double value, double longest)
{
    html_printf(marks, "<rect class=\"bar\" y=\"14%%\" height=\"72%%\" width=\"%.2f%%\" rx=\"2\"/>",
                bar_length(value, longest));
    /* The dots' heights keep neighbours from hiding each other. */
    for (size_t i = 0, count = html_thin_samples(score); !score->published && i < count; i++)
        html_printf(marks,
                    "<circle class=\"sample\" cx=\"%.2f%%\" cy=\"%.0f%%\" "
                    "r=\"2.2\"><title>%s</title></circle>",
                    bar_length(score->samples[i], longest),
                    count > 1 ? 28 + 44 * (double)i / (double)(count - 1) : 50,
                    kt_number(score->samples[i]).text);
}

static void add_bar(struct chart *chart, const struct bars *bars, size_t index,
                    const struct result_metric *metric, double longest)
{
    const struct bar *bar = &bars->items[index];
    const struct result_test *model = bar->runs->model;
    const struct comparison_test *compared = compared_in(bar, metric);
    struct side_score score = metric ? side_score(bar->runs, metric) : (struct side_score){0};
    struct chart_row row = {.class_name = compared ? stats_verdict_name(compared->effect.verdict)
                                                   : "baseline",
                            .name = bar->side->label};
    const struct grid *grid = chart->page->comparison->grid;
    struct kt_short_text color = chart_color(grid ? grid_cell_of(grid, bar->side)->setting : 0);
    if (grid) {
        const char *machine = wording_machine(grid, bar->side);
        if (!index || machine != wording_machine(grid, bar[-1].side))
            chart_add_line(chart, "group", machine);
        row =
            (struct chart_row){.class_name = color.text, .name = wording_setting(grid, bar->side)};
    }
    if (!score.summary.count) {
        row.status = model->status == RESULT_OK ? "" : result_status_name(model->status);
        row.absence = model->status == RESULT_OK ? "has no such metric" : model->reason;
        chart_add(chart, row);
        return;
    }
    double value = bar_value(bars, index, metric, score.summary.median);
    struct kt_short_text figure = kt_number(value),
                         change = wording_change(compared ? compared->effect.ratio.speedup : NAN);
    draw(&chart->marks, &score, value, longest);
    row.figures[0] = figure.text;
    row.figures[1] = compared ? change.text : NULL;
    chart_add(chart, row);
    KT_SCOPED(kt_text_free) struct kt_text aside = {0};
    if (bar->left_out && !compared) {
        kt_text_add(&aside, "Not compared: ");
        wording_take(&aside, sentence_warning(bar->left_out));
        kt_text_add(&aside, ". ");
    }
    if (score.left_out_runs)
        kt_text_printf(&aside, "Without %s that gave no score or did other work.",
                       wording_count(score.left_out_runs, "run").text);
    if (aside.length)
        chart_add_line(chart, "aside", aside.data);
    free(score.samples);
}

/* Without a metric, each side's row says why it has no score. */
static void write_bars(struct html_page *page, const struct bars *bars,
                       const struct result_metric *metric)
{
    bool has_unit = metric && *metric->unit && strcmp(metric->name, metric->unit) != 0;
    KT_SCOPED_MEMORY char *caption =
        metric ? kt_format("%s%s%s, %s is better", metric->name, has_unit ? " in " : "",
                           has_unit ? metric->unit : "", kt_better_name(metric->better))
               : NULL;
    struct chart chart = {.page = page,
                          .title = metric ? bars->model->id : NULL,
                          .subtitle = caption,
                          .class_name = page->comparison->grid ? "bars grid" : "bars",
                          .columns = {"figure", "verdict"},
                          .caption = caption};
    double longest = 0;
    for (size_t i = 0; metric && i < bars->count; i++) {
        struct stats_summary summary = html_summary(bars->items[i].runs, metric);
        longest = fmax(fmax(longest, summary.most), bar_value(bars, i, metric, summary.median));
    }
    chart_begin(&chart);
    for (size_t i = 0; i < bars->count; i++)
        add_bar(&chart, bars, i, metric, longest);
    chart_end(&chart);
}

/* Opens a row of a table. Hosts that share their labels need their own names too. */
static void write_name(const struct html_page *page, const struct bar *bar)
{
    const struct grid *grid = page->comparison->grid;
    html_printf(page->html, "<tr><th scope=\"row\">%s", bar->side->label);
    if (grid && grid->shares_labels)
        html_printf(page->html, " <small>%s</small>", wording_machine(grid, bar->side));
    kt_text_add(page->html, "</th>");
}

static void write_other_metrics(const struct html_page *page, const struct bars *bars,
                                const bool *drawn)
{
    struct kt_text *html = page->html;
    const struct result_metric *metrics = bars->model->metrics;
    kt_text_add(html,
                "<div class=\"wide\"><table class=\"data numbers\">\n<thead><tr><th>Median</th>");
    for (size_t m = 0; m < bars->model->metric_count; m++)
        if (!drawn[m])
            html_printf(html, "<th>%s <small>%s</small></th>", metrics[m].name,
                        strcmp(metrics[m].name, metrics[m].unit) == 0 ? "" : metrics[m].unit);
    kt_text_add(html, "</tr></thead>\n");
    for (size_t i = 0; i < bars->count; i++) {
        write_name(page, &bars->items[i]);
        for (size_t m = 0; m < bars->model->metric_count; m++)
            if (!drawn[m])
                html_printf(html, "<td>%s</td>",
                            kt_number(html_summary(bars->items[i].runs, &metrics[m]).median).text);
        kt_text_add(html, "</tr>\n");
    }
    kt_text_add(html, "</table></div>\n");
}

static void write_usage(const struct html_page *page, const struct bars *bars)
{
    struct kt_text *html = page->html;
    kt_text_add(
        html,
        "<div class=\"wide\"><table class=\"data numbers\">\n<thead><tr><th>Per operation</th>"
        "<th>User <small>ns</small></th><th>System <small>ns</small></th>"
        "<th>Switches <small>voluntary</small></th><th>Switches <small>forced</small></th>"
        "<th>Faults <small>minor</small></th><th>Faults <small>major</small></th></tr></thead>\n");
    for (size_t i = 0; i < bars->count; i++) {
        write_name(page, &bars->items[i]);
        for (enum result_usage usage = 0; usage < RESULT_USAGE_COUNT; usage++)
            html_printf(html, "<td>%s</td>",
                        kt_number(side_usage(bars->items[i].runs, usage)).text);
        kt_text_add(html, "</tr>\n");
    }
    kt_text_add(html, "</table></div>\n");
}

static void write_options(struct kt_text *html, const struct bar *bar)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    if (bar->runs->model->revision)
        kt_text_printf(&text, "revision %u", bar->runs->model->revision);
    KT_JSON_EACH (option, bar->runs->model->defining) {
        kt_text_printf(&text, "%s%s=", text.length ? ", " : "", option->key);
        kt_json_write(&text, option, KT_JSON_ONE_LINE);
    }
    if (text.length)
        html_printf(html, "<p class=\"key\">In %s: %s</p>\n", bar->side->label, text.data);
}

static void write_test(struct html_page *page, const struct bars *bars)
{
    struct kt_text *html = page->html;
    const struct result_test *model = bars->model;
    size_t metric_count = model->status == RESULT_OK ? model->metric_count : 0, drawn_count = 0;
    bool drawn[RESULT_MAX_METRICS] = {0}, has_usage = false;

    html_printf(html, "<article id=\"%s\">\n<h3>%s</h3>\n", chart_test_link(page, model->id).text,
                model->id);
    html_sentence(html, "summary", kt_copy(model->summary));
    if (*model->operation)
        html_printf(html, "<p><b>One operation:</b> %s</p>\n", model->operation);
    if (*model->stands_for)
        html_printf(html, "<p><b>Stands for:</b> %s</p>\n", model->stands_for);
    for (size_t m = 0; m < metric_count; m++) {
        drawn[m] = &model->metrics[m] == html_shown_metric(page->comparison, model);
        for (size_t i = 0; i < bars->count; i++)
            drawn[m] |= compared_in(&bars->items[i], &model->metrics[m]) != NULL;
        if (drawn[m])
            write_bars(page, bars, &model->metrics[m]);
        drawn_count += drawn[m];
    }
    if (!drawn_count)
        write_bars(page, bars, NULL);
    for (size_t i = 0; i < bars->count; i++)
        has_usage |= !isnan(side_usage(bars->items[i].runs, RESULT_USER_NS));
    if (has_usage || drawn_count < metric_count) {
        html_printf(html, "<details class=\"more\"><summary>%s</summary>\n",
                    has_usage ? "Where the time went, and other figures" : "Other figures");
        if (has_usage)
            write_usage(page, bars);
        if (drawn_count < metric_count)
            write_other_metrics(page, bars, drawn);
        write_options(html, bars->items);
        kt_text_add(html, "</details>\n");
    }
    kt_text_add(html, "</article>\n");
}

void html_tests(struct html_page *page)
{
    const struct comparison *comparison = page->comparison;
    const struct result_set *set = comparison->set;
    KT_SCOPED_MEMORY struct bars *tests = kt_allocate(set->test_ids.count + 1, sizeof(*tests));
    struct grid_line all = {.baseline = comparison_runs_of(comparison, comparison->baseline),
                            .sides = comparison->sides,
                            .side_count = comparison->side_count};
    for (size_t l = 0; l < (comparison->grid ? comparison->grid->machines.names.count : 1); l++) {
        const struct grid_line *line =
            comparison->grid ? &comparison->grid->machines.lines[l] : &all;
        add_bars(tests, set, line->baseline, NULL);
        for (size_t i = 0; i < line->side_count; i++)
            add_bars(tests, set, line->sides[i].runs[OTHER_SIDE], &line->sides[i]);
    }
    html_printf(page->html,
                "<section id=\"tests\">\n<h2>Each test</h2>\n<p class=\"key\">Bars start at zero "
                "and end at %s. Dots are the raw samples, where the files have them; of more than "
                "%zu, evenly spaced ranks are drawn.</p>\n",
                comparison->side_count
                    ? "the value compared, a geometric mean that may set outlying samples aside, "
                      "or else at the median. The percentage is the change in speed"
                    : "the median",
                (size_t)HTML_MAX_DOTS);
    for (size_t i = 0; i < set->test_ids.count; i++) {
        if (tests[i].count)
            write_test(page, &tests[i]);
        free(tests[i].items);
    }
    kt_text_add(page->html, "</section>\n");
}
