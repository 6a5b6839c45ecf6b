#include "model.h"

#include "workloads/lib/checksum.h"
#include <ktoll/memory.h>
#include <ktoll/random.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { INDEX_COUNT = 7 };

/* The row whose a is its place in the array. */
struct row {
    uint32_t b, d, c_length;
    bool gone_from_t2, gone_from_t3, is_value; /* the last: a - 1 is a value in t5 and t6 */
    char c[SPEED_NAME_BYTES];
};

struct speed_model {
    const struct speed_data *data;
    struct row *rows, **by_b, **by_c; /* the first two count from 1 */
    uint32_t *writers;                /* by key: 1 + the last query that replaced it */
    unsigned phase;
    struct speed_answer answer;
};

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(struct row *const *)left)->c, (*(struct row *const *)right)->c);
}

struct speed_model *speed_model_create(const struct speed_data *data, struct kt_error *error)
{
    struct speed_model *model = kt_allocate(1, sizeof *model);
    model->data = data;
    model->rows = calloc(data->rows + 1, sizeof *model->rows);
    model->by_b = calloc(data->rows + 1, sizeof(struct row *));
    model->by_c = calloc(data->rows, sizeof(struct row *));
    model->writers = calloc(data->keys + 1, sizeof *model->writers);
    if (!model->rows || !model->by_b || !model->by_c || !model->writers) {
        kt_error_set(error, KT_FAILED, ENOMEM, "allocate the model of the database");
        speed_model_free(model);
        return NULL;
    }
    for (uint32_t b = 1; b <= data->rows; b++) {
        uint32_t a = speed_permute(data, b);
        struct row *row = model->by_b[b] = model->by_c[b - 1] = &model->rows[a];
        row->b = b;
        row->d = SPEED_DEFAULT_D;
        row->c_length = (uint32_t)speed_spell(a, row->c);
    }
    qsort(model->by_c, data->rows, sizeof(struct row *), compare_names);
    return model;
}

void speed_model_free(struct speed_model *model)
{
    free(model->rows);
    free(model->by_b);
    free(model->by_c);
    free(model->writers);
    free(model);
}

static uint32_t a_of(const struct speed_model *model, const struct row *row)
{
    return (uint32_t)(row - model->rows);
}

static void count(struct speed_model *model, uint64_t weight)
{
    model->answer.rows++;
    model->answer.sum += weight;
}

static uint64_t weight_of(const struct speed_model *model, const struct row *row)
{
    return speed_weight(a_of(model, row), row->b, row->c_length);
}

static void update(struct speed_model *model, struct row *row, uint32_t factor)
{
    model->answer.rows++;
    model->answer.aside += row->d;
    row->d = row->b * factor;
}

static void delete_row(struct speed_model *model, const struct row *row, bool *gone)
{
    model->answer.rows += !*gone;
    model->answer.aside += *gone ? 0 : row->b;
    *gone = true;
}

static void visit_in_range(struct speed_model *model, uint32_t value)
{
    struct row *rows = model->rows, *row = model->by_b[value];
    if (model->phase == 161)
        count(model, speed_weight(row->b, a_of(model, row), row->c_length));
    else if (model->phase == 230)
        update(model, row, 2);
    else if (model->phase == 270)
        delete_row(model, row, &row->gone_from_t2);
    else if (model->phase == 310)
        count(model, weight_of(model, &rows[rows[rows[value].b].b]));
    else
        count(model, weight_of(model, row));
}

static void visit_ranges(struct speed_model *model, uint32_t queries)
{
    for (uint32_t query = 0; query < queries; query++) {
        struct speed_range range = speed_range_of(model->data, model->phase, query);
        for (uint32_t value = range.low; value <= range.high && value <= model->data->rows; value++)
            visit_in_range(model, value);
    }
}

static void visit_picks(struct speed_model *model)
{
    for (uint32_t query = 0; query < model->data->rows; query++) {
        struct row *row = &model->rows[speed_pick(model->data, model->phase, query)];
        if (model->phase == 240)
            update(model, row, 3);
        else
            delete_row(model, row, &row->gone_from_t3);
    }
}

static void visit_all(struct speed_model *model)
{
    for (struct row *row = model->rows + 1; row <= model->rows + model->data->rows; row++) {
        if (model->phase == 250) {
            update(model, row, 4);
        } else if (model->phase == 290) {
            model->answer.rows += 2;
            model->answer.aside += (unsigned)(!row->gone_from_t2 + !row->gone_from_t3);
            row->d = SPEED_DEFAULT_D;
        } else if (model->phase == 520) {
            model->answer.rows += row->is_value ? 2 : 0;
        } else {
            count(model, row->d);
        }
    }
}

