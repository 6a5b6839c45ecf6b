/* The Phoronix Test Suite's composite.xml. */
#include "decode.h"
#include "number.h"
#include "phoronix.h"
#include "xml.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ROOT "PhoronixTestSuite"

/* The elements that are read, by their paths below the root. Each group is contiguous. */
enum field {
    FILE_TITLE,
    SYSTEM_LABEL,
    HARDWARE,
    SOFTWARE,
    SYSTEM_DETAILS,
    TIME_STAMP,
    PROFILE,
    TITLE,
    VERSION,
    ARGUMENTS,
    DESCRIPTION,
    SCALE,
    PROPORTION,
    DISPLAY,
    ENTRY_LABEL,
    VALUE,
    RAW,
    ENTRY_DETAILS,
    FIELD_COUNT
};

static const char *const paths[FIELD_COUNT] = {
    [FILE_TITLE] = "Generated/Title",
    [SYSTEM_LABEL] = "System/Identifier",
    [HARDWARE] = "System/Hardware",
    [SOFTWARE] = "System/Software",
    [SYSTEM_DETAILS] = "System/JSON",
    [TIME_STAMP] = "System/TimeStamp",
    [PROFILE] = "Result/Identifier",
    [TITLE] = "Result/Title",
    [VERSION] = "Result/AppVersion",
    [ARGUMENTS] = "Result/Arguments",
    [DESCRIPTION] = "Result/Description",
    [SCALE] = "Result/Scale",
    [PROPORTION] = "Result/Proportion",
    [DISPLAY] = "Result/DisplayFormat",
    [ENTRY_LABEL] = "Result/Data/Entry/Identifier",
    [VALUE] = "Result/Data/Entry/Value",
    [RAW] = "Result/Data/Entry/RawString",
    [ENTRY_DETAILS] = "Result/Data/Entry/JSON",
};

/* Entries wait for the end of their Result, whose other elements may follow them. */
struct entry {
    char *label, *value, *raw, *details; /* NULL where empty */
    size_t line;
};

struct reader {
    struct import import;
    char *fields[FIELD_COUNT]; /* NULL where empty */
    struct entry *entries;
    size_t entry_count;
    struct kt_strings ids;
    struct name_index id_by_key, ids_taken;
    size_t graph_count;
};

static const char *field(const struct reader *reader, enum field which)
{
    return reader->fields[which] ? reader->fields[which] : "";
}

static void clear_fields(struct reader *reader, enum field first, enum field last)
{
    for (enum field which = first; which <= last; which++) {
        free(reader->fields[which]);
        reader->fields[which] = NULL;
    }
}

static void clear_entries(struct reader *reader)
{
    for (size_t i = 0; i < reader->entry_count; i++) {
        free(reader->entries[i].label);
        free(reader->entries[i].value);
        free(reader->entries[i].raw);
        free(reader->entries[i].details);
    }
    free(reader->entries);
    reader->entries = NULL;
    reader->entry_count = 0;
}

static int end_system(struct reader *reader, size_t line)
{
    struct kt_json *system = phoronix_system(&reader->import, field(reader, SYSTEM_LABEL), line);

    if (!system)
        return -1;

    struct result_run *run = import_run(&reader->import, field(reader, SYSTEM_LABEL), line);

    phoronix_describe(system, field(reader, HARDWARE));
    phoronix_describe(system, field(reader, SOFTWARE));
    phoronix_add_details(system, field(reader, SYSTEM_DETAILS));
    if (run && !run->started)
        run->started = kt_copy(field(reader, TIME_STAMP));
    clear_fields(reader, SYSTEM_LABEL, TIME_STAMP);
    return 0;
}

static int end_entry(struct reader *reader, size_t line)
{
    char **fields = reader->fields;

    if (!fields[ENTRY_LABEL])
        return loader_fail(reader->import.loader, "line %zu: the <Entry> has no <Identifier>",
                           line);
    *KT_APPEND(reader->entries, reader->entry_count) = (struct entry){
        fields[ENTRY_LABEL], fields[VALUE], fields[RAW], fields[ENTRY_DETAILS], line};
    fields[ENTRY_LABEL] = fields[VALUE] = fields[RAW] = fields[ENTRY_DETAILS] = NULL;
    return 0;
}

/* A test is its profile, arguments and description. It is named as the text export names it, with
 * its arguments added where two tests would share a name. */
static const char *test_id(struct reader *reader, const char *title)
{
    char *key = kt_format("%s\r%s\r%s\r%s", field(reader, PROFILE), title, field(reader, ARGUMENTS),
                          field(reader, DESCRIPTION));
    size_t position = name_index_add(&reader->id_by_key, key, reader->ids.count);

    free(key);
    if (position < reader->ids.count)
        return reader->ids.items[position];

    char *plain = phoronix_test_id(title, field(reader, DESCRIPTION));
    char *id = kt_copy(plain);

    for (size_t attempt = 0; name_index_add(&reader->ids_taken, id, position) != position;
         attempt++) {
        free(id);
        id = attempt == 0 && *field(reader, ARGUMENTS)
                 ? kt_format("%s [%.200s]", plain, field(reader, ARGUMENTS))
                 : kt_format("%s [%zu.%zu]", plain, position + 1, attempt);
    }
    kt_strings_add(&reader->ids, id);
    free(id);
    free(plain);
    return reader->ids.items[position];
}

