/* The page as a whole: its headline, its warnings and the order of its parts. */
#include "document.h"
#include "harness/compare/wording.h"
#include "harness/host/host.h"
#include "harness/report/report.h"
#include "markup.h"
#include "sections.h"

#include <ktoll/version.h>
#include <stdlib.h>
#include <string.h>

/* With more labels, each one's part starts folded. */
enum { MAX_UNFOLDED_LABELS = 3 };

static char *title(const struct comparison *comparison)
{
    if (comparison->attribution)
        return kt_copy("What each mitigation costs");
    if (comparison->label_count > 1)
        return kt_format("%zu labels against %s", comparison->label_count, comparison->baseline);
    if (comparison->label_count)
        return kt_format("%s against %s", comparison->labels[0].label, comparison->baseline);
    return kt_format("Results of %s", comparison->baseline);
}

static void write_head(FILE *page, const char *page_title)
{
    html_printf(page,
                HTML_PAGE_START
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<meta name=\"color-scheme\" content=\"light dark\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" "
                "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                "<title>ktoll: %s</title>\n",
                page_title);
    html_style(page);
    fputs("</head>\n<body>\n", page);
}

static void write_tally(FILE *page, const struct comparison_label *label)
{
    static const enum stats_verdict order[] = {STATS_FASTER, STATS_SLOWER, STATS_EQUIVALENT,
                                               STATS_INCONCLUSIVE, STATS_UNKNOWN};

    fputs("<ul class=\"tally\">", page);
    for (size_t i = 0; i < KT_LENGTH(order); i++)
        if (label->verdict_counts[order[i]])
            html_printf(page, "<li class=\"%s\"><b>%zu</b> %s</li>", stats_verdict_name(order[i]),
                        label->verdict_counts[order[i]],
                        order[i] == STATS_UNKNOWN ? "without an interval"
                                                  : stats_verdict_name(order[i]));
    if (label->left_out_count)
        html_printf(page, "<li class=\"baseline\"><b>%zu</b> left out</li>",
                    label->left_out_count + label->left_out_unnamed);
    fputs("</ul>\n", page);
}

static void write_run_lead(FILE *page, const struct html_sheet *sheet)
{
    size_t counts[RESULT_NOT_RUN + 1] = {0};

    for (size_t i = 0; i < sheet->row_count; i++)
        counts[html_row_record(&sheet->rows[i])->status]++;
    html_printf(page, "<p class=\"lead\">%zu of %zu test%s gave a score", counts[RESULT_OK],
                sheet->row_count, html_plural(sheet->row_count));
    for (enum result_status status = RESULT_SKIPPED; status <= RESULT_NOT_RUN; status++)
        if (counts[status])
            html_printf(page, "; %zu %s", counts[status], result_status_name(status));
    fputs(".</p>\n<p class=\"key\">To see what a change costs, run again with it under another "
          "label, and give both files to <code>ktoll report</code>.</p>\n",
          page);
}

static void write_attribution_lead(FILE *page, const struct comparison *comparison)
{
    const struct comparison_attribution *attribution = comparison->attribution;
    const struct comparison_share *shares = attribution->overall.shares;
    size_t largest = 0;

    fputs("<p class=\"lead\">", page);
    for (size_t i = 0; i < comparison->label_count; i++) {
        const struct comparison_label *label = &comparison->labels[i];
        const struct plan_side *variant = result_find_side(comparison->set, label->label);

        if (variant && variant->role == PLAN_ALL_OFF)
            html_printf(page, "%s", label->sentence);
    }
    for (size_t i = 0; shares && i < attribution->mitigation_count; i++)
        largest = shares[i].share > shares[largest].share ? i : largest;
    if (shares && attribution->mitigation_count)
        html_printf(page, " The largest share of that is estimated for %s: %s (%s).",
                    attribution->mitigations[largest]->title,
                    wording_share(shares[largest].share).text,
                    wording_share_interval(shares[largest]).text);
    fputs("</p>\n", page);
}

static double mean_speedup(const struct comparison_label *label)
{
    return label->geomean.effect.ratio.speedup;
}

static void write_range_lead(FILE *page, const struct comparison *comparison)
{
    const struct comparison_label *lowest = NULL, *highest = NULL;

    for (size_t i = 0; i < comparison->label_count; i++) {
        const struct comparison_label *label = &comparison->labels[i];

        if (label->geomean.votes && (!lowest || mean_speedup(label) < mean_speedup(lowest)))
            lowest = label;
        if (label->geomean.votes && (!highest || mean_speedup(label) >= mean_speedup(highest)))
            highest = label;
    }
    if (lowest && highest && lowest != highest)
        html_printf(page,
                    "<p class=\"lead\">By the geometric mean, the change in speed runs from %s for "
                    "%s to %s for %s.</p>\n",
                    wording_change(mean_speedup(lowest)).text, lowest->label,
                    wording_change(mean_speedup(highest)).text, highest->label);
}

