/* A grid's part of the page: each machine against itself, the machines against each other, and
 * their systems side by side. A setting has one colour throughout. */
#include "harness/results/system_diff.h"
#include "sections.h"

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

static const struct side_runs *runs_at(const struct grid_line *line, size_t index)
{
    return index ? line->sides[index - 1].runs[OTHER_SIDE] : line->baseline;
}

/* One value, or one for each of the machine's settings where they differ. */
static void write_fact(struct kt_text *html, const struct grid *grid, const struct grid_line *line,
                       const struct system_facts *facts, const char *key)
{
    KT_SCOPED(kt_strings_free) struct kt_strings values = {0};
    bool differs = false;
    for (size_t i = 0; i <= line->side_count; i++) {
        const struct system_fact *fact = system_facts_find(&facts[runs_at(line, i)->number], key);
        wording_list(&values, fact ? kt_strings_join(&fact->values, " / ") : kt_copy("-"));
        differs |= strcmp(values.items[i], values.items[0]) != 0;
    }
    html_printf(html, "<td>%s", differs ? "" : values.items[0]);
    for (size_t i = 0; differs && i <= line->side_count; i++)
        html_printf(html, "<p><i class=\"%s\" title=\"%s\"></i>%s</p>",
                    chart_color(grid_cell_of(grid, runs_at(line, i))->setting).text,
                    wording_setting(grid, runs_at(line, i)), values.items[i]);
    kt_text_add(html, "</td>");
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
        for (size_t i = 0; i < side->differences.count; i++)
            if (system_facts_find(&facts[side->runs[OTHER_SIDE]->number],
                                  side->differences.items[i].key))
                add_row(keys, names, side->differences.items[i].key,
                        side->differences.items[i].key);
    }
    return main_count;
}

static void write_systems(struct kt_text *html, const struct grid *grid)
{
    KT_SCOPED_MEMORY struct system_facts *facts = kt_allocate(grid->cell_count, sizeof(*facts));
    KT_SCOPED(kt_strings_free) struct kt_strings keys = {0}, names = {0};
    for (size_t c = 0; c < grid->cell_count; c++)
        for (size_t r = 0; r < grid->runs[c].run_count; r++)
            system_facts_add_run(&facts[c], grid->runs[c].runs[r].run);
    size_t main_count = choose_rows(&keys, &names, grid, facts);
    if (keys.count) {
        html_printf(html, "<h2>The machines%s</h2>\n",
                    keys.count > main_count ? " and their mitigations" : "");
        chart_write_legend(html, &(struct chart_legend){.names = grid->settings.names});
        kt_text_add(html,
                    "<div class=\"wide\"><table class=\"data machines\">\n<thead><tr><th></th>");
        for (size_t m = 0; m < grid->machines.names.count; m++)
            html_printf(html, "<th>%s</th>", grid->machines.names.items[m]);
        kt_text_add(html, "</tr></thead>\n");
        for (size_t k = 0; k < keys.count; k++) {
            html_printf(html, "<tr><th scope=\"row\">%s</th>", names.items[k]);
            for (size_t m = 0; m < grid->machines.names.count; m++)
                write_fact(html, grid, &grid->machines.lines[m], facts, keys.items[k]);
            kt_text_add(html, "</tr>\n");
        }
        kt_text_add(html, "</table></div>\n");
    }
    for (size_t c = 0; c < grid->cell_count; c++)
        system_facts_free(&facts[c]);
}

void html_grid(struct html_page *page)
{
    const struct grid *grid = page->comparison->grid;
    kt_text_add(page->html, "<section id=\"machines\">\n");
    html_grid_lines(page, &grid->machines, "Each machine against itself");
    if (grid->settings.side_count)
        html_grid_lines(page, &grid->settings, "Machines against each other");
    write_systems(page->html, grid);
    kt_text_add(page->html, "</section>\n");
}