static int read_failure(struct reader *reader, const struct import_place *place, const char *json)
{
    struct kt_error ignored;
    struct kt_json *details = json ? kt_json_parse(json, strlen(json), &ignored) : NULL;
    int result = import_failure(&reader->import, place,
                                kt_json_string(details, "error", "the file has no value for it"));

    kt_json_free(details);
    return result;
}

static int read_number(struct reader *reader, const struct import_place *place,
                       enum import_kind kind, const char *text)
{
    double value;

    /* Phoronix never groups digits, so a comma is not taken for that. */
    if (strchr(text, ',') || !result_parse_number(text, '.', &value))
        return loader_fail(reader->import.loader, "line %zu: \"%.60s\" in <%s> is not a number",
                           place->line, text, kind == IMPORT_MEAN ? "Value" : "RawString");
    return import_value(&reader->import, place, kind, value);
}

static int read_entry(struct reader *reader, struct import_place *place, const struct entry *entry)
{
    size_t sample_count = 0;

    place->label = entry->label;
    place->line = entry->line;
    /* A test that failed in the end may have left the samples of its earlier runs. */
    if (!entry->value && (!entry->raw || (entry->details && strstr(entry->details, "\"error\""))))
        return read_failure(reader, place, entry->details);
    for (char *rest = entry->raw; rest;) {
        const char *sample = result_trim(strsep(&rest, ":"));

        if (*sample && read_number(reader, place, IMPORT_SAMPLE, sample) != 0)
            return -1;
        sample_count += *sample != '\0';
    }
    if (sample_count)
        return 0;
    if (!entry->value || result_is_missing_value(entry->value))
        return read_failure(reader, place, entry->details);
    return read_number(reader, place, IMPORT_MEAN, entry->value);
}

static int read_result(struct reader *reader, size_t line)
{
    struct loader *loader = reader->import.loader;
    const char *proportion = field(reader, PROPORTION), *version = field(reader, VERSION);
    struct import_place place = {.unit = field(reader, SCALE), .better = KT_NEITHER};
    int result = 0;

    if (strcasecmp(proportion, "HIB") == 0 || strcasecmp(proportion, "LIB") == 0)
        place.better = strcasecmp(proportion, "HIB") == 0 ? KT_HIGHER : KT_LOWER;
    else if (*proportion && strcasecmp(proportion, "ABSTRACT") != 0)
        return loader_fail(loader,
                           "line %zu: the <Result> has the <Proportion> \"%.60s\", which must be "
                           "HIB, LIB or ABSTRACT",
                           line, proportion);
    place.family = field(reader, reader->fields[TITLE] ? TITLE : PROFILE);

    char *title = kt_format("%s%s%s", place.family, *version ? " " : "", version);
    struct kt_json *defining = loader_keep(loader, kt_json_new(KT_JSON_OBJECT));

    kt_json_put_string(defining, "profile", field(reader, PROFILE));
    kt_json_put_string(defining, "arguments", field(reader, ARGUMENTS));
    place.defining = defining;
    place.test = test_id(reader, title);
    for (size_t i = 0; i < reader->entry_count && result == 0; i++)
        result = read_entry(reader, &place, &reader->entries[i]);
    free(title);
    return result;
}

static int end_result(struct reader *reader, size_t line)
{
    int result = 0;

    if (reader->fields[DISPLAY] && strcasecmp(reader->fields[DISPLAY], "BAR_GRAPH") != 0)
        reader->graph_count++;
    else if (reader->entry_count)
        result = read_result(reader, line);
    clear_entries(reader);
    clear_fields(reader, PROFILE, DISPLAY);
    return result;
}

static int visit(void *context, const struct xml_element *element)
{
    struct reader *reader = context;
    const char *path = element->path + strlen(ROOT);

    if (!*path++)
        return 0;
    if (strcmp(path, "System") == 0)
        return end_system(reader, element->line);
    if (strcmp(path, "Result") == 0)
        return end_result(reader, element->line);
    if (strcmp(path, "Result/Data/Entry") == 0)
        return end_entry(reader, element->line);
    for (enum field which = 0; which < FIELD_COUNT && *element->text; which++) {
        if (strcmp(path, paths[which]) != 0)
            continue;
        if (reader->fields[which])
            return loader_fail(reader->import.loader, "line %zu: <%s> stands twice", element->line,
                               strrchr(path, '/') + 1);
        reader->fields[which] = kt_copy(element->text);
        break;
    }
    return 0;
}

int result_read_phoronix_xml(struct loader *loader, const char *text)
{
    struct reader reader = {.import = {loader, RESULT_FROM_PHORONIX_XML}};
    int result = xml_read(text, &(struct xml_visitor){ROOT, visit, &reader}, loader->error);

    if (reader.graph_count)
        loader_note(loader,
                    "results that are line graphs or pass/fail checks are passed over (%zu)",
                    reader.graph_count);
    loader_credit(loader, field(&reader, FILE_TITLE));
    clear_entries(&reader);
    clear_fields(&reader, FILE_TITLE, ENTRY_DETAILS);
    kt_strings_free(&reader.ids);
    name_index_free(&reader.id_by_key);
    name_index_free(&reader.ids_taken);
    return import_finish(&reader.import, result);
}
