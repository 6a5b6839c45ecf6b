/* Tables of label,test,unit,better,value. The first pass finds out which decimal mark the file
 * uses and which other columns are settings, and the second reads it. */
#include "csv.h"
#include "number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

struct table {
    struct import *import;
    struct csv_header header;
    struct csv_settings *settings;
    struct number_marks marks;
};

static char *cell(const struct table *table, const struct csv_reader *row, enum csv_column column)
{
    static char empty[1];
    size_t position = table->header.positions[column];

    return position < row->cell_count ? row->cells[position] : empty;
}

static bool parse_better(const char *text, enum kt_better *better)
{
    static const char *const words[] = {
        [KT_LOWER] = "lower|low|less|fewer|smaller|min|lib",
        [KT_HIGHER] = "higher|high|more|larger|bigger|max|hib",
        [KT_NEITHER] = "neither|abstract",
    };
    char word[16];

    if (sscanf(text, "%15[A-Za-z]", word) != 1 ||
        !import_is_among(text + strlen(word), "|.| is better"))
        return false;
    for (size_t i = 0; i < KT_LENGTH(words); i++)
        if (import_is_among(word, words[i])) {
            *better = (enum kt_better)i;
            return true;
        }
    return false;
}

/* The value's cell, without a repetition of the row's own unit, as in "12.5 ms". */
static const char *value_text(const struct table *table, const struct csv_reader *row)
{
    char *value = cell(table, row, CSV_VALUE);
    const char *unit = cell(table, row, CSV_UNIT);
    size_t length = strlen(value), unit_length = strlen(unit);

    if (!*unit || isdigit((unsigned char)*unit) || length <= unit_length ||
        strcmp(value + length - unit_length, unit) != 0 || !isdigit((unsigned char)*value) ||
        isalpha((unsigned char)value[length - unit_length - 1]))
        return value;
    value[length - unit_length] = '\0';
    return kt_trim(value);
}

/* Blank rows, rules such as ---, and comments. */
static bool is_decoration(const struct csv_reader *row)
{
    if (row->cell_count && row->cells[0][0] == '#')
        return true;
    for (size_t i = 0; i < row->cell_count; i++)
        if (row->cells[i][strspn(row->cells[i], "-=_:*+ ")])
            return false;
    return true;
}

/* A footer, a section's title, or a spreadsheet's sum. */
static bool is_footer(const struct table *table, const struct csv_reader *row)
{
    size_t filled = 0;
    const char *first = "";

    for (size_t i = row->cell_count; i-- > 0;)
        if (*row->cells[i]) {
            filled++;
            first = row->cells[i];
        }
    if (import_is_among(first, "total|grand total|sum|average|mean|geomean") &&
        !*cell(table, row, CSV_BETTER))
        return true;
    return filled == 1 && !*cell(table, row, CSV_VALUE) && !strpbrk(first, ",;\t");
}

/* Returns 1 if the row is one, and else 0 or -1. */
static int read_header(struct table *table, const struct csv_reader *row)
{
    int is_header = csv_next_header(row, &table->header, table->import->loader->error);

    if (is_header > 0)
        csv_settings_read_header(table->settings, &table->header, row);
    return is_header;
}

/* A row whose "better" cell cannot be read holds no result: is that a mistake? */
static int read_other_row(struct table *table, const struct csv_reader *row)
{
    struct loader *loader = table->import->loader;

    if (is_decoration(row))
        return 0;

    int is_header = read_header(table, row);

    if (is_header)
        return is_header < 0 ? -1 : 0;
    if (is_footer(table, row)) {
        if (table->import->decimal_mark)
            loader_warn(loader, "line %zu holds no result, and is passed over", row->line);
        return 0;
    }
    if (row->cell_count != table->header.cell_count)
        return loader_fail(loader, "line %zu has %zu cells, but the header on line %zu has %zu%s",
                           row->line, row->cell_count, table->header.line, table->header.cell_count,
                           row->cell_count > table->header.cell_count
                               ? "; quote any cell that holds the separator"
                               : "");
    return loader_fail(loader, "line %zu: better is \"%.60s\", but must be higher or lower",
                       row->line, cell(table, row, CSV_BETTER));
}

/* An unquoted 12,5 in a comma-separated file would otherwise be read as 12. */
static int check_value_is_whole(const struct table *table, const struct csv_reader *row)
{
    const struct csv_header *header = &table->header;
    size_t next = header->positions[CSV_VALUE] + 1;
    bool digits_follow = row->separator == ',' && next < row->cell_count &&
                         isdigit((unsigned char)row->cells[next][0]);
    bool has_excess = header->unnamed_after_value || row->cell_count > header->cell_count;

    if (!(digits_follow && has_excess) && !csv_may_be_split(row, next - 1, header->width))
        return 0;
    return loader_fail(table->import->loader,
                       "line %zu has more cells than the header, so the value may be \"%.40s\" or "
                       "\"%.40s,%.40s\"; quote values that hold a comma",
                       row->line, row->cells[next - 1], row->cells[next - 1], row->cells[next]);
}

