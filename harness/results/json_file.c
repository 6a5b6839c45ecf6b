/* Telling JSON documents apart. */
#include "fields.h"
#include "import/import.h"

#include <string.h>

/* Where the object that starts here ends, judged by its brackets alone. */
static const char *end_of_value(const char *at)
{
    size_t depth = 0;
    bool in_string = false;

    for (; *at; at++) {
        if (in_string && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && (*at == '{' || *at == '['))
            depth++;
        else if (!in_string && (*at == '}' || *at == ']') && depth && --depth == 0)
            return at + 1;
    }
    return at;
}

/* One document, or several in a row, as `>>` leaves them. */
static int parse_documents(struct loader *loader, const char *text, struct kt_json *documents)
{
    struct kt_json *only = kt_json_parse_pooled(&loader->pool, text, strlen(text), loader->error);
    size_t line = 1;

    if (only) {
        kt_json_append(documents, only);
        return 0;
    }
    for (const char *start = text; *start;) {
        const char *end = end_of_value(start);

        end += strspn(end, " \t\n");
        if (*end != '{')
            end += strlen(end);

        struct kt_json *document =
            kt_json_parse_pooled(&loader->pool, start, (size_t)(end - start), loader->error);

        if (!document && start != text)
            return kt_fail_within(loader->error, "in the document that starts on line %zu", line);
        if (!document)
            return -1;
        kt_json_append(documents, document);
        for (; start < end; start++)
            line += *start == '\n';
    }
    return 0;
}

static int read_document(struct loader *loader, const struct kt_json *document)
{
    static const struct field fields[] = {{"kind", .choices = "run|ab|plan"}, {0}};
    const char *kind = kt_json_string(document, "kind", "run");
    if (kt_json_get(document, "comparisons"))
        return loader_fail(loader, "it is a printed comparison, without the samples; give the "
                                   "result files that were compared");
    if (!kt_json_get(document, "format")) {
        int result = result_import(loader, NULL, document);

        return result != IMPORT_UNKNOWN
                   ? result
                   : loader_fail(loader,
                                 "not a result file: \"format\" is missing; " IMPORT_ACCEPTED);
    }
    if (fields_check_format(loader, document) != 0 || fields_check(loader, document, fields) != 0)
        return -1;
    if (strcmp(kind, "plan") == 0)
        return result_read_plan(loader, document);
    return strcmp(kind, "ab") == 0 ? result_read_ab(loader, document)
                                   : result_read_run(loader, document);
}

int result_read_json(struct loader *loader, const char *text)
{
    struct kt_json all = {.type = KT_JSON_ARRAY}, *documents = &all;
    size_t number = 0;

    if (parse_documents(loader, text, documents) != 0)
        return -1;
    if (documents->count == 1 && documents->first->type == KT_JSON_ARRAY)
        documents = documents->first;
    if (!documents->count)
        return loader_fail(loader, "not a result file: the array is empty");
    if (kt_json_get(documents->first, "test") && kt_json_get(documents->first, "format"))
        return result_read_workloads(loader, documents);
    KT_JSON_EACH (document, documents) {
        number++;
        loader->content_hash++; /* runs without an id differ by their place in the file */
        if (read_document(loader, document) != 0)
            return documents->count > 1 ? kt_fail_within(loader->error, "document %zu", number)
                                        : -1;
    }
    return 0;
}
