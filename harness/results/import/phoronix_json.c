/* What `phoronix-test-suite result-file-to-json` prints: composite.xml under other keys. */
#include "phoronix.h"

static int read_system(struct import *import, const struct kt_json *described)
{
    static const char *const groups[] = {"hardware", "software"};
    const char *label =
        described->key ? described->key : kt_json_string(described, "identifier", "");
    struct kt_json *system =
        phoronix_system(import, label, kt_json_string(described, "timestamp", ""), 1);

    for (size_t i = 0; system && i < KT_LENGTH(groups); i++)
        KT_JSON_EACH (part, kt_json_get(described, groups[i])) {
            char *value = kt_copy(kt_json_string(part, NULL, ""));

            phoronix_add_part(system, part->key ? part->key : "", value);
            free(value);
        }
    if (system)
        phoronix_add_details(system, kt_json_get(described, "data"));
    return system ? 0 : -1;
}

/* PHP leaves some numbers as strings. */
static void add_number(struct kt_text *text, const struct kt_json *value)
{
    kt_text_add(text, kt_json_string(value, NULL, ""));
    if (value && value->type != KT_JSON_STRING)
        kt_json_write(text, value, KT_JSON_ONE_LINE);
}

static int read_entry(struct import *import, const struct import_place *result,
                      const struct kt_json *entry, const char *label)
{
    KT_SCOPED(kt_text_free) struct kt_text value = {0}, raw = {0};

    add_number(&value, kt_json_get(entry, "value"));
    KT_JSON_EACH (sample, kt_json_get(entry, "raw_values")) {
        add_number(&raw, sample);
        kt_text_add(&raw, ":");
    }
    return phoronix_add_entry(import, result,
                              (struct phoronix_entry){.line = result->line,
                                                      .label = label,
                                                      .value = value.data,
                                                      .raw = raw.data,
                                                      .details = kt_json_get(entry, "details")});
}

static int read_result(struct import *import, const struct kt_json *object, size_t number)
{
    struct phoronix_result fields = {.line = number,
                                     .profile = kt_json_string(object, "identifier", ""),
                                     .title = kt_json_string(object, "title", ""),
                                     .version = kt_json_string(object, "app_version", ""),
                                     .arguments = kt_json_string(object, "arguments", ""),
                                     .description = kt_json_string(object, "description", ""),
                                     .scale = kt_json_string(object, "scale", ""),
                                     .proportion = kt_json_string(object, "proportion", ""),
                                     .display = kt_json_string(object, "display_format", "")};
    struct import_place place;
    size_t position = 0;

    if (kt_json_get(object, "units"))
        return import_fail(import, number,
                           "this export of an older Phoronix Test Suite does not say which way is "
                           "better; give the composite.xml");
    if (phoronix_open_result(import, &fields, &place) != 0)
        return -1;
    KT_JSON_EACH (entry, kt_json_get(object, "results")) {
        char index[24]; /* PHP prints the identifiers 0, 1, 2 as an array */

        snprintf(index, sizeof index, "%zu", position++);
        if (read_entry(import, &place, entry, entry->key ? entry->key : index) != 0)
            return -1;
    }
    return 0;
}

int import_phoronix_json(struct import *import, const struct kt_json *document)
{
    size_t number = 0;

    loader_credit(import->loader, kt_json_string(document, "title", ""));
    KT_JSON_EACH (system, kt_json_get(document, "systems"))
        if (read_system(import, system) != 0)
            return -1;
    KT_JSON_EACH (object, kt_json_get(document, "results"))
        if (read_result(import, object, ++number) != 0)
            return -1;
    return 0;
}
