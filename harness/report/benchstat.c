/* Go's benchmark data format (go.dev/design/14313-benchmark-format): a line for each round. The
 * label is the only configuration key, because benchstat starts a new table where another differs.
 */
#include "harness/report/export.h"

#include "harness/base/terminal.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

struct writer {
    FILE *stream;
    const struct comparison_settings *settings;
    struct kt_strings varied;
    char **first_work;       /* by a test's position in the set */
    struct name_index names; /* gives the position of the first test with that name */
    struct name_index units; /* gives the direction that was declared */
};

/* Fields end at any of Unicode's spaces. */
static char *as_field(const char *string)
{
    KT_SCOPED_MEMORY char *printable = kt_printable(string);
    struct kt_text field = {0};
    uint32_t c;

    for (size_t at = 0, size;
         (size = kt_utf8_decode(printable + at, strnlen(printable + at, 4), &c)); at += size) {
        bool is_space = c == ' ' || c == 0xa0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) ||
                        c == 0x202f || c == 0x205f || c == 0x3000;

        kt_text_add_utf8(&field, is_space ? '_' : c);
    }
    return kt_text_take(&field);
}

/* "ns/op" for a headline, and "p99-us" for another metric. A unit has one direction in a file. */
static char *declare_unit(struct writer *writer, const struct result_metric *metric, bool headline)
{
    bool is_plain = *metric->unit && (headline || strcmp(metric->name, metric->unit) == 0);
    KT_SCOPED_MEMORY char *name =
        is_plain ? kt_copy(metric->unit)
                 : kt_format("%s%s%s", metric->name, *metric->unit ? "-" : "", metric->unit);
    char *unit = as_field(name);
    size_t count = writer->units.count;

    while (name_index_add(&writer->units, unit, metric->better) != metric->better) {
        KT_SCOPED_MEMORY char *taken = unit;
        unit = kt_format("%s-%s", kt_better_name(metric->better), taken);
    }
    if (writer->units.count > count && metric->better != KT_NEITHER)
        fprintf(writer->stream, "Unit %s better=%s\n", unit, kt_better_name(metric->better));
    return unit;
}

/* Work other than the test's first gets a name of its own, so that the two are never compared. */
static char *name_test(struct writer *writer, const struct result_test *test, size_t position)
{
    KT_SCOPED_MEMORY char *work = result_describe_work(test, &writer->varied);
    KT_SCOPED(kt_text_free) struct kt_text name = {0};

    if (!writer->first_work[position])
        writer->first_work[position] = kt_copy(work);
    kt_text_printf(&name, "Benchmark%c%s", toupper((unsigned char)*test->id), test->id + 1);
    /* Ids that differ only in a space or in the first letter's case would be pooled. */
    KT_SCOPED_MEMORY char *field = as_field(name.data);
    if (name_index_add(&writer->names, field, position) != position)
        kt_text_printf(&name, "/test=%zu", position + 1);
    if (strcmp(work, writer->first_work[position]) != 0) {
        for (char *space = work; (space = strchr(space, ' '));)
            *space = '/';
        kt_text_printf(&name, "/%s", work);
    }
    return as_field(name.data);
}

static void print_test(struct writer *writer, const struct result_test *test, size_t position)
{
    const char *chosen = writer->settings->metric;
    char *name = name_test(writer, test, position), *units[RESULT_MAX_METRICS] = {0};
    size_t line_count = 0;

    for (size_t m = 0; m < test->metric_count; m++) {
        if (chosen && strcmp(chosen, test->metrics[m].name) != 0)
            continue;
        units[m] = declare_unit(writer, &test->metrics[m], m == 0);
        if (test->metrics[m].sample_count > line_count)
            line_count = test->metrics[m].sample_count;
    }
    for (size_t i = 0; i < line_count; i++) {
        double ops = i < test->round_count ? test->rounds[i].ops : NAN;
        KT_SCOPED(kt_text_free) struct kt_text values = {0};

        for (size_t m = 0; m < test->metric_count; m++)
            if (units[m] && i < test->metrics[m].sample_count &&
                !isnan(test->metrics[m].samples[i]))
                kt_text_printf(&values, "\t%.12g %s", test->metrics[m].samples[i], units[m]);
        if (values.length)
            fprintf(writer->stream, "%s\t%.0f%s\n", name, ops >= 1 && ops < 1e18 ? ops : 1,
                    values.data);
    }
    for (size_t m = 0; m < test->metric_count; m++)
        free(units[m]);
    free(name);
}

static void print_run(struct writer *writer, const struct result_set *set,
                      const struct result_run *run)
{
    kt_print_within(writer->stream, 0, "label: ", run->label);
    for (size_t i = 0; i < run->warnings.count; i++)
        kt_print_within(writer->stream, 0, "# ", run->warnings.items[i].text);
    for (size_t t = 0; t < run->test_count; t++) {
        const struct result_test *test = &run->tests[t];

        if (!comparison_includes(writer->settings, test->id))
            continue;
        if (test->status == RESULT_OK) {
            print_test(writer, test, name_index_find(&set->test_id_index, test->id));
        } else {
            KT_SCOPED_MEMORY char *line =
                kt_format("%s %s: %s", test->id, result_status_name(test->status), test->reason);
            kt_print_within(writer->stream, 0, "# ", line);
        }
    }
    fputc('\n', writer->stream);
}

void report_benchstat(FILE *stream, const struct result_set *set,
                      const struct comparison_settings *settings, const char *baseline)
{
    struct writer writer = {.stream = stream,
                            .settings = settings,
                            .varied = export_varied(set, settings),
                            .first_work = kt_allocate(set->test_ids.count + 1, sizeof(char *))};

    for (size_t i = 0; i < set->warnings.count; i++)
        kt_print_within(stream, 0, "# ", set->warnings.items[i]);
    /* benchstat's baseline is the first label that it reads. */
    for (int others = 0; others < 2; others++)
        for (size_t r = 0; r < set->run_count; r++)
            if ((strcmp(set->runs[r].label, baseline) != 0) == others)
                print_run(&writer, set, &set->runs[r]);
    for (size_t i = 0; i < set->test_ids.count; i++)
        free(writer.first_work[i]);
    free(writer.first_work);
    kt_strings_free(&writer.varied);
    name_index_free(&writer.names);
    name_index_free(&writer.units);
}
