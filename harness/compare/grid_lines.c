/* Compares the cells of a grid: along each machine, and along each setting. */
#include "harness/compare/analysis.h"

#include <stdlib.h>
#include <string.h>

struct walk {
    struct grid *grid;
    struct grid_lines *lines;
    size_t first; /* the setting, or the machine, that is a line's baseline if the line has it */
};

static size_t line_of(const struct walk *walk, size_t cell)
{
    return walk->lines == &walk->grid->machines ? walk->grid->cells[cell].machine
                                                : walk->grid->cells[cell].setting;
}

/* Its place in the line. */
static size_t rank_of(const struct walk *walk, size_t cell)
{
    size_t other = walk->lines == &walk->grid->machines ? walk->grid->cells[cell].setting
                                                        : walk->grid->cells[cell].machine;
    return other == walk->first ? 0 : other + 1;
}

static int by_line(const void *left, const void *right, void *walk)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (line_of(walk, a) != line_of(walk, b))
        return line_of(walk, a) < line_of(walk, b) ? -1 : 1;
    if (rank_of(walk, a) != rank_of(walk, b))
        return rank_of(walk, a) < rank_of(walk, b) ? -1 : 1;
    return (a > b) - (a < b);
}

static void compare_lines(struct walk walk, const struct comparison_settings *settings,
                          struct stats_drift drift)
{
    struct grid *grid = walk.grid;
    struct grid_lines *lines = walk.lines;
    size_t *order = kt_allocate(grid->cell_count, sizeof(*order));
    struct analysis *analyses = kt_allocate(grid->cell_count, sizeof(*analyses));
    lines->lines = kt_allocate(lines->names.count, sizeof(*lines->lines));
    lines->sides = kt_allocate(grid->cell_count, sizeof(*lines->sides));
    for (size_t c = 0; c < grid->cell_count; c++)
        order[c] = c;
    qsort_r(order, grid->cell_count, sizeof(*order), by_line, &walk);
    for (size_t i = 0; i < grid->cell_count; i++) {
        struct grid_line *line = &lines->lines[line_of(&walk, order[i])];
        struct comparison_side *side = &lines->sides[lines->side_count];
        const struct side_runs *runs =
            lines == &grid->machines ? &grid->runs[order[i]] : &grid->cells[order[i]].as_machine;
        if (!line->baseline) {
            *line = (struct grid_line){.baseline = runs, .sides = side};
            continue;
        }
        *side = (struct comparison_side){.runs = {line->baseline, runs}};
        analyses[lines->side_count++] = analysis_run(side, settings, drift);
        line->side_count++;
    }
    verdicts_give(analyses, lines->side_count);
    for (size_t i = 0; i < lines->side_count; i++)
        analysis_free(&analyses[i]);
    free(analyses);
    free(order);
}

void grid_compare(struct comparison *comparison, const bool *chosen,
                  const struct comparison_settings *settings, struct stats_drift drift)
{
    struct grid *grid = comparison->grid;
    size_t baseline = 0;
    grid->runs = side_runs_gather(comparison->set, grid->owners, grid->cell_count, chosen);
    for (size_t c = 0; c < grid->cell_count; c++) {
        struct grid_cell *cell = &grid->cells[c];
        grid->runs[c].label = cell->label;
        cell->as_machine = grid->runs[c];
        cell->as_machine.label = grid->machines.names.items[cell->machine];
        if (strcmp(cell->label, comparison->baseline) == 0)
            baseline = cell->setting;
    }
    compare_lines((struct walk){.grid = grid, .lines = &grid->machines, .first = baseline},
                  settings, drift);
    compare_lines((struct walk){.grid = grid, .lines = &grid->settings}, settings, drift);
    if (grid->shares_labels)
        return;
    comparison->leading = grid->machines.sides;
    comparison->leading_count = grid->machines.side_count;
    for (size_t m = 0; m < grid->machines.names.count; m++)
        if (!grid->machines.lines[m].side_count)
            COMPARISON_WARN(&comparison->warnings, WARNING_SINGLE_SETTING,
                            .label = grid->machines.names.items[m], .blinds_gate = true);
}
