#include "result_checks.h"

#include "harness/report/export.h"
#include "harness/report/history.h"
#include "harness/report/report.h"

#include <math.h>
#include <string.h>

static void check_test(const struct result_run *run, const struct result_test *test)
{
    FUZZ_REQUIRE(result_find_test(run, test->id) == test);
    FUZZ_REQUIRE(test->family && test->reason && test->summary && test->stands_for);
    FUZZ_REQUIRE(test->metric_count <= RESULT_MAX_METRICS);
    for (size_t m = 0; m < test->metric_count; m++) {
        const struct result_metric *metric = &test->metrics[m];

        FUZZ_REQUIRE(result_find_metric(test, metric->name) == metric);
        FUZZ_REQUIRE(!test->round_count || metric->sample_count == test->round_count);
        for (size_t i = 0; i < metric->sample_count; i++)
            FUZZ_REQUIRE(isfinite(metric->samples[i]) ||
                         (test->round_count && isnan(metric->samples[i])));
    }
    if (test->status != RESULT_OK)
        return;
    FUZZ_REQUIRE(test->metric_count && test->metrics[0].sample_count);
    for (size_t i = 0; i < test->metrics[0].sample_count; i++)
        FUZZ_REQUIRE(test->metrics[0].samples[i] > 0);
}

/* Whatever the names hold, they open no element and reach no terminal as a control code. */
static void check_page(const struct comparison *comparison)
{
    char *page = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&page, &size_bytes);

    FUZZ_REQUIRE(stream);
    report_html(stream, comparison);
    fflush(stream);
    FUZZ_REQUIRE(!strstr(page, "<script"));
    FUZZ_REQUIRE(!strstr(page, "=\"nan") && !strstr(page, "=\"-nan") && !strstr(page, "=\"inf"));
    if (comparison->side_count) {
        report_text(stream, comparison, true);
        report_markdown(stream, comparison, true);
        report_csv(stream, comparison);
        report_json(stream, comparison);
    }
    fclose(stream);
    FUZZ_REQUIRE(!memchr(page, '\a', size_bytes));
    free(page);
}

static void check_comparison(const struct result_set *set, enum comparison_weights weights)
{
    struct comparison_settings settings = {
        .weights = weights, .margin = 0.02, .fail_slower = (char[]){"3%"}};
    struct comparison comparison;
    struct kt_error error;

    if (comparison_build(&comparison, set, &settings, &error) == 0) {
        check_page(&comparison);
        for (size_t i = 0; i < comparison.side_count; i++)
            for (size_t t = 0; t < comparison.sides[i].test_count; t++)
                FUZZ_REQUIRE(comparison.sides[i].tests[t].effect.ratio.speedup > 0);
    }
    comparison_free(&comparison);
}

static void check_history_and_exports(const struct result_set *set)
{
    struct comparison_settings settings = {.fail_slower = (char[]){"3%"}};
    struct history history;
    struct kt_error error;
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);

    FUZZ_REQUIRE(stream && history_build(&history, set, &settings, &error) == 0);
    report_history_html(stream, &history, NULL);
    report_phoronix(stream, set, &settings);
    fflush(stream);
    FUZZ_REQUIRE(!strstr(text, "<script"));
    report_history_text(stream, &history, NULL, false);
    report_history_json(stream, &history);
    report_benchstat(stream, set, &settings, set->labels.items[0]);
    fclose(stream);
    FUZZ_REQUIRE(!memchr(text, '\a', size_bytes));
    free(text);
    history_free(&history);
}

void fuzz_result_file(const uint8_t *data, size_t size)
{
    struct result_set set = {0};
    struct kt_error error;

    if (result_load_bytes(&set, "input", data, size, &error) != 0) {
        FUZZ_REQUIRE(error.status == KT_USAGE && kt_starts_with(error.message, "input: "));
    } else {
        for (size_t r = 0; r < set.run_count; r++) {
            FUZZ_REQUIRE(*set.runs[r].label && kt_strings_contain(&set.labels, set.runs[r].label));
            for (size_t t = 0; t < set.runs[r].test_count; t++)
                check_test(&set.runs[r], &set.runs[r].tests[t]);
        }
        check_comparison(&set, size % 2 ? COMPARISON_BY_METRIC : COMPARISON_BY_TEST);
        if (set.run_count)
            check_history_and_exports(&set);
    }
    result_set_free(&set);
}
