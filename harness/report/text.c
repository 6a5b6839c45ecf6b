/* The report for people to read. Text and Markdown say the same, and lead with the answer. */
#include "harness/report/report.h"
#include "harness/report/sections.h"

#include <math.h>

/* Without `in_full`, only what must not go unsaid. */
static void add_side(struct page *page, const struct comparison_side *side, bool in_full)
{
    if (in_full) {
        if (side->test_count)
            section_results(page, side);
        section_explanations(page, side);
        if (side->test_count && page->details)
            section_details(page, side);
        section_differences(page, side);
    } else if (side->test_count) {
        page_sentence(page, KT_PLAIN, sentence_method(page->comparison, side));
    }
    KT_SCOPED(kt_strings_free) struct kt_strings left_out = {0};
    sentences_of_left_out(&left_out, side);
    page_list(page, "Left out:", &left_out);
}

/* One of several sides, under a heading; nothing if there is nothing to say. */
static void add_part(struct page *page, const struct comparison_side *side, const char *machine,
                     bool in_full)
{
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    sentences_of_own_warnings(&warnings, page->comparison, side);
    bool set_aside = false;
    for (size_t i = 0; i < side->test_count; i++)
        set_aside |= side->tests[i].set_aside > 0;
    if (!in_full && !warnings.count && !side->left_out.count && !set_aside)
        return;
    page_heading(page, "%s%s%s against %s", machine, *machine ? ": " : "", side->label,
                 side->baseline);
    page_sentence(page, KT_BOLD, sentence_result(page->comparison, side));
    page_list(page, "Warnings:", &warnings);
    add_side(page, side, in_full);
}

static void add_sides(struct page *page)
{
    const struct comparison *comparison = page->comparison;
    if (comparison->side_count == 1) {
        add_side(page, comparison->sides, true);
        return;
    }
    section_ranking(page);
    if (comparison->attribution)
        section_shares(page);
    for (size_t i = 0; i < comparison->side_count; i++)
        add_part(page, &comparison->sides[i], "", true);
}

static void add_grid(struct page *page)
{
    const struct grid *grid = page->comparison->grid;
    section_machines(page);
    for (size_t i = 0; i < grid->machines.side_count && (page->details || !grid->shares_labels);
         i++) {
        const struct comparison_side *side = &grid->machines.sides[i];
        add_part(page, side,
                 grid->shares_labels ? wording_machine(grid, side->runs[OTHER_SIDE]) : "",
                 page->details);
    }
    if (grid->shares_labels) {
        page_heading(page, "All hosts together");
        page_sentence(page, KT_BOLD, sentence_answer(page->comparison));
        add_sides(page);
    }
}

static void add_gate(struct page *page)
{
    static const enum kt_color colors[] = {[COMPARISON_PASSED] = KT_BOLD,
                                           [COMPARISON_FAILED] = KT_RED,
                                           [COMPARISON_UNDECIDED] = KT_YELLOW};
    KT_SCOPED(kt_strings_free) struct kt_strings causes = {0};
    page_sentence(page, colors[page->comparison->gate.status],
                  sentence_gate(page->comparison, &causes));
    page_list(page, NULL, &causes);
}

static void write_report(struct page *page)
{
    const struct comparison *comparison = page->comparison;
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    if (comparison->settings->title)
        page_heading(page, "%s", comparison->settings->title);
    page_sentence(page, KT_BOLD, sentence_headline(comparison));
    sentences_of_shared_warnings(&warnings, comparison);
    page_list(page, "Warnings:", &warnings);
    if (comparison->grid)
        add_grid(page);
    else
        add_sides(page);
    page_list(page, "Sources:", &comparison->set->credits);
    if (!isnan(comparison->gate.limit))
        add_gate(page);
}

void report_text(FILE *stream, const struct comparison *comparison, bool details)
{
    write_report(&(struct page){.stream = stream, .comparison = comparison, .details = details});
}

void report_markdown(FILE *stream, const struct comparison *comparison, bool details)
{
    write_report(&(struct page){
        .stream = stream, .markdown = true, .comparison = comparison, .details = details});
}
