#include "scores.h"

#include "harness/host/host.h"
#include "harness/stats/robust.h"
#include <ktoll/terminal.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NOISY_SPREAD 0.10

struct summary {
    double median, spread;
};

static struct summary summarize(const struct kt_json *samples)
{
    size_t count = 0;
    double *values = kt_allocate(samples->count, sizeof *values), mean = 0, squares = 0;
    KT_JSON_EACH (sample, samples) {
        values[count++] = sample->number;
        mean += sample->number / samples->count;
    }
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    struct summary summary = {stats_median(values, count),
                              count > 1 ? sqrt(squares / (double)(count - 1)) / mean : NAN};
    free(values);
    return summary;
}

static void add_row(struct kt_table *table, const struct kt_json *test, struct kt_strings *noisy)
{
    const struct kt_json *headline = kt_json_first(kt_json_get(test, "metrics"));
    const char *id = kt_json_string(test, "id", ""), *status = kt_json_string(test, "status", "");
    kt_table_add(table, KT_PLAIN, "%s", id);
    if (strcmp(status, "ok") != 0) {
        kt_table_add(table, strcmp(status, "failed") == 0 ? KT_RED : KT_YELLOW, "%s", status);
        for (int column = 0; column < 3; column++)
            kt_table_add(table, KT_PLAIN, "%s", "");
        return;
    }
    struct summary summary = summarize(kt_json_get(test, "samples"));
    kt_table_add(table, KT_BOLD, "%s", kt_number(summary.median).text);
    kt_table_add(table, KT_PLAIN, "%s", kt_json_string(headline, "unit", ""));
    if (isnan(summary.spread))
        kt_table_add(table, KT_PLAIN, "-");
    else
        kt_table_add(table, summary.spread > NOISY_SPREAD ? KT_YELLOW : KT_PLAIN, "%.1f%%",
                     100 * summary.spread);
    kt_table_add(table, KT_DIM, "%s", kt_json_string(headline, "better", ""));
    if (summary.spread > NOISY_SPREAD)
        kt_strings_add(noisy, id);
}

static void print_warnings(FILE *stream, const struct kt_json *run, const struct kt_strings *noisy)
{
    KT_JSON_EACH (test, kt_json_get(run, "tests"))
        if (kt_json_get(test, "reason"))
            kt_print_wrapped(stream, "", "%s %s: %s", kt_json_string(test, "id", ""),
                             kt_json_string(test, "status", ""),
                             kt_json_string(test, "reason", ""));
    KT_JSON_EACH (warning, kt_json_get(run, "warnings"))
        kt_print_wrapped(stream, "Warning: ", "%s", warning->string);
    if (noisy->count)
        kt_print_wrapped(stream, "Warning: ",
                         "%zu %s a spread above %.0f%%, so only a large change would show. More "
                         "--rounds help, and `ktoll ab` helps more.",
                         noisy->count, noisy->count == 1 ? "test has" : "tests have",
                         100 * NOISY_SPREAD);
}

void scores_print(FILE *stream, const struct kt_json *run)
{
    struct kt_table table = {.alignment = "lrlrl"};
    struct kt_strings noisy = {0};
    char *system = host_summary(kt_json_get(run, "system"));
    kt_print_wrapped(stream, "", "%s: %s profile on %s", kt_json_string(run, "label", ""),
                     kt_json_string(run, "profile", ""), system);
    fputc('\n', stream);
    kt_table_headings(&table, "Test|Median|Unit|Spread|Better");
    KT_JSON_EACH (test, kt_json_get(run, "tests"))
        add_row(&table, test, &noisy);
    kt_table_print(&table, stream);
    fputc('\n', stream);
    kt_print_wrapped(stream, "", "Spread is the standard deviation of the rounds over their mean.");
    print_warnings(stream, run, &noisy);
    kt_strings_free(&noisy);
    free(system);
}
