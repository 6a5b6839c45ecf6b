/* The report for people to read. Text and Markdown say the same, and lead with the answer. */
#include "harness/report/report.h"
#include "harness/report/sections.h"
#include "harness/report/sentences.h"

#include <math.h>

static void add_warnings(struct page *page, struct kt_strings *lines)
{
    page_list(page, "Warnings:", lines);
    kt_strings_free(lines);
}

void section_side(struct page *page, const struct comparison *comparison,
                  const struct comparison_side *side, bool details)
{
    struct kt_strings left_out = {0};
    if (side->test_count)
        section_results(page, comparison, side);
    if (side->test_count && details)
        section_details(page, comparison, side);
    section_differences(page, side);
    sentences_of_left_out(&left_out, side);
    page_list(page, "Left out:", &left_out);
    kt_strings_free(&left_out);
}

static void add_each_side(struct page *page, const struct comparison *comparison, bool details)
{
    section_ranking(page, "Side", comparison->sides, comparison->side_count);
    page_sentence(page, KT_PLAIN, sentence_ranking(comparison->sides, comparison->side_count));
    if (comparison->attribution)
        section_shares(page, comparison);
    for (size_t i = 0; i < comparison->side_count; i++) {
        const struct comparison_side *side = &comparison->sides[i];
        struct kt_strings warnings = {0};
        page_heading(page, "%s against %s", side->label, side->baseline);
        page_sentence(page, KT_BOLD, sentence_result(comparison, side));
        sentences_of_own_warnings(&warnings, comparison, side);
        add_warnings(page, &warnings);
        section_side(page, comparison, side, details);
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
    struct kt_strings warnings = {0};
    page_sentence(page, KT_BOLD, sentence_answer(comparison));
    sentences_of_shared_warnings(&warnings, comparison);
    add_warnings(page, &warnings);
    if (comparison->side_count == 1)
        section_side(page, comparison, comparison->sides, details);
    else
        add_each_side(page, comparison, details);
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
