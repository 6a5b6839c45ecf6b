/* Building runs and adding them to a set. */
#include "loader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NOTES_PER_FILE = 12, MAX_CREDITS = 100 };

void loader_note(struct loader *loader, const char *format, ...)
{
    char note[600];
    va_list arguments;

    if (++loader->note_count > MAX_NOTES_PER_FILE) {
        if (loader->note_count == MAX_NOTES_PER_FILE + 1)
            kt_strings_printf(&loader->set->notes, "%s: further notes on this file are not shown",
                              loader->name);
        return;
    }
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    kt_strings_printf(&loader->set->notes, "%s: %s", loader->name, note);
}

void loader_credit(struct loader *loader, const char *credit)
{
    struct kt_strings *credits = &loader->set->credits;

    if (*credit && strlen(credit) <= RESULT_MAX_NAME_BYTES && credits->count < MAX_CREDITS &&
        !kt_strings_contain(credits, credit))
        kt_strings_add(credits, credit);
}

struct kt_json *loader_keep(struct loader *loader, struct kt_json *document)
{
    if (!loader->set->documents)
        loader->set->documents = kt_json_new(KT_JSON_ARRAY);
    return kt_json_put(loader->set->documents, NULL, document);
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

struct result_metric *loader_add_metric(struct result_test *test, const char *name,
                                        const char *unit, enum kt_better better)
{
    test->metrics = kt_reallocate(test->metrics, test->metric_count + 1, sizeof *test->metrics);

    struct result_metric *metric = &test->metrics[test->metric_count++];

    *metric = (struct result_metric){kt_copy(name), kt_copy(unit), better};
    return metric;
}

static void fill_in(char **string)
{
    if (!*string)
        *string = kt_copy("");
}

static void fill_in_strings(struct result_run *run)
{
    char **strings[] = {&run->id,      &run->profile, &run->started, &run->host_id,
                        &run->boot_id, &run->wrap,    &run->cpus};

    for (size_t i = 0; i < KT_LENGTH(strings); i++)
        fill_in(strings[i]);
    for (size_t i = 0; i < run->test_count; i++) {
        fill_in(&run->tests[i].reason);
        fill_in(&run->tests[i].summary);
        fill_in(&run->tests[i].operation);
        fill_in(&run->tests[i].stands_for);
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
    double first_sample = 0;

    if (!*run->id)
        return kt_format("%" PRIx64 "\n%s", loader->content_hash, run->label);
    if (run->test_count && run->tests[0].metric_count && run->tests[0].metrics[0].sample_count)
        first_sample = run->tests[0].metrics[0].samples[0];
    return kt_format("%s\n%s\n%a\n%s", run->id, run->boot_id, first_sample, run->label);
}

static void add_name(struct kt_strings *names, struct name_index *index, const char *name)
{
    if (name_index_add(index, name, names->count) == names->count)
        kt_strings_add(names, name);
}

static int add_names(struct loader *loader, const struct result_run *run)
{
    struct result_set *set = loader->set;

    add_name(&set->labels, &set->label_index, run->label);
    if (set->labels.count > RESULT_MAX_LABELS)
        return loader_fail(loader, "there are more labels than the limit of %d", RESULT_MAX_LABELS);
    for (size_t i = 0; i < run->test_count; i++)
        add_name(&set->test_ids, &set->test_id_index, run->tests[i].id);
    if (set->test_ids.count > RESULT_MAX_TESTS)
        return loader_fail(loader, "there are more tests than the limit of %d", RESULT_MAX_TESTS);
    return 0;
}

int loader_add_run(struct loader *loader, struct result_run *run)
{
    struct result_set *set = loader->set;
    char *key = NULL;
    int result = 0;

    if (loader->label && loader->run_count) {
        result = loader_fail(loader, "it holds several labels, so it cannot be labelled \"%s\"",
                             loader->label);
        goto done;
    }
    loader->run_count++;
    if (loader->label || !run->label || !*run->label) {
        free(run->label);
        run->label = loader->label ? kt_copy(loader->label) : label_from_path(loader->name);
    }
    run->path = kt_copy(loader->name);
    fill_in_strings(run);
    result = loader_check_name(loader, "the label", run->label);
    if (result != 0)
        goto done;

    key = identity(loader, run);

    size_t position = name_index_add(&set->run_id_index, key, set->run_count);

    if (position != set->run_count) {
        loader_note(loader, "\"%.100s\" is the same run as in %.200s, and counts only once",
                    run->label, set->runs[position].path);
        goto done;
    }
    result = add_names(loader, run);
    if (result == 0) {
        *KT_APPEND(set->runs, set->run_count) = *run;
        *run = (struct result_run){0};
    }
done:
    free(key);
    result_run_free(run);
    return result;
}
