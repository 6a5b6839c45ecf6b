/* Finding the files, and recognising the kind of each by its content. */
#include "decode.h"
#include "import/import.h"

#include <fnmatch.h>
#include <ktoll/file.h>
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
    loader->content_hash = name_index_hash(text, strlen(text));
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

static void free_loader(struct loader *loader)
{
    free(loader->own_label);
    kt_json_free(loader->kept);
    kt_json_pool_free(&loader->pool);
}

static int load_bytes(struct result_set *set, const char *name, const char *label,
                      const void *bytes, size_t length, struct kt_error *error)
{
    if (length > RESULT_MAX_BYTES)
        return kt_usage(error, "%s: it is larger than the limit of %zu MiB", name,
                        RESULT_MAX_BYTES >> 20);
    KT_SCOPED_MEMORY char *text = result_decode(bytes, length, error);
    KT_SCOPED(free_loader)
    struct loader loader = {.set = set, .name = name, .label = label, .error = error};
    if (text && read_text(&loader, text) == 0)
        return 0;
    error->status = KT_USAGE;
    return kt_fail_within(error, "%s", name);
}

int result_load_bytes(struct result_set *set, const char *name, const void *bytes, size_t length,
                      struct kt_error *error)
{
    return load_bytes(set, name, NULL, bytes, length, error);
}

int result_load_json(struct result_set *set, const char *name, const struct kt_json *document,
                     struct kt_error *error)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    kt_json_write(&text, document, KT_JSON_ONE_LINE);
    return result_load_bytes(set, name, text.data, text.length, error);
}

static int load_file(struct result_set *set, const char *path, const char *label,
                     struct kt_error *error)
{
    KT_SCOPED(kt_text_free) struct kt_text contents = {0};
    if (kt_read_file(path, RESULT_MAX_BYTES, &contents, error) != 0) {
        error->status = KT_USAGE;
        return -1;
    }
    const char *name = strcmp(path, "-") == 0 ? "stdin" : path;
    return load_bytes(set, name, label, contents.data, contents.length, error);
}

static int load_entry(struct result_set *set, const char *directory, const char *name,
                      const char *label, struct kt_error *error)
{
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    KT_SCOPED_MEMORY char *path = kt_format("%s%s%s", directory, slash, name);
    return load_file(set, path, label, error);
}

static int load_directory(struct result_set *set, const char *path, const char *label,
                          struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    if (kt_list_directory(path, &names, error) != 0) {
        error->status = KT_USAGE;
        return -1;
    }
    bool is_plan = kt_strings_contain(&names, "plan.json");
    if (is_plan && label)
        return kt_usage(error, "%s: a plan labels its boots itself", path);
    if (!is_plan && kt_strings_contain(&names, "composite.xml"))
        return load_entry(set, path, "composite.xml", label, error);

    size_t runs_before = set->run_count, entries_before = runs_before + set->warnings.count;
    for (size_t i = 0; i < names.count; i++)
        if (fnmatch(is_plan ? "boot-*.json" : "*.json", names.items[i], FNM_PERIOD) == 0 &&
            load_entry(set, path, names.items[i], label, error) != 0)
            return -1;
    if (set->run_count + set->warnings.count == entries_before)
        return kt_usage(error, "%s: %s", path,
                        is_plan ? "no boot of this plan has finished; see `ktoll boots status`"
                                : "the directory holds no plan.json, composite.xml or other "
                                  ".json file");
    if (is_plan)
        return load_entry(set, path, "plan.json", NULL, error);
    result_sort_by_start(set, runs_before);
    return 0;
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
        KT_SCOPED_MEMORY char *label = kt_copy_bytes(operand, (size_t)(equals - operand));
        return load_path(set, equals + 1, label, error);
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
