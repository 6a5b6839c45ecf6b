/* The Phoronix Test Suite's composite.xml. A label's entry holds the samples of all its runs. */
#include "harness/report/export.h"
#include "harness/report/html/markup.h"
#include "harness/results/fields.h"

#include <ctype.h>
#include <ktoll/version.h>
#include <math.h>
#include <string.h>
#include <time.h>

#define HARDWARE_PARTS "Motherboard|Chipset|Memory|Disk|Graphics|Audio|Monitor|Network"

/* One Result: a metric of a test at one kind of work. */
struct chart {
    const struct result_test *test;
    const struct result_metric *metric; /* NULL where no run scored */
    char *work;
    struct bar {
        size_t label;
        const struct result_metric *metric; /* NULL for a failure */
        const char *reason;
    } * bars;
    size_t bar_count;
};

struct charts {
    struct chart *items;
    size_t count;
    struct name_index by_key, first_by_test;
};

/* NULL is empty. */
static void element(FILE *stream, int depth, const char *name, const char *text)
{
    KT_SCOPED(kt_text_free) struct kt_text escaped = {0};

    markup_escape(&escaped, text ? text : "", "&<>");
    fprintf(stream, "%*s<%s>%s</%s>\n", 2 * depth, "", name, escaped.data ? escaped.data : "",
            name);
}

static void json_element(FILE *stream, int depth, const struct kt_json *object)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};

    kt_json_write(&text, object, KT_JSON_ONE_LINE);
    if (object->count)
        element(stream, depth, "JSON", text.data);
}

static void add_part(struct kt_text *parts, const char *separator, const char *key,
                     const char *value)
{
    if (*value)
        kt_text_printf(parts, "%s%s: %s", parts->length ? separator : "", key, value);
}

static void put_detail(struct kt_json *details, const char *key, const char *value)
{
    if (value && *value)
        kt_json_put_string(details, key, value);
}

static const char *fact(const struct result_run *run, const char *group, const char *key)
{
    return kt_json_string(kt_json_get(run->system, group), key, "");
}

static struct kt_json *details_of(const struct result_run *run)
{
    struct kt_json *details = kt_json_new(KT_JSON_OBJECT);
    KT_SCOPED(kt_text_free) struct kt_text flags = {0}, security = {0}, pages = {0};

    KT_JSON_EACH (flag, kt_json_get(kt_json_get(run->system, "kernel"), "boot_flags"))
        kt_text_printf(&flags, "%s%s", flags.length ? " " : "", kt_json_string(flag, NULL, ""));
    KT_JSON_EACH (state, kt_json_get(run->system, "vulnerabilities"))
        add_part(&security, " + ", state->key ? state->key : "", kt_json_string(state, NULL, ""));
    add_part(&pages, "", "Transparent Huge Pages", fact(run, "memory", "huge_pages"));
    put_detail(details, "cpu-scaling-governor", fact(run, "cpu", "governor"));
    put_detail(details, "cpu-microcode", fact(run, "cpu", "microcode"));
    put_detail(details, "kernel-parameters", flags.data);
    put_detail(details, "kernel-extra-details", pages.data);
    put_detail(details, "security", security.data);
    return details;
}

