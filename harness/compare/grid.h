/* Results that form a grid of machines and settings. There a setting's effect is that on each
 * machine against itself, and never a comparison across machines. */
#ifndef HARNESS_COMPARE_GRID_H
#define HARNESS_COMPARE_GRID_H

#include "harness/compare/side_runs.h"

/* One machine under one setting. */
struct grid_cell {
    size_t machine, setting;     /* indexes of the grid's names */
    const char *label;           /* of its runs */
    struct side_runs as_machine; /* its runs, labelled with the machine's name; borrowed */
};

/* Cells against the first of them. */
struct grid_line {
    const struct side_runs *baseline;
    struct comparison_side *sides; /* borrowed from the grid's */
    size_t side_count;
};

struct grid_lines {
    struct kt_strings names;
    struct grid_line *lines;       /* one for each name */
    struct comparison_side *sides; /* those of all lines, in order */
    size_t side_count;
};

struct grid {
    struct grid_lines machines; /* each one's settings against its baseline */
    struct grid_lines settings; /* under each one, the machines against the first */
    struct grid_cell *cells;
    struct side_runs *runs; /* one for each cell; a side_runs' number is its cell's index */
    size_t cell_count;
    size_t *owners;     /* the cell of each of the set's runs */
    bool shares_labels; /* hosts ran the same labels, so that these also have a meaning together */
};

/* Finds the names and the cells, from several hosts that ran the same labels, labels of the form
 * "MACHINE: SETTING", or labels whose hardware differs. NULL if the set is no grid. */
struct grid *grid_find(const struct result_set *set);
void grid_free(struct grid *grid);

static inline const struct grid_cell *grid_cell_of(const struct grid *grid,
                                                   const struct side_runs *runs)
{
    return &grid->cells[runs->number];
}

#endif
