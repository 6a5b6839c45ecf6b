/* Each machine against itself: its sentence, and its part of the text and Markdown reports. */
#include "harness/report/sections.h"
#include "harness/report/sentences.h"
#include "harness/report/wording.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FIGURES_QUOTED = 4,
    MACHINES_IN_A_TABLE = 4,
    WIDEST_UNWRAPPED = 16,
    MOST_HOSTS_BY_TEST = 12
};

const char *wording_machine(const struct grid *grid, const struct side_runs *runs)
{
    return grid->machines.names.items[grid_cell_of(grid, runs)->machine];
}

const char *wording_setting(const struct grid *grid, const struct side_runs *runs)
{
    return grid->settings.names.items[grid_cell_of(grid, runs)->setting];
}

bool wording_is_uniform(const struct grid *grid, int which)
{
    const struct comparison_side *sides = grid->machines.sides;
    for (size_t i = 1; i < grid->machines.side_count; i++)
        if (grid_cell_of(grid, sides[i].runs[which])->setting !=
            grid_cell_of(grid, sides->runs[which])->setting)
            return false;
    return true;
}

static void add_figure(struct kt_text *text, const struct grid *grid,
                       const struct comparison_side *side, const char *lead)
{
    const struct comparison_effect *effect = &side->common.effect;
    kt_text_printf(text, "%s%s%s on %s", lead, wording_change(effect->ratio.speedup).text,
                   effect->verdict == STATS_INCONCLUSIVE ? " (inconclusive)" : "",
                   wording_machine(grid, side->runs[OTHER_SIDE]));
    if (!wording_is_uniform(grid, OTHER_SIDE))
        kt_text_printf(text, " with %s", wording_setting(grid, side->runs[OTHER_SIDE]));
}

char *sentence_machines(const struct comparison *comparison)
{
    const struct grid *grid = comparison->grid;
    const struct comparison_side *sides = grid->machines.sides;
    size_t *order = wording_rank(&sides->common.effect.ratio.speedup, grid->machines.side_count,
                                 sizeof(*sides));
    size_t known = 0;
    struct kt_text text = {0};
    while (known < grid->machines.side_count && sides[order[known]].common.test_count)
        known++;
    kt_text_printf(&text, "Against %s, %s",
                   wording_is_uniform(grid, BASELINE_SIDE)
                       ? wording_setting(grid, sides->runs[BASELINE_SIDE])
                       : "each machine's own baseline",
                   comparison->emulated ? "and under emulation, " : "");
    if (!known)
        kt_text_add(&text, "no machine has a mean that can be compared");
    else if (wording_is_uniform(grid, OTHER_SIDE))
        kt_text_printf(&text, "%s changes speed", wording_setting(grid, sides->runs[OTHER_SIDE]));
    else
        kt_text_add(&text, "speed changes");
    if (known > MOST_FIGURES_QUOTED) {
        add_figure(&text, grid, &sides[order[known - 1]], " by between ");
        add_figure(&text, grid, &sides[order[0]], " and ");
    }
    for (size_t i = 0, done = 0; known <= MOST_FIGURES_QUOTED && done < known; i++)
        if (sides[i].common.test_count) {
            add_figure(&text, grid, &sides[i],
                       done == 0          ? " by "
                       : done + 1 < known ? ", "
                                          : " and ");
            done++;
        }
    kt_text_add(&text, ".");
    free(order);
    return kt_text_take(&text);
}

static void add_lines(struct page *page, const struct grid *grid, const struct grid_lines *lines)
{
    bool by_machine = lines == &grid->machines;
    bool uniform = by_machine && wording_is_uniform(grid, BASELINE_SIDE);
    page_begin_table(page, uniform ? "llrrrl" : "lllrrrl");
    page_headings(page, by_machine ? "Machine|Setting" : "Setting|Machine");
    page_headings(page, uniform ? "Tests|Speed|95% interval|Verdict"
                                : "Against|Tests|Speed|95% interval|Verdict");
    for (size_t l = 0; l < lines->names.count; l++)
        for (size_t i = 0; i < lines->lines[l].side_count; i++) {
            const struct comparison_side *side = &lines->lines[l].sides[i];
            page_cell(page, KT_PLAIN, "%s", lines->names.items[l]);
            for (int which = OTHER_SIDE; which >= (uniform ? OTHER_SIDE : BASELINE_SIDE); which--)
                page_cell(
                    page, KT_PLAIN, "%s",
                    (by_machine ? wording_setting : wording_machine)(grid, side->runs[which]));
            section_mean_cells(page, &side->common);
        }
    page_end_table(page);
}

