/* A grid's part of the page: each machine against itself, the machines against each other, and
 * their systems side by side. A setting has one colour throughout. */
#include "harness/report/sentences.h"
#include "harness/report/wording.h"
#include "harness/results/system_diff.h"
#include "markup.h"
#include "sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rows that lead the table of systems. Mitigations and whatever a setting changed follow. */
static const struct {
    const char *key, *name;
} main_facts[] = {
    {"cpu.model", "CPU"},
    {"cpu.online", "Logical CPUs"},
    {"cpu.microcode", "Microcode"},
    {"cpu.governor", "Governor"},
    {"described.Motherboard", "Motherboard"},
    {"memory.total_bytes", "Memory"},
    {"described.Memory", "Memory"},
    {"described.Disk", "Disk"},
    {"virtualization", "Virtualization"},
    {"distribution", "Distribution"},
    {"kernel.release", "Kernel"},
    {"scratch.file_system", "File system"},
};

static void add_side(struct chart *chart, const struct html_axis *axis,
                     const struct comparison_side *side, const char *name)
{
    const struct comparison_effect *effect = &side->common.effect;
    struct comparison_ratio ratio = effect->ratio;
    const struct grid *grid = chart->page->comparison->grid;
    html_axis_grid(chart->marks, axis);
    if (!isnan(ratio.speedup)) {
        double zero = html_axis_place(axis, 1), end = html_axis_place(axis, ratio.speedup);
        html_printf(chart->marks,
                    "<rect class=\"bar\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"14%%\" height=\"72%%\" "
                    "rx=\"2\"/>",
                    fmin(zero, end), fabs(end - zero));
    }
    if (!isnan(ratio.low))
        html_printf(chart->marks,
                    "<line class=\"whisker\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                    html_axis_place(axis, ratio.low), html_axis_place(axis, ratio.high));
    chart_add(chart, (struct chart_row){
                         .class_name =
                             chart_color(grid_cell_of(grid, side->runs[OTHER_SIDE])->setting).text,
                         .name = name,
                         .note = wording_short("%zu %s%s", side->common.test_count,
                                               wording_counted(chart->page->comparison),
                                               wording_plural(side->common.test_count))
                                     .text,
                         .figures = {wording_change(ratio.speedup).text,
                                     wording_interval(ratio).text, wording_verdict(effect).text}});
}

static void write_lines(struct html_page *page, const struct grid_lines *lines, const char *title)
{
    const struct grid *grid = page->comparison->grid;
    const char *(*name_of)(const struct grid *, const struct side_runs *) =
        lines == &grid->machines ? wording_setting : wording_machine;
    struct html_axis axis = chart_new_axis(page, 0);
    bool has_intervals = false;
    for (size_t i = 0; i < lines->side_count; i++) {
        if (lines->sides[i].common.test_count)
            html_axis_widen(&axis, lines->sides[i].common.effect.ratio);
        has_intervals |= lines->sides[i].common.effect.verdict != STATS_UNKNOWN;
    }
    struct chart chart = {.page = page,
                          .title = title,
                          .subtitle = "Change in speed, by the geometric mean; right is faster",
                          .class_name = has_intervals ? "grid" : "grid bare",
                          .columns = {"figure", has_intervals ? "range" : NULL, "verdict"}};
    html_printf(page->stream, "<h2>%s</h2>\n", title);
    chart_begin(&chart);
    html_axis_scale(chart.marks, &axis);
    chart_add(&chart, (struct chart_row){.name = "",
                                         .figures = {"Speed", "95% interval", "Verdict"},
                                         .is_heading = true});
    for (size_t l = 0; l < lines->names.count; l++) {
        const struct grid_line *line = &lines->lines[l];
        char *heading =
            kt_format("%s, against %s", lines->names.items[l], name_of(grid, line->baseline));
        if (line->side_count)
            chart_add_line(&chart, "group", heading);
        for (size_t i = 0; i < line->side_count; i++)
            add_side(&chart, &axis, &line->sides[i],
                     name_of(grid, line->sides[i].runs[OTHER_SIDE]));
        free(heading);
    }
    chart_end(&chart);
    html_sentence(page->stream, "key", sentence_ranking(lines->sides, lines->side_count));
}

static const struct side_runs *runs_at(const struct grid_line *line, size_t index)
{
    return index ? line->sides[index - 1].runs[OTHER_SIDE] : line->baseline;
}

static char *value_of(const struct system_facts *facts, const char *key)
{
    const struct system_fact *fact = system_facts_find(facts, key);
    return fact ? kt_strings_join(&fact->values, " / ") : kt_copy("-");
}

/* One value, or one for each of the machine's settings where they differ. */
static void write_fact(FILE *page, const struct grid *grid, const struct grid_line *line,
                       const struct system_facts *facts, const char *key)
{
    struct kt_strings values = {0};
    bool differs = false;
    for (size_t i = 0; i <= line->side_count; i++) {
        char *value = value_of(&facts[runs_at(line, i)->number], key);
        kt_strings_add(&values, value);
        differs |= strcmp(value, values.items[0]) != 0;
        free(value);
    }
    html_printf(page, "<td>%s", differs ? "" : values.items[0]);
    for (size_t i = 0; differs && i <= line->side_count; i++)
        html_printf(page, "<p><i class=\"%s\" title=\"%s\"></i>%s</p>",
                    chart_color(grid_cell_of(grid, runs_at(line, i))->setting).text,
                    wording_setting(grid, runs_at(line, i)), values.items[i]);
    fputs("</td>", page);
    kt_strings_free(&values);
}

static void add_row(struct kt_strings *keys, struct kt_strings *names, const char *key,
                    const char *name)
{
    if (kt_strings_contain(keys, key) || keys->count >= 200)
        return;
    kt_strings_add(keys, key);
    kt_strings_add(names, name);
}

/* Returns how many of them are main facts. */
static size_t choose_rows(struct kt_strings *keys, struct kt_strings *names,
                          const struct grid *grid, const struct system_facts *facts)
{
    for (size_t k = 0; k < KT_LENGTH(main_facts); k++)
        for (size_t c = 0; c < grid->cell_count; c++)
            if (system_facts_find(&facts[c], main_facts[k].key))
                add_row(keys, names, main_facts[k].key, main_facts[k].name);
    size_t main_count = keys->count;
    for (size_t c = 0; c < grid->cell_count; c++)
        for (size_t i = 0; i < facts[c].count; i++) {
            const struct system_fact *fact = &facts[c].items[i];
            const char *dot = strchr(fact->key, '.');
            if (system_meaning(fact->key)->mitigation &&
                strcmp(fact->values.items[0], "Not affected") != 0)
                add_row(keys, names, fact->key, dot ? dot + 1 : fact->key);
        }
    for (size_t s = 0; s < grid->machines.side_count; s++) {
        const struct comparison_side *side = &grid->machines.sides[s];
        for (size_t i = 0; i < side->difference_count; i++)
            if (system_facts_find(&facts[side->runs[OTHER_SIDE]->number], side->differences[i].key))
                add_row(keys, names, side->differences[i].key, side->differences[i].key);
    }
    return main_count;
}

static void write_systems(FILE *page, const struct grid *grid)
{
    struct system_facts *facts = kt_allocate(grid->cell_count, sizeof(*facts));
    struct kt_strings keys = {0}, names = {0};
    for (size_t c = 0; c < grid->cell_count; c++)
        for (size_t r = 0; r < grid->runs[c].run_count; r++)
            system_facts_add_run(&facts[c], grid->runs[c].runs[r].run);
    size_t main_count = choose_rows(&keys, &names, grid, facts);
    if (keys.count) {
        html_printf(page, "<h2>The machines%s</h2>\n",
                    keys.count > main_count ? " and their mitigations" : "");
        chart_legend(page, &grid->settings.names);
        fputs("<div class=\"wide\"><table class=\"data machines\">\n<thead><tr><th></th>", page);
        for (size_t m = 0; m < grid->machines.names.count; m++)
            html_printf(page, "<th>%s</th>", grid->machines.names.items[m]);
        fputs("</tr></thead>\n", page);
        for (size_t k = 0; k < keys.count; k++) {
            html_printf(page, "<tr><th scope=\"row\">%s</th>", names.items[k]);
            for (size_t m = 0; m < grid->machines.names.count; m++)
                write_fact(page, grid, &grid->machines.lines[m], facts, keys.items[k]);
            fputs("</tr>\n", page);
        }
        fputs("</table></div>\n", page);
    }
    for (size_t c = 0; c < grid->cell_count; c++)
        system_facts_free(&facts[c]);
    free(facts);
    kt_strings_free(&keys);
    kt_strings_free(&names);
}

void html_grid(struct html_page *page)
{
    const struct grid *grid = page->comparison->grid;
    fputs("<section id=\"machines\">\n", page->stream);
    write_lines(page, &grid->machines, "Each machine against itself");
    if (grid->settings.side_count)
        write_lines(page, &grid->settings, "Machines against each other");
    write_systems(page->stream, grid);
    fputs("</section>\n", page->stream);
}
