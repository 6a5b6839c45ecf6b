/* Building runs and adding them to a set. */
#include "fields.h"

#include <inttypes.h>
#include <ktoll/random.h>
#include <string.h>

enum { MAX_WARNINGS_PER_FILE = 12, MAX_CREDITS = 100 };

void loader_warn(struct loader *loader, const char *format, ...)
{
    char text[600];
    va_list arguments;

    if (++loader->warning_count > MAX_WARNINGS_PER_FILE) {
        if (loader->warning_count == MAX_WARNINGS_PER_FILE + 1)
            kt_strings_printf(&loader->set->warnings,
                              "%s: further warnings on this file are not shown", loader->name);
        return;
    }
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kt_strings_printf(&loader->set->warnings, "%s: %s", loader->name, text);
}

void loader_credit(struct loader *loader, const char *credit)
{
    struct kt_strings *credits = &loader->set->credits;

    if (*credit && strlen(credit) <= RESULT_MAX_NAME_BYTES && credits->count < MAX_CREDITS)
        kt_strings_add_once(credits, credit);
}

struct kt_json *loader_keep(struct loader *loader, struct kt_json *document)
{
    if (!loader->kept)
        loader->kept = kt_json_new(KT_JSON_ARRAY);
    return kt_json_put(loader->kept, NULL, document);
}

static uint64_t hash_string(const char *string)
{
    return string ? name_index_hash(string, strlen(string)) : 0;
}

static uint64_t hash_value(const struct kt_json *value)
{
    uint64_t hash = value->type == KT_JSON_STRING ? hash_string(value->string)
                    : value->type == KT_JSON_NUMBER
                        ? name_index_hash(&value->number, sizeof(double))
                        : kt_json_boolean(value, NULL, false);

    KT_JSON_EACH (child, value)
        hash = kt_mix(kt_mix(hash + hash_string(child->key)) + hash_value(child));
    return kt_mix(hash + 2 * (uint64_t)value->type + 1);
}

/* Nightly runs repeat most of their options and states, and a parsed file is ten times its text. */
const struct kt_json *loader_share(struct loader *loader, const struct kt_json *value)
{
    struct result_set *set = loader->set;
    size_t count = set->shared_index.count;
    char key[17] = {0};

    if (!value)
        return NULL;

    uint64_t hash = hash_value(value);

    for (size_t i = 0; i < sizeof key - 1; i++)
        key[i] = (char)('a' + (hash >> 4 * i & 15));

    size_t position = name_index_add(&set->shared_index, key, count);

    if (position == count)
        *KT_APPEND(set->shared, count) = kt_json_copy(value);
    return set->shared[position];
}

int loader_check_limit(struct loader *loader, const char *what, size_t count, size_t limit)
{
    return count > limit
               ? loader_fail(loader, "there are more %s than the limit of %zu", what, limit)
               : 0;
}

int loader_check_name(struct loader *loader, const char *what, const char *name)
{
    if (!*name)
        return loader_fail(loader, "%s is empty", what);
    if (strlen(name) > RESULT_MAX_NAME_BYTES)
        return loader_fail(loader, "%s is longer than the limit of %d bytes", what,
                           RESULT_MAX_NAME_BYTES);
    return 0;
}

struct result_test *loader_add_test(struct result_run *run, const char *id, char separator)
{
    const char *end = strchrnul(id, separator);

    name_index_add(&run->test_index, id, run->test_count);

    struct result_test *test = KT_APPEND(run->tests, run->test_count);

    test->id = kt_copy(id);
    test->family = end == id ? kt_copy(id) : kt_copy_bytes(id, (size_t)(end - id));
    return test;
}

/* Gives it all of its strings, and values that outlast the file's. */
static void complete(struct loader *loader, struct result_run *run)
{
    /* The kernel's configuration is most of a system record, and outlasts many boots. */
    KT_SCOPED_JSON struct kt_json *system = run->system ? kt_json_copy(run->system) : NULL;
    struct kt_json *kernel = kt_json_get(system, "kernel");
    if (kt_json_string(kernel, "config", NULL)) {
        run->kernel_config = loader_share(loader, kt_json_get(kernel, "config"));
        kt_json_remove(kernel, "config");
    }
    run->system = system;
    fields_complete(loader, result_run_fields, run);
    run->path = kt_copy(loader->name);
    run->host_id = fields_copy(system, "host_id");
    run->boot_id = fields_copy(system, "boot_id");
    for (size_t t = 0; t < run->test_count; t++) {
        struct result_test *test = &run->tests[t];
        fields_complete(loader, result_test_fields, test);
        test->defining = loader_share(loader, test->defining);
        for (size_t i = 0; i < test->round_count; i++)
            fields_complete(loader, result_round_fields, &test->rounds[i]);
    }
}