static void warn_of_comment(const struct table *table, size_t line)
{
    if (table->import->decimal_mark)
        loader_warn(table->import->loader,
                    "line %zu is commented out; a label such as \"#12\" needs its quotes", line);
}

/* A spreadsheet may have quoted or moved the cell that a comment starts in. */
static bool is_commented(const char *cell)
{
    return *cell == '#' && !isdigit((unsigned char)cell[1]);
}

static int read_row(struct table *table, const struct csv_reader *row)
{
    struct loader *loader = table->import->loader;
    struct import_place place = {.line = row->line,
                                 .label = cell(table, row, CSV_LABEL),
                                 .test = cell(table, row, CSV_TEST),
                                 .metric = cell(table, row, CSV_METRIC),
                                 .unit = cell(table, row, CSV_UNIT)};
    double value = NAN;
    char reason[64];

    if (!parse_better(cell(table, row, CSV_BETTER), &place.better))
        return read_other_row(table, row);
    if (is_commented(place.label) ||
        (is_commented(row->cells[0]) && table->header.positions[CSV_VALUE])) {
        warn_of_comment(table, row->line);
        return 0;
    }

    const char *text = value_text(table, row);

    if (!table->import->decimal_mark) {
        number_observe(table->import, &table->marks, place.test, text, row->line);
        csv_settings_observe(table->settings, row, &place);
        return check_value_is_whole(table, row);
    }
    if (!number_parse(text, table->import->decimal_mark, &value) && !number_is_missing(text))
        return loader_fail(loader, "line %zu: the value \"%.60s\" is not a number", row->line,
                           text);

    KT_SCOPED_MEMORY char *test = csv_settings_name(table->settings, row, place.test);

    place.test = test;
    if (import_convert_unit(table->import, &place, &value) != 0)
        return -1;
    if (!isnan(value))
        return import_sample(table->import, &place, value);
    snprintf(reason, sizeof reason, "line %zu has no value", row->line);
    loader_warn(loader, "%s", reason);
    return import_failure(table->import, &place, reason);
}

/* A comment may hold a stray quote, so it is never split into cells. */
static void skip_comments(const struct table *table, struct csv_reader *row)
{
    for (const char *at; *(at = row->at + strspn(row->at, " ")) == '#' || kt_starts_with(at, "//");
         row->next_line++) {
        size_t cell_count = 1;

        for (; *at && *at != '\n'; at++)
            cell_count += *at == row->separator && at[1] != row->separator;
        if (cell_count > table->header.positions[CSV_VALUE] &&
            cell_count > table->header.positions[CSV_BETTER])
            warn_of_comment(table, row->next_line);
        row->at = at + (*at != '\0');
    }
}

static int read_rows(struct table *table, const struct csv_reader *start)
{
    KT_SCOPED(csv_reader_free) struct csv_reader row = *start;
    int result;

    while ((result = csv_read_record(&row, table->import->loader->error)) > 0) {
        if ((row.line == start->next_line ? read_header(table, &row) : read_row(table, &row)) < 0)
            return -1;
        skip_comments(table, &row);
    }
    return result;
}

/* "# Source: ..." above the header. */
static void read_credits(struct loader *loader, const char *text, const char *end)
{
    static const char lead[] = "# Source:";

    while (text < end) {
        size_t length = strcspn(text, "\n");

        if (kt_starts_with(text, lead)) {
            KT_SCOPED_MEMORY char *credit =
                kt_copy_bytes(text + strlen(lead), length - strlen(lead));

            loader_credit(loader, kt_trim(credit));
        }
        text += length + (text[length] == '\n');
    }
}

int import_csv(struct import *import, const char *text)
{
    struct loader *loader = import->loader;
    KT_SCOPED(csv_settings_free) struct csv_settings settings = {0};
    struct table table = {.import = import, .settings = &settings};
    struct csv_reader start;
    int result = csv_find_header(text, &start, loader->error);

    if (result <= 0)
        return result < 0 && !strstr(text, " |=") ? -1 : IMPORT_UNKNOWN;
    import->origin = RESULT_FROM_CSV;
    read_credits(loader, text, start.at);
    if (read_rows(&table, &start) != 0)
        return -1;
    csv_settings_choose(&settings, loader);
    if (number_choose_mark(import, &table.marks, start.separator) != 0 ||
        read_rows(&table, &start) != 0)
        return -1;
    return import->series_count
               ? 0
               : loader_fail(loader, "no row follows the header on line %zu", start.next_line);
}
