/* ktoll list: the tests. */
#include "harness/experiment/catalogue.h"

#include "harness/base/terminal.h"
#include <ktoll/command.h>

struct settings {
    bool json;
};

static const struct kt_option options[] = {
    {"json", KT_FLAG(struct settings, json),
     .help = "print JSON, with what each test stands for, its metrics and its options"},
    {0},
};

static void print_json(const struct catalogue *catalogue)
{
    static const char *const keys[] = {"id",       "summary",    "stands_for", "operation",
                                       "revision", "fixed_work", "metrics",    "options"};
    KT_SCOPED_JSON struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    struct kt_json *tests = kt_json_put_array(document, "tests");
    for (size_t i = 0; i < catalogue->count; i++) {
        struct kt_json *test = kt_json_put_object(tests, NULL);
        for (size_t k = 0; k < KT_LENGTH(keys); k++) {
            const struct kt_json *value = kt_json_get(catalogue->tests[i].spec, keys[k]);
            if (value)
                kt_json_put(test, keys[k], kt_json_copy(value));
        }
    }
    kt_json_print(stdout, document, KT_JSON_INDENTED);
}

static void print_table(const struct catalogue *catalogue)
{
    struct kt_table table = {.alignment = "ll"};
    for (size_t i = 0; i < catalogue->count; i++) {
        const struct catalogue_test *test = &catalogue->tests[i];
        kt_table_add(&table, KT_BOLD, "%s", test->id);
        kt_table_add(&table, KT_PLAIN, "%s", kt_json_string(test->spec, "summary", ""));
    }
    kt_table_print(&table, stdout);
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    KT_SCOPED(catalogue_free) struct catalogue catalogue = {0};
    int result = catalogue_load(&catalogue, NULL, &call->operands, call->error);
    if (result == 0)
        (settings->json ? print_json : print_table)(&catalogue);
    return result;
}

KT_COMMAND(list_command) = {
    .name = "list",
    .operands = "[PATTERN...]",
    .summary = "list the tests",
    .description = "A PATTERN is a glob over ids, or a family's name. `ktoll-FAMILY TEST --help` "
                   "describes one test and its options.",
    .examples = "ktoll list\nktoll list 'kv.*' --json",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
