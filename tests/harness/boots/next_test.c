#include "helpers.h"

#include <stdlib.h>

#define MELTDOWN "sys/devices/system/cpu/vulnerabilities/meltdown"

static const struct {
    const char *usual, *off, *flags;
} machines[] = {
    {"intel", "intel-off", "mitigations=off"},
    {"amd", "amd-off", "mitigations=off"},
    {"arm64", "arm64-off", "mitigations=off kpti=0"},
};

static void assert_accepted(const char *words)
{
    struct test_output output = test_shell(CHECK_BOOT);
    assert_status(output, 0);
    assert_contains(output.out, words);
}

TEST_EACH(following_the_instructions_completes_a_plan, KT_LENGTH(machines))
{
    test_system(machines[row].usual);
    make_plan("--boots 2");
    static const char *const order[] = {"default", "off", "off", "default"};
    for (size_t i = 0; i < KT_LENGTH(order); i++) {
        const struct kt_json *next = kt_json_get(plan_status(), "next");
        ck_assert_str_eq(kt_json_string(next, "label", ""), order[i]);
        test_system(machines[row].usual);
        if (*order[i] == 'o')
            test_system(machines[row].off);
        test_system_reboot(kt_json_string(next, "flags", ""));
        assert_accepted(*order[i] == 'o' ? "'off', and would count" : "'default', and would count");
        count_boot();
        assert_accepted(i < 3 ? "is already counted" : "The plan is complete");
        ck_assert_uint_eq(counted_boots(), i + 1);
    }
}

TEST_EACH(flags_that_took_no_effect_are_refused, KT_LENGTH(machines))
{
    test_system(machines[row].usual);
    make_plan("");
    count_boot();
    test_system_reboot(machines[row].flags);
    assert_refused("mitigations=off did not take effect");
    const char *steps = test_shell(CHECK_BOOT).out;
    assert_contains(steps, "Next, boot 'off' (2 of 12)");
    assert_contains(steps, machines[row].flags);
    assert_contains(steps, "GRUB:");
    assert_contains(steps, "systemd-boot:");
}

TEST(arm_must_lose_page_table_isolation_too)
{
    test_system("arm64");
    make_plan("");
    test_system("arm64-off");
    test_system_set(MELTDOWN, "Mitigation: PTI");
    test_system_reboot("mitigations=off kpti=0");
    assert_refused("kpti=0 did not take effect");
}

static const struct {
    const char *command_line, *reason;
} strangers[] = {
    {"intel_iommu=on nosmt", "it has nosmt"},
    {"intel_iommu=on mitigations=off nofsgsbase", "nofsgsbase"},
    {"intel_iommu=on mitigations=off mitigations=auto", "mitigations=auto overrides"},
    {"mitigations=off", "lacks this machine's usual intel_iommu=on"},
    {"intel_iommu=on mitigations=of", "it has mitigations=of"},
};

TEST_EACH(a_boot_of_no_side_is_refused, KT_LENGTH(strangers))
{
    test_system("intel");
    make_plan("");
    test_system_set("proc/cmdline", strangers[row].command_line);
    assert_refused("matches no side");
    assert_refused(strangers[row].reason);
}

TEST(flags_that_do_not_affect_speed_may_come_and_go)
{
    test_system("intel");
    make_plan("");
    test_system_set("proc/cmdline", "splash intel-iommu=on loglevel=3 -- nosmt");
    assert_accepted("'default'");
}

static const struct {
    const char *path, *contents, *reason;
} changes[] = {
    {"proc/sys/kernel/osrelease", "6.1.0-29-amd64", "kernel.release is \"6.1.0-29-amd64\""},
    {"proc/sys/kernel/hostname", "another", "started on another machine"},
    {MELTDOWN, "Vulnerable", "vulnerabilities.meltdown"},
    {"proc/self/mountinfo", "1 1 0:1 / / rw - tmpfs none rw", "scratch.file_system"},
    {"proc/sys/kernel/random/boot_id", "", "one boot cannot be told from another"},
};

TEST_EACH(another_change_does_not_pass_for_an_effect, KT_LENGTH(changes))
{
    unsetenv("KTOLL_HOST");
    test_system("intel");
    make_plan("");
    count_boot();
    test_system_reboot("");
    assert_accepted("'off' was due first");
    test_system_set(changes[row].path, changes[row].contents);
    assert_refused(changes[row].reason);
}

