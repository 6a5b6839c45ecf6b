/* ktoll compare: what changed between saved results. */
#include "harness/report/report.h"

#include <ktoll/command.h>

static int run(struct kt_invocation *call)
{
    const struct report_settings *settings = call->settings;
    if (!call->operands.count)
        return kt_usage(call->error, "name the results to compare: ktoll compare a.json b.json");
    KT_SCOPED(result_set_free) struct result_set set = {0};
    if (comparison_check_settings(&settings->comparison, call->error) < 0 ||
        result_load_all(&set, &call->operands, call->error) < 0)
        return -1;
    return report_compare(stdout, &set, settings, call->error);
}

KT_COMMAND(compare_command) = {
    .name = "compare",
    .operands = "FILE...",
    .summary = "say what changed between results, by how much, and how sure that is",
    .description =
        "A FILE is a result of ktoll, a directory of results or of a boots plan, a Phoronix "
        "composite.xml or export, hyperfine's JSON, or CSV with the columns "
        "label,test,unit,better,value. LABEL=FILE gives a file's run another label, and - is "
        "standard input.\n"
        "Alike runs that share a label are pooled, and every side is compared with the baseline. "
        "Two or more runs a side give intervals that measure the drift between runs. With several "
        "hosts, or labels such as 'MACHINE: SETTING', each machine is compared with itself.",
    .examples = "ktoll compare before.json after.json\n"
                "ktoll compare old=a.json old=b.json new=c.json new=d.json --details\n"
                "ktoll compare main.json branch.json --fail-slower 3% --format markdown\n"
                "ktoll compare composite.xml --baseline default --weights metric",
    .options = report_options,
    .settings_size = sizeof(struct report_settings),
    .run = run,
};
