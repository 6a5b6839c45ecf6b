/* What was measured on: the differences between systems, the baseline's system, and the runs. */
#include "harness/results/system_diff.h"
#include "sections.h"

#include <string.h>

static void list_differences(struct kt_text *html, const struct comparison_side *side, bool folded)
{
    html_printf(html,
                "<table class=\"data facts\">\n<thead><tr><th>Setting</th><th>%s</th><th>%s</th>"
                "</tr></thead>\n",
                side->baseline, side->label);
    for (size_t i = 0; i < side->differences.count; i++) {
        const struct system_difference *difference = &side->differences.items[i];

        if (difference->meaning->folded != folded)
            continue;
        html_printf(html, "<tr><th scope=\"row\">%s", difference->key);
        if (difference->meaning->confounder)
            kt_text_add(html, " <small class=\"warning\">confounder</small>");
        html_printf(html, "</th><td>%s</td><td>%s</td></tr>\n", difference->before,
                    difference->after);
    }
    kt_text_add(html, "</table>\n");
}

void html_differences(struct kt_text *html, const struct comparison_side *side)
{
    kt_text_add(html, "<h3>What differs between the systems</h3>\n");
    if (!side->differences.count)
        kt_text_add(html, "<p class=\"key\">Nothing that the files record.</p>\n");
    if (side->differences.count > side->folded_count)
        list_differences(html, side, false);
    if (side->folded_count) {
        html_printf(html, "<details class=\"fold\"><summary>" FOLDED_WORDS "</summary>\n",
                    side->folded_count);
        list_differences(html, side, true);
        kt_text_add(html, "</details>\n");
    }
}

static void write_facts(struct kt_text *html, const struct comparison *comparison)
{
    const struct result_set *set = comparison->set;
    KT_SCOPED(system_facts_free) struct system_facts facts = {0};

    for (size_t r = 0; r < set->run_count; r++)
        if (strcmp(set->runs[r].label, comparison->baseline) == 0)
            system_facts_add_run(&facts, &set->runs[r]);
    if (facts.count) {
        html_printf(html,
                    "<details class=\"fold\"%s><summary>The system and build of %s</summary>\n"
                    "<table class=\"data facts\">\n",
                    comparison->side_count ? "" : " open", comparison->baseline);
        for (size_t i = 0; i < facts.count; i++) {
            KT_SCOPED_MEMORY char *values = kt_strings_join(&facts.items[i].values, " | ");

            html_printf(html, "<tr><th scope=\"row\">%s</th><td>%s</td></tr>\n", facts.items[i].key,
                        values);
        }
        kt_text_add(html, "</table></details>\n");
    }
}

/* A page is for passing on, so it names a file without the directories above it. */
static void write_run(struct kt_text *html, const struct result_run *run)
{
    const char *slash = strrchr(run->path, '/');
    size_t scored = 0;

    for (size_t t = 0; t < run->test_count; t++)
        if (run->tests[t].status == RESULT_OK)
            scored++;
    html_printf(html,
                "<tr><th scope=\"row\">%s</th><td>%s</td><td>%s</td><td>%zu of %zu%s</td></tr>\n",
                run->label, slash ? slash + 1 : run->path, *run->started ? run->started : "-",
                scored, run->test_count, run->complete ? "" : ", unfinished");
}

void html_systems(struct kt_text *html, const struct comparison *comparison)
{
    const struct result_set *set = comparison->set;

    kt_text_add(html, "<section id=\"systems\">\n<h2>System and runs</h2>\n");
    write_facts(html, comparison);
    html_printf(html,
                "<details class=\"fold\"%s><summary>%s</summary>\n<table class=\"data\">\n"
                "<thead><tr><th>Label</th><th>File</th><th>Started</th><th>Tests scored</th></tr>"
                "</thead>\n",
                set->run_count <= 8 ? " open" : "", wording_count(set->run_count, "run").text);
    for (size_t r = 0; r < set->run_count; r++)
        write_run(html, &set->runs[r]);
    kt_text_add(html, "</table></details>\n</section>\n");
}
