#include "harness/compare/analysis.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATORS " -_:,/()"

enum grid_kind { BY_HOST, BY_LABEL, BY_HARDWARE, GRID_KINDS };

static const char *cpu_of(const struct result_run *run)
{
    return kt_json_string(kt_json_get(run->system, "cpu"), "model", "");
}

/* What tells the run's machine from others; NULL if the run does not say. */
static char *machine_key(const struct result_run *run, enum grid_kind kind)
{
    const char *colon = strstr(run->label, ": ");
    if (kind == BY_LABEL)
        return colon && colon > run->label && colon[2]
                   ? kt_copy_bytes(run->label, (size_t)(colon - run->label))
                   : NULL;
    if (*run->host_id)
        return kt_copy(run->host_id);
    if (kind == BY_HOST || !*cpu_of(run))
        return NULL;
    return kt_format("%s\n%s", cpu_of(run),
                     kt_json_string(kt_json_get(run->system, "described"), "Motherboard", ""));
}

/* False unless every run says what machine it is of. `firsts` gets a run of each machine. */
static bool find_cells(struct grid *grid, const struct result_set *set, enum grid_kind kind,
                       size_t *firsts)
{
    KT_SCOPED(name_index_free) struct name_index machines = {0};
    KT_SCOPED(name_index_free) struct name_index cells = {0};
    for (size_t r = 0; r < set->run_count; r++) {
        KT_SCOPED_MEMORY char *key = machine_key(&set->runs[r], kind);
        if (!key)
            return false;
        size_t count = grid->machines.names.count, machine = name_index_add(&machines, key, count);
        if (machine == count) {
            kt_strings_add(&grid->machines.names, key);
            firsts[machine] = r;
        }
        KT_SCOPED_MEMORY char *cell = kt_format("%zu %s", machine, set->runs[r].label);
        grid->owners[r] = name_index_add(&cells, cell, grid->cell_count);
        if (grid->owners[r] == grid->cell_count)
            *KT_APPEND(grid->cells, grid->cell_count) =
                (struct grid_cell){.machine = machine, .label = set->runs[r].label};
    }
    return true;
}

/* After their CPUs, with the host's id or a number where those are alike. */
static void name_machines(struct kt_strings *names, const struct result_set *set,
                          const size_t *firsts)
{
    KT_SCOPED(name_index_free) struct name_index index = {0};
    KT_SCOPED_MEMORY size_t *uses = kt_allocate(names->count, sizeof(*uses));
    for (size_t m = 0; m < names->count; m++)
        uses[name_index_add(&index, cpu_of(&set->runs[firsts[m]]), m)]++;
    for (size_t m = 0; m < names->count; m++) {
        const struct result_run *run = &set->runs[firsts[m]];
        const char *cpu = cpu_of(run);
        free(names->items[m]);
        if (!*cpu)
            names->items[m] = kt_format("host %.16s", run->host_id);
        else if (uses[name_index_find(&index, cpu)] == 1)
            names->items[m] = kt_copy(cpu);
        else
            names->items[m] = *run->host_id ? kt_format("%s (host %.8s)", cpu, run->host_id)
                                            : kt_format("%s (%zu)", cpu, m + 1);
    }
}

/* The bytes of the whole words that both begin with, or end with. */
static size_t shared_words(const char *left, const char *right, bool from_end)
{
    size_t lengths[] = {strlen(left), strlen(right)};
    for (size_t done = 0, shared = 0;; done++) {
        int a = done == lengths[0] ? 0 : left[from_end ? lengths[0] - 1 - done : done];
        int b = done == lengths[1] ? 0 : right[from_end ? lengths[1] - 1 - done : done];
        if (strchr(SEPARATORS, a) && strchr(SEPARATORS, b))
            shared = done;
        if (a != b || !a)
            return shared;
    }
}

/* The label without the words that all labels of its machine share: "off" of "Xeon - off". */
static char *own_words(const struct grid *grid, const struct grid_cell *cell)
{
    size_t length = strlen(cell->label), before = length, after = length;
    for (size_t c = 0; c < grid->cell_count; c++) {
        if (grid->cells[c].machine != cell->machine)
            continue;
        size_t start = shared_words(cell->label, grid->cells[c].label, false),
               end = shared_words(cell->label, grid->cells[c].label, true);
        before = start < before ? start : before;
        after = end < after ? end : after;
    }
    before += strspn(cell->label + before, SEPARATORS);
    size_t end = length - after;
    while (end > before && strchr(SEPARATORS, cell->label[end - 1]))
        end--;
    return end > before ? kt_copy_bytes(cell->label + before, end - before) : kt_copy("Default");
}

static void name_settings(struct grid *grid, enum grid_kind kind)
{
    KT_SCOPED(name_index_free) struct name_index index = {0};
    for (struct grid_cell *cell = grid->cells; cell < grid->cells + grid->cell_count; cell++) {
        KT_SCOPED_MEMORY char *name =
            kind == BY_HARDWARE
                ? own_words(grid, cell)
                : kt_copy(kind == BY_LABEL ? strstr(cell->label, ": ") + 2 : cell->label);
        cell->setting = name_index_add(&index, name, grid->settings.names.count);
        if (cell->setting == grid->settings.names.count)
            kt_strings_add(&grid->settings.names, name);
    }
}

static bool has_two_machines_with_two_cells(const struct grid *grid)
{
    size_t *counts = kt_allocate(grid->machines.names.count, sizeof(*counts)), machines = 0;
    for (size_t c = 0; c < grid->cell_count; c++)
        machines += ++counts[grid->cells[c].machine] == 2;
    free(counts);
    return machines >= 2;
}

static bool fill_grid(struct grid *grid, const struct result_set *set, enum grid_kind kind)
{
    KT_SCOPED_MEMORY size_t *firsts = kt_allocate(set->run_count, sizeof(*firsts));
    grid->owners = kt_allocate(set->run_count, sizeof(*grid->owners));
    grid->shares_labels = kind == BY_HOST;
    if (!find_cells(grid, set, kind, firsts) || !has_two_machines_with_two_cells(grid) ||
        (kind != BY_HOST && grid->cell_count > set->labels.count))
        return false;
    name_settings(grid, kind);
    if (kind != BY_LABEL)
        name_machines(&grid->machines.names, set, firsts);
    /* Only hardware proves a grid even where no two machines name a setting alike. */
    return kind == BY_HARDWARE || grid->settings.names.count < grid->cell_count;
}

struct grid *grid_find(const struct result_set *set)
{
    for (enum grid_kind kind = 0; kind < GRID_KINDS; kind++) {
        struct grid *grid = kt_allocate(1, sizeof(*grid));
        if (fill_grid(grid, set, kind))
            return grid;
        grid_free(grid);
    }
    return NULL;
}

static void free_lines(struct grid_lines *lines)
{
    kt_strings_free(&lines->names);
    free(lines->lines);
    analysis_free_sides(lines->sides, lines->side_count);
}

void grid_free(struct grid *grid)
{
    if (!grid)
        return;
    if (grid->runs)
        side_runs_free(grid->runs, grid->cell_count);
    free_lines(&grid->machines);
    free_lines(&grid->settings);
    free(grid->cells);
    free(grid->owners);
    free(grid);
}