static void match_patterns(struct speed_model *model, bool sorted, uint64_t limit)
{
    for (uint32_t query = 0; query < SPEED_PATTERN_SCANS; query++) {
        char pattern[SPEED_NAME_BYTES];
        speed_spell(speed_pattern_of(model->data, model->phase, query), pattern);
        uint64_t position = 0;
        for (uint32_t a = 1; a <= model->data->rows && position < limit; a++)
            if (strstr(model->rows[a].c, pattern))
                count(model, weight_of(model, &model->rows[a]) * (sorted ? ++position : 1));
    }
}

static void match_prefixes(struct speed_model *model)
{
    uint32_t rows = model->data->rows;
    for (uint32_t query = 0; query < model->data->queries; query++) {
        struct row *first = &model->rows[speed_pick(model->data, model->phase, query)];
        struct row **match =
            bsearch(&first, model->by_c, rows, sizeof(struct row *), compare_names);
        for (; match < model->by_c + rows && !strncmp((*match)->c, first->c, first->c_length);
             match++)
            count(model, weight_of(model, *match));
    }
}

static void sum_subqueries(struct speed_model *model)
{
    for (uint32_t b = 1; b <= model->data->rows / 2; b++)
        count(model, a_of(model, model->by_b[b + SPEED_SUBQUERY_OFFSET]));
}

static uint32_t value_of(const struct speed_model *model, uint32_t key)
{
    return (model->writers[key] - 1) % model->data->rows;
}

static void replace_keys(struct speed_model *model)
{
    const struct speed_data *data = model->data;
    memset(model->writers, 0, (data->keys + 1) * sizeof *model->writers);
    for (uint32_t query = 0; query < data->keys; query++) {
        uint32_t *writer = &model->writers[speed_key_of(data, query)];
        model->answer.rows++;
        model->answer.aside += *writer != 0;
        *writer = query + 1;
    }
    for (uint32_t key = 1; key <= data->keys; key++)
        if (model->writers[key])
            model->rows[value_of(model, key) + 1].is_value = true;
}

static void look_up_keys(struct speed_model *model, bool by_text)
{
    char name[SPEED_NAME_BYTES];
    for (uint32_t query = 0; query < model->data->keys; query++) {
        uint32_t key = speed_key_of(model->data, query), value = value_of(model, key);
        count(model, by_text ? speed_weight(0, value, speed_spell(key, name))
                             : speed_weight(key, 0, speed_spell(value, name)));
    }
}

struct speed_answer speed_model_answer(struct speed_model *model, unsigned phase)
{
    const struct speed_data *data = model->data;
    model->phase = phase;
    model->answer = (struct speed_answer){0};
    if (phase <= 120 || phase == 180 || phase == 190 || phase == 300)
        model->answer.rows = data->rows;
    else if (phase == 130)
        visit_ranges(model, SPEED_RANGE_SCANS);
    else if (phase == 140 || phase == 142 || phase == 145)
        match_patterns(model, phase != 140, phase == 145 ? SPEED_LIMIT : UINT64_MAX);
    else if (phase == 160 || phase == 161 || phase == 230 || phase == 270 || phase == 310)
        visit_ranges(model, data->queries);
    else if (phase == 170)
        match_prefixes(model);
    else if (phase == 210 || phase == 250 || phase == 260 || phase == 290 || phase == 520)
        visit_all(model);
    else if (phase == 240 || phase == 280)
        visit_picks(model);
    else if (phase == 320)
        sum_subqueries(model);
    else if (phase == 400 || phase == 500)
        replace_keys(model);
    else if (phase == 410 || phase == 510)
        look_up_keys(model, phase == 510);
    else if (phase == 990)
        model->answer.rows = model->answer.aside = (uint64_t)INDEX_COUNT * data->rows;
    return model->answer;
}

uint64_t speed_fingerprint(uint32_t a, uint32_t b, const char *c, uint32_t d)
{
    return kt_mix(kt_mix((uint64_t)a << 32 | b) ^ ((uint64_t)d << 32 | kt_crc32c(0, c, strlen(c))));
}

uint64_t speed_model_fingerprint(const struct speed_model *model, unsigned table)
{
    enum { T2 = 1, T5 = 4, T6 = 5 };
    char name[SPEED_NAME_BYTES];
    uint64_t sum = 0;
    for (uint32_t a = 1; table < T5 && a <= model->data->rows; a++) {
        const struct row *row = &model->rows[a];
        sum += speed_fingerprint(a, row->b, row->c, table == T2 ? row->d : 0);
    }
    for (uint32_t key = 1; table >= T5 && key <= model->data->keys; key++) {
        if (!model->writers[key])
            continue;
        uint32_t value = value_of(model, key);
        speed_spell(table == T6 ? key : value, name);
        sum += speed_fingerprint(table == T6 ? 0 : key, table == T6 ? value : 0, name, 0);
    }
    return sum;
}
