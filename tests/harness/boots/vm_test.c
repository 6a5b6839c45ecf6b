/* `boots vm` against a mock of QEMU. `make guests` boots real kernels. */
#include "helpers.h"

#include <signal.h>
#include <stdlib.h>

static void plan_guests(const char *options)
{
    prepare_mock_guests();
    char *quick = kt_format("--rounds 1 --set time=1ms %s", options);
    make_plan(quick);
    free(quick);
}

TEST(a_plan_runs_to_its_end_marked_as_emulated)
{
    plan_guests("--boots 2");
    struct test_output output = test_shell(BOOTS_VM " --cpu max,vendor=X");
    assert_status(output, 0);
    assert_contains(output.out, "say nothing about hardware");
    assert_contains(output.out, "The plan is complete");
    const char *arguments = test_read(test_path("arguments"));
    assert_contains(arguments, "-accel\ntcg\n-smp\n2\n-m\n512M\n");
    assert_contains(arguments, "-cpu\nmax,vendor=X\n");
    assert_contains(arguments, "-nic\nnone\n");
    const struct kt_json *result = test_json(test_read(test_path("plan/boot-004.json")));
    ck_assert(kt_json_boolean(kt_json_get(result, "system"), "emulated", false));
    ck_assert_str_eq(test_shell("ls -A \"$T/plan\" | grep -v ^boot-").out, "logs\nplan.json\n");
}

TEST(a_probe_finds_the_guests_mitigations)
{
    prepare_mock_guests();
    assert_status(test_shell("rm -r \"$T/root\""), 0);
    test_system("amd");
    make_plan("--preset attribute --boots 1 --rounds 1 --set time=1ms");
    assert_lacks(test_read(test_path("plan/plan.json")), "no-pti");
    assert_status(test_shell(BOOTS_VM), 0);
    assert_contains(test_read(test_path("plan/plan.json")), "no-pti");
    assert_lacks(test_read(test_path("plan/plan.json")), "no-return-thunks");
    ck_assert_uint_eq(counted_boots(), 9);
}

static const struct {
    const char *flags, *options, *complaint, *console;
} accidents[] = {
    {"mock.panic", "", "the guest died: Kernel panic - not syncing: as asked", "Kernel panic"},
    {"mock.hang", "--timeout 2s", "was still booting", "going to hang"},
};

TEST_EACH(a_failing_guest_costs_its_boot_only, KT_LENGTH(accidents))
{
    prepare_mock_guests();
    assert_status(
        test_shell(
            PLAN "--rounds 1 --set time=1ms --boots 1 --variant a= --variant bad=%s --variant c=x",
            accidents[row].flags),
        0);
    struct test_output output = test_shell(BOOTS_VM " %s", accidents[row].options);
    assert_status(output, 1);
    assert_contains(output.err, accidents[row].complaint);
    assert_contains(output.out, "logs/boot-002.failed-1.log");
    ck_assert_uint_eq(counted_boots(), 2);

    test_write("mended", "");
    assert_status(test_shell(BOOTS_VM), 0);
    ck_assert_uint_eq(counted_boots(), 3);
    ck_assert_str_eq(
        test_shell("cd \"$T/plan\" && grep -h '\"experiment\"' boot-002*.json | uniq -c | "
                   "cut -c-8")
            .out,
        "      2 \n");
    assert_contains(test_read(test_path("plan/logs/boot-002.failed-1.log")),
                    accidents[row].console);
}

TEST(a_guest_that_ignores_its_flags_is_not_counted)
{
    plan_guests("--boots 1 --variant 'off=mitigations=off mock.deaf'");
    assert_contains(test_shell(BOOTS_VM).err, "mitigations=off did not take effect");
    ck_assert_uint_eq(counted_boots(), 1);
}

TEST(when_qemu_refuses_no_other_guest_is_tried)
{
    plan_guests("--variant a=mock.refuse --variant b=");
    struct test_output output = test_shell(BOOTS_VM);
    assert_status(output, 1);
    assert_contains(output.err, "unable to find CPU model");
    ck_assert_uint_eq(counted_boots(), 0);
    assert_contains(test_shell(BOOTS_VM " --qemu no-such-qemu").err, "is not installed");
}

TEST(the_guests_cannot_change_half_way)
{
    plan_guests("--boots 1 --variant bad=mock.panic");
    assert_status(test_shell(BOOTS_VM), 1);
    assert_contains(test_shell(BOOTS_VM " --memory 1G").err, "--memory is not what");
    write_kernel("vmlinuz", "6.1.0 (builder) #2 SMP");
    assert_contains(test_shell(BOOTS_VM).err, "--kernel is not what");
    assert_refused("started in guests");
}

TEST(what_a_guest_needs_is_checked_first)
{
    plan_guests("");
    assert_contains(test_shell("mkdir \"$T/bin\" && " BOOTS_VM " --modules \"$T/bin\"").err,
                    "no kernel module under");
    assert_contains(test_shell(BOOTS_VM " --load tun").err, "needs --modules");
    test_write("bin/broken.ko", "text");
    assert_contains(test_shell(BOOTS_VM " --modules \"$T/bin\" --load broken").err,
                    "is not a module");
    assert_status(test_shell("test -e \"$T/arguments\""), 1);
}

TEST(one_command_at_a_time_and_an_interrupt_leaves_nothing)
{
    plan_guests("--variant a=mock.hang --variant b=");
    pid_t first = test_start(BOOTS_VM " 2>/dev/null");
    test_eventually("grep -qs boot \"$T/events\"");
    assert_contains(test_shell(BOOTS_VM).err, "another ktoll is working on");
    kill(first, SIGINT);
    ck_assert_int_eq(test_wait(first), 128 + SIGINT);
    ck_assert_str_eq(
        test_shell("cd \"$T/plan\" && find . -type f | grep -v ^./logs/boot-00..log").out,
        "./plan.json\n");
}

TEST(the_guests_init_runs_nowhere_else)
{
    assert_status(test_shell("ktoll boots guest"), 2);
}

TEST(the_sides_of_a_plan_swap_their_order_of_starting)
{
    plan_guests("--boots 4");
    assert_status(test_shell(ON_ONE_CPU BOOTS_VM), 0);
    ck_assert_str_eq(test_shell("awk '$1 == \"boot\" { printf \"%%.1s\", $2 }' \"$T/events\"").out,
                     "uoouuoou");
}
