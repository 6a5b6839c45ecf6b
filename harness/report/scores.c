/* The table that ends `ktoll run`. */
#include "harness/host/host.h"
#include "harness/report/report.h"
#include "harness/stats/robust.h"

#include "harness/base/terminal.h"
#include <math.h>
#include <string.h>

static const double noisy_spread = 0.10;

/* Returns whether the test was noisy. */
static bool add_row(struct kt_table *table, const struct result_test *test, bool starts_family)
{
    kt_table_add(table, KT_BOLD, "%s", starts_family ? test->family : "");
    kt_table_add(table, KT_PLAIN, "%s", test->id);
    if (test->status != RESULT_OK) {
        kt_table_add(table, test->status == RESULT_FAILED ? KT_RED : KT_YELLOW, "%s",
                     result_status_name(test->status));
        for (int column = 0; column < 3; column++)
            kt_table_add(table, KT_PLAIN, "%s", "");
        return false;
    }
    const struct result_metric *headline = test->metrics;
    struct stats_summary summary = stats_summarize(headline->samples, headline->sample_count);
    bool noisy = summary.spread > noisy_spread;
    kt_table_add(table, KT_BOLD, "%s", kt_number(summary.median).text);
    kt_table_add(table, KT_PLAIN, "%s", headline->unit);
    if (isnan(summary.spread))
        kt_table_add(table, KT_PLAIN, "-");
    else
        kt_table_add(table, noisy ? KT_YELLOW : KT_PLAIN, "%.1f%%", 100 * summary.spread);
    kt_table_add(table, KT_DIM, "%s", kt_better_name(headline->better));
    return noisy;
}

/* Returns how many tests were noisy. */
static size_t print_table(FILE *stream, const struct result_run *run)
{
    struct kt_table table = {.alignment = "llrlrl"};
    KT_SCOPED(kt_strings_free) struct kt_strings families = {0};
    size_t noisy = 0;
    kt_table_headings(&table, "Family|Test|Median|Unit|Spread|Better");
    for (size_t first = 0; first < run->test_count; first++) {
        const char *family = run->tests[first].family;
        if (kt_strings_contain(&families, family))
            continue;
        kt_strings_add(&families, family);
        for (size_t i = first; i < run->test_count; i++)
            if (strcmp(run->tests[i].family, family) == 0)
                noisy += add_row(&table, &run->tests[i], i == first);
    }
    kt_table_print(&table, stream);
    return noisy;
}

void report_scores(FILE *stream, const struct result_run *run)
{
    KT_SCOPED_MEMORY char *system = host_summary(run->system);
    kt_print_wrapped(stream, "", "%s: %s profile on %s", run->label, run->profile, system);
    fputc('\n', stream);
    size_t noisy = print_table(stream, run);
    fputc('\n', stream);
    kt_print_wrapped(stream, "", "Spread is the standard deviation of the rounds over their mean.");

    for (const struct result_test *test = run->tests; test < run->tests + run->test_count; test++)
        if (test->status != RESULT_OK && *test->reason)
            kt_print_wrapped(stream, "", "%s %s: %s", test->id, result_status_name(test->status),
                             test->reason);
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    kt_warnings_texts(&run->warnings, &warnings);
    if (noisy)
        kt_strings_printf(&warnings,
                          "%zu %s a spread above %.0f%%, so only a large change would show. More "
                          "--rounds help, and `ktoll ab` helps more.",
                          noisy, noisy == 1 ? "test has" : "tests have", 100 * noisy_spread);
    for (size_t i = 0; i < warnings.count; i++)
        kt_print_wrapped(stream, "Warning: ", "%s", warnings.items[i]);
}