static void print_system(FILE *stream, const struct result_run *run)
{
    const struct kt_json *cpu = kt_json_get(run->system, "cpu");
    double memory_bytes = kt_json_number(kt_json_get(run->system, "memory"), "total_bytes", 0);
    const char *architecture = kt_json_string(run->system, "architecture", "");
    KT_SCOPED(kt_text_free) struct kt_text hardware = {0}, software = {0}, notes = {0};
    KT_SCOPED_JSON struct kt_json *details = details_of(run);
    char started[32] = "";
    time_t seconds = isnan(result_start_seconds(run)) ? 0 : (time_t)result_start_seconds(run);

    add_part(&hardware, ", ", "Processor", fact(run, "cpu", "model"));
    if (hardware.length && kt_json_number(cpu, "cores", 0) > 0)
        kt_text_printf(&hardware, " (%g Cores / %g Threads)", kt_json_number(cpu, "cores", 0),
                       kt_json_number(cpu, "online", 0));
    if (hardware.length && memory_bytes > 0)
        kt_text_printf(&hardware, ", Memory: %.0fGB", ceil(memory_bytes / 0x1p30));
    add_part(&software, ", ", "OS", kt_json_string(run->system, "distribution", ""));
    add_part(&software, ", ", "Kernel", fact(run, "kernel", "release"));
    if (*fact(run, "kernel", "release") && *architecture)
        kt_text_printf(&software, " (%s)", architecture);
    add_part(&software, ", ", "Compiler", kt_json_string(run->build, "compiler", ""));
    add_part(&software, ", ", "File-System", fact(run, "scratch", "file_system"));
    add_part(&software, ", ", "System Layer", run->emulated ? "software emulation" : "");
    KT_JSON_EACH (part, kt_json_get(run->system, "described")) {
        const char *value = kt_json_string(part, NULL, "");

        if (part->key && islower((unsigned char)*part->key))
            put_detail(details, part->key, value);
        else if (part->key)
            add_part(fields_find_choice(part->key, HARDWARE_PARTS) < 0 ? &software : &hardware,
                     ", ", part->key, value);
    }
    for (size_t i = 0; i < run->changes.count; i++)
        kt_text_printf(&notes, "Change: %s. ", run->changes.items[i]);
    for (size_t i = 0; i < run->warnings.count; i++)
        kt_text_printf(&notes, "%s ", run->warnings.items[i].text);
    if (seconds)
        strftime(started, sizeof started, "%F %T", gmtime(&seconds));
    fputs("  <System>\n", stream);
    element(stream, 2, "Identifier", run->label);
    element(stream, 2, "Hardware", hardware.data);
    element(stream, 2, "Software", software.data);
    element(stream, 2, "User", "");
    element(stream, 2, "TimeStamp", started);
    element(stream, 2, "TestClientVersion", "");
    element(stream, 2, "Notes", notes.data);
    json_element(stream, 2, details);
    fputs("  </System>\n", stream);
}

/* A failure, which has no metric, joins the test's first chart. */
static void add_bar(struct charts *charts, const struct result_test *test, const char *work,
                    struct bar bar)
{
    size_t position = name_index_add(&charts->first_by_test, test->id, charts->count);

    if (bar.metric) {
        KT_SCOPED_MEMORY char *key =
            kt_format("%s\r%s\r%s\r%s", test->id, work, bar.metric->name, bar.metric->unit);
        position = name_index_add(&charts->by_key, key, charts->count);
    }
    if (position == charts->count)
        *KT_APPEND(charts->items, charts->count) =
            (struct chart){.test = test, .metric = bar.metric, .work = kt_copy(work)};
    *KT_APPEND(charts->items[position].bars, charts->items[position].bar_count) = bar;
}

/* As in a comparison, ktoll's own further metrics count only on request. */
static void add_scores(struct charts *charts, const struct result_test *test, size_t label,
                       const struct comparison_settings *settings, const struct kt_strings *varied)
{
    KT_SCOPED_MEMORY char *work = result_describe_work(test, varied);

    for (size_t m = 0; m < test->metric_count; m++) {
        const struct result_metric *metric = &test->metrics[m];

        if (settings->metric
                ? strcmp(metric->name, settings->metric) == 0
                : m == 0 || !test->round_count || settings->weights == COMPARISON_BY_METRIC)
            add_bar(charts, test, work, (struct bar){.label = label, .metric = metric});
    }
}

/* Failures come second, to join a chart that has the test's unit. */
static void gather(struct charts *charts, const struct result_set *set,
                   const struct comparison_settings *settings)
{
    KT_SCOPED(kt_strings_free) struct kt_strings varied = export_varied(set, settings);

    for (int failures = 0; failures < 2; failures++)
        for (size_t r = 0; r < set->run_count; r++)
            for (size_t t = 0; t < set->runs[r].test_count; t++) {
                const struct result_test *test = &set->runs[r].tests[t];
                size_t label = name_index_find(&set->label_index, set->runs[r].label);

                if ((test->status != RESULT_OK) != failures ||
                    !comparison_includes(settings, test->id))
                    continue;
                if (failures)
                    add_bar(charts, test, "", (struct bar){.label = label, .reason = test->reason});
                else
                    add_scores(charts, test, label, settings, &varied);
            }
}

/* Prints the bars of one label, from this one on, and returns the next. */
static const struct bar *print_entry(FILE *stream, const char *label, const struct bar *bar,
                                     const struct bar *end)
{
    KT_SCOPED_JSON struct kt_json *details = kt_json_new(KT_JSON_OBJECT);
    KT_SCOPED(kt_text_free) struct kt_text raw = {0}, mean = {0};
    double sum = 0, count = 0;

    for (size_t own = bar->label; bar < end && bar->label == own; bar++) {
        put_detail(details, "error", bar->reason);
        for (size_t i = 0; bar->metric && i < bar->metric->sample_count; i++)
            if (!isnan(bar->metric->samples[i])) {
                kt_text_printf(&raw, "%s%.12g", raw.length ? ":" : "", bar->metric->samples[i]);
                sum += bar->metric->samples[i];
                count++;
            }
    }
    if (count > 0)
        kt_text_printf(&mean, "%.12g", sum / count);
    fputs("      <Entry>\n", stream);
    element(stream, 4, "Identifier", label);
    element(stream, 4, "Value", mean.data);
    element(stream, 4, "RawString", raw.data);
    json_element(stream, 4, details);
    fputs("      </Entry>\n", stream);
    return bar;
}

