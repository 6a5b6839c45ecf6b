/* The files of `ktoll run` and `ktoll ab`. */
#include "test_record.h"

#include <string.h>

static int read_round(struct loader *loader, const struct kt_json *record, struct result_test *test)
{
    static const struct field fields[] = {{"metrics", .type = KT_JSON_OBJECT, .required = true},
                                          {0}};
    if (fields_check(loader, record, fields) != 0 ||
        test_record_add_round(loader, record, test) != 0 ||
        result_read_sampled(loader, record, test, &test->rounds[test->round_count - 1]) != 0)
        return -1;
    for (size_t i = 0; i < test->metric_count; i++) {
        struct result_metric *metric = &test->metrics[i];
        const struct kt_json *value = fields_get(fields_get(record, "metrics"), metric->name);

        if (value && (value->type != KT_JSON_NUMBER || fabs(value->number) > RESULT_MAX_SCORE))
            return loader_fail(loader, "\"%.100s\" must be a number up to %g", metric->name,
                               RESULT_MAX_SCORE);
        if (value)
            metric->samples[metric->sample_count - 1] = value->number;
    }
    return 0;
}

static bool rounds_agree(const struct result_test *test, const double *samples, size_t count)
{
    if (count != test->round_count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(fabs(samples[i] - test->metrics[0].samples[i]) <= 1e-9 * samples[i]))
            return false;
    return true;
}

/* "samples" repeats the rounds' headline. Other programs write or edit only that list, so it has
 * the last word, and whatever it contradicts is dropped. */
static int read_samples(struct loader *loader, const struct kt_json *array,
                        struct result_test *test)
{
    double *samples = NULL;
    size_t count = 0;
    int result = test_record_scores(loader, array, &samples, &count);

    if (result != 0 || rounds_agree(test, samples, count)) {
        free(samples);
        return result;
    }
    if (test->round_count)
        loader_warn(loader,
                    "the \"samples\" of %.100s differ from its \"rounds\"; using \"samples\"",
                    test->id);
    test->sliced = false;
    for (size_t i = 0; i < test->round_count; i++)
        test->rounds[i].slice_count = 0;
    if (count != test->round_count) {
        result_drop_rounds(test, 0);
        test->status = RESULT_OK;
    }
    free(test->metrics[0].samples);
    test->metrics[0].samples = samples;
    test->metrics[0].sample_count = count;
    return 0;
}

static int read_test(struct loader *loader, const struct kt_json *record, struct result_run *run)
{
    static const struct field fields[] = {{"id", .type = KT_JSON_STRING, .required = true},
                                          {"samples", .type = KT_JSON_ARRAY},
                                          {"rounds", .type = KT_JSON_ARRAY},
                                          {0}};
    const char *id = kt_json_string(record, "id", "");
    size_t number = 0;

    if (fields_check(loader, record, fields) != 0 || loader_check_name(loader, "its id", id) != 0)
        return -1;
    if (result_find_test(run, id))
        return loader_fail(loader, "it is listed twice");

    struct result_test *test = loader_add_test(run, id, '.');
    const struct kt_json *samples = fields_get(record, "samples");

    if (test_record_describe(loader, record, test) != 0 ||
        result_read_functions(loader, record, test) != 0)
        return -1;
    KT_JSON_EACH (round, fields_get(record, "rounds")) {
        number++;
        if (read_round(loader, round, test) != 0)
            return kt_fail_within(loader->error, "round %zu", number);
    }
    if (samples && test->status == RESULT_OK && test->metric_count &&
        read_samples(loader, samples, test) != 0)
        return -1;
    return test_record_check(loader, test);
}

/* "warning_codes" is in step with the sentences, unless somebody has edited those. */
static int read_warnings(struct loader *loader, const struct kt_json *record,
                         struct result_run *run)
{
    KT_SCOPED(kt_strings_free) struct kt_strings texts = {0};
    int result = fields_strings(loader, record, "warnings", &texts);
    const struct kt_json *codes = fields_get(record, "warning_codes");
    const struct kt_json *code = codes && codes->count == texts.count ? codes->first : NULL;

    for (size_t i = 0; i < texts.count; i++, code = code ? code->next : NULL)
        kt_warn(&run->warnings, kt_json_string(code, "code", ""),
                kt_json_number(code, "value", NAN), "%s", texts.items[i]);
    return result;
}

