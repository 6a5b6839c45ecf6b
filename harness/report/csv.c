/* The comparison as one CSV table. `kind` says what a row is. */
#include "harness/report/report.h"
#include "harness/report/sentences.h"
#include "harness/report/wording.h"

#include <math.h>
#include <string.h>

static const char header[] = "baseline,label,kind,id,metric,unit,better,baseline_value,label_value,"
                             "speedup,share,low,high,verdict,needed,emulated,exploratory,note\n";

struct table {
    FILE *stream;
    const struct comparison *comparison;
    const char *baseline, *label; /* of the rows that follow */
};

/* Absent text is NULL, and an absent part too. */
struct row {
    const char *kind, *id, *metric, *note;
    const struct comparison_test *test;
    const struct comparison_effect *effect;
    const struct comparison_share *share;
};

/* An apostrophe keeps a spreadsheet from taking the text for a formula. Some locales split at
 * semicolons, so those are quoted like commas. */
static void write_text(FILE *stream, const char *text, char end)
{
    KT_SCOPED_MEMORY char *printable = kt_printable(text ? text : "");
    char first = printable[strspn(printable, " ")];
    const char *quote = strpbrk(printable, "\",;") ? "\"" : "";
    fprintf(stream, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (const char *at = printable; *at; at++) {
        if (*at == '"')
            fputc('"', stream);
        fputc(*at, stream);
    }
    fprintf(stream, "%s%c", quote, end);
}

static void write_number(FILE *stream, double value)
{
    if (isfinite(value))
        fprintf(stream, "%.10g", value);
    fputc(',', stream);
}

static void write_row(const struct table *table, struct row row)
{
    FILE *stream = table->stream;
    const struct comparison_test *test = row.test;
    const struct comparison_effect *effect = row.effect;
    write_text(stream, table->baseline, ',');
    write_text(stream, table->label, ',');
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
    write_text(stream, table->comparison->emulated ? "yes" : "no", ',');
    write_text(stream, table->comparison->exploratory ? "yes" : "no", ',');
    write_text(stream,
               !effect || effect->gate == COMPARISON_PASSED ? row.note
               : effect->gate == COMPARISON_FAILED          ? "fails --fail-slower"
                                                            : "--fail-slower cannot tell",
               '\n');
}

static void write_warnings(const struct table *table, const struct kt_strings *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        write_row(table, (struct row){.kind = "warning", .note = lines->items[i]});
}

static void write_mean(const struct table *table, const char *kind, const char *id,
                       const struct comparison_mean *mean)
{
    if (mean->test_count)
        write_row(table, (struct row){.kind = kind, .id = id, .effect = &mean->effect});
}

static void write_side(struct table table, const struct comparison_side *side)
{
    table.baseline = side->baseline;
    table.label = side->label;
    for (size_t i = 0; i < side->test_count; i++) {
        const struct comparison_test *test = &side->tests[i];
        write_row(&table, (struct row){.kind = "test",
                                       .id = test->test->id,
                                       .metric = test->metric->name,
                                       .test = test,
                                       .effect = &test->effect});
    }
    for (size_t i = 0; i < side->family_count; i++)
        write_mean(&table, "family", side->families[i].family, &side->families[i]);
    write_mean(&table, "geomean", NULL, &side->geomean);
    if (side->common.test_count < side->geomean.test_count)
        write_mean(&table, "common", NULL, &side->common);
    for (size_t i = 0; i < side->left_out.count; i++) {
        const struct comparison_warning *left_out = &side->left_out.items[i];
        KT_SCOPED_MEMORY char *reason = sentence_warning(left_out);
        write_row(&table, (struct row){.kind = "left-out", .id = left_out->test, .note = reason});
    }
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    if (side->left_out_unnamed)
        kt_strings_printf(&warnings, "%zu more tests are missing from %s.", side->left_out_unnamed,
                          side->label);
    sentences_of_warnings(&warnings, &side->warnings);
    kt_warnings_texts(&side->run_warnings, &warnings);
    write_warnings(&table, &warnings);
}

static void write_machine(struct table table, const struct comparison_side *side)
{
    const char *machine = wording_machine(table.comparison->grid, side->runs[OTHER_SIDE]);
    table.baseline = side->baseline;
    table.label = side->label;
    write_mean(&table, "machine", machine, &side->common);
}

static void write_split(struct table table, const struct comparison_split *split)
{
    const struct comparison_attribution *attribution = table.comparison->attribution;
    for (size_t i = 0; split->shares && i <= attribution->mitigation_count; i++) {
        table.label = i < attribution->mitigation_count ? attribution->mitigations[i]->label : NULL;
        write_row(&table, (struct row){.kind = table.label ? "share" : "remainder",
                                       .id = split->id,
                                       .metric = split->metric,
                                       .share = &split->shares[i]});
    }
}

void report_csv(FILE *stream, const struct comparison *comparison)
{
    const struct comparison_attribution *attribution = comparison->attribution;
    struct table table = {
        .stream = stream, .comparison = comparison, .baseline = comparison->baseline};
    fputs(header, stream);
    for (size_t i = 0; i < comparison->side_count; i++)
        write_side(table, &comparison->sides[i]);
    for (size_t i = 0; comparison->grid && i < comparison->grid->machines.side_count; i++)
        write_machine(table, &comparison->grid->machines.sides[i]);
    for (size_t i = 0; attribution && i < attribution->test_count; i++)
        write_split(table, &attribution->tests[i]);
    if (attribution)
        write_split(table, &attribution->overall);
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    sentences_of_warnings(&warnings, &comparison->warnings);
    write_warnings(&table, &comparison->set->warnings);
    write_warnings(&table, &warnings);
}
