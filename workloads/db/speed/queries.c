/* The phases that read the database. */
#include "phases.h"

#include "workloads/db/embedded/sorter.h"

static void count_row(struct speed_job *job, const struct embedded_row *row)
{
    job->answer.rows++;
    job->answer.sum += speed_weight(row->a, row->b, row->c_length);
}

static void count_scan(struct speed_job *job, struct embedded_scan *scan)
{
    while (embedded_scan_next(scan))
        count_row(job, &scan->row);
}

void speed_scan_ranges(struct speed_job *job)
{
    struct embedded_scan scan;
    for (uint32_t query = 0; query < SPEED_RANGE_SCANS; query++) {
        struct speed_range range = speed_range_of(job->data, job->phase, query);
        for (speed_scan_all(&scan, job, &speed_t1); embedded_scan_next(&scan);)
            if (scan.row.b >= range.low && scan.row.b <= range.high)
                count_row(job, &scan.row);
    }
}

/* WHERE c LIKE '%pattern%'. Counts the rows, or hands them to the sorter if there is one. */
static void scan_pattern(struct speed_job *job, uint32_t query, struct embedded_sorter *sorter)
{
    char pattern[SPEED_NAME_BYTES];
    struct embedded_record record;
    struct embedded_scan scan;
    speed_spell(speed_pattern_of(job->data, job->phase, query), pattern);
    for (speed_scan_all(&scan, job, &speed_t1); embedded_scan_next(&scan);) {
        if (!strstr(scan.row.c, pattern))
            continue;
        if (sorter)
            embedded_sorter_add(job->db, sorter, embedded_encode(&record, "abc", &scan.row));
        else
            count_row(job, &scan.row);
    }
}

void speed_scan_patterns(struct speed_job *job)
{
    for (uint32_t query = 0; query < SPEED_PATTERN_SCANS; query++)
        scan_pattern(job, query, NULL);
}

/* ORDER BY a. A row's weight is multiplied by its position. */
static void scan_in_order(struct speed_job *job, size_t limit)
{
    for (uint32_t query = 0; query < SPEED_PATTERN_SCANS; query++) {
        struct embedded_sorter sorter = {0};
        struct embedded_row row = {0};
        scan_pattern(job, query, &sorter);
        embedded_sorter_sort(job->db, &sorter);
        for (size_t i = 0; i < sorter.count && i < limit; i++) {
            struct embedded_field record = embedded_sorted(&sorter, i);
            embedded_decode(&record, "abc", &row);
            job->answer.rows++;
            job->answer.sum += (i + 1) * speed_weight(row.a, row.b, row.c_length);
        }
        embedded_sorter_free(&sorter);
    }
}

void speed_scan_sorted(struct speed_job *job)
{
    scan_in_order(job, SIZE_MAX);
}

void speed_scan_limited(struct speed_job *job)
{
    scan_in_order(job, SPEED_LIMIT);
}

static void query_ranges(struct speed_job *job, const struct embedded_table *table, unsigned tree)
{
    struct embedded_scan scan;
    for (uint32_t query = 0; query < job->data->queries; query++) {
        speed_scan_between(&scan, job, table, tree, speed_range_of(job->data, job->phase, query));
        count_scan(job, &scan);
    }
}

void speed_query_index(struct speed_job *job)
{
    query_ranges(job, &speed_t1, SPEED_BY_B);
}

void speed_query_key(struct speed_job *job)
{
    query_ranges(job, &speed_t2, EMBEDDED_BY_KEY);
}

/* WHERE c BETWEEN name AND name || '~'. */
void speed_query_text(struct speed_job *job)
{
    struct embedded_scan scan;
    struct embedded_row low = {0};
    for (uint32_t query = 0; query < job->data->queries; query++) {
        speed_name_row(&low, speed_pick(job->data, job->phase, query));
        struct embedded_row high = low;
        memcpy(high.c + high.c_length++, "~", 2);
        embedded_scan_open(&scan, job->db, &speed_t1, SPEED_BY_C, &low, &high);
        count_scan(job, &scan);
    }
}

void speed_sum_column(struct speed_job *job)
{
    struct embedded_scan scan;
    for (speed_scan_all(&scan, job, &speed_t2); embedded_scan_next(&scan); job->answer.rows++)
        job->answer.sum += scan.row.d;
}

void speed_add_column(struct speed_job *job)
{
    embedded_add_column(job->db, &speed_t2, SPEED_DEFAULT_D);
    speed_sum_column(job);
}

