/* Tables of label,test,unit,better,value. The first pass finds out which decimal mark the file
 * uses, and the second reads it. */
#include "csv_header.h"
#include "decode.h"
#include "import.h"
#include "number.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct example {
    size_t line; /* 0 if there is none */
    char text[48];
};

/* The first value of each shape. */
struct evidence {
    struct example point, comma;             /* 12.5 and 12,5 */
    struct example maybe_point, maybe_comma; /* 1.234 and 1,234 */
    struct example whole;
};

struct table {
    struct import import;
    struct csv_header header;
    struct evidence evidence;
    char decimal_mark; /* 0 during the first pass */
};

static char *cell(const struct table *table, const struct csv_reader *row, enum csv_column column)
{
    static char empty[1];
    size_t position = table->header.positions[column];

    return position < row->cell_count ? row->cells[position] : empty;
}

static bool parse_better(const char *text, enum kt_better *better)
{
    static const char *const words[][8] = {
        [KT_LOWER] = {"lower", "low", "less", "fewer", "smaller", "min", "lib"},
        [KT_HIGHER] = {"higher", "high", "more", "larger", "bigger", "max", "hib"},
        [KT_NEITHER] = {"neither", "abstract"},
    };
    size_t length = 0;

    while (isalpha((unsigned char)text[length]))
        length++;
    if (text[length] && strcmp(text + length, ".") != 0 &&
        strcasecmp(text + length, " is better") != 0)
        return false;
    for (size_t i = 0; i < KT_LENGTH(words); i++)
        for (const char *const *word = words[i]; *word; word++)
            if (strlen(*word) == length && strncasecmp(text, *word, length) == 0) {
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
    return result_trim(value);
}

static void weigh_value(struct evidence *evidence, const char *text, size_t line)
{
    double with_point, with_comma;
    bool point = result_parse_number(text, '.', &with_point);
    bool comma = result_parse_number(text, ',', &with_comma);
    struct example *example = point ? &evidence->point : &evidence->comma;

    if (point && comma)
        example = with_point == with_comma ? &evidence->whole
                  : strchr(text, ',')      ? &evidence->maybe_comma
                                           : &evidence->maybe_point;
    if ((point || comma) && !example->line) {
        example->line = line;
        snprintf(example->text, sizeof example->text, "%s", text);
    }
}

static int choose_decimal_mark(struct table *table)
{
    const struct evidence *seen = &table->evidence;
    struct loader *loader = table->import.loader;
    /* Spreadsheets separate with semicolons where the comma is the decimal mark. */
    bool semicolons = table->header.separator == ';';
    const struct example *usual = semicolons ? &seen->maybe_comma : &seen->maybe_point;
    const struct example *unusual = semicolons ? &seen->maybe_point : &seen->maybe_comma;

    if (seen->point.line && seen->comma.line)
        return loader_fail(loader,
                           "line %zu: \"%s\" has a decimal comma, but \"%s\" on line %zu has a "
                           "decimal point; use one of them throughout",
                           seen->comma.line, seen->comma.text, seen->point.text, seen->point.line);
    if (seen->point.line || seen->comma.line) {
        table->decimal_mark = seen->point.line ? '.' : ',';
    } else if (!unusual->line) {
        table->decimal_mark = semicolons ? ',' : '.';
    } else if (semicolons && !usual->line && !seen->whole.line) {
        /* Every value has three decimals, and the other reading would give the same ratios. */
        table->decimal_mark = '.';
    } else {
        return loader_fail(loader,
                           "line %zu: \"%s\" is ambiguous: its mark may set off decimals or "
                           "thousands; save the values without thousands separators, or give "
                           "this one a fourth decimal",
                           unusual->line, unusual->text);
    }
    return 0;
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
static bool is_remark(const struct table *table, const struct csv_reader *row)
{
    static const char *const sums[] = {"total", "grand total", "sum", "average", "mean", "geomean"};
    size_t filled = 0;
    const char *first = "";

    for (size_t i = row->cell_count; i-- > 0;)
        if (*row->cells[i]) {
            filled++;
            first = row->cells[i];
        }
    for (size_t i = 0; i < KT_LENGTH(sums); i++)
        if (strcasecmp(first, sums[i]) == 0 && !*cell(table, row, CSV_BETTER))
            return true;
    return filled == 1 && !*cell(table, row, CSV_VALUE) && !strpbrk(first, ",;\t");
}

/* A row whose "better" cell cannot be read holds no result: is that a mistake? */
static int read_other_row(struct table *table, const struct csv_reader *row)
{
    struct loader *loader = table->import.loader;

    if (is_decoration(row))
        return 0;

    int is_header = csv_next_header(row, &table->header, loader->error);

    if (is_header)
        return is_header < 0 ? -1 : 0;
    if (is_remark(table, row)) {
        if (table->decimal_mark)
            loader_note(loader, "line %zu holds no result, and is passed over", row->line);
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
    size_t next = table->header.positions[CSV_VALUE] + 1;

    if (table->header.separator != ',' || next >= row->cell_count ||
        !isdigit((unsigned char)row->cells[next][0]) ||
        !(table->header.unnamed_after_value || row->cell_count > table->header.cell_count))
        return 0;
    return loader_fail(table->import.loader,
                       "line %zu has more cells than the header, so the value may be \"%.40s\" or "
                       "\"%.40s,%.40s\"; quote values that hold a comma",
                       row->line, row->cells[next - 1], row->cells[next - 1], row->cells[next]);
}

static int read_row(struct table *table, const struct csv_reader *row)
{
    struct loader *loader = table->import.loader;
    struct import_place place = {row->line, cell(table, row, CSV_LABEL), cell(table, row, CSV_TEST),
                                 .metric = cell(table, row, CSV_METRIC),
                                 .unit = cell(table, row, CSV_UNIT)};
    double value;

    if (!parse_better(cell(table, row, CSV_BETTER), &place.better))
        return read_other_row(table, row);

    const char *text = value_text(table, row);

    if (!table->decimal_mark) {
        weigh_value(&table->evidence, text, row->line);
        return check_value_is_whole(table, row);
    }
    if (result_parse_number(text, table->decimal_mark, &value))
        return import_value(&table->import, &place, IMPORT_SAMPLE, value);
    if (!result_is_missing_value(text))
        return loader_fail(loader, "line %zu: the value \"%.60s\" is not a number", row->line,
                           text);

    char reason[64];

    snprintf(reason, sizeof reason, "line %zu has no value", row->line);
    loader_note(loader, "%s", reason);
    return import_failure(&table->import, &place, reason);
}

static int read_rows(struct table *table, const struct csv_header *header)
{
    struct csv_reader row = {header->body, header->separator, header->line + 1};
    int result;

    table->header = *header;
    while ((result = csv_read_record(&row, table->import.loader->error)) == 1)
        if ((result = read_row(table, &row)) != 0)
            break;
    kt_text_free(&row.storage);
    return result;
}

/* "# Source: ..." above the header. */
static void read_credits(struct loader *loader, const char *text, const char *end)
{
    static const char lead[] = "# Source:";

    while (text < end) {
        size_t length = strcspn(text, "\n");

        if (kt_starts_with(text, lead)) {
            char *credit = kt_copy_bytes(text + strlen(lead), length - strlen(lead));

            loader_credit(loader, result_trim(credit));
            free(credit);
        }
        text += length + (text[length] == '\n');
    }
}

bool result_is_csv(const char *text)
{
    struct csv_header header;
    struct kt_error ignored;

    return csv_find_header(text, &header, &ignored) == 0;
}

int result_read_csv(struct loader *loader, const char *text)
{
    struct table table = {.import = {loader, RESULT_FROM_CSV}};
    struct csv_header header;

    if (csv_find_header(text, &header, loader->error) != 0)
        return -1;
    read_credits(loader, text, header.body);

    int result = read_rows(&table, &header);

    if (result == 0)
        result = choose_decimal_mark(&table);
    if (result == 0)
        result = read_rows(&table, &header);
    if (result == 0 && !table.import.series_count)
        result = loader_fail(loader, "no row follows the header on line %zu", header.line);
    return import_finish(&table.import, result);
}
