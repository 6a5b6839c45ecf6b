#include "harness/report/report.h"

#include "harness/report/export.h"

const struct kt_option report_options[] = {
    {"format",
     KT_CHOICE(struct report_settings, format, "text|json|csv|markdown|html|phoronix|benchstat"),
     .preset = "text",
     .help = "how to print the comparison; the last two print the samples for those tools"},
    {"details", KT_FLAG(struct report_settings, details),
     .help = "also show where the time went, the result with and without stalls, and what would "
             "settle a doubt"},
    KT_INCLUDE(comparison_options, struct report_settings, comparison),
    {0},
};

static int refuse_lone_label(const struct comparison *comparison, struct kt_error *error)
{
    if (comparison->set->plan)
        return kt_usage(error, "only '%.200s' has been booted yet, so there is nothing to compare",
                        comparison->baseline);
    return kt_usage(error,
                    "every result has the label '%.200s', so there is nothing to compare; add a "
                    "file with another label, or name the files: before=a.json after=b.json",
                    comparison->baseline);
}

static void print(FILE *stream, const struct comparison *comparison,
                  const struct report_settings *settings)
{
    switch ((enum report_format)settings->format) {
    case REPORT_TEXT:
        report_text(stream, comparison, settings->details);
        break;
    case REPORT_JSON:
        report_json(stream, comparison);
        break;
    case REPORT_CSV:
        report_csv(stream, comparison);
        break;
    case REPORT_MARKDOWN:
        report_markdown(stream, comparison, settings->details);
        break;
    case REPORT_HTML:
        report_html(stream, comparison);
        break;
    case REPORT_PHORONIX:
        report_phoronix(stream, comparison->set, &settings->comparison);
        break;
    case REPORT_BENCHSTAT:
        report_benchstat(stream, comparison->set, &settings->comparison, comparison->baseline);
        break;
    }
}

int report_compare(FILE *stream, const struct result_set *set,
                   const struct report_settings *settings, struct kt_error *error)
{
    KT_SCOPED(comparison_free) struct comparison comparison = {0};
    if (comparison_build(&comparison, set, &settings->comparison, error) < 0)
        return -1;
    if (comparison.side_count == 0 && settings->format < REPORT_PHORONIX)
        return refuse_lone_label(&comparison, error);
    print(stream, &comparison, settings);
    return (int)comparison.gate.status;
}
