/* Recognises each format by its content. */
#include "collect.h"

#include <string.h>

/* Text copied from a page has no-break spaces, and spreadsheets group digits with them. */
static void make_spaces_plain(char *text)
{
    char *to = text;

    for (const char *from = text; *from;) {
        size_t length = *from & 0x80 ? 2 * (size_t)kt_starts_with(from, "\u00a0") +
                                           3 * (size_t)kt_starts_with(from, "\u202f")
                                     : 0;

        *to++ = *(length ? " " : from);
        from += length ? length : 1;
    }
    *to = '\0';
}

static int read_text(struct import *import, char *text)
{
    make_spaces_plain(text);

    const char *start = text + strspn(text, " \t\n");

    if (kt_starts_with(start, "<?") || kt_starts_with(start, "<!") ||
        kt_starts_with(start, "<PhoronixTestSuite"))
        return import_phoronix_xml(import, text);

    int result = import_csv(import, text);

    if (result == IMPORT_UNKNOWN)
        result = import_phoronix_csv(import, text);
    return result == IMPORT_UNKNOWN ? import_phoronix_text(import, text) : result;
}

int result_import(struct loader *loader, char *text, const struct kt_json *document)
{
    struct import import = {.loader = loader, .counted = document ? "result" : "line"};
    const struct kt_json *results = kt_json_get(document, "results");
    int result = IMPORT_UNKNOWN;

    if (!document)
        result = read_text(&import, text);
    else if (kt_json_get(kt_json_first(results), "command"))
        result = import_hyperfine(&import, results);
    else if (kt_json_get(kt_json_first(results), "results"))
        result = import_phoronix_json(&import, document);
    if (import.phoronix_graph_count)
        loader_warn(loader,
                    "results that are line graphs or pass/fail checks are passed over (%zu)",
                    import.phoronix_graph_count);
    return import_finish(&import, result);
}
