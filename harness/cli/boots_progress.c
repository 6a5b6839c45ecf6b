#include "boots_print.h"
#include "harness/boots/presets.h"
#include "harness/host/host.h"
#include "harness/stats/power.h"

#include "harness/base/terminal.h"
#include <ktoll/file.h>
#include <ktoll/version.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From the boots so far, once there are any. */
static double seconds_left(const struct ledger *ledger)
{
    double total = 0, count = 0;
    for (size_t i = 0; i < ledger->plan.position_count; i++) {
        const struct ledger_boot *counted = ledger_boot_at(ledger, i);
        if (counted && !isnan(counted->seconds)) {
            total += counted->seconds;
            count++;
        }
    }
    double each = count > 0 ? total / count : boots_estimate_seconds(&ledger->plan);
    return each * (double)(ledger->plan.position_count - ledger->counted_count);
}

struct tally {
    size_t boots, failed_tests;
};

static struct tally tally_of(const struct ledger *ledger, size_t side)
{
    struct tally tally = {0};
    for (size_t i = 0; i < ledger->plan.position_count; i++) {
        const struct ledger_boot *counted = ledger_boot_at(ledger, i);
        if (counted && ledger->plan.order[i] == side) {
            tally.boots++;
            tally.failed_tests += counted->failed_tests;
        }
    }
    return tally;
}

static bool is_emulated(const struct ledger *ledger)
{
    bool emulated = strcmp(kt_json_string(ledger->plan.guest, "accel", ""), "tcg") == 0;
    for (size_t i = 0; i < ledger->counted_length; i++)
        emulated |= kt_json_boolean(ledger->counted[i].system, "emulated", false);
    return emulated;
}

static void find_failure_logs(const struct plan *plan, struct kt_strings *logs)
{
    KT_SCOPED_MEMORY char *directory = kt_format("%s/logs", plan->directory);
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    struct kt_error ignored;
    kt_list_directory(directory, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        if (strstr(names.items[i], ".failed-"))
            kt_strings_printf(logs, "logs/%s", names.items[i]);
}

static void put_side(struct kt_json *entry, const struct plan_side *side)
{
    KT_SCOPED_MEMORY char *flags = kt_strings_join(&side->flags, " ");
    kt_json_put_string(entry, "label", side->label);
    kt_json_put_string(entry, "flags", flags);
    kt_json_put_string(entry, "kernel", side->kernel);
}

struct kt_json *boots_status_document(const struct ledger *ledger)
{
    const struct plan *plan = &ledger->plan;
    size_t due = ledger_open_position(ledger, NULL);
    struct kt_json *status = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(status, "format", KT_FORMAT);
    kt_json_put_number(status, "planned", (double)plan->position_count);
    kt_json_put_number(status, "counted", (double)ledger->counted_count);
    kt_json_put_boolean(status, "complete", due == LEDGER_NONE);
    kt_json_put_boolean(status, "emulated", is_emulated(ledger));
    kt_json_put_boolean(status, "exploratory", plan->exploratory);
    kt_json_put_number(status, "seconds_left", round(seconds_left(ledger)));
    struct kt_json *sides = kt_json_put_array(status, "variants");
    for (size_t i = 0; i < plan->side_count; i++) {
        struct kt_json *entry = kt_json_put_object(sides, NULL);
        struct tally tally = tally_of(ledger, i);
        put_side(entry, &plan->sides[i]);
        kt_json_put_number(entry, "counted", (double)tally.boots);
        kt_json_put_number(entry, "failed_tests", (double)tally.failed_tests);
    }
    if (due == LEDGER_NONE) {
        kt_json_put_null(status, "next");
    } else {
        struct kt_json *next = kt_json_put_object(status, "next");
        kt_json_put_number(next, "position", (double)due + 1);
        put_side(next, plan_side_at(plan, due));
    }
    KT_SCOPED(kt_strings_free) struct kt_strings logs = {0};
    find_failure_logs(plan, &logs);
    kt_json_put_strings(status, "failure_logs", &logs);
    return status;
}

void boots_print_sides(FILE *stream, const struct ledger *ledger)
{
    const struct plan *plan = &ledger->plan;
    struct kt_table table = {.alignment = "lrl"};
    kt_table_headings(&table, "Side|Boots|Flags");
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct plan_side *side = &plan->sides[i];
        size_t boots = tally_of(ledger, i).boots;
        KT_SCOPED_MEMORY char *flags = kt_strings_join(&side->flags, " ");
        kt_table_add(&table, KT_PLAIN, "%s", side->label);
        kt_table_add(&table, boots == plan->boots ? KT_GREEN : KT_PLAIN, "%zu of %u", boots,
                     plan->boots);
        kt_table_add(&table, KT_PLAIN, "%s%s%s", *flags ? flags : "(none)",
                     side->kernel ? ", on " : "", side->kernel ? side->kernel : "");
    }
    kt_table_print(&table, stream);
    if (boots_plan_awaits_probe(plan))
        kt_print_wrapped(stream, "",
                         "No active mitigation has been seen yet. The first usual boot, or a "
                         "guest's probe boot, adds a side for each.");
}

