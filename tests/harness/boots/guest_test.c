/* `ktoll ab` in guests, against a mock of QEMU. `make guests` boots real kernels. */
#include "harness/machine/kernel_image.h"
#include "helpers.h"

#include <ktoll/file.h>
#include <signal.h>
#include <stdlib.h>

#define GUESTS                                                                                     \
    "--kernel \"$T/vmlinuz\" --qemu \"$MOCK_QEMU\" --disk 0 --memory 1G --budget 40ms "            \
    "-o \"$T/out.json\" "
#define AB "ktoll ab kernel.control --accel tcg " GUESTS

static const struct kt_json *rounds_of(const char *id)
{
    const struct kt_json *sides = kt_json_get(test_json(test_read(test_path("out.json"))), "sides");
    KT_JSON_EACH (test, kt_json_get(sides->last, "tests"))
        if (strcmp(kt_json_string(test, "id", ""), id) == 0)
            return kt_json_get(test, "rounds");
    ck_abort_msg("there is no entry for %s", id);
}

static void assert_no_guest_left(void)
{
    test_eventually("for id in $(cut -d' ' -f3 \"$T/events\" | sort -u); "
                    "do ! grep -qs '^State:.[^Z]' /proc/$id/status || exit 1; done");
}

TEST(guests_take_turns_and_only_one_runs_at_a_time)
{
    prepare_mock_guests();
    const struct kt_json *printed =
        test_shell_json(ON_ONE_CPU AB "--b boot:mitigations=off --boots 4 --format json");
    const struct kt_json *comparison = kt_json_first(kt_json_get(printed, "comparisons"));
    const struct kt_json *test = kt_json_first(kt_json_get(comparison, "tests"));
    ck_assert(kt_json_boolean(printed, "emulated", false));
    ck_assert_str_eq(kt_json_string(test, "replicate", ""), "boot");
    ck_assert_double_eq(kt_json_number(test, "count", 0), 4);
    assert_contains(test_read(test_path("out.json")), "the host's own mitigations stay");
    const char *order =
        test_shell("awk '$1 == \"boot\" { printf \"%%.1s\", $2 }' \"$T/events\"").out;
    ck_assert_msg(!strcmp(order, "uoouuoou") || !strcmp(order, "ouuoouuo"), "%s", order);
    assert_status(test_shell("awk '$1 == \"boot\" || $1 == \"stop\" { running = \"\" } "
                             "$1 == \"cont\" { bad += running != \"\"; running = $3; turns++ } "
                             "END { exit bad || turns < 16 }' \"$T/events\""),
                  0);
    assert_no_guest_left();
}

TEST(one_pair_of_boots_gives_no_verdict)
{
    prepare_mock_guests();
    struct test_output output = test_shell(AB "--b set:work=5000 --boots 1 --pairs 6");
    assert_contains(output.out, "unmeasured");
    assert_contains(test_shell("ktoll compare \"$T/out.json\" --format csv | grep ,test,").out,
                    ",unknown,");
}

TEST(a_panic_costs_its_pair_only_and_its_console_is_kept)
{
    prepare_mock_guests();
    struct test_output output = test_shell(AB "--b boot:mock.once --boots 3");
    assert_status(output, 1);
    assert_contains(output.err, "| Call Trace: the last lines");
    assert_contains(output.out, "Boot 1 was lost");
    assert_contains(test_shell("cat \"$T\"/ktoll-console-*.log").out, "Kernel panic");
    ck_assert_double_eq(kt_json_number(rounds_of("kernel.control")->first, "boot", 0), 2);
    ck_assert_double_eq(kt_json_number(rounds_of("kernel.control")->last, "boot", 0), 3);
}

TEST(a_test_that_kills_two_guests_fails_and_the_others_go_on)
{
    prepare_mock_guests();
    struct test_output output = test_shell(AB "kernel.syscall --b boot:mock.syscall --boots 4");
    assert_status(output, 1);
    assert_contains(output.err, "kernel.syscall failed: side B: the guest died");
    ck_assert_double_eq(kt_json_number(rounds_of("kernel.control")->first, "boot", 0), 3);
}

TEST(an_error_in_a_later_boot_leaves_the_report_of_the_earlier)
{
    prepare_mock_guests();
    struct test_output output = test_shell(AB "--b boot:mock.tired --boots 3");
    assert_status(output, 1);
    assert_contains(output.err, "Boot 2 ended the experiment");
    assert_contains(output.out, "kernel.control");
}

TEST(an_interrupted_boot_is_measured_again)
{
    prepare_mock_guests();
    pid_t harness = test_start(AB "--b boot:mock.second --boots 1 --pairs 6 >/dev/null 2>&1");
    test_eventually("grep -q ^stalled \"$T/events\"");
    kill(harness, SIGINT);
    test_wait(harness);
    ck_assert_uint_eq(rounds_of("kernel.control")->count, 0);
    test_write("mended", "");
    assert_status(test_shell(AB "--b boot:mock.second --boots 1 --pairs 6 --resume"), 0);
    ck_assert_uint_eq(rounds_of("kernel.control")->count, 6);
}

TEST_EACH(an_emulated_guest_has_a_fixed_layout_unless_that_is_the_question, 2)
{
    prepare_mock_guests();
    assert_status(
        test_shell(ON_ONE_CPU AB "--boots 1 --b none --a %s", row ? "boot:norandmaps" : "none"), 0);
    ck_assert_int_eq(strstr(test_read(test_path("arguments")), "norandmaps") != NULL, !row);
}

static const int signals[] = {SIGINT, SIGKILL};

