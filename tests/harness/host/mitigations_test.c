#include "harness/host/boot_flags.h"
#include "harness/host/host.h"
#include "harness/host/mitigations.h"
#include "tests/support/system_tree.h"
#include "tests/support/test.h"

#include <stdlib.h>

#define ENTRY "sys/devices/system/cpu/vulnerabilities/"
#define AMD_WITH_PTI "proc/cpuinfo", "vendor_id : AuthenticAMD\nflags : lm pti ibpb"
#define N1 ENTRY "meltdown", "Not affected"

static const struct {
    const char *system, *baseline_flags, *flags;
    const char *path, *contents; /* what the side's boot changes */
    const char *error, *warning;
} checks[] = {
    {"intel", "", "nopti", ENTRY "meltdown", "Vulnerable"},
    {"intel", "", "pti=off", .error = "pti=off did not take effect"},
    {"amd", "", "nopti",
     .error = "nopti has nothing to turn off: without it the kernel reports meltdown as \"Not "},
    {"amd", "nopti", "", .error = "nopti has nothing to turn off"},
    {"amd", "nopti", "pti=on", AMD_WITH_PTI},
    {"amd", "", "pti=on", AMD_WITH_PTI},
    {"amd", "", "pti=on", .error = "pti=on did not take effect"},
    {"amd", "pti=on", "nopti", .error = "pti=on did not take effect"},
    {"intel", "", "pti=on", .error = "pti=on has nothing to turn on"},
    {"amd", "", "nopti tsa=off", ENTRY "tsa", "Vulnerable", .warning = "nopti has nothing to turn"},
    {"amd", "", "nopti", "proc/sys/kernel/osrelease", "7.0.0"},
    {"amd", "nopti", "nopti"},
    {"arm64", "", "nopti", .error = "nopti has nothing to turn off"},
    {"intel", "", "tsa=off", .error = "reports no tsa"},
    {"amd", "", "nosmt", .error = "reports 1 thread to a core"},
    {"amd", "", "nofsgsbase", "proc/self/auxv", "26 0 0 0"},
    {"amd", "", "transparent_hugepage=madvise", .error = "nothing to turn on"},
    {"amd", "", "spectre_v2=on", .error = "spectre_v2=on did not take effect"},
    {"amd", "", "spectre_v2=on", ENTRY "spectre_v2",
     "Mitigation: Retpolines; IBPB: always-on; STIBP: forced; RSB filling"},
    {"amd", "", "spectre_v2=on", ENTRY "spectre_v2", "Not affected", .warning = "cannot check"},
    {"amd", "", "spec-store-bypass-disable=on", .error = "did not take effect"},
    {"amd", "", "spec_store_bypass_disable=on", ENTRY "spec_store_bypass",
     "Mitigation: Speculative Store Bypass disabled"},
    {"arm64", "", "nospectre_bhb", ENTRY "spectre_v2", "Vulnerable: Unprivileged eBPF enabled",
     .error = "nospectre_bhb did not take effect"},
    {"arm64", "", "kpti=0", N1, .warning = "kpti is on the kernel's command line, but"},
    {"amd", "", "agent.token=hunter2", .warning = "agent.token is on"},
};

TEST_EACH(flags_are_judged_by_both_kernels_reports, KT_LENGTH(checks))
{
    struct host_request machine = {.root = test_system(checks[row].system)};
    struct kt_json *before = host_record(&machine);
    if (checks[row].path)
        test_system_set(checks[row].path, checks[row].contents);
    struct kt_json *after = host_record(&machine);
    struct kt_strings flags = {0}, baseline_flags = {0};
    host_flags_split(checks[row].flags, &flags);
    host_flags_split(checks[row].baseline_flags, &baseline_flags);

    struct kt_warnings warnings = {0};
    struct kt_error error = {0};
    int result = host_check_flags((struct host_boot){.flags = &flags, .record = after},
                                  (struct host_boot){.flags = &baseline_flags, .record = before},
                                  &warnings, &error);
    ck_assert_msg(result == (checks[row].error ? -1 : 0), "%d: %s", result, error.message);
    if (checks[row].error)
        assert_contains(error.message, checks[row].error);
    ck_assert_uint_eq(warnings.count, checks[row].warning != NULL);
    if (checks[row].warning)
        assert_contains(warnings.items->text, checks[row].warning);
    kt_warnings_free(&warnings);
    kt_strings_free(&flags);
    kt_strings_free(&baseline_flags);
    kt_json_free(before);
    kt_json_free(after);
}

TEST(secrets_in_boot_flags_are_hidden)
{
    test_system("intel");
    test_system_reboot("sched_agent.token=hunter2 app.auth=hunter2 args=db_pwd=hunter2 "
                       "mirror=me:hunter2@box spec_store_bypass_disable=on iommu.passthrough=1");
    static const char *const options[] = {"", "--anonymous"};
    for (size_t i = 0; i < KT_LENGTH(options); i++) {
        const char *text = test_shell("ktoll system --json --root \"$T/root\" %s", options[i]).out;
        assert_lacks(text, "hunter2");
        assert_contains(text, "spec_store_bypass_disable=on");
        assert_contains(text, "iommu.passthrough=1");
    }
}
