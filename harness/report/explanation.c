#include "harness/report/explanation.h"

#include "harness/report/sections.h"
#include <math.h>
#include <string.h>

#define INTERRUPTS_OFF "plus time with interrupts off"
enum { MOST_FUNCTION_LINES = 12 };
/* A line needs a note from this part of the measured difference on. */
static const double notable_share = 0.1;

struct kt_short_text explanation_time(double ns)
{
    struct kt_short_text added = wording_added_time(ns);
    return wording_short("%s", added.text + (added.text[0] == '+'));
}

struct kt_short_text explanation_interval(struct stats_interval interval)
{
    if (isnan(interval.low))
        return wording_short("%s", "");
    return wording_short("%s to %s", wording_added_time(interval.low).text,
                         wording_added_time(interval.high).text);
}

/* The label of the one side whose kernel has the function, or NULL. */
static const char *only_in(const struct comparison_side *side, const struct explanation_row *row)
{
    return row->absent[BASELINE_SIDE] ? side->label
           : row->absent[OTHER_SIDE]  ? side->baseline
                                      : NULL;
}

static char *note_on(const struct comparison_side *side, const struct explanation_row *row)
{
    KT_SCOPED(kt_strings_free) struct kt_strings notes = {0};
    if (function_mitigation(row->name))
        kt_strings_add(&notes, function_mitigation(row->name));
    if (strcmp(row->name, "(generated code)") == 0)
        kt_strings_add(&notes, "a seccomp filter, BPF or thunks");
    if (function_enables_interrupts(row->name))
        kt_strings_add(&notes, INTERRUPTS_OFF);
    if (only_in(side, row))
        kt_strings_printf(&notes, "only in %s", only_in(side, row));
    return kt_strings_join(&notes, "; ");
}

static struct explanation_line *add_line(struct explanation_table *table, const char *name,
                                         struct explanation_row row, char *note)
{
    struct explanation_line *line = KT_APPEND(table->lines, table->line_count);
    *line = (struct explanation_line){
        .row = row, .difference_ns = explanation_difference(&row), .note = note};
    line->row.name = name;
    return line;
}

static struct explanation_line *add_difference(struct explanation_table *table, const char *name,
                                               double difference_ns, const char *note)
{
    struct explanation_row unknown = {.values = {NAN, NAN}, .interval = {.low = NAN, .high = NAN}};
    struct explanation_line *line = add_line(table, name, unknown, kt_copy(note));
    line->difference_ns = difference_ns;
    return line;
}

/* The largest changes either way, which lie at the two ends. Returns whether one needs the note
 * about interrupts. */
static bool add_functions(struct explanation_table *table, const struct comparison_side *side,
                          const struct explanation *explanation)
{
    const struct explanation_row *rows = explanation->functions;
    struct explanation_row more = {.interval = {.low = NAN, .high = NAN}};
    size_t first = 0, end = explanation->function_count;
    bool follows_interrupts_off = false;
    for (size_t shown = 0; shown < MOST_FUNCTION_LINES && first < end; shown++) {
        bool grew_more =
            explanation_difference(&rows[first]) >= -explanation_difference(&rows[end - 1]);
        first += grew_more;
        end -= !grew_more;
    }
    for (size_t i = 0; i < explanation->function_count; i++) {
        if (i < first || i >= end) {
            add_line(table, rows[i].name, rows[i], note_on(side, &rows[i]));
            follows_interrupts_off |= function_enables_interrupts(rows[i].name);
        } else {
            more.values[BASELINE_SIDE] += rows[i].values[BASELINE_SIDE];
            more.values[OTHER_SIDE] += rows[i].values[OTHER_SIDE];
        }
    }
    if (first < end) {
        table->more = kt_copy(wording_count(end - first, "more function").text);
        add_line(table, table->more, more, kt_copy("listed by --format json"));
    }
    return follows_interrupts_off;
}

static void add_counters(struct explanation_table *table, const struct explanation *explanation)
{
    static const char *const titles[RESULT_COUNTERS] = {"Cycles", "Instructions", "Branch misses"};
    for (size_t i = 0; i < RESULT_COUNTERS; i++) {
        const struct explanation_row *row = &explanation->counters[i];
        if (!isnan(explanation_difference(row)))
            kt_strings_printf(
                &table->below,
                "%s per operation: from %s to %s (95%% interval of the change: %s to %s).",
                titles[i], kt_number(row->values[BASELINE_SIDE]).text,
                kt_number(row->values[OTHER_SIDE]).text, kt_number(row->interval.low).text,
                kt_number(row->interval.high).text);
    }
}

