/* The phases that change the database. */
#include "phases.h"

static void fill(struct speed_job *job, const struct embedded_table *table, bool a_ascends)
{
    struct embedded_row row = {0};
    embedded_create_table(job->db, table);
    for (uint32_t i = 1; i <= job->data->rows; i++) {
        uint32_t permuted = speed_permute(job->data, i);
        row.rowid = i;
        row.a = a_ascends ? i : permuted;
        row.b = a_ascends ? permuted : i;
        speed_name_row(&row, permuted);
        embedded_insert(job->db, table, &row);
        job->answer.rows++;
    }
}

void speed_insert_plain(struct speed_job *job)
{
    fill(job, &speed_t1, false);
}

void speed_insert_ordered(struct speed_job *job)
{
    fill(job, &speed_t2, true);
}

void speed_insert_unordered(struct speed_job *job)
{
    fill(job, &speed_t3, false);
}

static void build_indexes_of(struct speed_job *job, const struct embedded_table *table)
{
    for (unsigned tree = 1; tree < EMBEDDED_TREES_PER_TABLE && table->orders[tree]; tree++)
        embedded_create_index(job->db, table, tree);
}

void speed_build_indexes(struct speed_job *job)
{
    build_indexes_of(job, &speed_t1);
    build_indexes_of(job, &speed_t2);
    build_indexes_of(job, &speed_t3);
}

enum parity { SAME_PARITY, OTHER_PARITY, ANY_PARITY };

/* REPLACE INTO table(a, b, c) SELECT a, b, c FROM t1, where a and b have that parity. */
static void copy_t1(struct speed_job *job, const struct embedded_table *table, enum parity parity)
{
    struct embedded_scan scan;
    for (speed_scan_all(&scan, job, &speed_t1); embedded_scan_next(&scan);) {
        if (parity != ANY_PARITY && (scan.row.a + scan.row.b) % 2 != parity)
            continue;
        scan.row.d = SPEED_DEFAULT_D;
        job->answer.aside += embedded_replace(job->db, table, &scan.row);
        job->answer.rows++;
    }
}

void speed_copy_indexed(struct speed_job *job)
{
    embedded_create_table(job->db, &speed_t4);
    build_indexes_of(job, &speed_t4);
    copy_t1(job, &speed_t4, ANY_PARITY);
}

void speed_refill(struct speed_job *job)
{
    embedded_clear(job->db, &speed_t2);
    copy_t1(job, &speed_t2, ANY_PARITY);
}

void speed_replace_all(struct speed_job *job)
{
    copy_t1(job, &speed_t2, ANY_PARITY);
    copy_t1(job, &speed_t3, ANY_PARITY);
}

void speed_refill_in_halves(struct speed_job *job)
{
    embedded_clear(job->db, &speed_t2);
    copy_t1(job, &speed_t2, SAME_PARITY);
    copy_t1(job, &speed_t2, OTHER_PARITY);
}

void speed_vacuum(struct speed_job *job)
{
    embedded_vacuum(job->db);
}

/* UPDATE t2 SET d = b * factor. */
static void update(struct speed_job *job, struct embedded_row *row, uint32_t factor)
{
    job->answer.aside += row->d;
    row->d = row->b * factor;
    job->answer.rows += embedded_replace(job->db, &speed_t2, row);
}

void speed_update_ranges(struct speed_job *job)
{
    struct embedded_scan scan;
    for (uint32_t query = 0; query < job->data->queries; query++) {
        struct speed_range range = speed_range_of(job->data, job->phase, query);
        for (speed_scan_between(&scan, job, &speed_t2, SPEED_BY_B, range);
             embedded_scan_next(&scan);)
            update(job, &scan.row, 2);
    }
}

void speed_update_rows(struct speed_job *job)
{
    struct embedded_row row = {0};
    for (uint32_t query = 0; query < job->data->rows; query++) {
        row.a = speed_pick(job->data, job->phase, query);
        if (embedded_find(job->db, &speed_t2, &row))
            update(job, &row, 3);
    }
}

void speed_update_all(struct speed_job *job)
{
    struct embedded_scan scan;
    for (speed_scan_all(&scan, job, &speed_t2); embedded_scan_next(&scan);)
        update(job, &scan.row, 4);
}

static void delete_row(struct speed_job *job, const struct embedded_table *table,
                       struct embedded_row *row)
{
    if (!embedded_delete(job->db, table, row))
        return;
    job->answer.rows++;
    job->answer.aside += row->b;
}

void speed_delete_ranges(struct speed_job *job)
{
    struct embedded_scan scan;
    for (uint32_t query = 0; query < job->data->queries; query++) {
        struct speed_range range = speed_range_of(job->data, job->phase, query);
        for (speed_scan_between(&scan, job, &speed_t2, SPEED_BY_B, range);
             embedded_scan_next(&scan);)
            delete_row(job, &speed_t2, &scan.row);
    }
}

void speed_delete_rows(struct speed_job *job)
{
    struct embedded_row row = {0};
    for (uint32_t query = 0; query < job->data->rows; query++) {
        row.a = speed_pick(job->data, job->phase, query);
        delete_row(job, &speed_t3, &row);
    }
}

void speed_replace_integers(struct speed_job *job)
{
    struct embedded_row row = {0};
    embedded_create_table(job->db, &speed_t5);
    for (uint32_t query = 0; query < job->data->keys; query++) {
        row.a = speed_key_of(job->data, query);
        speed_name_row(&row, query % job->data->rows);
        job->answer.aside += embedded_replace(job->db, &speed_t5, &row);
        job->answer.rows++;
    }
}

void speed_replace_texts(struct speed_job *job)
{
    struct embedded_row row = {0};
    embedded_create_table(job->db, &speed_t6);
    for (uint32_t query = 0; query < job->data->keys; query++) {
        speed_name_row(&row, speed_key_of(job->data, query));
        row.b = query % job->data->rows;
        job->answer.aside += embedded_replace(job->db, &speed_t6, &row);
        job->answer.rows++;
    }
}