TEST(a_side_gets_no_more_boots_than_planned)
{
    test_system("intel");
    make_plan("--boots 1");
    count_boot();
    test_system_reboot("");
    assert_refused("already has its 1");
}

TEST(fsgsbase_must_change)
{
    test_system("amd");
    make_plan("--preset fsgsbase");
    test_system_reboot("nofsgsbase");
    assert_refused("the kernel reports FSGSBASE as enabled");
    test_system_set("proc/self/auxv", "26 0 0 0");
    assert_accepted("'nofsgsbase'");
    test_system_reboot("");
    assert_refused("nothing to compare");
}

TEST(kernels_are_told_apart_by_release_and_build)
{
    test_system("intel");
    write_kernel("image", "6.13.0 (builder) #7 SMP");
    make_plan("--variant new= --kernel \"new=$T/image\"");
    count_boot();
    assert_contains(test_shell("ktoll boots status \"$T/plan\"").out, "the entry for 6.13.0");
    test_system_reboot("");
    test_system_set("proc/sys/kernel/osrelease", "6.13.0");
    test_system_set("proc/sys/kernel/version", "#6 SMP");
    assert_refused("kernel.release");
    test_system_set("proc/sys/kernel/version", "#7 SMP");
    assert_accepted("'new'");
}

TEST(an_attribution_is_fitted_to_the_machine_of_its_first_boot)
{
    unsetenv("KTOLL_HOST");
    test_system("intel");
    test_system("intel-off");
    test_system_reboot("mitigations=off");
    make_plan("--preset attribute");
    assert_sides("default:; off:mitigations=off");
    assert_refused("the first must be of 'default'");

    test_system("intel");
    count_boot();
    ck_assert_uint_eq(kt_json_get(plan_status(), "variants")->count, 9);
    test_system_reboot("nopti");
    test_system_set(MELTDOWN, "Vulnerable");
    assert_accepted("'no-pti'");
    test_system_set("sys/devices/system/cpu/vulnerabilities/mds", "Vulnerable");
    assert_accepted("also turns off the mitigation of mds");
}

TEST(this_boot_is_measured_once)
{
    if (!can_start_here())
        return;
    assert_status(test_shell(PLAN "--variant other=ktoll.absent --rounds 2 --set time=2ms "
                                  "--set threads=cpus --cpu-count 3"),
                  0);
    struct test_output first = test_shell("ktoll boots next \"$T/plan\"");
    assert_status(first, 0);
    assert_contains(first.out, "Flags to add:  ktoll.absent");
    const char *stored = test_read(test_path("plan/boot-001.json"));
    const struct kt_json *test = kt_json_first(kt_json_get(test_json(stored), "tests"));
    ck_assert_uint_eq(kt_json_get(test, "samples")->count, 2);
    ck_assert(kt_json_number(kt_json_get(test, "options"), "threads", 0) == 3);

    assert_contains(test_shell("ktoll boots next \"$T/plan\"").out, "already counted");
    ck_assert_str_eq(test_read(test_path("plan/boot-001.json")), stored);
    ck_assert_str_eq(test_shell("ls -A \"$T/plan\"").out, "boot-001.json\nplan.json\n");
    assert_status(test_shell("ktoll boots next \"$T/plan\" --root /"), 2);
}

TEST_EACH(a_plan_does_not_start_where_a_reboot_would_lose_it, 2)
{
    struct test_output output = test_shell(
        "place=$(mktemp -d -p %s) && ln -s \"$place\" \"$T/plan\" && " PLAN "--variant other=x; "
        "ktoll boots next \"$T/plan\"; echo exit $? with $(ls -A \"$place\"); rm -r \"$place\"",
        row ? "/dev/shm" : "/tmp");
    assert_contains(output.out, "Only guests can run the plan from here");
    assert_contains(output.err, "a reboot would empty");
    assert_contains(output.out, "exit 1 with plan.json\n");
}

TEST(a_plan_of_version_1_resumes_on_hardware)
{
    setenv("KTOLL_HOST", "fixture", 1);
    assert_status(test_shell("cp -r tests/harness/boots/version-1-hardware \"$T/plan\""), 0);
    test_system("intel");
    assert_accepted("already counted as number 1");
    static const char *const rest[] = {"mitigations=off", "mitigations=off", ""};
    for (size_t i = 0; i < KT_LENGTH(rest); i++) {
        test_system(*rest[i] ? "intel-off" : "intel");
        test_system_reboot(rest[i]);
        count_boot();
    }
    ck_assert(kt_json_boolean(plan_status(), "complete", false));
}
