#include "loading.h"

#include <stdlib.h>

static struct result_set set;
static struct kt_error error;
static struct kt_strings kept;

static const char *keep(struct kt_text *text)
{
    kt_strings_add(&kept, text->data ? text->data : "");
    kt_text_free(text);
    return kept.items[kept.count - 1];
}

static void reset(void)
{
    result_set_free(&set);
    set = (struct result_set){0};
}

static int try_text(const char *text)
{
    reset();
    return result_load_bytes(&set, "in/put.txt", text, strlen(text), &error);
}

static int try_operands(const char *operands)
{
    struct kt_strings list = {0};

    reset();
    kt_strings_split(&list, operands, "|");

    int result = result_load_all(&set, &list, &error);

    kt_strings_free(&list);
    return result;
}

static const char *refusal(int result)
{
    ck_assert_msg(result == -1, "it was accepted as: %.1000s", figures(&set));
    ck_assert_int_eq(error.status, KT_USAGE);
    return error.message;
}

const struct result_set *load_text(const char *text)
{
    assert_ok(try_text(text), error);
    return &set;
}

const struct result_set *load_operands(const char *operands)
{
    assert_ok(try_operands(operands), error);
    return &set;
}

const char *refusal_of_text(const char *text)
{
    int result = try_text(text);

    if (result != 0)
        reset();
    return refusal(result);
}

const char *refusal_of_operands(const char *operands)
{
    int result = try_operands(operands);

    if (result != 0)
        reset();
    return refusal(result);
}

static void add_test(struct kt_text *text, const char *label, const struct result_test *test)
{
    if (test->status != RESULT_OK) {
        kt_text_printf(text, "%s/%s %s: %s\n", label, test->id, result_status_name(test->status),
                       test->reason);
        return;
    }
    for (size_t m = 0; m < test->metric_count; m++) {
        const struct result_metric *metric = &test->metrics[m];

        kt_text_printf(text, "%s/%s/%s %s %s:", label, test->id,
                       strcmp(metric->name, metric->unit) == 0 ? "" : metric->name, metric->unit,
                       kt_better_name(metric->better));
        for (size_t i = 0; i < metric->sample_count; i++)
            kt_text_printf(text, " %.12g", metric->samples[i]);
        kt_text_add(text, "\n");
    }
}

const char *figures(const struct result_set *loaded)
{
    struct kt_text text = {0};

    for (size_t r = 0; r < loaded->run_count; r++)
        for (size_t t = 0; t < loaded->runs[r].test_count; t++)
            add_test(&text, loaded->runs[r].label, &loaded->runs[r].tests[t]);
    return keep(&text);
}

const char *labels(const struct result_set *loaded)
{
    return keep(&(struct kt_text){.data = kt_strings_join(&loaded->labels, "|")});
}

const char *warnings(const struct result_set *loaded)
{
    struct kt_text text = {0};

    for (size_t i = 0; i < loaded->warnings.count; i++)
        kt_text_printf(&text, "%s\n", loaded->warnings.items[i]);
    return keep(&text);
}