/* Takes an imported name, "TITLE VERSION: DESCRIPTION", apart again. */
static void print_names(FILE *stream, const struct chart *chart)
{
    const struct result_test *test = chart->test;
    const char *profile = test->revision ? NULL : kt_json_string(test->defining, "profile", NULL);
    KT_SCOPED_MEMORY char *title = kt_copy(test->id);
    size_t length = kt_starts_with(title, test->family) ? strlen(test->family) : 0;
    char *description = strstr(title + length, ": "), *version = NULL;
    KT_SCOPED(kt_text_free) struct kt_text identifier = {0};

    if (description)
        *description = '\0';
    if (length && title[length] == ' ') {
        title[length] = '\0';
        version = title + length + 1;
    }
    /* Results are told apart by their profile, not by their title. */
    kt_text_printf(&identifier, "%s%s", profile ? "" : "local/", profile ? profile : test->id);
    element(stream, 2, "Identifier", identifier.data);
    element(stream, 2, "Title", title);
    element(stream, 2, "AppVersion", version ? version : "");
    element(stream, 2, "Arguments",
            profile ? kt_json_string(test->defining, "arguments", "") : chart->work);
    element(stream, 2, "Description", description ? description + strlen(": ") : "");
}

static int by_label(const void *left_item, const void *right_item)
{
    const struct bar *left = left_item, *right = right_item;

    return (left->label > right->label) - (left->label < right->label);
}

static void print_chart(FILE *stream, const struct result_set *set, struct chart *chart)
{
    static const char *const proportions[] = {
        [KT_LOWER] = "LIB", [KT_HIGHER] = "HIB", [KT_NEITHER] = "ABSTRACT"};
    const struct result_metric *metric = chart->metric;
    const struct bar *end = chart->bars + chart->bar_count;
    KT_SCOPED(kt_text_free) struct kt_text scale = {0};

    kt_text_add(&scale, metric ? metric->unit : "");
    if (metric && metric != chart->test->metrics && strcmp(metric->name, metric->unit) != 0)
        kt_text_printf(&scale, "%s%s", scale.length ? ", " : "", metric->name);
    fputs("  <Result>\n", stream);
    print_names(stream, chart);
    element(stream, 2, "Scale", scale.data);
    element(stream, 2, "Proportion", metric ? proportions[metric->better] : "");
    element(stream, 2, "DisplayFormat", "BAR_GRAPH");
    if (*chart->test->summary)
        element(stream, 2, "Annotation", chart->test->summary);
    fputs("    <Data>\n", stream);
    qsort(chart->bars, chart->bar_count, sizeof *chart->bars, by_label);
    for (const struct bar *bar = chart->bars; bar < end;)
        bar = print_entry(stream, set->labels.items[bar->label], bar, end);
    fputs("    </Data>\n  </Result>\n", stream);
}

void report_phoronix(FILE *stream, const struct result_set *set,
                     const struct comparison_settings *settings)
{
    struct charts charts = {0};
    KT_SCOPED_MEMORY char *credits = kt_strings_join(&set->credits, "; ");
    KT_SCOPED_MEMORY char *warnings = kt_strings_join(&set->warnings, " ");

    fputs("<?xml version=\"1.0\"?>\n<PhoronixTestSuite>\n  <Generated>\n", stream);
    element(stream, 2, "Title", settings->title ? settings->title : *credits ? credits : "ktoll");
    element(stream, 2, "TestClient", "ktoll " KT_VERSION);
    element(stream, 2, "Description", credits);
    element(stream, 2, "Notes", warnings);
    fputs("  </Generated>\n", stream);
    for (size_t i = 0; i < set->labels.count; i++) {
        const struct result_run *run = set->runs;

        while (strcmp(run->label, set->labels.items[i]) != 0)
            run++;
        print_system(stream, run);
    }
    gather(&charts, set, settings);
    for (size_t i = 0; i < charts.count; i++) {
        print_chart(stream, set, &charts.items[i]);
        free(charts.items[i].bars);
        free(charts.items[i].work);
    }
    fputs("</PhoronixTestSuite>\n", stream);
    free(charts.items);
    name_index_free(&charts.by_key);
    name_index_free(&charts.first_by_test);
}
