/* The comparison as one CSV table. `kind` says what a row is. */
#include "harness/report/report.h"
#include "harness/report/sentences.h"
#include "harness/report/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char header[] = "baseline,label,kind,id,metric,unit,better,baseline_value,label_value,"
                             "speedup,share,low,high,verdict,needed,emulated,exploratory,note\n";

/* Absent text is NULL, and an absent part too. */
struct row {
    const char *baseline, *label, *kind, *id, *metric, *note;
    const struct comparison_test *test;
    const struct comparison_effect *effect;
    const struct comparison_share *share;
};

/* An apostrophe keeps a spreadsheet from taking the text for a formula. Some locales split at
 * semicolons, so those are quoted like commas. */
static void write_text(FILE *stream, const char *text, char end)
{
    char *printable = kt_printable(text ? text : "");
    char first = printable[strspn(printable, " ")];
    const char *quote = strpbrk(printable, "\",;") ? "\"" : "";
    fprintf(stream, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (const char *at = printable; *at; at++) {
        if (*at == '"')
            fputc('"', stream);
        fputc(*at, stream);
    }
    fprintf(stream, "%s%c", quote, end);
    free(printable);
}

static void write_number(FILE *stream, double value)
{
    if (isfinite(value))
        fprintf(stream, "%.10g", value);
    fputc(',', stream);
}

static void write_row(FILE *stream, const struct comparison *comparison, struct row row)
{
    const struct comparison_test *test = row.test;
    const struct comparison_effect *effect = row.effect;
    write_text(stream, row.baseline ? row.baseline : comparison->baseline, ',');
    write_text(stream, row.label, ',');
    write_text(stream, row.kind, ',');
    write_text(stream, row.id, ',');
    write_text(stream, row.metric, ',');
    write_text(stream, test ? test->metric->unit : NULL, ',');
    write_text(stream, test ? kt_better_name(test->metric->better) : NULL, ',');
    write_number(stream, test ? test->baseline_value : NAN);
    write_number(stream, test ? test->value : NAN);
    write_number(stream, effect ? effect->ratio.speedup : NAN);
    write_number(stream, row.share ? row.share->share : NAN);
    write_number(stream, effect ? effect->ratio.low : row.share ? row.share->low : NAN);
    write_number(stream, effect ? effect->ratio.high : row.share ? row.share->high : NAN);
    write_text(stream, effect ? stats_verdict_name(effect->verdict) : NULL, ',');
    write_number(stream, effect && effect->needed.count ? (double)effect->needed.count : NAN);
    write_text(stream, comparison->emulated ? "yes" : "no", ',');
    write_text(stream, comparison->exploratory ? "yes" : "no", ',');
    write_text(stream,
               !effect || effect->gate == COMPARISON_PASSED ? row.note
               : effect->gate == COMPARISON_FAILED          ? "fails --fail-slower"
                                                            : "--fail-slower cannot tell",
               '\n');
}

/* Frees the lines. */
static void write_warnings(FILE *stream, const struct comparison *comparison, struct row row,
                           struct kt_strings *lines)
{
    row.kind = "warning";
    for (size_t i = 0; i < lines->count; i++) {
        row.note = lines->items[i];
        write_row(stream, comparison, row);
    }
    kt_strings_free(lines);
}

#define ROW(...)                                                                                   \
    (struct row)                                                                                   \
    {                                                                                              \
        .baseline = side->baseline, .label = side->label, __VA_ARGS__                              \
    }

static void write_side(FILE *stream, const struct comparison *comparison,
                       const struct comparison_side *side)
{
    struct kt_strings warnings = {0};
    for (size_t i = 0; i < side->test_count; i++) {
        const struct comparison_test *test = &side->tests[i];
        write_row(stream, comparison,
                  ROW(.kind = "test", .id = test->test->id, .metric = test->metric->name,
                      .test = test, .effect = &test->effect));
    }
    for (size_t i = 0; i < side->family_count; i++)
        write_row(stream, comparison,
                  ROW(.kind = "family", .id = side->families[i].family,
                      .effect = &side->families[i].effect));
    if (side->geomean.test_count)
        write_row(stream, comparison, ROW(.kind = "geomean", .effect = &side->geomean.effect));
    if (side->common.test_count && side->common.test_count < side->geomean.test_count)
        write_row(stream, comparison, ROW(.kind = "common", .effect = &side->common.effect));
    for (size_t i = 0; i < side->left_out.count; i++) {
        char *reason = sentence_warning(&side->left_out.items[i]);
        write_row(stream, comparison,
                  ROW(.kind = "left-out", .id = side->left_out.items[i].test, .note = reason));
        free(reason);
    }
    sentences_of_warnings(&warnings, &side->warnings);
    kt_warnings_texts(&side->run_warnings, &warnings);
    write_warnings(stream, comparison, ROW(.note = NULL), &warnings);
}

static void write_machine(FILE *stream, const struct comparison *comparison,
                          const struct comparison_side *side)
{
    const char *machine = wording_machine(comparison->grid, side->runs[OTHER_SIDE]);
    if (side->geomean.test_count)
        write_row(stream, comparison,
                  ROW(.kind = "machine", .id = machine, .effect = &side->geomean.effect));
}

static void write_split(FILE *stream, const struct comparison *comparison,
                        const struct comparison_split *split)
{
    const struct comparison_attribution *attribution = comparison->attribution;
    for (size_t i = 0; split->shares && i <= attribution->mitigation_count; i++) {
        const char *label =
            i < attribution->mitigation_count ? attribution->mitigations[i]->label : NULL;
        write_row(stream, comparison,
                  (struct row){.label = label,
                               .kind = label ? "share" : "remainder",
                               .id = split->id,
                               .metric = split->metric,
                               .share = &split->shares[i]});
    }
}

void report_csv(FILE *stream, const struct comparison *comparison)
{
    const struct comparison_attribution *attribution = comparison->attribution;
    struct kt_strings warnings = {0};
    fputs(header, stream);
    for (size_t i = 0; i < comparison->side_count; i++)
        write_side(stream, comparison, &comparison->sides[i]);
    for (size_t i = 0; comparison->grid && i < comparison->grid->machines.side_count; i++)
        write_machine(stream, comparison, &comparison->grid->machines.sides[i]);
    for (size_t i = 0; attribution && i < attribution->test_count; i++)
        write_split(stream, comparison, &attribution->tests[i]);
    if (attribution)
        write_split(stream, comparison, &attribution->overall);
    kt_strings_add_all(&warnings, &comparison->set->warnings);
    sentences_of_warnings(&warnings, &comparison->warnings);
    write_warnings(stream, comparison, (struct row){0}, &warnings);
}
