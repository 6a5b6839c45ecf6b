#include "phases.h"

_Static_assert(SPEED_NAME_BYTES <= EMBEDDED_MAX_TEXT + 1, "a name fits a row");

const struct embedded_table speed_t1 = {"t1", 0, "abc", {"r", "b", "c"}};
const struct embedded_table speed_t2 = {"t2", 1, "bc", {"a", "b", "c"}};
const struct embedded_table speed_t3 = {"t3", 2, "bc", {"a", "bc"}};
const struct embedded_table speed_t4 = {"t4", 3, "bc", {"a", "b", "c"}};
const struct embedded_table speed_t5 = {"t5", 4, "c", {"a"}};
const struct embedded_table speed_t6 = {"t6", 5, "b", {"c"}};
const struct embedded_table *const speed_tables[SPEED_TABLES] = {&speed_t1, &speed_t2, &speed_t3,
                                                                 &speed_t4, &speed_t5, &speed_t6};

const struct speed_phase speed_phases[SPEED_PHASES] = {
    {100, "insert-plain", speed_insert_plain},
    {110, "insert-ordered", speed_insert_ordered},
    {120, "insert-unordered", speed_insert_unordered},
    {130, "scan", speed_scan_ranges},
    {140, "scan", speed_scan_patterns},
    {142, "scan", speed_scan_sorted},
    {145, "scan", speed_scan_limited},
    {150, "index", speed_build_indexes},
    {160, "range", speed_query_index},
    {161, "range", speed_query_key},
    {170, "range", speed_query_text},
    {180, "refill", speed_copy_indexed},
    {190, "refill", speed_refill},
    {200, "vacuum", speed_vacuum},
    {210, "scan", speed_add_column},
    {230, "update", speed_update_ranges},
    {240, "update", speed_update_rows},
    {250, "update", speed_update_all},
    {260, "scan", speed_sum_column},
    {270, "delete", speed_delete_ranges},
    {280, "delete", speed_delete_rows},
    {290, "refill", speed_replace_all},
    {300, "refill", speed_refill_in_halves},
    {310, "join", speed_join},
    {320, "join", speed_subquery},
    {400, "replace-integer", speed_replace_integers},
    {410, "lookup-integer", speed_look_up_integers},
    {500, "replace-text", speed_replace_texts},
    {510, "lookup-text", speed_look_up_texts},
    {520, "scan", speed_distinct},
    {980, "check", speed_check},
    {990, "check", speed_analyze},
};

void speed_scan_between(struct embedded_scan *scan, const struct speed_job *job,
                        const struct embedded_table *table, unsigned tree, struct speed_range range)
{
    const struct embedded_row low = {.a = range.low, .b = range.low};
    const struct embedded_row high = {.a = range.high, .b = range.high};
    embedded_scan_open(scan, job->db, table, tree, &low, &high);
}
