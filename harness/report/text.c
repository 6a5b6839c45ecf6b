/* The report for people to read. Text and Markdown say the same, and lead with the answer. */
#include "harness/report/report.h"
#include "harness/report/sections.h"
#include "harness/report/sentences.h"
#include "harness/report/wording.h"

#include <math.h>

/* Without `in_full`, only what must not go unsaid. */
static void add_side(struct page *page, const struct comparison *comparison,
                     const struct comparison_side *side, bool in_full, bool details)
{
    if (in_full) {
        if (side->test_count)
            section_results(page, comparison, side);
        section_explanations(page, side);
        if (side->test_count && details)
            section_details(page, comparison, side);
        section_differences(page, side);
    } else if (side->test_count) {
        page_sentence(page, KT_PLAIN, sentence_method(comparison, side));
    }
    KT_SCOPED(kt_strings_free) struct kt_strings left_out = {0};
    sentences_of_left_out(&left_out, side);
    page_list(page, "Left out:", &left_out);
}

/* One of several sides, under a heading; nothing if there is nothing to say. */
static void add_part(struct page *page, const struct comparison *comparison,
                     const struct comparison_side *side, const char *machine, bool in_full,
                     bool details)
{
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    sentences_of_own_warnings(&warnings, comparison, side);
    bool set_aside = false;
    for (size_t i = 0; i < side->test_count; i++)
        set_aside |= side->tests[i].set_aside > 0;
    if (!in_full && !warnings.count && !side->left_out.count && !set_aside)
        return;
    page_heading(page, "%s%s%s against %s", machine, *machine ? ": " : "", side->label,
                 side->baseline);
    page_sentence(page, KT_BOLD, sentence_result(comparison, side));
    page_list(page, "Warnings:", &warnings);
    add_side(page, comparison, side, in_full, details);
}

static void add_sides(struct page *page, const struct comparison *comparison, bool details)
{
    if (comparison->side_count == 1) {
        add_side(page, comparison, comparison->sides, true, details);
        return;
    }
    section_ranking(page, comparison->sides, comparison->side_count);
    page_sentence(page, KT_PLAIN, sentence_ranking(comparison->sides, comparison->side_count));
    if (comparison->attribution)
        section_shares(page, comparison);
    for (size_t i = 0; i < comparison->side_count; i++)
        add_part(page, comparison, &comparison->sides[i], "", true, details);
}

static void add_grid(struct page *page, const struct comparison *comparison, bool details)
{
    const struct grid *grid = comparison->grid;
    section_machines(page, comparison);
    for (size_t i = 0; i < grid->machines.side_count && (details || !grid->shares_labels); i++) {
        const struct comparison_side *side = &grid->machines.sides[i];
        add_part(page, comparison, side,
                 grid->shares_labels ? wording_machine(grid, side->runs[OTHER_SIDE]) : "", details,
                 details);
    }
    if (grid->shares_labels) {
        page_heading(page, "All hosts together");
        page_sentence(page, KT_BOLD, sentence_answer(comparison));
        add_sides(page, comparison, details);
    }
}

static void add_gate(struct page *page, const struct comparison *comparison)
{
    struct kt_strings causes = {0};
    enum comparison_gate status = comparison->gate.status;
    page_sentence(page,
                  status == COMPARISON_PASSED   ? KT_BOLD
                  : status == COMPARISON_FAILED ? KT_RED
                                                : KT_YELLOW,
                  sentence_gate(comparison, &causes));
    page_list(page, NULL, &causes);
    kt_strings_free(&causes);
}

static void write_report(struct page *page, const struct comparison *comparison, bool details)
{
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    if (comparison->title)
        page_heading(page, "%s", comparison->title);
    page_sentence(page, KT_BOLD, sentence_headline(comparison));
    sentences_of_shared_warnings(&warnings, comparison);
    page_list(page, "Warnings:", &warnings);
    if (comparison->grid)
        add_grid(page, comparison, details);
    else
        add_sides(page, comparison, details);
    page_list(page, "Sources:", &comparison->set->credits);
    if (!isnan(comparison->gate.limit))
        add_gate(page, comparison);
}

void report_text(FILE *stream, const struct comparison *comparison, bool details)
{
    write_report(&(struct page){.stream = stream}, comparison, details);
}

void report_markdown(FILE *stream, const struct comparison *comparison, bool details)
{
    write_report(&(struct page){.stream = stream, .markdown = true}, comparison, details);
}
