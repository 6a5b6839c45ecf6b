/* Flattens a system record into facts. */
#include "harness/results/system_diff.h"

#include <string.h>

/* Bounds on what one run can add, far above what ktoll records. */
enum { MAX_VALUES = 8, MAX_FACTS = 1000, MAX_VALUE_BYTES = 4096, MAX_KEY_BYTES = 200 };
enum { MAX_CONFIG_BYTES = 1 << 20 };

static void add(struct system_facts *facts, const char *key, const char *value)
{
    if (facts->count == MAX_FACTS && !system_facts_find(facts, key))
        return;
    size_t place = name_index_add(&facts->index, key, facts->count);
    if (place >= facts->count)
        KT_APPEND(facts->items, facts->count)->key = kt_copy(key);
    struct kt_strings *values = &facts->items[place].values;
    KT_SCOPED_MEMORY char *kept = kt_copy_bytes(value, strnlen(value, MAX_VALUE_BYTES));
    if (values->count < MAX_VALUES && !kt_strings_contain(values, kept)) {
        kt_strings_add(values, kept);
        kt_strings_sort(values);
    }
}

static void add_config(struct system_facts *facts, const struct kt_json *value)
{
    const char *config = kt_json_string(value, NULL, "");
    if (*config && strlen(config) <= MAX_CONFIG_BYTES && facts->configs.count < MAX_VALUES)
        kt_strings_add_once(&facts->configs, config);
}

static void write_scalar(struct kt_text *text, const char *key, const struct kt_json *value)
{
    if (value->type == KT_JSON_STRING) {
        kt_text_add(text, value->string);
    } else if (value->type == KT_JSON_BOOLEAN) {
        kt_text_add(text, value->boolean ? "yes" : "no");
    } else if (value->type == KT_JSON_NUMBER && strstr(key, "_bytes") && value->number >= 0x1p28) {
        /* The kernel keeps a slightly different amount for itself on each boot. */
        kt_text_printf(text, "%.*f GiB", value->number < 0x1p33, value->number / 0x1p30);
    } else {
        kt_json_write(text, value, KT_JSON_ONE_LINE);
    }
}

static void add_value(struct system_facts *facts, const char *key, const struct kt_json *value)
{
    if (!value || value->type == KT_JSON_NULL || strlen(key) > MAX_KEY_BYTES ||
        system_meaning(key)->transient)
        return;
    if (strcmp(key, "kernel.config") == 0) {
        add_config(facts, value);
        return;
    }
    if (value->type == KT_JSON_OBJECT) {
        KT_JSON_EACH (member, value) {
            KT_SCOPED_MEMORY char *path = kt_format("%s%s%s", key, *key ? "." : "", member->key);
            add_value(facts, path, member);
        }
        return;
    }
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    if (value->type != KT_JSON_ARRAY)
        write_scalar(&text, key, value);
    KT_JSON_EACH (item, value) {
        kt_text_add(&text, text.length ? " " : "");
        write_scalar(&text, key, item);
    }
    add(facts, key, text.length ? text.data : "none");
}

/* The state that a workload really ran in, which a change of ab's or a wrapper alters. */
static const struct kt_json *process_state(const struct result_run *run)
{
    for (size_t i = 0; i < run->test_count; i++)
        if (run->tests[i].status == RESULT_OK && run->tests[i].round_count)
            return run->tests[i].rounds[0].state;
    return NULL;
}

void system_facts_add_run(struct system_facts *facts, const struct result_run *run)
{
    if (run->origin == RESULT_FROM_RUN || run->origin == RESULT_FROM_AB) {
        KT_SCOPED_MEMORY char *changes = kt_strings_join(&run->changes, ", ");
        add(facts, "changes", *changes ? changes : "none");
        add(facts, "wrap", *run->wrap ? run->wrap : "none");
    }
    if (*run->profile)
        add(facts, "profile", run->profile);
    if (*run->cpus)
        add(facts, "cpus", run->cpus);
    add_value(facts, "", run->system);
    add_config(facts, run->kernel_config);
    add_value(facts, "process", process_state(run));
    add_value(facts, "build", run->build);
}

void system_diff_add_records(struct system_diff *diff, const struct kt_json *before,
                             const struct kt_json *after)
{
    KT_SCOPED(system_facts_free) struct system_facts then = {0}, now = {0};
    add_value(&then, "", before);
    add_value(&now, "", after);
    system_diff_add(diff, &then, &now);
}

const struct system_fact *system_facts_find(const struct system_facts *facts, const char *key)
{
    size_t place = name_index_find(&facts->index, key);
    return place < facts->count ? &facts->items[place] : NULL;
}

void system_facts_free(struct system_facts *facts)
{
    for (size_t i = 0; i < facts->count; i++) {
        free(facts->items[i].key);
        kt_strings_free(&facts->items[i].values);
    }
    free(facts->items);
    name_index_free(&facts->index);
    kt_strings_free(&facts->configs);
    *facts = (struct system_facts){0};
}