static void write_machine(FILE *page, const struct html_sheet *sheet)
{
    const struct pool_side *side = pool_find_side(&sheet->pool, sheet->comparison->baseline);
    const struct pool_run *first = &side->runs[0], *last = &side->runs[side->run_count - 1];

    if (!kt_json_get(first->run->system, "cpu"))
        return;

    char *summary = host_summary(first->run->system);

    html_printf(page, "<p class=\"key\">%s ran on %s%s.</p>\n", side->label, summary,
                first->host == last->host ? "" : ", among other hosts");
    free(summary);
}

static void write_header(FILE *page, const struct html_sheet *sheet, const char *page_title)
{
    const struct comparison *comparison = sheet->comparison;

    html_printf(page, "<header>\n<nav><b>ktoll report</b> <a href=\"#%s\">%s</a> ",
                comparison->label_count ? "changes" : "scores",
                comparison->label_count ? "Changes" : "Scores");
    html_printf(page,
                "<a href=\"#tests\">Each test</a> <a href=\"#systems\">System</a></nav>\n"
                "<h1>%s</h1>\n",
                page_title);
    if (comparison->attribution) {
        write_attribution_lead(page, comparison);
    } else if (comparison->label_count == 1) {
        html_printf(page, "<p class=\"lead\">%s</p>\n", comparison->labels[0].sentence);
        write_tally(page, &comparison->labels[0]);
    } else if (comparison->label_count) {
        write_range_lead(page, comparison);
    } else {
        write_run_lead(page, sheet);
    }
    write_machine(page, sheet);
    fputs("</header>\n", page);
}

static void write_warnings(FILE *page, const struct comparison *comparison)
{
    struct kt_strings warnings = {0};

    if (comparison->emulated)
        kt_strings_add(&warnings, WORDING_EMULATED);
    if (comparison->exploratory)
        kt_strings_add(&warnings, WORDING_EXPLORATORY);
    if (comparison->fails_gate)
        kt_strings_printf(&warnings, "A loss of speed is surely beyond the limit of %g%%.",
                          100 * comparison->fail_slower);
    kt_strings_add_all(&warnings, &comparison->warnings);
    if (comparison->label_count == 1)
        kt_strings_add_all(&warnings, &comparison->labels[0].warnings);
    html_list(page, "warnings", &warnings);
    kt_strings_free(&warnings);
}

static void write_noise(FILE *page, const struct kt_strings *noise)
{
    if (noise->count)
        fputs("<h3>During the runs</h3>\n", page);
    html_list(page, "plain", noise);
}

static void write_single_label(FILE *page, const struct html_sheet *sheet)
{
    const struct result_set *set = sheet->comparison->set;
    struct kt_strings noise = {0};

    for (size_t i = 0; i < set->run_count; i++)
        result_gather_warnings(&noise, &set->runs[i]);
    html_scores(page, sheet);
    write_noise(page, &noise);
    kt_strings_free(&noise);
}

static void write_label(FILE *page, const struct comparison *comparison, size_t index)
{
    const struct comparison_label *label = &comparison->labels[index];
    bool one_of_several = comparison->label_count > 1;

    if (one_of_several) {
        html_printf(page, "<details class=\"fold\"%s><summary>%s</summary>\n<div id=\"label-%zu\">",
                    comparison->label_count <= MAX_UNFOLDED_LABELS ? " open" : "", label->sentence,
                    index);
        write_tally(page, label);
        html_list(page, "warnings", &label->warnings);
    }
    html_changes(page, comparison, index);
    html_differences(page, comparison, label);
    write_noise(page, &label->noise);
    if (one_of_several)
        fputs("</div></details>\n", page);
}

static void write_labels(FILE *page, const struct comparison *comparison)
{
    if (comparison->attribution)
        html_attribution(page, comparison);
    if (comparison->label_count > 1)
        html_overview(page, comparison);
    fputs("<section id=\"changes\">\n<h2>What changed</h2>\n", page);
    for (size_t i = 0; i < comparison->label_count; i++)
        write_label(page, comparison, i);
    fputs("</section>\n", page);
}

void report_html(FILE *stream, const struct comparison *comparison)
{
    struct html_sheet sheet;
    char *page_title = title(comparison);

    html_sheet_build(&sheet, comparison);
    write_head(stream, page_title);
    write_header(stream, &sheet, page_title);
    fputs("<main>\n", stream);
    write_warnings(stream, comparison);
    if (comparison->label_count)
        write_labels(stream, comparison);
    else
        write_single_label(stream, &sheet);
    html_tests(stream, &sheet);
    html_systems(stream, comparison);
    fputs("</main>\n<footer>\n", stream);
    for (size_t i = 0; i < comparison->set->credits.count; i++)
        html_printf(stream, "<p>Source: %s</p>\n", comparison->set->credits.items[i]);
    fputs("<p>Written by ktoll " KT_VERSION ".</p>\n</footer>\n</body>\n</html>\n", stream);
    html_sheet_free(&sheet);
    free(page_title);
}
