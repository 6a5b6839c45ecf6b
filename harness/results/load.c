/* Finding the files, and recognising the kind of each by its content. */
#include "decode.h"
#include "import/import.h"

#include <fnmatch.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Text pasted from a page often keeps its Markdown fence. Blanking it keeps the line numbers. */
static void blank_fence(char *text)
{
    char *start = text + strspn(text, " \t\n");

    if (!kt_starts_with(start, "```"))
        return;
    memset(start, ' ', strcspn(start, "\n"));

    char *end = strstr(start, "\n```");

    if (end)
        memset(end + 1, ' ', strcspn(end + 1, "\n"));
}

static int read_text(struct loader *loader, char *text)
{
    blank_fence(text);

    const char *start = text + strspn(text, " \t\n");

    if (!*start)
        return loader_fail(loader, "the file is empty");

    /* A table's title may start with a bracket too. */
    bool bracket = *start == '{' || *start == '[';
    char next = start[1 + strspn(start + 1, " \t\n")];
    int result = bracket && (next == '"' || next == '{') ? IMPORT_UNKNOWN
                                                         : result_import(loader, text, NULL);

    if (result != IMPORT_UNKNOWN)
        return result;
    if (bracket)
        return result_read_json(loader, text);
    if (strstr(text, "\n{"))
        return loader_fail(loader, "a comment or other text stands above the JSON; remove it");
    return loader_fail(loader, "not a result file; " IMPORT_ACCEPTED);
}

static int load_bytes(struct loader *loader, const void *bytes, size_t length)
{
    char *text = NULL;
    int result = -1;

    if (length > RESULT_MAX_BYTES)
        result =
            loader_fail(loader, "it is larger than the limit of %zu MiB", RESULT_MAX_BYTES >> 20);
    else
        text = result_decode(bytes, length, loader->error);
    if (text) {
        loader->content_hash = name_index_hash(text, strlen(text));
        result = read_text(loader, text);
    }
    free(text);
    free(loader->own_label);
    kt_json_free(loader->kept);
    kt_json_pool_free(&loader->pool);
    if (result == 0)
        return 0;
    loader->error->status = KT_USAGE;
    return kt_fail_within(loader->error, "%s", loader->name);
}

int result_load_bytes(struct result_set *set, const char *name, const void *bytes, size_t length,
                      struct kt_error *error)
{
    struct loader loader = {.set = set, .name = name, .error = error};

    return load_bytes(&loader, bytes, length);
}

int result_load_json(struct result_set *set, const char *name, const struct kt_json *document,
                     struct kt_error *error)
{
    struct kt_text text = {0};

    kt_json_write(&text, document, KT_JSON_ONE_LINE);

    int result = result_load_bytes(set, name, text.data, text.length, error);

    kt_text_free(&text);
    return result;
}

static int load_file(struct result_set *set, const char *path, const char *label,
                     struct kt_error *error)
{
    struct loader loader = {.set = set,
                            .name = strcmp(path, "-") == 0 ? "stdin" : path,
                            .label = label,
                            .error = error};
    struct kt_text contents = {0};
    int result = kt_read_file(path, RESULT_MAX_BYTES, &contents, error);

    if (result == 0)
        result = load_bytes(&loader, contents.data, contents.length);
    else
        error->status = KT_USAGE;
    kt_text_free(&contents);
    return result;
}

static int load_matching(struct result_set *set, const char *directory,
                         const struct kt_strings *names, const char *pattern, const char *label,
                         struct kt_error *error)
{
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    int result = 0;

    for (size_t i = 0; i < names->count && result == 0; i++) {
        if (fnmatch(pattern, names->items[i], FNM_PERIOD) != 0)
            continue;

        char *path = kt_format("%s%s%s", directory, slash, names->items[i]);

        result = load_file(set, path, label, error);
        free(path);
    }
    return result;
}

static int load_directory(struct result_set *set, const char *path, const char *label,
                          struct kt_error *error)
{
    struct kt_strings names = {0};
    size_t runs_before = set->run_count, entries_before = runs_before + set->warnings.count;
    int result = kt_list_directory(path, &names, error);
    bool is_plan = kt_strings_contain(&names, "plan.json");
    const char *pattern = is_plan                                       ? "boot-*.json"
                          : kt_strings_contain(&names, "composite.xml") ? "composite.xml"
                                                                        : "*.json";

    if (result != 0)
        error->status = KT_USAGE;
    else if (is_plan && label)
        result = kt_usage(error, "%s: a plan labels its boots itself", path);
    else
        result = load_matching(set, path, &names, pattern, label, error);
    if (result == 0 && set->run_count + set->warnings.count == entries_before)
        result = kt_usage(error, "%s: %s", path,
                          is_plan ? "no boot of this plan has finished; see `ktoll boots status`"
                                  : "the directory holds no plan.json, composite.xml or other "
                                    ".json file");
    if (result == 0 && is_plan)
        result = load_matching(set, path, &names, "plan.json", NULL, error);
    else if (result == 0 && *pattern == '*')
        result_sort_by_start(set, runs_before);
    kt_strings_free(&names);
    return result;
}

static int load_path(struct result_set *set, const char *path, const char *label,
                     struct kt_error *error)
{
    struct stat status;

    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return load_directory(set, path, label, error);
    return load_file(set, path, label, error);
}

int result_load(struct result_set *set, const char *path, struct kt_error *error)
{
    return load_path(set, path, NULL, error);
}

/* Labels and paths may both hold '=', as in mitigations=off=off.json: the longest path that exists
 * wins. */
static int load_operand(struct result_set *set, const char *operand, struct kt_error *error)
{
    if (!*operand || access(operand, F_OK) == 0)
        return result_load(set, operand, error);
    for (const char *equals = strchr(operand + 1, '='); equals; equals = strchr(equals + 1, '=')) {
        if (strcmp(equals + 1, "-") != 0 && access(equals + 1, F_OK) != 0)
            continue;

        char *label = kt_copy_bytes(operand, (size_t)(equals - operand));
        int result = load_path(set, equals + 1, label, error);

        free(label);
        return result;
    }
    return result_load(set, operand, error);
}

static int load_operands(struct result_set *set, const struct kt_strings *operands,
                         struct kt_error *error)
{
    if (!operands->count)
        return kt_usage(error, "name at least one result file");
    for (size_t i = 0; i < operands->count; i++)
        if (load_operand(set, operands->items[i], error) != 0)
            return -1;
    return set->run_count ? 0 : kt_usage(error, "these files hold no results");
}

int result_load_all(struct result_set *set, const struct kt_strings *operands,
                    struct kt_error *error)
{
    if (load_operands(set, operands, error) != 0)
        return -1;
    if (set->labels.count <= RESULT_MAX_LABELS)
        result_split_unlike(set);
    if (set->labels.count > RESULT_MAX_LABELS)
        return kt_usage(error, "there are more labels than the limit of %d; see `ktoll history`",
                        RESULT_MAX_LABELS);
    return 0;
}

int result_load_by_start(struct result_set *set, const struct kt_strings *operands,
                         struct kt_error *error)
{
    if (load_operands(set, operands, error) != 0)
        return -1;
    result_sort_by_start(set, 0);
    return 0;
}