void boots_print_outlook(FILE *stream, const struct ledger *ledger, double noise)
{
    enum { REBOOT_SECONDS = 90 };
    const double alpha = 0.05;
    const struct plan *plan = &ledger->plan;
    size_t open = plan->position_count - ledger->counted_count, tests = plan->tests.count;
    double seconds = seconds_left(ledger);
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
    /* From three blocks on, a comparison takes differences within them. */
    bool paired = plan->boots >= 3;
    double deviation = log1p(noise) * (paired ? M_SQRT2 : 1);
    double overall = stats_detectable_effect(deviation, plan->boots, paired, alpha);
    double single = stats_detectable_effect(deviation, plan->boots, paired, alpha / (double)tests);
    kt_print_wrapped(
        stream, "",
        "If boots deviate by %.3g%% (--noise), it has an 80%% chance to detect a change "
        "of %.1f%% overall, and of %.1f%% in a single test.",
        noise * 100, expm1(overall) * 100, expm1(single) * 100);
}

void boots_print_progress(FILE *stream, const struct ledger *ledger)
{
    const struct plan *plan = &ledger->plan;
    boots_print_sides(stream, ledger);
    fprintf(stream, "\n%zu of %zu boots counted", ledger->counted_count, plan->position_count);
    if (ledger->counted_count < plan->position_count)
        fprintf(stream, "; about %s of tests left", kt_duration(seconds_left(ledger)).text);
    fputs(".\n", stream);

    KT_SCOPED(kt_warnings_free) struct kt_warnings warnings = {0};
    KT_SCOPED(kt_strings_free) struct kt_strings logs = {0};
    if (is_emulated(ledger))
        kt_warn(&warnings, "emulated", NAN, HOST_EMULATED_WARNING);
    if (plan->exploratory)
        kt_warn(&warnings, "exploratory", NAN, BOOTS_EXPLORATORY_WARNING);
    for (size_t i = 0; i < plan->position_count; i++) {
        const struct ledger_boot *counted = ledger_boot_at(ledger, i);
        if (counted && counted->failed_tests)
            kt_warn(&warnings, "failed", NAN, "%zu of the tests failed in boot %zu (%s).",
                    counted->failed_tests, i + 1, plan_side_at(plan, i)->label);
    }
    find_failure_logs(plan, &logs);
    for (size_t i = 0; i < logs.count; i++)
        kt_warn(&warnings, "guest-failed", NAN, "A guest failed; its console is in %s.",
                logs.items[i]);
    boots_print_warnings(stream, &warnings);
}

void boots_print_warnings(FILE *stream, const struct kt_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        kt_print_wrapped(stream, "Warning: ", "%s", warnings->items[i].text);
}
