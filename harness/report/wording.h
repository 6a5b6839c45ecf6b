/* The words for a comparison's figures, so that every format says the same. A percentage is always
 * a change in speed: the speed-up less one. */
#ifndef HARNESS_REPORT_WORDING_H
#define HARNESS_REPORT_WORDING_H

#include "harness/compare/comparison.h"

#define WORDING_DAGGER "† Stalls or outliers fell mostly on one side, and are counted."

/* It cuts off what does not fit. */
struct kt_short_text wording_short(const char *format, ...) KT_PRINTF(1);
/* "+3.1%", "-22.0%", and from ten times as fast "20.0x"; "-" for NaN. */
struct kt_short_text wording_change(double speedup);
/* "-4.0% to -2.2%"; "-" without an interval. */
struct kt_short_text wording_interval(struct comparison_ratio ratio);
/* "-3.1% (-4.0% to -2.2%)". */
struct kt_short_text wording_ratio(struct comparison_ratio ratio);
/* "62%", "48% to 77%" and "62% (48% to 77%)"; "-" for NaN. */
struct kt_short_text wording_share(double share);
struct kt_short_text wording_share_interval(struct comparison_share share);
struct kt_short_text wording_whole_share(struct comparison_share share);
/* "pair" for a count of 1, else "pairs". */
const char *wording_replicate(enum comparison_replicate replicate, size_t count);
/* "24 pairs", "6 boots a side"; "" unless the effect is inconclusive. */
struct kt_short_text wording_needed(const struct comparison_effect *effect);
/* "slower", with a dagger unless the robust estimate stands alone. */
struct kt_short_text wording_verdict(const struct comparison_effect *effect);
bool wording_has_dagger(const struct comparison_side *side);
/* "+281 ns", "-1.2 ms"; "" for NaN. */
struct kt_short_text wording_added_time(double ns);
/* "4", "0.25", "1048576". */
struct kt_short_text wording_option_value(double value);
/* Whether both are points of one sweep, or neither is of any. */
bool wording_same_sweep(const struct result_test *left, const struct result_test *right);
/* What a mean counts: "test" or "metric". */
const char *wording_counted(const struct comparison *comparison);
/* "1 run", "3 runs". */
struct kt_short_text wording_count(size_t count, const char *noun);
/* Each adds the string, and frees it. */
void wording_take(struct kt_text *text, char *string);
void wording_list(struct kt_strings *list, char *string);

/* The test that stands for a side whose mean has fewer than two: its one test, or else the control.
 */
const struct comparison_test *wording_only_test(const struct comparison_side *side);
/* A lone family would repeat the geometric mean, and families of one test the tests. */
bool wording_shows_families(const struct comparison_side *side);
/* The indexes of `count` speed-ups that lie `stride_bytes` apart: the fastest first, and NaN last.
 */
KT_ALLOCATES size_t *wording_rank(const double *first, size_t count, size_t stride_bytes);

#define FOLDED_WORDS "%zu kernel options that are not known to matter also differ"
/* grid.c: the names of a cell, given its runs. */
const char *wording_machine(const struct grid *grid, const struct side_runs *runs);
const char *wording_setting(const struct grid *grid, const struct side_runs *runs);
/* Whichever of the two tells it from the other cells of its line. */
const char *wording_in_line(const struct grid *grid, const struct grid_lines *lines,
                            const struct side_runs *runs);
/* Whether that side has the same setting wherever a machine is compared with itself. */
bool wording_is_uniform(const struct grid *grid, int which);

#endif
