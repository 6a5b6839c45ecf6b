/* The comparison as one CSV table. `kind` says what a row is. */
#include "harness/report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char header[] = "baseline,label,kind,id,metric,unit,better,baseline_value,label_value,"
                             "speedup,share,low,high,verdict,needed,emulated,exploratory,note\n";

/* Absent text is NULL, and an absent part too. */
struct row {
    const char *label, *kind, *id, *metric, *note;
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
    write_text(stream, comparison->baseline, ',');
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
    write_text(stream, effect && effect->fails_gate ? "fails --fail-slower" : row.note, '\n');
}

static void write_label(FILE *stream, const struct comparison *comparison,
                        const struct comparison_label *label)
{
    const char *name = label->label;
    for (size_t i = 0; i < label->test_count; i++) {
        const struct comparison_test *test = &label->tests[i];
        write_row(stream, comparison,
                  (struct row){name, "test", test->test->id, test->metric->name, .test = test,
                               .effect = &test->effect});
    }
    for (size_t i = 0; i < label->family_count; i++)
        write_row(stream, comparison,
                  (struct row){name, "family", label->families[i].family,
                               .effect = &label->families[i].effect});
    if (label->geomean.votes)
        write_row(stream, comparison,
                  (struct row){name, "geomean", .effect = &label->geomean.effect});
    for (size_t i = 0; i < label->left_out_count; i++)
        write_row(stream, comparison,
                  (struct row){name, "left-out", label->left_out[i].id,
                               .note = label->left_out[i].reason});
    for (size_t i = 0; i < label->warnings.count; i++)
        write_row(stream, comparison,
                  (struct row){name, "warning", .note = label->warnings.items[i]});
    for (size_t i = 0; i < label->noise.count; i++)
        write_row(stream, comparison, (struct row){name, "warning", .note = label->noise.items[i]});
}

static void write_split(FILE *stream, const struct comparison *comparison,
                        const struct comparison_split *split)
{
    const struct comparison_attribution *attribution = comparison->attribution;
    if (!split->shares)
        return;
    for (size_t i = 0; i < attribution->mitigation_count; i++)
        write_row(stream, comparison,
                  (struct row){attribution->mitigations[i]->label, "share", split->id,
                               split->metric, .share = &split->shares[i]});
    write_row(
        stream, comparison,
        (struct row){NULL, "remainder", split->id, split->metric, .share = &split->remainder});
}

void report_csv(FILE *stream, const struct comparison *comparison)
{
    const struct comparison_attribution *attribution = comparison->attribution;
    fputs(header, stream);
    for (size_t i = 0; i < comparison->label_count; i++)
        write_label(stream, comparison, &comparison->labels[i]);
    for (size_t i = 0; attribution && i < attribution->test_count; i++)
        write_split(stream, comparison, &attribution->tests[i]);
    if (attribution)
        write_split(stream, comparison, &attribution->overall);
    for (size_t i = 0; i < comparison->warnings.count; i++)
        write_row(stream, comparison,
                  (struct row){NULL, "warning", .note = comparison->warnings.items[i]});
}
