#include "sampled.h"

#include "fields.h"

/* Keeps all sums and squares finite. */
#define MOST 1e30

#define SAMPLED(member) FIELD(struct result_sampled, member)
static const struct field sampled_fields[] = {
    {"ops", SAMPLED(ops), .type = KT_JSON_NUMBER, .required = true},
    {"seconds", SAMPLED(seconds)},
    {"period_ns", SAMPLED(period_ns), .type = KT_JSON_NUMBER, .required = true},
    {"user_hits", SAMPLED(user_hits), .type = KT_JSON_NUMBER, .required = true},
    {"kernel_hits", SAMPLED(kernel_hits), .type = KT_JSON_NUMBER, .required = true},
    {"cycles", SAMPLED(counters[RESULT_CYCLES]), .sparse = true},
    {"instructions", SAMPLED(counters[RESULT_INSTRUCTIONS]), .sparse = true},
    {"branch_misses", SAMPLED(counters[RESULT_BRANCH_MISSES]), .sparse = true},
    {"hits", .type = KT_JSON_ARRAY, .required = true},
    {0},
};

size_t result_names_add(struct result_names *names, const char *name)
{
    size_t position = name_index_add(&names->index, name, names->list.count);
    if (position == names->list.count)
        kt_strings_add(&names->list, name);
    return position;
}

bool result_names_have(const struct result_names *names, const char *name)
{
    return name_index_find(&names->index, name) != NAME_INDEX_ABSENT;
}

void result_names_free(struct result_names *names)
{
    kt_strings_free(&names->list);
    name_index_free(&names->index);
}

const char *result_counter_name(enum result_counter counter)
{
    static const char *const names[RESULT_COUNTERS] = {"cycles", "instructions", "branch_misses"};
    return names[counter];
}

struct result_functions *result_test_functions(struct result_test *test)
{
    if (!test->functions)
        test->functions = kt_allocate(1, sizeof *test->functions);
    return test->functions;
}

static struct result_sampled *with_totals(const struct kt_json *record)
{
    struct result_sampled *sampled = kt_allocate(1, sizeof *sampled);
    fields_read(record, sampled_fields, sampled);
    return sampled;
}

void result_add_sampled(struct result_test *test, struct result_round *round,
                        const struct kt_json *answer)
{
    struct result_functions *functions = result_test_functions(test);
    struct result_sampled *sampled = round->sampled = with_totals(answer);
    KT_JSON_EACH (hits, kt_json_get(answer, "functions")) {
        size_t position = result_names_add(&functions->hit, hits->key);
        while (sampled->hit_count <= position)
            (void)KT_APPEND(sampled->hits, sampled->hit_count);
        sampled->hits[position] = kt_json_number(hits, NULL, 0);
    }
}

static int read_names(struct loader *loader, const struct kt_json *array,
                      struct result_names *names)
{
    if (array && loader_check_limit(loader, "functions", array->count, RESULT_MAX_FUNCTIONS) != 0)
        return -1;
    KT_JSON_EACH (item, array) {
        const char *name = kt_json_string(item, NULL, "");
        if (loader_check_name(loader, "a function's name", name) != 0)
            return -1;
        if (result_names_have(names, name))
            return loader_fail(loader, "the function \"%.100s\" is listed twice", name);
        result_names_add(names, name);
    }
    return 0;
}

int result_read_functions(struct loader *loader, const struct kt_json *entry,
                          struct result_test *test)
{
    static const struct field fields[] = {
        {"functions", .type = KT_JSON_ARRAY}, {"absent_functions", .type = KT_JSON_ARRAY}, {0}};
    if (!fields_get(entry, "functions"))
        return 0;
    struct result_functions *functions = result_test_functions(test);
    if (fields_check(loader, entry, fields) != 0 ||
        read_names(loader, fields_get(entry, "functions"), &functions->hit) != 0)
        return -1;
    return read_names(loader, fields_get(entry, "absent_functions"), &functions->absent);
}

int result_read_sampled(struct loader *loader, const struct kt_json *entry,
                        const struct result_test *test, struct result_round *round)
{
    const struct kt_json *record = fields_get(entry, "sampled");
    if (!record)
        return 0;
    if (fields_check(loader, record, sampled_fields) != 0)
        return kt_fail_within(loader->error, "\"sampled\"");
    KT_JSON_EACH (member, record)
        if (member->type == KT_JSON_NUMBER && (member->number < 0 || member->number > MOST))
            return loader_fail(loader, "\"%.100s\" of \"sampled\" must be from 0 to %g",
                               member->key, MOST);
    struct result_sampled *sampled = round->sampled = with_totals(record);
    if (sampled->ops < 1 || sampled->period_ns < 1)
        return loader_fail(loader, "\"ops\" and \"period_ns\" of \"sampled\" must be at least 1");
    if (!test->functions || fields_get(record, "hits")->count > test->functions->hit.list.count)
        return loader_fail(loader, "it has more \"hits\" than the test has \"functions\"");
    double sum = 0;
    KT_JSON_EACH (item, fields_get(record, "hits")) {
        double hits = *KT_APPEND(sampled->hits, sampled->hit_count) =
            kt_json_number(item, NULL, -1);
        if (hits < 0 || (sum += hits) > sampled->kernel_hits)
            return loader_fail(loader,
                               "\"hits\" must be counts that add up to \"kernel_hits\" at most");
    }
    return 0;
}

void result_write_functions(struct kt_json *entry, const struct result_functions *functions)
{
    if (!functions)
        return;
    kt_json_put_strings(entry, "functions", &functions->hit.list);
    kt_json_put_strings(entry, "absent_functions", &functions->absent.list);
}

void result_write_sampled(struct kt_json *entry, const struct result_sampled *sampled)
{
    if (!sampled)
        return;
    struct kt_json *record = kt_json_put_object(entry, "sampled");
    fields_write(record, sampled_fields, sampled);
    struct kt_json *hits = kt_json_put_array(record, "hits");
    for (size_t i = 0; i < sampled->hit_count; i++)
        kt_json_put_number(hits, NULL, sampled->hits[i]);
}

void result_functions_free(struct result_functions *functions)
{
    if (!functions)
        return;
    result_names_free(&functions->hit);
    result_names_free(&functions->absent);
    free(functions);
}

void result_sampled_free(struct result_sampled *sampled)
{
    if (sampled)
        free(sampled->hits);
    free(sampled);
}
