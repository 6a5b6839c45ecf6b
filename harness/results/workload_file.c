/* What `ktoll-FAMILY TEST --json` prints. Outputs appended to one file are rounds of one run. */
#include "test_record.h"

#include <string.h>

#define STATUSES "ok|skipped|failed" /* the first of enum result_status */

static int check_same_work(struct loader *loader, const struct kt_json *output,
                           const struct result_test *test)
{
    const struct kt_json *defining;

    if (test_record_defining(loader, output, &defining) != 0)
        return -1;
    if (kt_json_number(output, "revision", 0) != test->revision ||
        (defining && test->defining && !kt_json_equal(defining, test->defining)))
        return loader_fail(loader,
                           "%.100s has another revision or other options than earlier in the "
                           "file; keep each setting in a file of its own",
                           test->id);
    return 0;
}

static int add_round(struct loader *loader, const struct kt_json *output, struct result_test *test)
{
    if (test_record_add_round(loader, output, test) != 0)
        return -1;
    KT_JSON_EACH (record, fields_get(output, "metrics")) {
        const struct result_metric *metric =
            result_find_metric(test, kt_json_string(record, "name", ""));
        double value = kt_json_number(record, "value", NAN);

        if (!metric || strcmp(metric->unit, kt_json_string(record, "unit", "")) != 0)
            return loader_fail(loader, "%.100s has other metrics than earlier in the file",
                               test->id);
        if (fabs(value) > RESULT_MAX_SCORE)
            return loader_fail(loader, "a value is above the limit of %g", RESULT_MAX_SCORE);
        metric->samples[metric->sample_count - 1] = value;
    }
    return 0;
}

static int read_output(struct loader *loader, const struct kt_json *output, struct result_run *run)
{
    static const struct field fields[] = {
        {"test", .type = KT_JSON_STRING, .required = true},
        {"status", .type = KT_JSON_STRING, .required = true, .choices = STATUSES},
        {"metrics", .type = KT_JSON_ARRAY},
        {0}};
    const char *id = kt_json_string(output, "test", "");
    int status = fields_find_choice(kt_json_string(output, "status", ""), STATUSES);
    if (fields_check_format(loader, output) != 0 || fields_check(loader, output, fields) != 0 ||
        loader_check_name(loader, "\"test\"", id) != 0)
        return -1;

    size_t position = name_index_find(&run->test_index, id);
    bool is_new = position >= run->test_count;

    if (loader_check_limit(loader, "tests", run->test_count + is_new, RESULT_MAX_TESTS) != 0)
        return -1;

    struct result_test *test = is_new ? loader_add_test(run, id, '.') : &run->tests[position];

    if (is_new && test_record_describe(loader, output, test) != 0)
        return -1;
    if (test->status != RESULT_OK)
        return 0;
    if (status != RESULT_OK) {
        /* As in a run, one bad round costs the test its score. */
        test->status = (enum result_status)status;
        free(test->reason);
        test->reason = fields_copy(output, "reason");
        return 0;
    }
    if (!is_new && check_same_work(loader, output, test) != 0)
        return -1;
    return add_round(loader, output, test);
}

int result_read_workloads(struct loader *loader, const struct kt_json *documents)
{
    KT_SCOPED(result_run_free)
    struct result_run run = {.origin = RESULT_FROM_WORKLOAD, .complete = true};
    size_t number = 0;

    run.build = kt_json_get(documents->first, "build");
    KT_JSON_EACH (output, documents) {
        number++;
        if (read_output(loader, output, &run) != 0)
            return documents->count > 1 ? kt_fail_within(loader->error, "document %zu", number)
                                        : -1;
    }
    for (size_t i = 0; i < run.test_count; i++)
        if (test_record_check(loader, &run.tests[i]) != 0)
            return kt_fail_within(loader->error, "test %.100s", run.tests[i].id);
    return loader_add_runs(loader, &run, 1);
}
