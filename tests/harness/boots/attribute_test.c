/* Machines whose mitigations do not follow from one entry each. */
#include "helpers.h"

#define ENTRY "sys/devices/system/cpu/vulnerabilities/"

/* On one line, whatever the wrapping. */
static const char *planning_says(const char *options)
{
    return test_shell(PLAN ON_TREE " %s | tr -s ' \\n' ' '", options).out;
}

static const char *flags_of(const char *label)
{
    KT_JSON_EACH (side, kt_json_get(plan_status(), "variants"))
        if (strcmp(kt_json_string(side, "label", ""), label) == 0)
            return kt_json_string(side, "flags", "");
    return "absent";
}

TEST(the_barrier_on_leaving_a_guest_belongs_to_the_return_thunks)
{
    test_system("amd");
    test_system_set(ENTRY "spec_rstack_overflow", "Mitigation: IBPB on VMEXIT only");
    test_system_set(ENTRY "vmscape", "Mitigation: IBPB on VMEXIT");
    make_plan("--preset attribute");
    ck_assert_str_eq(flags_of("no-vmscape"), "absent");
    ck_assert_str_eq(flags_of("no-return-thunks"), "spec_rstack_overflow=off vmscape=off");
    count_boot();
    test_system_reboot(flags_of("no-return-thunks"));
    test_system_set(ENTRY "spec_rstack_overflow", "Vulnerable");
    test_system_set(ENTRY "vmscape", "Vulnerable");
    count_boot();
    assert_lacks(test_shell("cat \"$T\"/plan/boot-*").out, "overlap");
}

TEST(vmscapes_own_barrier_is_a_side)
{
    test_system("amd");
    test_system_set(ENTRY "vmscape", "Mitigation: IBPB before exit to userspace");
    make_plan("--preset attribute");
    ck_assert_str_eq(flags_of("no-vmscape"), "vmscape=off");
    ck_assert_str_eq(flags_of("no-return-thunks"), "spec_rstack_overflow=off");
}

static const struct {
    const char *features, *flags, *expected;
} arm_servers[] = {
    {"fp asimd ssbs", "", "kpti=0"},
    {"fp asimd ssbs", "nokaslr", "absent"},
    {"fp asimd ssbs flagm2 frint", "", "absent"},
};

TEST_EACH(kaslr_forces_isolation_on_older_arm_cores, KT_LENGTH(arm_servers))
{
    char cpuinfo[100];
    snprintf(cpuinfo, sizeof cpuinfo, "Features : %s\nCPU implementer : 0x41",
             arm_servers[row].features);
    test_system("arm64");
    test_system_set("proc/cpuinfo", cpuinfo);
    test_system_set(ENTRY "meltdown", "Not affected");
    test_system_set(ENTRY "spectre_v2", "Vulnerable: Unprivileged eBPF enabled");
    test_system_reboot(arm_servers[row].flags);
    make_plan("--preset attribute");
    ck_assert_str_eq(flags_of("no-pti"), arm_servers[row].expected);
    ck_assert_str_eq(flags_of("no-spectre-v2"), "nospectre_v2 nospectre_bhb");
    count_boot();
}

TEST(retbleed_takes_stibp_along_on_zen_2)
{
    static const char overlap[] = "'no-return-thunks' also turns off always-on STIBP";
    test_system("amd");
    test_system_set(ENTRY "retbleed",
                    "Mitigation: untrained return thunk; SMT enabled with STIBP protection");
    test_system_set(ENTRY "spectre_v2",
                    "Mitigation: Retpolines; IBPB: conditional; STIBP: always-on");
    assert_contains(planning_says("--preset attribute"), overlap);
    count_boot();
    test_system_reboot(flags_of("no-return-thunks"));
    test_system_set(ENTRY "retbleed", "Vulnerable");
    test_system_set(ENTRY "spec_rstack_overflow", "Vulnerable");
    test_system_set(ENTRY "spectre_v2",
                    "Mitigation: Retpolines; IBPB: conditional; STIBP: conditional");
    /* The records alone must show it too, as in a plan that foresaw nothing. */
    assert_status(test_shell("sed -i s/overlaps/unknown/ \"$T/plan/plan.json\""), 0);
    count_boot();
    assert_contains(test_shell("ktoll compare \"$T/plan\" --format json").out, overlap);
}

TEST(a_flag_with_nothing_to_turn_off_costs_no_reboot)
{
    test_system("amd");
    assert_contains(planning_says("--variant x=nopti"), "nopti has nothing to turn off");
    assert_refused("side 'x': nopti has nothing to turn off");
    assert_status(test_shell("rm -r \"$T/plan\""), 0);
    assert_contains(planning_says("--variant a=nopti --variant b="), "nopti has nothing to turn");
}

TEST(a_flag_has_something_to_turn_off_if_the_baseline_forces_it_on)
{
    test_system("amd");
    assert_lacks(planning_says("--variant on=pti=on --variant off=nopti"), "nothing to turn");
    test_system_reboot("pti=on");
    test_system_set("proc/cpuinfo", "vendor_id : AuthenticAMD\nflags : lm pti");
    count_boot();
    test_system_reboot("nopti");
    test_system_set("proc/cpuinfo", "vendor_id : AuthenticAMD\nflags : lm ibpb");
    count_boot();
}

TEST(a_secret_in_a_flag_stays_in_the_plan)
{
    test_system("amd");
    assert_contains(planning_says("--variant x=agent.token=hunter2"), "may be a secret");
    count_boot();
    test_system_reboot("agent.token=hunter2");
    count_boot();
    struct test_output output =
        test_shell("cd \"$T\" && ktoll compare plan && ktoll compare plan --format json && "
                   "ktoll report plan --output page.html && cat page.html plan/boot-*");
    assert_status(output, 0);
    assert_contains(output.out, "agent.token");
    assert_lacks(output.out, "hunter2");
}
