/* The report for people to read. Text and Markdown say the same. */
#include "harness/compare/wording.h"
#include "harness/report/report.h"
#include "harness/report/sections.h"

#include <math.h>

static void add_left_out(struct page *page, const struct comparison_label *label)
{
    struct kt_strings lines = {0};
    for (size_t i = 0; i < label->left_out_count; i++)
        kt_strings_printf(&lines, "%s: %s", label->left_out[i].id, label->left_out[i].reason);
    if (label->left_out_unnamed)
        kt_strings_printf(&lines, "%zu more that are missing from %s", label->left_out_unnamed,
                          label->label);
    page_list(page, "Left out", &lines);
    kt_strings_free(&lines);
}

static void add_label(struct page *page, const struct comparison *comparison,
                      const struct comparison_label *label, bool details)
{
    if (comparison->label_count > 1)
        page_heading(page, "%s against %s", label->label, comparison->baseline);
    page_paragraph(page, KT_BOLD, "%s", label->sentence);
    if (label->test_count)
        section_results(page, comparison, label);
    if (label->test_count && details)
        section_details(page, comparison, label);
    section_differences(page, comparison, label);
    add_left_out(page, label);
    page_list(page, "During the runs", &label->noise);
    page_list(page, "Warnings", &label->warnings);
}

static void note_failure(struct kt_strings *lines, const char *name,
                         const struct comparison_label *label,
                         const struct comparison_effect *effect)
{
    if (effect->fails_gate)
        kt_strings_printf(lines, "%s in %s: %s (%s)", name, label->label,
                          wording_change(effect->ratio.speedup).text,
                          wording_interval(effect->ratio).text);
}

static void add_gate(struct page *page, const struct comparison *comparison)
{
    struct kt_strings lines = {0};
    char title[80];
    for (size_t l = 0; l < comparison->label_count; l++) {
        const struct comparison_label *label = &comparison->labels[l];
        for (size_t t = 0; t < label->test_count; t++)
            note_failure(&lines, label->tests[t].test->id, label, &label->tests[t].effect);
        note_failure(&lines, "the geometric mean", label, &label->geomean.effect);
    }
    snprintf(title, sizeof(title), "Surely more than %g%% slower", 100 * comparison->fail_slower);
    page_list(page, title, &lines);
    if (!lines.count)
        page_paragraph(page, KT_PLAIN, "Nothing is surely more than %g%% slower.",
                       100 * comparison->fail_slower);
    kt_strings_free(&lines);
}

static void write_report(struct page *page, const struct comparison *comparison, bool details)
{
    for (size_t i = 0; i < comparison->label_count; i++)
        add_label(page, comparison, &comparison->labels[i], details);
    if (comparison->label_count > 1)
        section_overview(page, comparison);
    if (comparison->attribution)
        section_shares(page, comparison);
    page_list(page, "Sources", &comparison->set->credits);
    page_list(page, "Notes", &comparison->warnings);
    if (comparison->emulated)
        page_paragraph(page, KT_YELLOW, WORDING_EMULATED);
    if (comparison->exploratory)
        page_paragraph(page, KT_YELLOW, WORDING_EXPLORATORY);
    if (!isnan(comparison->fail_slower))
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
