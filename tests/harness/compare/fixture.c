#include "fixture.h"

#include "harness/report/sentences.h"

#include <stdlib.h>

static struct result_set results;
static struct comparison comparison;
static struct comparison_settings settings;
static struct kt_options options;
static struct kt_error error;

struct kt_json *fixture_set(struct kt_json *object, const char *key, const char *format, ...)
{
    struct kt_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    kt_text_vprintf(&text, format, arguments);
    va_end(arguments);
    for (char *quote = text.data; (quote = strchr(quote, '\''));)
        *quote = '"';
    struct kt_json *value = kt_json_parse(text.data, text.length, &error);
    ck_assert_msg(value, "%s: %s", text.data, error.message);
    kt_text_free(&text);
    return kt_json_put(object, key, value);
}

static struct kt_json *new_document(const char *kind)
{
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(document, "format", 1);
    kt_json_put_string(document, "kind", kind);
    return document;
}

struct kt_json *fixture_run(const char *label, unsigned host, unsigned boot)
{
    static unsigned serial;
    struct kt_json *run = new_document("run");
    kt_json_put_string(run, "label", label);
    fixture_set(run, "id", "'run-%u'", serial++);
    fixture_set(run, "system", "{'host_id': 'h%u', 'boot_id': 'h%u-b%u'}", host, host, boot);
    kt_json_put_array(run, "tests");
    return run;
}

struct kt_json *fixture_test(struct kt_json *run, const char *id, const double *times, size_t count)
{
    struct kt_json *test = fixture_set(
        kt_json_get(run, "tests"), NULL,
        "{'status': 'ok', 'revision': 1, 'options': {'size': 1, 'seed': %u}, 'rounds': [], "
        "'metrics': [{'name': 'time', 'unit': 'ns/op', 'better': 'lower'}]}",
        (unsigned)times[0]);
    kt_json_put_string(test, "id", id);
    for (size_t i = 0; i < count; i++)
        fixture_set(kt_json_get(test, "rounds"), NULL,
                    "{'metrics': {'time': %.17g}, 'usage': {'user_ns': 40, 'system_ns': %.17g, "
                    "'voluntary_switches': 2, 'involuntary_switches': 1, 'minor_faults': 0, "
                    "'major_faults': 0}}",
                    times[i], times[i] - 40);
    return test;
}

struct kt_json *fixture_steady(struct kt_json *run, const char *id, double time)
{
    return fixture_test(run, id,
                        VALUES(time * 1.002, time / 1.001, time, time / 1.002, time * 1.001));
}

void fixture_in_block(struct kt_json *run, unsigned block, const char *experiment)
{
    fixture_set(run, "plan", "{'block': %u}", block);
    if (experiment)
        kt_json_put_string(run, "experiment", experiment);
}

void fixture_load(struct kt_json *document)
{
    comparison_free(&comparison);
    assert_ok(result_load_json(&results, "fixture", document, &error), error);
    kt_json_free(document);
}

void fixture_load_sides(struct kt_json *const *sides, size_t count)
{
    struct kt_json *document = new_document("ab"), *list = kt_json_put_array(document, "sides");
    for (size_t i = 0; i < count; i++)
        kt_json_put(list, NULL, sides[i]);
    fixture_load(document);
}

void fixture_load_ab(struct kt_json *a, struct kt_json *b)
{
    fixture_load_sides((struct kt_json *[]){a, b}, 2);
}

void fixture_load_text(const char *contents)
{
    comparison_free(&comparison);
    assert_ok(result_load_bytes(&results, "fixture", contents, strlen(contents), &error), error);
}

void fixture_load_plan(unsigned boots)
{
    struct kt_json *plan = new_document("plan");
    kt_json_put_string(plan, "preset", "attribute");
    kt_json_put_string(plan, "baseline", "default");
    kt_json_put_number(plan, "boots", boots);
    fixture_set(plan, "variants",
                "[{'label': 'default', 'role': 'baseline'}, {'label': 'off', 'role': 'all-off'}, "
                "{'label': 'pti', 'title': 'page-table isolation', 'role': 'mitigation'}, "
                "{'label': 'ibrs', 'role': 'mitigation'}]");
    fixture_load(plan);
}

struct result_set *fixture_results(void)
{
    return &results;
}

static int build(const char *text)
{
    comparison_free(&comparison);
    kt_options_free(&options);
    options = (struct kt_options){0};
    settings = (struct comparison_settings){0};
    if (kt_options_bind(&options, comparison_options, &settings, &error) < 0 ||
        kt_options_apply(&options, text, &error) < 0)
        return -1;
    return comparison_build(&comparison, &results, &settings, &error);
}

const struct comparison *fixture_compare(const char *text)
{
    if (build(text) < 0)
        ck_abort_msg("%s", error.message);
    return &comparison;
}

const char *fixture_refusal(const char *text)
{
    ck_assert_int_eq(build(text), -1);
    ck_assert_int_eq(error.status, KT_USAGE);
    return error.message;
}

const struct comparison_test *fixture_row(const struct comparison_side *side, const char *id)
{
    for (size_t i = 0; i < side->test_count; i++)
        if (strcmp(side->tests[i].test->id, id) == 0)
            return &side->tests[i];
    ck_abort_msg("%s was not compared", id);
    abort();
}

static const char *keep(char *text)
{
    static char *kept;
    free(kept);
    return kept = text;
}

static const char *joined(struct kt_strings *lines)
{
    const char *text = keep(kt_strings_join(lines, "\n"));
    kt_strings_free(lines);
    return text;
}

const char *fixture_sentences(const struct comparison_warnings *warnings)
{
    struct kt_strings lines = {0};
    sentences_of_warnings(&lines, warnings);
    return joined(&lines);
}

const char *fixture_result(const struct comparison_side *side)
{
    return keep(sentence_result(&comparison, side));
}

const char *fixture_method(const struct comparison_side *side)
{
    return keep(sentence_method(&comparison, side));
}

const char *fixture_gate(void)
{
    struct kt_strings lines = {0};
    kt_strings_add(&lines, keep(sentence_gate(&comparison, &lines)));
    return joined(&lines);
}
