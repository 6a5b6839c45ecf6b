/* What `hyperfine --export-json` writes. Its commands are labels, as hyperfine compares them with
 * each other. Under LABEL=FILE they are that label's tests, and a lone command is the file's. */
#include "collect.h"

/* A parameter scan repeats a command that does not mention the parameter, and long commands may
 * differ only in what is cut off. */
static char *name_command(const struct kt_json *result, struct name_index *names, size_t number)
{
    KT_SCOPED_MEMORY char *name =
        kt_format("%.*s", RESULT_MAX_NAME_BYTES, kt_json_string(result, "command", ""));

    if (name_index_add(names, name, number) == number)
        return kt_copy(name);
    return kt_format("%.*s [%zu]", RESULT_MAX_NAME_BYTES - 24, name, number);
}

static int read_times(struct import *import, const struct import_place *place,
                      const struct kt_json *result)
{
    const struct kt_json *times = kt_json_get(result, "times");

    /* It keeps the times of failed runs under --ignore-failure. */
    KT_JSON_EACH (code, kt_json_get(result, "exit_codes"))
        if (code->type == KT_JSON_STRING)
            return import_fail(import, place->line, "\"exit_codes\" must hold numbers");
        else if (kt_json_number(code, NULL, -1) != 0)
            return import_failure(import, place, "the command did not exit with 0");
    if (!kt_json_first(times))
        return import_fail(import, place->line, "\"times\" is missing or empty");
    KT_JSON_EACH (time, times) {
        if (time->type != KT_JSON_NUMBER)
            return import_fail(import, place->line, "\"times\" must hold numbers");
        if (import_sample(import, place, time->number) != 0)
            return -1;
    }
    return 0;
}

int import_hyperfine(struct import *import, const struct kt_json *results)
{
    struct loader *loader = import->loader;
    struct import_place place = {
        .family = "command", .metric = "time", .unit = "s", .better = KT_LOWER};
    KT_SCOPED(name_index_free) struct name_index names = {0};
    bool is_lone = results->count == 1, seen_before = false;

    import->origin = RESULT_FROM_HYPERFINE;
    KT_JSON_EACH (one, results) {
        KT_SCOPED_MEMORY char *name = name_command(one, &names, ++place.line);

        place.label = is_lone || loader->label ? "hyperfine" : name;
        place.test = is_lone || !loader->label ? "command" : name;
        seen_before |= name_index_find(&loader->set->label_index, name) != NAME_INDEX_ABSENT;
        if (read_times(import, &place, one) != 0)
            return -1;
    }
    if (is_lone)
        *import->runs[0].label = '\0';
    else if (seen_before && !loader->label)
        loader_warn(loader, "its commands are pooled with those of an earlier file; to compare the "
                            "files, name them: before=a.json after=b.json");
    return 0;
}