/* A row for each test that any of these few sides has, and a column for each side. */
static void add_tests(struct page *page, const struct comparison *comparison,
                      const struct comparison_side *sides, size_t count)
{
    struct row {
        const struct comparison_test *any, *cells[MACHINES_IN_A_TABLE];
    } *rows = NULL;
    struct name_index index = {0};
    size_t row_count = 0;
    char alignment[MACHINES_IN_A_TABLE + 2] = "l", *headings[MACHINES_IN_A_TABLE];
    for (size_t s = 0; s < count; s++) {
        const char *machine = wording_machine(comparison->grid, sides[s].runs[OTHER_SIDE]);
        headings[s] = wording_is_uniform(comparison->grid, OTHER_SIDE)
                          ? kt_copy(machine)
                          : kt_format("%s: %s", machine,
                                      wording_setting(comparison->grid, sides[s].runs[OTHER_SIDE]));
        alignment[s + 1] = kt_display_width(headings[s]) <= WIDEST_UNWRAPPED ? 'r' : 'l';
        for (size_t t = 0; t < sides[s].test_count; t++) {
            const struct comparison_test *test = &sides[s].tests[t];
            char *key = kt_format("%zu %s", test->runs[OTHER_SIDE]->position, test->metric->name);
            size_t place = name_index_add(&index, key, row_count);
            if (place >= row_count)
                KT_APPEND(rows, row_count)->any = test;
            rows[place].cells[s] = test;
            free(key);
        }
    }
    page_begin_table(page, alignment);
    page_headings(page, "Test");
    for (size_t s = 0; s < count; s++) {
        page_cell(page, KT_BOLD, "%s", headings[s]);
        free(headings[s]);
    }
    for (size_t r = 0; r < row_count; r++) {
        section_test_cell(page, comparison, rows[r].any->test->id, rows[r].any->metric->name);
        for (size_t s = 0; s < count; s++) {
            const struct comparison_effect *effect =
                rows[r].cells[s] ? &rows[r].cells[s]->effect : NULL;
            bool faster = effect && effect->verdict == STATS_FASTER,
                 slower = effect && effect->verdict == STATS_SLOWER;
            page_cell(page,
                      faster   ? KT_GREEN
                      : slower ? KT_RED
                               : KT_PLAIN,
                      "%s%s", faster || slower ? "*" : "",
                      effect ? wording_change(effect->ratio.speedup).text : "-");
        }
    }
    page_end_table(page);
    free(rows);
    name_index_free(&index);
}

void section_machines(struct page *page, const struct comparison *comparison)
{
    const struct grid *grid = comparison->grid;
    const struct grid_lines *machines = &grid->machines;
    add_lines(page, grid, machines);
    page_sentence(page, KT_PLAIN, sentence_ranking(machines->sides, machines->side_count));
    if (!grid->shares_labels || machines->side_count <= MOST_HOSTS_BY_TEST) {
        bool tested = false;
        page_heading(page, "Each test's change in speed");
        for (size_t first = 0; first < machines->side_count; first += MACHINES_IN_A_TABLE) {
            size_t rest = machines->side_count - first;
            add_tests(page, comparison, machines->sides + first,
                      rest < MACHINES_IN_A_TABLE ? rest : MACHINES_IN_A_TABLE);
        }
        for (size_t i = 0; i < machines->side_count; i++)
            tested |=
                machines->sides[i].verdict_counts[STATS_UNKNOWN] < machines->sides[i].test_count;
        page_paragraph(
            page, KT_PLAIN,
            "%s--details shows each machine's scores, and what differs in its system.",
            tested ? "A star marks a change that is significant after correcting for their number. "
                   : "Without raw samples, nothing shows how sure a figure is. ");
    }
    if (grid->settings.side_count) {
        page_heading(page, "Machines against each other");
        add_lines(page, grid, &grid->settings);
    }
}
