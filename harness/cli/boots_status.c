/* ktoll boots status: where a plan stands. */
#include "boots_print.h"

#include <ktoll/command.h>
#include <stdlib.h>

struct settings {
    bool json;
};

static const struct kt_option options[] = {
    {"json", KT_FLAG(struct settings, json), .help = "print the progress and next boot as JSON"},
    {0},
};

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    if (call->operands.count != 1)
        return kt_usage(call->error, "give the one directory of a plan");
    KT_SCOPED(ledger_close) struct ledger ledger = {.lock = -1};
    if (ledger_open(&ledger, call->operands.items[0], false, call->error) < 0)
        return -1;
    if (settings->json) {
        KT_SCOPED_JSON struct kt_json *status = boots_status_document(&ledger);
        kt_json_print(stdout, status, KT_JSON_INDENTED);
    } else {
        boots_print_progress(stdout, &ledger);
        boots_print_next_step(stdout, &ledger, call->operands.items[0]);
    }
    return 0;
}

KT_COMMAND(boots_status_command) = {
    .name = "boots status",
    .operands = "DIR",
    .summary = "show a plan's progress and what to boot next",
    .examples = "ktoll boots status cost\nktoll boots status cost --json",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