TEST_EACH(a_signal_keeps_finished_pairs_and_ends_the_guests, KT_LENGTH(signals))
{
    prepare_mock_guests();
    pid_t harness = test_start(AB "--b boot:mock.later --boots 300 >/dev/null 2>&1");
    test_eventually("grep -q '\"boot\": 1' \"$T/out.json\"");
    test_write("later", "");
    kill(harness, signals[row]);
    ck_assert_int_eq(test_wait(harness), 128 + signals[row]);
    ck_assert_double_eq(kt_json_number(rounds_of("kernel.control")->first, "boot", 0), 1);
    assert_no_guest_left();
}

static const struct {
    const char *options;
    int status;
    const char *complaint;
} refusals[] = {
    {"--b boot:nofsgsbase --a boot:nofsgsbase", 2, "are the same"},
    {"--b 'boot:mitigations=off mock.deaf'", 2, "mitigations=off did not take effect"},
    {"--b boot:spec_rstack_overflow=off", 2, "spec_rstack_overflow=off"},
    {"--b boot:mock.panic", 1, "B: the guest died: Kernel panic"},
    {"--b boot:mock.refuse", 1, "unable to find CPU model"},
    {"--b 'boot:x -- y'", 2, "ends the kernel's"},
    {"--b kernel:missing", 2, "missing: No such file"},
    {"--b none --memory 100000G", 2, "smaller --memory"},
    {"--b none --pack missing", 2, "--pack: missing"},
    {"--b none --pack /proc/version", 2, "has its own"},
    {"--b dir:\"$T\"", 2, "cannot see the host's directories"},
    {"--b none --qemu no-such-qemu", 1, "is not installed"},
    {"--b kernel:\"$T/zboot\"", 2, "zstd22, and QEMU 10.1 cannot load that"},
};

TEST_EACH(what_cannot_work_is_refused_before_anything_is_measured, KT_LENGTH(refusals))
{
    char zboot[64] = {'M', 'Z', [4] = 'z', 'i', 'm', 'g', [24] = 'z', 's', 't', 'd', '2', '2'};
    struct kt_error error;
    prepare_mock_guests();
    assert_ok(kt_save_file(test_path("zboot"), zboot, sizeof zboot, true, &error), error);
    struct test_output output = test_shell(AB "%s", refusals[row].options);
    assert_status(output, refusals[row].status);
    assert_contains(output.err, refusals[row].complaint);
    assert_status(test_shell("grep -qs spawn \"$T/events\" || test -e \"$T/out.json\""), 1);
}

TEST(options_for_guests_are_refused_without_guests)
{
    assert_contains(test_shell("ktoll ab kernel.control --b none --boots 3").err,
                    "--boots is for guests");
}

TEST(without_kvm_the_fallback_is_said)
{
    prepare_mock_guests();
    if (test_shell("unshare -rm true").status != 0)
        return test_cannot_run("user namespaces are denied");
    struct test_output output = test_shell(
        "mkdir \"$T/dev\" && unshare -rm sh -c 'touch \"$T/dev/null\" && mount --bind /dev/null "
        "\"$T/dev/null\" && mount --rbind \"$T/dev\" /dev && exec ktoll ab kernel.control " GUESTS
        "--b none --boots 2'");
    assert_status(output, 0);
    assert_contains(output.err, "/dev/kvm cannot be used");
    assert_contains(output.out, "nothing about hardware");
    assert_contains(test_read(test_path("arguments")), "-accel\ntcg\n");
}

TEST_EACH(the_disk_is_offered_through_nvme_only_where_qemu_has_that, 2)
{
    prepare_mock_guests();
    if (row)
        test_write("no-nvme", "");
    assert_status(test_shell(AB "--b none --boots 1 --disk 16M"), 0);
    assert_contains(test_read(test_path("arguments")), "virtio-blk-pci");
    ck_assert_int_eq(!strstr(test_read(test_path("arguments")), "nvme"), row);
    assert_status(test_shell("ls -A \"$T\" | grep disk"), 1);
}

/* An image, and a file that marks its modules' directory. */
static const char *const layouts[][3] = {
    {"k/vmlinuz-6.13.0.efi", "k/modules/kernel", "/k/modules"},
    {"tree/arch/x86/boot/vmlinuz-6.13.0", "tree/modules.order", "/boot/../../.."},
    {"root/boot/vmlinuz-6.13.0.efi.signed", "root/lib/modules/6.13.0/kernel",
     "/lib/modules/6.13.0"},
};

TEST_EACH(modules_are_found_beside_an_image, KT_LENGTH(layouts))
{
    struct kernel_image image;
    struct kt_strings found = {0};
    struct kt_error error;
    assert_status(
        test_shell("cd \"$T\" && for f in %s %s; do mkdir -p ${f%%/*} && echo x >$f; done",
                   layouts[row][0], layouts[row][1]),
        0);
    assert_ok(kernel_image_read(test_path(layouts[row][0]), &image, &error), error);
    ck_assert_str_eq(image.release, "6.13.0");
    kernel_image_find_modules(test_path(layouts[row][0]), &image, &found);
    ck_assert_uint_eq(found.count, 1);
    assert_contains(found.items[0], layouts[row][2]);
    kt_strings_free(&found);
    kernel_image_free(&image);
}

TEST(a_setting_that_the_guest_lacks_is_a_usage_error)
{
    prepare_mock_guests();
    struct test_output output = test_shell(AB "--b sysctl:vm.no_such_setting=1 --boots 1");
    assert_status(output, 2);
    assert_contains(output.err, "no such setting");
}
