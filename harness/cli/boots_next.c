/* ktoll boots next: measures the running boot, and says what to boot after it. */
#include "boots_print.h"
#include "harness/boots/recognise.h"
#include "harness/process/signals.h"
#include "harness/report/report.h"
#include "measure.h"

#include "harness/base/terminal.h"
#include <ktoll/command.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <unistd.h>

struct settings {
    char *scratch, *root;
    bool check;
};

static const struct kt_option options[] = {
    {"dir", KT_TEXT(struct settings, scratch), .value_name = "DIR",
     .help = "where the tests make their scratch space; the same in every boot"},
    {"check", KT_FLAG(struct settings, check),
     .help = "only say which side this boot is, and whether it would count"},
    {"root", KT_TEXT(struct settings, root), .value_name = "DIR",
     .help = "with --check, judge the machine whose proc, sys and etc were copied here"},
    {0},
};

static int measure(struct ledger *ledger, size_t position, char *scratch, struct kt_error *error)
{
    struct measure_settings settings = {.design = boots_design(&ledger->plan, position),
                                        .output = ledger_pending_path(ledger, position)};
    struct side side = {.label = plan_side_at(&ledger->plan, position)->label};
    struct experiment experiment;
    struct output output = {0};
    int result = -1;
    settings.design.directory = scratch;
    if (experiment_prepare(&experiment, &settings.design, &side, 1, error) == 0 &&
        measure_open_output(&output, &experiment, &settings, error) == 0 &&
        measure_run(&experiment, &output, error) == 0) {
        KT_SCOPED_JSON struct kt_json *document = experiment_document(&experiment);
        output_save(&output, document);
        report_scores(stdout, experiment.runs);
        result = ledger_count(ledger, position, experiment.runs, error);
    }
    /* After an error of the system's, such as a full disk, the next command tries to store it. */
    if (result == 0 || !error->code)
        unlink(settings.output);
    output_free(&output);
    experiment_free(&experiment);
    free(settings.output);
    return result < 0 ? kt_fail_within(error, "this boot is not counted") : 0;
}

static int take_boot(struct ledger *ledger, const struct settings *settings, struct kt_error *error)
{
    const struct plan *plan = &ledger->plan;
    struct host_request machine = {.root = settings->root ? settings->root : "",
                                   .scratch = settings->scratch,
                                   .anonymous = plan->anonymous};
    struct boots_recognition boot;
    int result = boots_recognise(ledger, &machine, &boot, error);
    if (result == 0) {
        kt_print_wrapped(stdout, "", "This is a boot of '%s', %s number %zu of %zu.",
                         plan_side_at(plan, boot.position)->label,
                         boot.already_counted ? "and is already counted as"
                         : settings->check    ? "and would count as"
                                              : "to be counted as",
                         boot.position + 1, plan->position_count);
        boots_print_warnings(stdout, &boot.warnings);
    }
    kt_warnings_free(&boot.warnings);
    if (result < 0 || boot.already_counted || settings->check)
        return result;
    if ((boot.plan_changed && boots_plan_save(plan, true, error) < 0) ||
        measure(ledger, boot.position, settings->scratch, error) < 0)
        return -1;
    putchar('\n');
    boots_print_progress(stdout, ledger);
    return ledger_boot_at(ledger, boot.position)->failed_tests ? KT_FAILED : 0;
}

/* A plan that is under way may finish where it is. */
static int check_directory(const struct ledger *ledger, struct kt_error *error)
{
    if (host_check_survives_reboot(ledger->plan.directory, error) == 0)
        return 0;
    if (!ledger->counted_count)
        return -1;
    if (ledger->counted_count < ledger->plan.position_count)
        kt_print_wrapped(stdout, "Warning: ", "%s.", error->message);
    return 0;
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    if (call->operands.count != 1)
        return kt_usage(call->error, "give the one directory of a plan");
    if (settings->root && !settings->check)
        return kt_usage(call->error, "--root needs --check: tests can only run on this machine");
    const char *directory = call->operands.items[0];
    struct ledger ledger;
    if (signals_hold(call->error) < 0)
        return -1;
    int result = ledger_open(&ledger, directory, !settings->check, call->error);
    if (result == 0 && !settings->root)
        result = check_directory(&ledger, call->error);
    if (result == 0) {
        bool is_complete = ledger_open_position(&ledger, NULL) == LEDGER_NONE;
        if (!is_complete)
            result = take_boot(&ledger, settings, call->error);
        /* After a refusal, too: that is when it is needed most. */
        if (!signals_interruption() && (is_complete || result < 0 || !settings->check))
            boots_print_next_step(stdout, &ledger, directory);
        fflush(stdout);
    }
    ledger_close(&ledger);
    signals_release();
    return result;
}

KT_COMMAND(boots_next_command) = {
    .name = "boots next",
    .operands = "DIR",
    .summary = "measure this boot for a plan, and say what to boot next",
    .description =
        "Works out from the running kernel which side this is, checks that its flags took "
        "effect, and runs the tests. A boot that matches no side is refused, and one that is "
        "already counted is not measured again. It never edits a boot loader or reboots.\n"
        "It exits with 1 if the boot was refused or a test failed.",
    .examples = "ktoll boots next cost\nktoll boots next cost --check",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
