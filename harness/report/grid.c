/* Each machine against itself: its sentence, and its part of the text and Markdown reports. */
#include "harness/report/sections.h"

#include <math.h>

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

const char *wording_in_line(const struct grid *grid, const struct grid_lines *lines,
                            const struct side_runs *runs)
{
    return lines == &grid->machines ? wording_setting(grid, runs) : wording_machine(grid, runs);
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
    KT_SCOPED_MEMORY size_t *order = wording_rank(&sides->common.effect.ratio.speedup,
                                                  grid->machines.side_count, sizeof(*sides));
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
    for (size_t i = 0, done = 0; known <= MOST_FIGURES_QUOTED && done < known; i++) {
        const char *joint = done + 1 < known ? ", " : " and ";
        if (!sides[i].common.test_count)
            continue;
        add_figure(&text, grid, &sides[i], done ? joint : " by ");
        done++;
    }
    kt_text_add(&text, ".");
    return kt_text_take(&text);
}

static void add_lines(struct page *page, const struct grid *grid, const struct grid_lines *lines)
{
    bool by_machine = lines == &grid->machines;
    bool uniform = by_machine && wording_is_uniform(grid, BASELINE_SIDE);
    page_columns(page, by_machine ? "Machine|Setting" : "Setting|Machine");
    page_columns(page, uniform ? MEAN_COLUMNS : "Against|" MEAN_COLUMNS);
    for (size_t l = 0; l < lines->names.count; l++)
        for (size_t i = 0; i < lines->lines[l].side_count; i++) {
            const struct comparison_side *side = &lines->lines[l].sides[i];
            page_cells(page, lines->names.items[l],
                       wording_in_line(grid, lines, side->runs[OTHER_SIDE]), NULL);
            if (!uniform)
                page_cell(page, KT_PLAIN, wording_in_line(grid, lines, side->runs[BASELINE_SIDE]));
            section_mean_cells(page, &side->common);
        }
    page_end_table(page);
    page_sentence(page, KT_PLAIN, sentence_ranking(lines->sides, lines->side_count));
}

static void add_machine_column(struct page *page, const struct grid *grid,
                               const struct side_runs *runs)
{
    KT_SCOPED(kt_text_free) struct kt_text heading = {0};
    kt_text_add(&heading, wording_machine(grid, runs));
    if (!wording_is_uniform(grid, OTHER_SIDE))
        kt_text_printf(&heading, ": %s", wording_setting(grid, runs));
    page_column(page, kt_display_width(heading.data) <= WIDEST_UNWRAPPED, heading.data);
}

static void add_change(struct page *page, const struct comparison_test *test)
{
    struct kt_short_text change = wording_change(test ? test->effect.ratio.speedup : NAN);
    enum stats_verdict verdict = test ? test->effect.verdict : STATS_UNKNOWN;
    if (verdict == STATS_FASTER || verdict == STATS_SLOWER)
        page_cell(page, verdict == STATS_FASTER ? KT_GREEN : KT_RED,
                  wording_short("*%s", change.text).text);
    else
        page_cell(page, KT_PLAIN, change.text);
}

/* A row for each test that any of these few sides has, and a column for each side. */
static void add_tests(struct page *page, const struct comparison_side *sides, size_t count)
{
    struct row {
        const struct comparison_test *any, *cells[MACHINES_IN_A_TABLE];
    } *rows = NULL;
    KT_SCOPED(name_index_free) struct name_index index = {0};
    size_t row_count = 0;
    page_columns(page, "Test");
    for (size_t s = 0; s < count; s++) {
        add_machine_column(page, page->comparison->grid, sides[s].runs[OTHER_SIDE]);
        for (size_t t = 0; t < sides[s].test_count; t++) {
            const struct comparison_test *test = &sides[s].tests[t];
            KT_SCOPED_MEMORY char *key =
                kt_format("%zu %s", test->runs[OTHER_SIDE]->position, test->metric->name);
            size_t place = name_index_add(&index, key, row_count);
            if (place >= row_count)
                KT_APPEND(rows, row_count)->any = test;
            rows[place].cells[s] = test;
        }
    }
    for (size_t r = 0; r < row_count; r++) {
        section_test_cell(page, rows[r].any->test->id, rows[r].any->metric->name);
        for (size_t s = 0; s < count; s++)
            add_change(page, rows[r].cells[s]);
    }
    page_end_table(page);
    free(rows);
}

void section_machines(struct page *page)
{
    const struct grid *grid = page->comparison->grid;
    const struct grid_lines *machines = &grid->machines;
    add_lines(page, grid, machines);
    if (!grid->shares_labels || machines->side_count <= MOST_HOSTS_BY_TEST) {
        bool tested = false;
        page_heading(page, "Each test's change in speed");
        for (size_t first = 0; first < machines->side_count; first += MACHINES_IN_A_TABLE) {
            size_t rest = machines->side_count - first;
            add_tests(page, machines->sides + first,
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
