#include "csv.h"

#include <string.h>

/* Nothing but its name tells run 1, 2, 3 from threads 1, 2, 3. */
#define WORDS_OF_REPEATS                                                                           \
    "run|round|rep|repeat|repetition|replicate|iter|iteration|trial|try|attempt|sample|seed|row|"  \
    "index|id|no|nr|number|date|time|timestamp|start|started|note|notes|comment|comments|stddev|"  \
    "stdev|sd|error|unnamed|0"
#define WORDS_OF_SETTINGS                                                                          \
    "threads|clients|connections|jobs|workers|cpus|cores|size|bs|batch|depth|iodepth|mode"

/* Hashes of a row's label, test and unit, and of its test and this cell. */
struct cell {
    uint64_t series, value;
};

struct csv_other_column {
    char *name;
    struct cell *cells;
    size_t cell_count;
    bool is_setting;
};

/* The share of the name's words that are among these; 1 if it has none. */
static double share_among(const char *name, const char *words)
{
    KT_SCOPED(kt_strings_free) struct kt_strings parts = {0};
    double count = 0;

    kt_strings_split(&parts, name, " _-.:#()");
    for (size_t i = 0; i < parts.count; i++)
        count += import_is_among(parts.items[i], words);
    return parts.count ? count / (double)parts.count : 1;
}

void csv_settings_read_header(struct csv_settings *settings, const struct csv_header *header,
                              const struct csv_reader *row)
{
    for (size_t i = 0; i < CSV_MAX_COLUMNS; i++) {
        size_t count = settings->index.count;
        bool is_other = i < row->cell_count && share_among(row->cells[i], WORDS_OF_REPEATS) < 1;

        for (size_t column = 0; is_other && column < CSV_COLUMNS; column++)
            is_other = header->positions[column] != i;
        settings->column_of[i] =
            is_other ? name_index_add(&settings->index, row->cells[i], count) : CSV_ABSENT;
        if (settings->column_of[i] == count)
            KT_APPEND(settings->columns, count)->name = kt_copy(row->cells[i]);
    }
}

static uint64_t hash(uint64_t before, const char *text)
{
    return before * 31 + name_index_hash(text, strlen(text));
}

void csv_settings_observe(struct csv_settings *settings, const struct csv_reader *row,
                          const struct import_place *place)
{
    uint64_t test = hash(hash(hash(0, place->test), place->metric), place->unit);
    uint64_t series = hash(test, place->label);

    for (size_t i = 0; i < row->cell_count; i++) {
        if (settings->column_of[i] == CSV_ABSENT || !*row->cells[i])
            continue;

        struct csv_other_column *column = &settings->columns[settings->column_of[i]];

        *KT_APPEND(column->cells, column->cell_count) =
            (struct cell){.series = series, .value = hash(test, row->cells[i])};
    }
}

static int by_series(const void *left, const void *right)
{
    return memcmp(&((const struct cell *)left)->series, &((const struct cell *)right)->series, 8);
}

static int by_value(const void *left, const void *right)
{
    return memcmp(&((const struct cell *)left)->value, &((const struct cell *)right)->value, 8);
}

/* A setting varies within one label's rows of a test, and its values come back in other rows. */
void csv_settings_choose(struct csv_settings *settings, struct loader *loader)
{
    for (size_t c = 0; c < settings->index.count; c++) {
        struct csv_other_column *column = &settings->columns[c];
        struct cell *cells = column->cells;
        size_t count = column->cell_count, recurring = 0;
        bool varies = false;

        if (count)
            qsort(cells, count, sizeof *cells, by_series);
        for (size_t i = 1; i < count; i++)
            varies |= cells[i].series == cells[i - 1].series && by_value(&cells[i], &cells[i - 1]);
        if (!varies)
            continue;
        qsort(cells, count, sizeof *cells, by_value);
        for (size_t i = 0; i < count; i++)
            recurring += (i && cells[i].value == cells[i - 1].value) ||
                         (i + 1 < count && cells[i].value == cells[i + 1].value);
        column->is_setting =
            recurring * 2 > count || share_among(column->name, WORDS_OF_SETTINGS) > 0;
        loader_warn(loader, "the column \"%.60s\" varies within a test, and %s", column->name,
                    column->is_setting
                        ? "each of its values counts as a test of its own; if it "
                          "only tells repeats apart, call it \"run\""
                        : "is ignored; if it is a setting, make it part of \"test\"");
    }
}

char *csv_settings_name(const struct csv_settings *settings, const struct csv_reader *row,
                        const char *test)
{
    struct kt_text name = {0};
    char lead = '[';

    kt_text_add(&name, test);
    for (size_t i = 0; i < row->cell_count && *test; i++) {
        size_t c = settings->column_of[i];

        if (c == CSV_ABSENT || !settings->columns[c].is_setting || !*row->cells[i])
            continue;
        kt_text_printf(&name, "%c%.100s=%s", lead, settings->columns[c].name, row->cells[i]);
        lead = ',';
    }
    kt_text_add(&name, lead == ',' ? "]" : "");
    return kt_text_take(&name);
}

void csv_settings_free(struct csv_settings *settings)
{
    for (size_t c = 0; c < settings->index.count; c++) {
        free(settings->columns[c].name);
        free(settings->columns[c].cells);
    }
    free(settings->columns);
    name_index_free(&settings->index);
}