/* WHERE t4.a BETWEEN ... AND t3.a = t4.b AND t2.a = t3.b AND t1.c = t2.c. */
void speed_join(struct speed_job *job)
{
    struct embedded_scan t4, t1;
    struct embedded_row t3 = {0}, t2 = {0};
    for (uint32_t query = 0; query < job->data->queries; query++) {
        struct speed_range range = speed_range_of(job->data, job->phase, query);
        speed_scan_between(&t4, job, &speed_t4, EMBEDDED_BY_KEY, range);
        while (embedded_scan_next(&t4)) {
            t3.a = t4.row.b;
            if (!embedded_find(job->db, &speed_t3, &t3))
                continue;
            t2.a = t3.b;
            if (!embedded_find(job->db, &speed_t2, &t2))
                continue;
            embedded_scan_open(&t1, job->db, &speed_t1, SPEED_BY_C, &t2, &t2);
            count_scan(job, &t1);
        }
    }
}

/* sum((SELECT a FROM t2 WHERE t2.b = t1.b + 5)) over the first half of t1. */
void speed_subquery(struct speed_job *job)
{
    const struct embedded_row last = {.rowid = job->data->rows / 2};
    struct embedded_scan t1, t2;
    embedded_scan_open(&t1, job->db, &speed_t1, EMBEDDED_BY_KEY, NULL, &last);
    for (; embedded_scan_next(&t1); job->answer.rows++) {
        uint32_t b = t1.row.b + SPEED_SUBQUERY_OFFSET;
        speed_scan_between(&t2, job, &speed_t2, SPEED_BY_B, (struct speed_range){b, b});
        if (embedded_scan_next(&t2))
            job->answer.sum += t2.row.a;
    }
}

void speed_look_up_integers(struct speed_job *job)
{
    struct embedded_row row = {0};
    for (uint32_t query = 0; query < job->data->keys; query++) {
        row.a = speed_key_of(job->data, query);
        if (embedded_find(job->db, &speed_t5, &row))
            count_row(job, &row);
    }
}

void speed_look_up_texts(struct speed_job *job)
{
    struct embedded_row row = {0};
    for (uint32_t query = 0; query < job->data->keys; query++) {
        speed_name_row(&row, speed_key_of(job->data, query));
        if (embedded_find(job->db, &speed_t6, &row))
            count_row(job, &row);
    }
}

static void count_distinct_values(struct speed_job *job, const struct embedded_table *table)
{
    struct embedded_sorter sorter = {0};
    struct embedded_record record;
    struct embedded_scan scan;
    for (speed_scan_all(&scan, job, table); embedded_scan_next(&scan);)
        embedded_sorter_add(job->db, &sorter, embedded_encode(&record, table->values, &scan.row));
    embedded_sorter_sort(job->db, &sorter);
    for (size_t i = 0; i < sorter.count; i++)
        job->answer.rows +=
            !i || embedded_compare(embedded_sorted(&sorter, i - 1), embedded_sorted(&sorter, i));
    embedded_sorter_free(&sorter);
}

void speed_distinct(struct speed_job *job)
{
    count_distinct_values(job, &speed_t5);
    count_distinct_values(job, &speed_t6);
}

void speed_check(struct speed_job *job)
{
    embedded_check_pages(job->db);
    for (size_t i = 0; i < SPEED_TABLES; i++)
        embedded_check_indexes(job->db, speed_tables[i]);
}

/* Counts an index's entries, and the different values that they start with. */
static void analyze_index(struct speed_job *job, const struct embedded_table *table, unsigned tree)
{
    struct embedded_cursor cursor;
    struct embedded_record previous = {0};
    struct embedded_row row;
    embedded_seek(&cursor, job->db, embedded_roots(job->db, table)[tree],
                  (struct embedded_field){0});
    for (bool more = embedded_settle(&cursor); more; more = embedded_next(&cursor)) {
        struct embedded_field rest = cursor.cell.key;
        embedded_decode(&rest, table->orders[tree], &row);
        struct embedded_field value = {cursor.cell.key.data, cursor.cell.key.size - rest.size};
        job->answer.rows++;
        job->answer.aside += embedded_compare(value, embedded_field_of(&previous)) != 0;
        memcpy(previous.bytes, value.data, value.size);
        previous.size = value.size;
    }
}

void speed_analyze(struct speed_job *job)
{
    for (size_t i = 0; i < SPEED_TABLES; i++)
        for (unsigned tree = 1; tree < EMBEDDED_TREES_PER_TABLE; tree++)
            if (speed_tables[i]->orders[tree])
                analyze_index(job, speed_tables[i], tree);
}
