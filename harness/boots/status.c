#include "status.h"
#include "harness/host/host.h"
#include "harness/stats/power.h"
#include "presets.h"

#include <ktoll/file.h>
#include <ktoll/terminal.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double boots_estimate_seconds(const struct boots_plan *plan)
{
    double process_seconds = 30;
    if (strcmp(plan->profile, "full") != 0)
        process_seconds = strcmp(plan->profile, "quick") == 0 ? 0.4 : 0.8;
    return process_seconds * (double)plan->tests.count * plan->rounds;
}

/* From the boots so far, once there are any. */
static double seconds_left(const struct boots_experiment *experiment)
{
    double total = 0, count = 0;
    for (size_t i = 0; i < experiment->plan.position_count; i++) {
        const struct boots_counted *counted = boots_counted_at(experiment, i);
        if (counted && !isnan(counted->seconds)) {
            total += counted->seconds;
            count++;
        }
    }
    double each = count > 0 ? total / count : boots_estimate_seconds(&experiment->plan);
    return each * (double)(experiment->plan.position_count - experiment->counted_count);
}

struct tally {
    size_t boots, failed_tests;
};

static struct tally tally_of(const struct boots_experiment *experiment, size_t variant)
{
    struct tally tally = {0};
    for (size_t i = 0; i < experiment->plan.position_count; i++) {
        const struct boots_counted *counted = boots_counted_at(experiment, i);
        if (counted && experiment->plan.order[i] == variant) {
            tally.boots++;
            tally.failed_tests += counted->failed_tests;
        }
    }
    return tally;
}

static bool is_emulated(const struct boots_experiment *experiment)
{
    bool emulated = strcmp(kt_json_string(experiment->plan.guest, "accel", ""), "tcg") == 0;
    for (size_t i = 0; i < experiment->counted_length; i++)
        emulated |= kt_json_boolean(experiment->counted[i].system, "emulated", false);
    return emulated;
}

