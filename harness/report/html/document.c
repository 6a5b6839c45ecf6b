/* The page as a whole: its headline, its warnings and the order of its parts. */
#include "document.h"
#include "harness/host/host.h"
#include "harness/report/report.h"
#include "sections.h"

#include <ktoll/version.h>

/* With more sides, each one's part starts folded. */
enum { MAX_UNFOLDED_SIDES = 3 };

static char *title_of(const struct comparison *comparison)
{
    const struct grid *grid = comparison->grid;
    if (comparison->settings->title)
        return kt_copy(comparison->settings->title);
    if (grid && wording_is_uniform(grid, OTHER_SIDE))
        return kt_format("%s on %zu machines",
                         wording_setting(grid, grid->machines.sides->runs[OTHER_SIDE]),
                         grid->machines.names.count);
    if (grid)
        return kt_format("%zu settings on %zu machines", grid->settings.names.count,
                         grid->machines.names.count);
    if (comparison->attribution)
        return kt_copy("What each mitigation costs");
    if (comparison->side_count > 1)
        return kt_format("%zu sides against %s", comparison->side_count, comparison->baseline);
    if (comparison->side_count)
        return kt_format("%s against %s", comparison->sides[0].label, comparison->baseline);
    return kt_format("Results of %s", comparison->baseline);
}

void html_head(struct kt_text *html, const char *title)
{
    html_printf(html,
                HTML_PAGE_START
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<meta name=\"color-scheme\" content=\"light dark\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" "
                "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                "<title>%s</title>\n",
                title);
    html_style(html);
    kt_text_add(html, "</head>\n<body>\n");
}

static void write_tally(struct kt_text *html, const struct comparison_side *side)
{
    static const enum stats_verdict order[] = {STATS_FASTER, STATS_SLOWER, STATS_EQUIVALENT,
                                               STATS_INCONCLUSIVE, STATS_UNKNOWN};

    kt_text_add(html, "<ul class=\"tally\">");
    for (size_t i = 0; i < KT_LENGTH(order); i++)
        if (side->verdict_counts[order[i]])
            html_printf(html, "<li class=\"%s\"><b>%zu</b> %s</li>", stats_verdict_name(order[i]),
                        side->verdict_counts[order[i]],
                        order[i] == STATS_UNKNOWN ? "without an interval"
                                                  : stats_verdict_name(order[i]));
    if (side->left_out.count)
        html_printf(html, "<li class=\"baseline\"><b>%zu</b> left out</li>",
                    side->left_out.count + side->left_out_unnamed);
    kt_text_add(html, "</ul>\n");
}

static void write_run_lead(struct kt_text *html, const struct side_runs *side)
{
    size_t counts[RESULT_NOT_RUN + 1] = {0};

    for (size_t i = 0; i < side->test_count; i++)
        counts[side->tests[i].model->status]++;
    html_printf(html, "<p class=\"lead\">%zu of %s gave a score", counts[RESULT_OK],
                wording_count(side->test_count, "test").text);
    for (enum result_status status = RESULT_SKIPPED; status <= RESULT_NOT_RUN; status++)
        if (counts[status])
            html_printf(html, "; %zu %s", counts[status], result_status_name(status));
    kt_text_add(
        html, ".</p>\n<p class=\"key\">To see what a change costs, run again with it under another "
              "label, and give both files to <code>ktoll report</code>.</p>\n");
}

static void write_machine(struct kt_text *html, const struct side_runs *side)
{
    const struct side_run *first = &side->runs[0], *last = &side->runs[side->run_count - 1];
    if (!kt_json_get(first->run->system, "cpu"))
        return;
    KT_SCOPED_MEMORY char *summary = host_summary(first->run->system);
    html_printf(html, "<p class=\"key\">%s ran on %s%s.</p>\n", side->label, summary,
                first->host == last->host ? "" : ", among other hosts");
}

