/* Compares the cells of a grid: along each machine, and along each setting. */
#include "harness/compare/analysis.h"

#include <string.h>

/* A cell in its line. The one of lowest rank is the line's baseline. */
struct member {
    size_t line, rank;
    const struct side_runs *runs;
};

static int by_line(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->runs > b->runs) - (a->runs < b->runs);
}

static void compare_lines(const struct comparison *comparison, struct grid_lines *lines,
                          struct member *members)
{
    size_t count = comparison->grid->cell_count;
    lines->lines = kt_allocate(lines->names.count, sizeof(*lines->lines));
    lines->sides = kt_allocate(count, sizeof(*lines->sides));
    qsort(members, count, sizeof(*members), by_line);
    for (size_t i = 0; i < count; i++) {
        struct grid_line *line = &lines->lines[members[i].line];
        struct comparison_side *side = &lines->sides[lines->side_count];
        if (!line->baseline) {
            *line = (struct grid_line){.baseline = members[i].runs, .sides = side};
            continue;
        }
        *side = (struct comparison_side){.runs = {line->baseline, members[i].runs}};
        lines->side_count++;
        line->side_count++;
    }
    analysis_run(comparison, lines->sides, lines->side_count);
}

void grid_compare(struct comparison *comparison, const bool *chosen)
{
    struct grid *grid = comparison->grid;
    KT_SCOPED_MEMORY struct member *members = kt_allocate(grid->cell_count, sizeof(*members));
    size_t baseline = 0;
    grid->runs = side_runs_gather(comparison->set, grid->owners, grid->cell_count, chosen);
    for (size_t c = 0; c < grid->cell_count; c++) {
        struct grid_cell *cell = &grid->cells[c];
        grid->runs[c].label = cell->label;
        cell->as_machine = grid->runs[c];
        cell->as_machine.label = grid->machines.names.items[cell->machine];
        if (strcmp(cell->label, comparison->baseline) == 0)
            baseline = cell->setting;
        members[c] = (struct member){
            .line = cell->setting, .rank = cell->machine, .runs = &cell->as_machine};
    }
    compare_lines(comparison, &grid->settings, members);
    for (size_t c = 0; c < grid->cell_count; c++) {
        const struct grid_cell *cell = &grid->cells[c];
        members[c] = (struct member){.line = cell->machine,
                                     .rank = cell->setting == baseline ? 0 : cell->setting + 1,
                                     .runs = &grid->runs[c]};
    }
    compare_lines(comparison, &grid->machines, members);
    if (grid->shares_labels)
        return;
    comparison->leading = grid->machines.sides;
    comparison->leading_count = grid->machines.side_count;
    for (size_t m = 0; m < grid->machines.names.count; m++)
        if (!grid->machines.lines[m].side_count)
            COMPARISON_WARN(&comparison->warnings, WARNING_SINGLE_SETTING,
                            .label = grid->machines.names.items[m], .blinds_gate = true);
}