static void find_failure_logs(const struct boots_plan *plan, struct kt_strings *logs)
{
    char *directory = kt_format("%s/logs", plan->directory);
    struct kt_strings names = {0};
    struct kt_error ignored;
    kt_list_directory(directory, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        if (strstr(names.items[i], ".failed-"))
            kt_strings_printf(logs, "logs/%s", names.items[i]);
    kt_strings_free(&names);
    free(directory);
}

static void put_variant(struct kt_json *entry, const struct boots_variant *variant)
{
    char *flags = kt_strings_join(&variant->flags, " ");
    kt_json_put_string(entry, "label", variant->label);
    kt_json_put_string(entry, "flags", flags);
    kt_json_put_string(entry, "kernel", variant->kernel);
    free(flags);
}

struct kt_json *boots_status_document(const struct boots_experiment *experiment)
{
    const struct boots_plan *plan = &experiment->plan;
    size_t due = boots_open_position(experiment, NULL);
    struct kt_json *status = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(status, "format", BOOTS_FORMAT);
    kt_json_put_number(status, "planned", (double)plan->position_count);
    kt_json_put_number(status, "counted", (double)experiment->counted_count);
    kt_json_put_boolean(status, "complete", due == BOOTS_NONE);
    kt_json_put_boolean(status, "emulated", is_emulated(experiment));
    kt_json_put_boolean(status, "exploratory", plan->exploratory);
    kt_json_put_number(status, "seconds_left", round(seconds_left(experiment)));
    struct kt_json *variants = kt_json_put_array(status, "variants");
    for (size_t i = 0; i < plan->variant_count; i++) {
        struct kt_json *entry = kt_json_put_object(variants, NULL);
        struct tally tally = tally_of(experiment, i);
        put_variant(entry, &plan->variants[i]);
        kt_json_put_number(entry, "counted", (double)tally.boots);
        kt_json_put_number(entry, "failed_tests", (double)tally.failed_tests);
    }
    if (due == BOOTS_NONE) {
        kt_json_put_null(status, "next");
    } else {
        struct kt_json *next = kt_json_put_object(status, "next");
        kt_json_put_number(next, "position", (double)due + 1);
        put_variant(next, boots_variant_at(plan, due));
    }
    struct kt_strings logs = {0};
    find_failure_logs(plan, &logs);
    kt_json_put_strings(status, "failure_logs", &logs);
    kt_strings_free(&logs);
    return status;
}

void boots_print_variants(FILE *stream, const struct boots_experiment *experiment)
{
    const struct boots_plan *plan = &experiment->plan;
    struct kt_table table = {.alignment = "lrl"};
    kt_table_headings(&table, "Variant|Boots|Flags");
    for (size_t i = 0; i < plan->variant_count; i++) {
        const struct boots_variant *variant = &plan->variants[i];
        size_t boots = tally_of(experiment, i).boots;
        char *flags = kt_strings_join(&variant->flags, " ");
        kt_table_add(&table, KT_PLAIN, "%s", variant->label);
        kt_table_add(&table, boots == plan->boots ? KT_GREEN : KT_PLAIN, "%zu of %u", boots,
                     plan->boots);
        kt_table_add(&table, KT_PLAIN, "%s%s%s", *flags ? flags : "(none)",
                     variant->kernel ? ", on " : "", variant->kernel ? variant->kernel : "");
        free(flags);
    }
    kt_table_print(&table, stream);
    if (boots_plan_awaits_probe(plan))
        kt_print_wrapped(stream, "",
                         "No active mitigation has been seen yet. The first usual boot, or a "
                         "guest's probe boot, adds a variant for each.");
}

void boots_print_outlook(FILE *stream, const struct boots_experiment *experiment, double noise)
{
    enum { REBOOT_SECONDS = 90 };
    const double alpha = 0.05;
    const struct boots_plan *plan = &experiment->plan;
    size_t open = plan->position_count - experiment->counted_count, tests = plan->tests.count;
    double seconds = seconds_left(experiment);
    fputc('\n', stream);
    kt_print_wrapped(
        stream, "",
        "%zu boots to go, each with %u round%s of %zu test%s sized for %u CPU%s: about "
        "%s of tests, or %s with reboots of %d s.",
        open, plan->rounds, plan->rounds == 1 ? "" : "s", tests, tests == 1 ? "" : "s",
        plan->cpu_count, plan->cpu_count == 1 ? "" : "s", kt_duration(seconds).text,
        kt_duration(seconds + (double)open * REBOOT_SECONDS).text, REBOOT_SECONDS);
    if (plan->boots < 2) {
        kt_print_wrapped(stream, "",
                         "One boot of each cannot tell an effect from boot-to-boot noise.");
        return;
    }
    double overall = stats_detectable_effect(log1p(noise), plan->boots, false, alpha);
    double single =
        stats_detectable_effect(log1p(noise), plan->boots, false, alpha / (double)tests);
    kt_print_wrapped(
        stream, "",
        "If boots deviate by %.3g%% (--noise), it has an 80%% chance to detect a change "
        "of %.1f%% overall, and of %.1f%% in a single test.",
        noise * 100, expm1(overall) * 100, expm1(single) * 100);
}

void boots_print_progress(FILE *stream, const struct boots_experiment *experiment)
{
    const struct boots_plan *plan = &experiment->plan;
    boots_print_variants(stream, experiment);
    fprintf(stream, "\n%zu of %zu boots counted", experiment->counted_count, plan->position_count);
    if (experiment->counted_count < plan->position_count)
        fprintf(stream, "; about %s of tests left", kt_duration(seconds_left(experiment)).text);
    fputs(".\n", stream);

    struct kt_strings notes = {0}, logs = {0};
    if (is_emulated(experiment))
        kt_strings_add(&notes, HOST_EMULATED_WARNING);
    if (plan->exploratory)
        kt_strings_add(&notes, BOOTS_EXPLORATORY_NOTE);
    for (size_t i = 0; i < plan->position_count; i++) {
        const struct boots_counted *counted = boots_counted_at(experiment, i);
        if (counted && counted->failed_tests)
            kt_strings_printf(&notes, "%zu of the tests failed in boot %zu (%s).",
                              counted->failed_tests, i + 1, boots_variant_at(plan, i)->label);
    }
    find_failure_logs(plan, &logs);
    for (size_t i = 0; i < logs.count; i++)
        kt_strings_printf(&notes, "A guest failed; its console is in %s.", logs.items[i]);
    boots_print_notes(stream, &notes);
    kt_strings_free(&logs);
    kt_strings_free(&notes);
}

void boots_print_notes(FILE *stream, const struct kt_strings *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        kt_print_wrapped(stream, "Note: ", "%s", notes->items[i]);
}