static void write_header(struct kt_text *html, const struct comparison *comparison,
                         const char *title)
{
    const struct side_runs *baseline = comparison_runs_of(comparison, comparison->baseline);
    KT_SCOPED(kt_strings_free) struct kt_strings causes = {0}, warnings = {0};

    html_printf(
        html,
        "<header>\n<nav><b>ktoll report</b> <a href=\"#%s\">%s</a> "
        "<a href=\"#tests\">Each test</a> <a href=\"#systems\">System</a></nav>\n<h1>%s</h1>\n",
        comparison->side_count ? "changes" : "scores",
        comparison->side_count ? "Changes" : "Scores", title);
    if (comparison->side_count)
        html_sentence(html, "lead", sentence_headline(comparison));
    else
        write_run_lead(html, baseline);
    if (comparison->side_count == 1 && !comparison->grid)
        write_tally(html, comparison->sides);
    if (!comparison->grid)
        write_machine(html, baseline);
    kt_text_add(html, "</header>\n<main>\n");
    if (!isnan(comparison->gate.limit)) {
        html_sentence(html, "gate", sentence_gate(comparison, &causes));
        html_list(html, "plain", &causes);
    }
    sentences_of_shared_warnings(&warnings, comparison);
    html_list(html, "warnings", &warnings);
}

static void write_side(struct html_page *page, const struct comparison_side *side)
{
    const struct comparison *comparison = page->comparison;
    bool one_of_several = comparison->side_count > 1 || comparison->grid;

    if (one_of_several) {
        KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
        KT_SCOPED_MEMORY char *sentence = sentence_result(comparison, side);
        html_printf(
            page->html, "<details class=\"fold\"%s><summary>%s</summary>\n<div id=\"side-%zu\">",
            comparison->side_count <= MAX_UNFOLDED_SIDES && !comparison->grid ? " open" : "",
            sentence, side->runs[OTHER_SIDE]->number);
        write_tally(page->html, side);
        sentences_of_own_warnings(&warnings, comparison, side);
        html_list(page->html, "warnings", &warnings);
    }
    html_changes(page, side);
    html_explanations(page, side);
    html_differences(page->html, side);
    if (one_of_several)
        kt_text_add(page->html, "</div></details>\n");
}

static void write_sides(struct html_page *page)
{
    const struct comparison *comparison = page->comparison;
    bool all_meet = comparison->leading == comparison->sides;
    if (comparison->attribution)
        html_attribution(page);
    if (comparison->grid)
        html_grid(page);
    if (all_meet && comparison->side_count > 1) {
        kt_text_add(page->html, "<section>\n<h2>Geometric means</h2>\n");
        html_ranking(page, comparison->sides, comparison->side_count);
        kt_text_add(page->html, "</section>\n");
    }
    if (all_meet)
        html_sweeps(page);
    html_printf(page->html, "<section id=\"changes\">\n<h2>What changed%s</h2>\n",
                comparison->grid && all_meet ? " on all hosts together" : "");
    for (size_t i = 0; i < comparison->leading_count; i++)
        write_side(page, &comparison->leading[i]);
    kt_text_add(page->html, "</section>\n");
}

char *html_report(const struct comparison *comparison, struct html_files *files)
{
    struct kt_text *html = &(struct kt_text){0};
    struct html_page page = {.html = html, .comparison = comparison, .files = files};
    KT_SCOPED_MEMORY char *title = title_of(comparison);

    html_head(html, title);
    write_header(html, comparison, title);
    if (comparison->side_count)
        write_sides(&page);
    else
        html_scores(&page);
    html_tests(&page);
    html_systems(html, comparison);
    kt_text_add(html, "</main>\n<footer>\n");
    for (size_t i = 0; i < comparison->set->credits.count; i++)
        html_printf(html, "<p>Source: %s</p>\n", comparison->set->credits.items[i]);
    kt_text_add(html, "<p>Written by ktoll " KT_VERSION ".</p>\n</footer>\n</body>\n</html>\n");
    return kt_text_take(html);
}

void report_html(FILE *stream, const struct comparison *comparison)
{
    KT_SCOPED_MEMORY char *page = html_report(comparison, NULL);
    fputs(page, stream);
}

void html_files_free(struct html_files *files)
{
    kt_strings_free(&files->names);
    kt_strings_free(&files->contents);
    name_index_free(&files->index);
}
