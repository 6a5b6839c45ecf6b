/* What `phoronix-test-suite result-file-to-csv` prints: a title, and two tables with a column for
 * each system.
 *
 *      ,,"old","new"
 *     Kernel,,6.1.0 (x86_64),6.12.0 (x86_64)
 *
 *      ,,"old","new"
 *     "LevelDB - Benchmark: Overwrite (MB/s)",HIB,20.9,23.1
 *
 * It may have been through a spreadsheet, so a first pass finds the decimal mark. */
#include "csv_reader.h"
#include "number.h"
#include "phoronix.h"

#include <string.h>

enum { NAME, PROPORTION, FIRST_SYSTEM };

struct reader {
    struct import *import;
    struct kt_strings labels; /* of the present table's columns */
    size_t header_width;
    struct number_marks marks;
    bool seen_result;
};

static bool is_result(const struct csv_reader *row)
{
    return row->cell_count > PROPORTION && *row->cells[PROPORTION] && *row->cells[NAME] != '#';
}

static bool is_header(const struct csv_reader *row)
{
    return row->cell_count > FIRST_SYSTEM && !*row->cells[NAME] && !*row->cells[PROPORTION];
}

/* Cuts "TITLE - DESCRIPTION (SCALE)" into its parts. A scale may hold brackets itself. */
static struct phoronix_result split_name(const struct csv_reader *row)
{
    char *name = row->cells[NAME];
    struct phoronix_result result = {.line = row->line,
                                     .title = name,
                                     .version = "",
                                     .description = "",
                                     .scale = "",
                                     .proportion = row->cells[PROPORTION]};
    size_t length = strlen(name), at = length, depth = 0;

    while (at && (depth += (size_t)(name[at - 1] == ')') - (depth && name[at - 1] == '(')))
        at--;
    if (at > 1 && at < length) {
        name[at - 1] = name[length - 1] = '\0';
        result.scale = name + at;
    }

    char *dash = strstr(name, " - ");

    if (dash) {
        *dash = '\0';
        result.description = kt_trim(dash + strlen(" - "));
    }
    kt_trim(name);
    return result;
}

static int read_result(struct reader *reader, const struct csv_reader *row)
{
    struct phoronix_result fields = split_name(row);
    struct import_place place;
    bool has_excess = row->cell_count > FIRST_SYSTEM + reader->labels.count;
    bool may_be_split = false;

    for (size_t i = FIRST_SYSTEM; i < row->cell_count; i++)
        may_be_split |= csv_may_be_split(row, i, reader->header_width);
    /* A sensor's readings stand between commas too. */
    if (has_excess && strstr(fields.description, "Monitor"))
        fields.display = "LINE_GRAPH";
    else if (has_excess || may_be_split)
        return import_fail(reader->import, row->line,
                           "there are more values than systems; quote any that holds a comma");
    if (phoronix_open_result(reader->import, &fields, &place) != 0)
        return -1;
    reader->seen_result = true;
    for (size_t i = 0; i < reader->labels.count; i++) {
        struct phoronix_entry entry = {.line = row->line, .label = reader->labels.items[i]};

        if (FIRST_SYSTEM + i < row->cell_count)
            entry.value = row->cells[FIRST_SYSTEM + i];
        if (phoronix_add_entry(reader->import, &place, entry) != 0)
            return -1;
    }
    return 0;
}

/* Parts of a system are not quoted, so one with a comma shifts its row, which is then of no use. */
static int read_part(struct reader *reader, const struct csv_reader *row)
{
    bool is_aligned = row->cell_count <= FIRST_SYSTEM + reader->labels.count;

    for (size_t i = FIRST_SYSTEM; is_aligned && i < row->cell_count; i++) {
        struct kt_json *system =
            phoronix_system(reader->import, reader->labels.items[i - FIRST_SYSTEM], "", row->line);

        if (!system)
            return -1;
        phoronix_add_part(system, row->cells[NAME], row->cells[i]);
    }
    return 0;
}

static int read_row(struct reader *reader, const struct csv_reader *row)
{
    if (is_header(row)) {
        reader->header_width = row->width;
        kt_strings_free(&reader->labels);
        for (size_t i = FIRST_SYSTEM; i < row->cell_count; i++)
            kt_strings_add(&reader->labels, row->cells[i]);
    } else if (!reader->import->decimal_mark) {
        for (size_t i = FIRST_SYSTEM; is_result(row) && i < row->cell_count; i++)
            number_observe(reader->import, &reader->marks, row->cells[NAME], row->cells[i],
                           row->line);
    } else if (is_result(row)) {
        return read_result(reader, row);
    } else if (row->cell_count > FIRST_SYSTEM && *row->cells[NAME] != '#' && !reader->seen_result) {
        return read_part(reader, row);
    } else if (row->cell_count > FIRST_SYSTEM) {
        loader_warn(reader->import->loader,
                    "line %zu is not marked HIB or LIB, or is commented out, and is passed over",
                    row->line);
    }
    return 0;
}

static int read_rows(struct reader *reader, const struct csv_reader *start)
{
    KT_SCOPED(csv_reader_free) struct csv_reader row = *start;
    int result;

    while ((result = csv_read_record(&row, reader->import->loader->error)) > 0)
        if (read_row(reader, &row) != 0)
            return -1;
    return result;
}

/* The first header is the first line that starts with two empty cells, and has a third. */
static bool find_header(const char *text, struct csv_reader *start)
{
    for (size_t line = 1; *text && line <= CSV_MAX_TITLE_LINES; line++) {
        const char *first = text + strspn(text, " \"");
        const char *second = *first ? first + 1 + strspn(first + 1, " \"") : first;

        if (*first && strchr(",;\t", *first) && *second == *first &&
            !strchr(",;\t\n", second[1 + strspn(second + 1, " \"")])) {
            *start = (struct csv_reader){.at = text, .separator = *first, .next_line = line};
            return strstr(text, "HIB") || strstr(text, "LIB");
        }
        text += strcspn(text, "\n");
        text += *text != '\0';
    }
    return false;
}

int import_phoronix_csv(struct import *import, const char *text)
{
    struct reader reader = {.import = import};
    struct csv_reader start;

    if (!find_header(text, &start))
        return IMPORT_UNKNOWN;

    int result = read_rows(&reader, &start);

    if (result == 0)
        result = number_choose_mark(import, &reader.marks, start.separator);
    if (result == 0)
        result = read_rows(&reader, &start);

    KT_SCOPED_MEMORY char *title = kt_copy_bytes(text, start.at == text ? 0 : strcspn(text, "\n"));

    loader_credit(import->loader, kt_trim(title));
    kt_strings_free(&reader.labels);
    return result;
}
