/* The Phoronix Test Suite's composite.xml. */
#include "phoronix.h"
#include "xml.h"

#include <stdlib.h>
#include <string.h>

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
    struct phoronix phoronix;
    char *fields[FIELD_COUNT]; /* NULL where empty */
    struct entry *entries;
    size_t entry_count;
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

/* The figures stand without these details, so damage to them is no error. */
static struct kt_json *parse_details(const char *json)
{
    struct kt_error ignored;

    return json ? kt_json_parse(json, strlen(json), &ignored) : NULL;
}

static int end_system(struct reader *reader, size_t line)
{
    struct kt_json *system = phoronix_system(reader->phoronix.import, field(reader, SYSTEM_LABEL),
                                             field(reader, TIME_STAMP), line);

    if (!system)
        return -1;

    struct kt_json *details = parse_details(reader->fields[SYSTEM_DETAILS]);

    phoronix_describe(system, field(reader, HARDWARE));
    phoronix_describe(system, field(reader, SOFTWARE));
    phoronix_add_details(system, details);
    kt_json_free(details);
    clear_fields(reader, SYSTEM_LABEL, TIME_STAMP);
    return 0;
}

static int end_entry(struct reader *reader, size_t line)
{
    char **fields = reader->fields;

    if (!fields[ENTRY_LABEL])
        return loader_fail(reader->phoronix.import->loader,
                           "line %zu: the <Entry> has no <Identifier>", line);
    *KT_APPEND(reader->entries, reader->entry_count) =
        (struct entry){.label = fields[ENTRY_LABEL],
                       .value = fields[VALUE],
                       .raw = fields[RAW],
                       .details = fields[ENTRY_DETAILS],
                       .line = line};
    fields[ENTRY_LABEL] = fields[VALUE] = fields[RAW] = fields[ENTRY_DETAILS] = NULL;
    return 0;
}

static int end_result(struct reader *reader, size_t line)
{
    struct phoronix_result fields = {.profile = field(reader, PROFILE),
                                     .title = field(reader, TITLE),
                                     .version = field(reader, VERSION),
                                     .arguments = field(reader, ARGUMENTS),
                                     .description = field(reader, DESCRIPTION),
                                     .scale = field(reader, SCALE),
                                     .proportion = field(reader, PROPORTION),
                                     .display = field(reader, DISPLAY)};
    int result = reader->entry_count ? phoronix_open_result(&reader->phoronix, &fields, line) : 0;

    for (size_t i = 0; i < reader->entry_count && result == 0; i++) {
        const struct entry *entry = &reader->entries[i];
        struct kt_json *details = parse_details(entry->details);

        result = phoronix_add_entry(&reader->phoronix, entry->label, entry->value, entry->raw,
                                    details, entry->line);
        kt_json_free(details);
    }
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
            return loader_fail(reader->phoronix.import->loader, "line %zu: <%s> stands twice",
                               element->line, strrchr(path, '/') + 1);
        reader->fields[which] = kt_copy(element->text);
        break;
    }
    return 0;
}

int import_phoronix_xml(struct import *import, const char *text)
{
    struct reader reader = {.phoronix.import = import};
    struct xml_visitor visitor = {.root = ROOT, .visit = visit, .context = &reader};
    int result = xml_read(text, &visitor, import->loader->error);

    loader_credit(import->loader, field(&reader, FILE_TITLE));
    clear_entries(&reader);
    clear_fields(&reader, FILE_TITLE, ENTRY_DETAILS);
    phoronix_finish(&reader.phoronix);
    return result;
}
