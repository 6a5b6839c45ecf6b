/* The Phoronix Test Suite's composite.xml. */
#include "phoronix.h"
#include "xml.h"

#include <string.h>

struct reader {
    struct import *import;
    const struct xml_element *repeated; /* the first field that stands twice, or NULL */
};

/* The text of the parent's child with this name, or "". */
static char *field(struct reader *reader, const struct xml_element *parent, const char *name)
{
    static char empty[1];
    char *text = empty;

    for (const struct xml_element *child = parent->first; child; child = child->next) {
        if (strcmp(child->name, name) != 0 || !*child->text)
            continue;
        if (*text && !reader->repeated)
            reader->repeated = child;
        text = child->text;
    }
    return text;
}

/* The figures stand without these details, so damage to them is no error. */
static struct kt_json *parse_details(const char *json)
{
    struct kt_error ignored;

    return kt_json_parse(json, strlen(json), &ignored);
}

static int read_system(struct reader *reader, const struct xml_element *element)
{
    KT_SCOPED_JSON struct kt_json *details = parse_details(field(reader, element, "JSON"));
    struct kt_json *system = phoronix_system(reader->import, field(reader, element, "Identifier"),
                                             field(reader, element, "TimeStamp"), element->line);

    if (!system)
        return -1;
    phoronix_describe(system, field(reader, element, "Hardware"));
    phoronix_describe(system, field(reader, element, "Software"));
    phoronix_add_details(system, details);
    return 0;
}

static int read_entry(struct reader *reader, const struct import_place *result,
                      const struct xml_element *element)
{
    KT_SCOPED_JSON struct kt_json *details = parse_details(field(reader, element, "JSON"));
    struct phoronix_entry entry = {.line = element->line,
                                   .label = field(reader, element, "Identifier"),
                                   .value = field(reader, element, "Value"),
                                   .raw = field(reader, element, "RawString"),
                                   .details = details};

    if (!*entry.label)
        return import_fail(reader->import, entry.line, "the <Entry> has no <Identifier>");
    return phoronix_add_entry(reader->import, result, entry);
}

static int read_result(struct reader *reader, const struct xml_element *element)
{
    struct phoronix_result fields = {.line = element->line,
                                     .profile = field(reader, element, "Identifier"),
                                     .title = field(reader, element, "Title"),
                                     .version = field(reader, element, "AppVersion"),
                                     .arguments = field(reader, element, "Arguments"),
                                     .description = field(reader, element, "Description"),
                                     .scale = field(reader, element, "Scale"),
                                     .proportion = field(reader, element, "Proportion"),
                                     .display = field(reader, element, "DisplayFormat")};
    struct import_place place = {0}; /* opened by its first entry */

    for (const struct xml_element *data = element->first; data; data = data->next)
        for (const struct xml_element *entry = data->first; entry; entry = entry->next) {
            if (strcmp(data->name, "Data") != 0 || strcmp(entry->name, "Entry") != 0)
                continue;
            if (!place.line && phoronix_open_result(reader->import, &fields, &place) != 0)
                return -1;
            if (read_entry(reader, &place, entry) != 0)
                return -1;
        }
    return 0;
}

int import_phoronix_xml(struct import *import, const char *text)
{
    struct reader reader = {.import = import};
    const struct xml_element *root = xml_read(import, text, "PhoronixTestSuite");

    if (!root)
        return -1;
    for (const struct xml_element *child = root->first; child; child = child->next) {
        if (strcmp(child->name, "Generated") == 0)
            loader_credit(import->loader, field(&reader, child, "Title"));
        if (strcmp(child->name, "System") == 0 && read_system(&reader, child) != 0)
            return -1;
        if (strcmp(child->name, "Result") == 0 && read_result(&reader, child) != 0)
            return -1;
    }
    return reader.repeated ? import_fail(import, reader.repeated->line, "<%s> stands twice",
                                         reader.repeated->name)
                           : 0;
}