struct explanation_table explanation_table(const struct comparison_side *side,
                                           const struct comparison_test *test)
{
    const struct explanation *explanation = test->explanation;
    const struct explanation_row *user = &explanation->user;
    struct explanation_table table = {0};
    bool user_matters =
        explanation->sampled && user->interval.low * user->interval.high > 0 &&
        !(fabs(explanation_difference(user)) < notable_share * fabs(test->added_ns));
    if (add_functions(&table, side, explanation) || user_matters)
        kt_strings_add(&table.below,
                       "Time with interrupts off lands on the code that follows it. That includes "
                       "entering and leaving the kernel, with page-table isolation and buffer "
                       "clearing, and switching tasks.");
    add_line(&table, explanation->function_count ? "Rest of the kernel" : "Kernel",
             explanation->rest, kt_copy(""));
    add_line(&table, "User time", *user, kt_copy(user_matters ? INTERRUPTS_OFF : ""));
    if (!isnan(test->added_ns)) {
        add_difference(&table, "Gap", explanation->gap_ns, "waiting, overlap and error");
        add_difference(&table, "Measured", test->added_ns, "")->is_total = true;
    }
    add_counters(&table, explanation);
    return table;
}

void explanation_table_free(struct explanation_table *table)
{
    for (size_t i = 0; i < table->line_count; i++)
        free(table->lines[i].note);
    free(table->lines);
    free(table->more);
    kt_strings_free(&table->below);
}

const char *explanation_absence(const struct comparison_side *side)
{
    bool explained = false;
    for (size_t i = 0; i < side->test_count; i++) {
        if (explanation_is_due(&side->tests[i]))
            return "";
        explained |= side->tests[i].explanation != NULL;
    }
    return explained
               ? "No test and no kernel function changed clearly, so there is nothing to explain."
               : "";
}

static void write_table(struct page *page, const struct comparison_side *side,
                        const struct comparison_test *test)
{
    struct explanation_table table = explanation_table(side, test);
    page_paragraph(page, KT_BOLD, "%s, CPU time per operation:", test->test->id);
    page_columns(page, "Where");
    page_column(page, true, side->baseline);
    page_column(page, true, side->label);
    page_columns(page, ">Change|>95% interval|Note");
    for (const struct explanation_line *line = table.lines; line < table.lines + table.line_count;
         line++) {
        enum kt_color color = line->is_total ? KT_BOLD : KT_PLAIN;
        page_cell(page, color, line->row.name);
        for (int i = 0; i < BOTH_SIDES; i++)
            page_cell(page, KT_PLAIN,
                      line->row.absent[i] ? "-" : explanation_time(line->row.values[i]).text);
        page_cell(page, color, wording_added_time(line->difference_ns).text);
        page_cells(page, explanation_interval(line->row.interval).text, line->note, NULL);
    }
    page_end_table(page);
    page_list(page, NULL, &table.below);
    explanation_table_free(&table);
}

void section_explanations(struct page *page, const struct comparison_side *side)
{
    for (size_t i = 0; i < side->test_count; i++)
        if (explanation_is_due(&side->tests[i]))
            write_table(page, side, &side->tests[i]);
    if (*explanation_absence(side))
        page_paragraph(page, KT_PLAIN, "%s", explanation_absence(side));
}

static void put_row(struct kt_json *object, const struct explanation_row *row, bool is_time)
{
    kt_json_put_number(object, is_time ? "baseline_ns" : "baseline_value",
                       row->values[BASELINE_SIDE]);
    kt_json_put_number(object, is_time ? "ns" : "value", row->values[OTHER_SIDE]);
    kt_json_put_number(object, "low", row->interval.low);
    kt_json_put_number(object, "high", row->interval.high);
}

void explanation_put_json(struct kt_json *object, const struct comparison_side *side,
                          const struct comparison_test *test)
{
    const struct explanation *explanation = test->explanation;
    if (!explanation)
        return;
    struct kt_json *record = kt_json_put_object(object, "explain");
    struct kt_json *functions = kt_json_put_array(record, "functions");
    for (size_t i = 0; i < explanation->function_count; i++) {
        const struct explanation_row *row = &explanation->functions[i];
        struct kt_json *entry = kt_json_put_object(functions, NULL);
        kt_json_put_string(entry, "name", row->name);
        put_row(entry, row, true);
        kt_json_put_string(entry, "mitigation", function_mitigation(row->name));
        kt_json_put_string(entry, "only_in", only_in(side, row));
        kt_json_put_boolean(entry, "after_interrupts_off", function_enables_interrupts(row->name));
    }
    put_row(kt_json_put_object(record, "rest"), &explanation->rest, true);
    put_row(kt_json_put_object(record, "user"), &explanation->user, true);
    kt_json_put_number(record, "gap_ns", explanation->gap_ns);
    struct kt_json *counters = kt_json_put_object(record, "counters");
    for (const struct explanation_row *row = explanation->counters;
         row < explanation->counters + RESULT_COUNTERS; row++)
        if (!isnan(explanation_difference(row)))
            put_row(kt_json_put_object(counters, row->name), row, false);
    kt_json_put_boolean(record, "sampled", explanation->sampled);
}
