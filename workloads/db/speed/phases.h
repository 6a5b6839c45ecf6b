/* The 32 phases, under speedtest1's numbers. Each is one transaction. */
#ifndef DB_SPEED_PHASES_H
#define DB_SPEED_PHASES_H

#include "data.h"
#include "workloads/db/embedded/table.h"

enum { SPEED_PHASES = 32, SPEED_TABLES = 6 };

/* Row i of t1 is (a = permuted i, b = i, c = the name of a). t2 starts with a and b swapped, and is
 * later refilled from t1, whose rows t3 and t4 have too. */
extern const struct embedded_table speed_t1, speed_t2, speed_t3, speed_t4, speed_t5, speed_t6;
extern const struct embedded_table *const speed_tables[SPEED_TABLES];
enum { SPEED_BY_B = 1, SPEED_BY_C = 2 };

struct speed_job {
    struct embedded_db *db;
    const struct speed_data *data;
    unsigned phase;
    struct speed_answer answer;
};

struct speed_phase {
    unsigned number;
    const char *metric; /* that its time counts towards */
    void (*perform)(struct speed_job *job);
};

extern const struct speed_phase speed_phases[SPEED_PHASES];

/* In changes.c. */
typedef void speed_step(struct speed_job *job);
speed_step speed_insert_plain, speed_insert_ordered, speed_insert_unordered, speed_build_indexes,
    speed_copy_indexed, speed_refill, speed_vacuum, speed_update_ranges, speed_update_rows,
    speed_update_all, speed_delete_ranges, speed_delete_rows, speed_replace_all,
    speed_refill_in_halves, speed_replace_integers, speed_replace_texts;
/* In queries.c. */
speed_step speed_scan_ranges, speed_scan_patterns, speed_scan_sorted, speed_scan_limited,
    speed_query_index, speed_query_key, speed_query_text, speed_add_column, speed_sum_column,
    speed_join, speed_subquery, speed_look_up_integers, speed_look_up_texts, speed_distinct,
    speed_check, speed_analyze;

static inline void speed_name_row(struct embedded_row *row, uint32_t number)
{
    row->c_length = speed_spell(number, row->c);
}

static inline void speed_scan_all(struct embedded_scan *scan, const struct speed_job *job,
                                  const struct embedded_table *table)
{
    embedded_scan_open(scan, job->db, table, EMBEDDED_BY_KEY, NULL, NULL);
}

/* For a tree that is sorted by a or by b. */
void speed_scan_between(struct embedded_scan *scan, const struct speed_job *job,
                        const struct embedded_table *table, unsigned tree,
                        struct speed_range range);

#endif