/* "before" for results/before.json. */
static char *label_from_path(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *base = slash && slash[1] ? slash + 1 : path;
    const char *dot = strrchr(base, '.');

    if (dot && dot != base)
        return kt_copy_bytes(base, (size_t)(dot - base));
    return kt_copy(*base ? base : "unnamed");
}

/* What two copies of one run share, even if one was copied before the run had finished. */
static char *identity(const struct loader *loader, const struct result_run *run)
{
    const char *given = loader->label ? loader->label : "";
    double first_sample = 0;

    if (!*run->id)
        return kt_format("%" PRIx64 "\n%s\n%s", loader->content_hash, run->label, given);
    if (run->test_count && run->tests[0].metric_count && run->tests[0].metrics[0].sample_count)
        first_sample = run->tests[0].metrics[0].samples[0];
    return kt_format("%s\n%s\n%a\n%s", run->id, run->boot_id, first_sample,
                     *given && run->origin != RESULT_FROM_AB ? given : run->label);
}

/* The user's label goes to the changed one of two sides, before each of more sides, and to all the
 * identifiers of a Phoronix file, which are then repeats. */
static int give_label(struct loader *loader, struct result_run *run, size_t index, size_t count)
{
    bool is_side = run->origin == RESULT_FROM_AB;
    char *own = run->label;

    if (is_side && count == 2 && index == 0)
        return strcmp(own, loader->label) != 0
                   ? 0
                   : loader_fail(loader, "\"%.100s\" is the label of its baseline", own);
    if (!loader->own_label)
        loader->own_label = kt_copy(own);
    if (run->origin == RESULT_FROM_PHORONIX && index == 1)
        loader_warn(loader, "its %zu identifiers count as repeats of \"%.100s\"", count,
                    loader->label);
    if (!is_side && run->origin != RESULT_FROM_PHORONIX && strcmp(own, loader->own_label) != 0)
        return loader_fail(loader, "it holds several labels, so it cannot be labelled \"%.100s\"",
                           loader->label);
    run->label =
        is_side && count > 2 ? kt_format("%s: %s", loader->label, own) : kt_copy(loader->label);
    name_index_add(&loader->set->given_labels, run->label, 0);
    free(own);
    return 0;
}

static void add_name(struct kt_strings *names, struct name_index *index, const char *name)
{
    if (name_index_add(index, name, names->count) == names->count)
        kt_strings_add(names, name);
}

void result_index_labels(struct result_set *set)
{
    KT_SCOPED(name_index_free) struct name_index present = {0};
    kt_strings_free(&set->labels);
    name_index_free(&set->label_index);
    for (size_t i = 0; i < set->run_count; i++)
        name_index_add(&present, set->runs[i].label, i);
    for (size_t i = 0; set->plan && i < set->plan->side_count; i++)
        if (name_index_find(&present, set->plan->sides[i].label) != NAME_INDEX_ABSENT)
            add_name(&set->labels, &set->label_index, set->plan->sides[i].label);
    for (size_t i = 0; i < set->run_count; i++)
        add_name(&set->labels, &set->label_index, set->runs[i].label);
}

static int add_run(struct loader *loader, struct result_run *run, size_t index, size_t count)
{
    struct result_set *set = loader->set;

    if (!run->label || !*run->label) {
        free(run->label);
        run->label = label_from_path(loader->name);
    }
    complete(loader, run);

    KT_SCOPED_MEMORY char *key = identity(loader, run);
    size_t position = name_index_add(&set->run_id_index, key, set->run_count);
    if (position != set->run_count) {
        loader_warn(loader, "\"%.100s\" is the same run as in %.200s, and counts only once",
                    run->label, set->run_paths.items[position]);
        return 0;
    }
    if ((loader->label && give_label(loader, run, index, count) != 0) ||
        loader_check_name(loader, "the label", run->label) != 0)
        return -1;
    add_name(&set->labels, &set->label_index, run->label);
    for (size_t i = 0; i < run->test_count; i++)
        add_name(&set->test_ids, &set->test_id_index, run->tests[i].id);
    kt_strings_add(&set->run_paths, run->path);
    *KT_APPEND(set->runs, set->run_count) = *run;
    *run = (struct result_run){0};
    return loader_check_limit(loader, "tests", set->test_ids.count, RESULT_MAX_TESTS);
}

int loader_add_runs(struct loader *loader, struct result_run *runs, size_t count)
{
    int result = 0;

    for (size_t i = 0; i < count; i++) {
        if (result == 0)
            result = add_run(loader, &runs[i], i, count);
        result_run_free(&runs[i]);
    }
    return result;
}