static int read_run(struct loader *loader, const struct kt_json *record, struct result_run *run)
{
    static const struct field fields[] = {{"tests", .type = KT_JSON_ARRAY, .required = true}, {0}};
    static const struct field plan_fields[] = {{"block", FIELD(struct result_run, plan_block)},
                                               {0}};
    const struct kt_json *tests = kt_json_get(record, "tests"), *plan = kt_json_get(record, "plan");
    if (fields_check(loader, record, fields) != 0 ||
        fields_check(loader, record, result_run_fields) != 0 ||
        loader_check_limit(loader, "tests", tests->count, RESULT_MAX_TESTS) != 0 ||
        read_warnings(loader, record, run) != 0 ||
        (kt_json_get(plan, "block") && fields_check(loader, plan, plan_fields) != 0))
        return -1;
    run->complete = true;
    fields_read(record, result_run_fields, run);
    fields_read(plan, plan_fields, run);
    if (run->plan_block)
        run->plan_id = fields_copy(plan, "id");
    run->emulated = kt_json_boolean(run->system, "emulated", false);
    size_t number = 0;
    KT_JSON_EACH (test, tests) {
        number++;
        if (read_test(loader, test, run) == 0)
            continue;
        if (*kt_json_string(test, "id", ""))
            return kt_fail_within(loader->error, "test %.100s", kt_json_string(test, "id", ""));
        return kt_fail_within(loader->error, "test %zu", number);
    }
    return 0;
}

int result_read_run(struct loader *loader, const struct kt_json *document)
{
    KT_SCOPED(result_run_free) struct result_run run = {.origin = RESULT_FROM_RUN};
    struct result_set *set = loader->set;

    if (read_run(loader, document, &run) != 0)
        return -1;
    if (run.experiment_id && *run.experiment_id) {
        run.experiment = (unsigned)name_index_add(&set->experiment_index, run.experiment_id,
                                                  set->experiment_count + 1);
        set->experiment_count += run.experiment > set->experiment_count;
    }
    return loader_add_runs(loader, &run, 1);
}

static int read_side(struct loader *loader, const struct kt_json *record, struct result_run *sides,
                     size_t index)
{
    struct result_run *side = &sides[index];
    const char name[] = {(char)('A' + index % 26), '\0'};

    side->origin = RESULT_FROM_AB;
    side->experiment = loader->set->experiment_count;
    if (read_run(loader, record, side) != 0)
        return kt_fail_within(loader->error, "side %s", name);
    if (!*side->label) {
        free(side->label);
        side->label = kt_copy(name);
    }
    for (size_t i = 0; i < index; i++)
        if (strcmp(sides[i].label, side->label) == 0)
            return loader_fail(loader, "two sides have the label \"%.100s\"", side->label);
    return 0;
}

int result_read_ab(struct loader *loader, const struct kt_json *document)
{
    static const struct field fields[] = {{"sides", .type = KT_JSON_ARRAY, .required = true},
                                          {"budget_seconds", .type = KT_JSON_NUMBER},
                                          {0}};
    size_t runs_before = loader->set->run_count, count = 0;
    int result = 0;

    if (fields_check(loader, document, fields) != 0)
        return -1;

    const struct kt_json *records = fields_get(document, "sides");

    if (records->count < 2 || records->count > RESULT_MAX_SIDES)
        return loader_fail(loader, "\"sides\" must hold 2 to %d runs", RESULT_MAX_SIDES);

    KT_SCOPED_MEMORY struct result_run *sides = kt_allocate(records->count, sizeof *sides);

    loader->set->experiment_count++;
    for (const struct kt_json *record = records->first; record && !result; record = record->next) {
        sides[count].budget_seconds = kt_json_number(document, "budget_seconds", 0);
        result = read_side(loader, record, sides, count++);
    }
    if (result == 0)
        result = loader_add_runs(loader, sides, count);
    for (size_t i = 0; i < count; i++)
        result_run_free(&sides[i]);

    size_t added = loader->set->run_count - runs_before;

    if (result == 0 && added && added != count)
        return loader_fail(loader, "one of its sides is a copy of a run in another file");
    return result;
}
