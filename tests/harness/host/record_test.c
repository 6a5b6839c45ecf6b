#include "harness/host/host.h"
#include "tests/support/system_tree.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <sys/utsname.h>

static const struct kt_json *record_of(const char *options)
{
    return test_shell_json("ktoll system --json --root \"$T/root\" %s", options);
}

/* Every member of `expected`, at any depth of objects, must be in `actual`. */
static void assert_includes(const struct kt_json *actual, const struct kt_json *expected)
{
    KT_JSON_EACH (member, expected) {
        const struct kt_json *found = kt_json_get(actual, member->key);
        ck_assert_msg(found, "no %s", member->key);
        struct kt_text shown = {0};
        kt_json_write(&shown, found, KT_JSON_ONE_LINE);
        if (member->type == KT_JSON_OBJECT)
            assert_includes(found, member);
        else
            ck_assert_msg(kt_json_equal(found, member), "%s is %s", member->key, shown.data);
        kt_text_free(&shown);
    }
}

/* Takes JSON with ' for ". */
static void assert_record(const char *options, const char *expected)
{
    char *text = kt_copy(expected);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    assert_includes(record_of(options), test_json(text));
    free(text);
}

TEST(an_intel_laptop)
{
    test_system("intel");
    assert_record(
        "", "{'architecture': 'x86_64', 'virtualization': 'none', 'emulated': false,"
            " 'fsgsbase': true, 'distribution': 'Debian GNU/Linux 12 (bookworm)',"
            " 'boot_id': '1a2b3c4d-1111-4222-8333-444455556666',"
            " 'cpu': {'model': 'Intel(R) Core(TM) i7-6600U CPU @ 2.60GHz', 'microcode': '0xf0',"
            "  'signature': 'family 6 model 78 stepping 3', 'online': 4, 'cores': 2, 'packages': 1,"
            "  'threads_per_core': 2, 'smt': 'on', 'governor': 'powersave', 'boost': true,"
            "  'max_mhz': 3400, 'allowed': '0-3', 'quota': null},"
            " 'memory': {'total_bytes': 16642998272, 'limit_bytes': null, 'huge_pages': 'always'},"
            " 'kernel': {'release': '6.1.0-28-amd64'}, 'clock': {'source': 'tsc'},"
            " 'vulnerabilities': {'meltdown': 'Mitigation: PTI'},"
            " 'scratch': {'file_system': 'ext4',"
            "  'mount_options': ['rw', 'relatime', 'errors=remount-ro']}}");
    ck_assert_uint_eq(kt_json_get(record_of(""), "vulnerabilities")->count, 14);
}

TEST(an_amd_node_in_a_control_group)
{
    test_system("amd");
    assert_record("", "{'cpu': {'vendor': 'AuthenticAMD', 'cores': 4, 'threads_per_core': 1,"
                      "  'smt': 'off', 'boost': false, 'allowed': '0-1', 'quota': 1.5},"
                      " 'memory': {'limit_bytes': 8589934592, 'huge_pages': 'madvise'},"
                      " 'vulnerabilities': {'tsa': 'Mitigation: Clear CPU buffers'},"
                      " 'scratch': {'file_system': 'btrfs'}, 'load': {'running': 3}}");
}

TEST(an_arm_board_has_no_fsgsbase_whatever_its_hwcap2)
{
    test_system("arm64");
    assert_record("", "{'architecture': 'aarch64', 'virtualization': 'none', 'fsgsbase': null,"
                      " 'cpu': {'model': 'Cortex-A53 + Cortex-A72', 'vendor': 'Arm',"
                      "  'microcode': null, 'boost': null, 'cores': 4}}");
}

TEST(fsgsbase_is_what_the_kernel_enabled_and_not_what_the_cpu_has)
{
    test_system("intel");
    test_system_set("proc/self/auxv", "6 4096 26 0 0 0");
    assert_record("", "{'fsgsbase': false}");
}

TEST(hypervisors_emulators_and_containers_are_named)
{
    test_system("intel");
    test_system_set("proc/cpuinfo", "vendor_id : GenuineIntel\nflags : lm hypervisor");
    assert_record("", "{'virtualization': 'unknown', 'container': 'none'}");
    test_system_set("sys/class/dmi/id/sys_vendor", "QEMU");
    test_system_set("sys/devices/system/clocksource/clocksource0/available_clocksource",
                    "kvm-clock tsc");
    test_system_set(".dockerenv", "");
    assert_record("", "{'virtualization': 'kvm', 'emulated': false, 'container': 'docker'}");
    test_system_set("proc/cpuinfo", "model name : QEMU TCG CPU version 2.5+");
    assert_record("", "{'emulated': true}");
}

TEST(the_scratch_mount_is_the_nearest_above)
{
    test_system("intel");
    assert_record("--dir '/mnt/usb disk/x'", "{'scratch': {'file_system': 'xfs'}}");
    assert_record("--dir /tmp", "{'scratch': {'file_system': 'tmpfs'}}");
    assert_record("--dir /tmpx", "{'scratch': {'file_system': 'ext4'}}");
}

TEST(an_empty_tree_gives_nulls)
{
    test_system_set("nothing", "");
    assert_record("", "{'boot_id': null, 'vulnerabilities': null, 'fsgsbase': null,"
                      " 'cpu': {'model': null, 'online': null}, 'kernel': {'boot_flags': null}}");
    struct test_output output = test_shell("ktoll system --root \"$T/root\"");
    assert_status(output, 0);
    assert_contains(output.out, "The state of the mitigations is unknown");
}

TEST(no_host_or_user_is_named)
{
    test_system("intel");
    const char *text =
        test_shell("USER=someone ktoll system --json --root \"$T/root\" --dir /data/someone").out;
    assert_lacks(text, "laptop");
    assert_lacks(text, "someone");
    assert_contains(text, "root=/dev/mapper/<host>--vg-root");

    test_system("amd");
    text = test_shell("ktoll system --json --root \"$T/root\" --dir /shared/home/other").out;
    assert_contains(text, "nfs4");
    static const char *const names[] = {"node17", "cluster", "192.0.2", "other"};
    for (size_t i = 0; i < KT_LENGTH(names); i++)
        assert_lacks(text, names[i]);
}

TEST(anonymous_keeps_only_flags_that_affect_speed)
{
    test_system("intel");
    test_system_reboot("mitigations=off splash -- nosmt");
    assert_record("--anonymous", "{'kernel': {'boot_flags': ['intel_iommu=on', 'mitigations=off']},"
                                 " 'scratch': {'path': null}, 'anonymous': true}");
}

TEST(a_host_keeps_its_id_across_boots_and_shares_it_with_no_clone)
{
    unsetenv("KTOLL_HOST");
    test_system("intel");
    const char *id = kt_json_string(record_of(""), "host_id", "");
    test_system_reboot("nopti");
    ck_assert_str_eq(kt_json_string(record_of(""), "host_id", "?"), id);
    test_system_set("proc/sys/kernel/hostname", "clone");
    ck_assert_str_ne(kt_json_string(record_of(""), "host_id", id), id);

    setenv("KTOLL_HOST", "chosen", 1);
    id = kt_json_string(record_of(""), "host_id", "");
    test_system("amd");
    ck_assert_str_eq(kt_json_string(record_of(""), "host_id", "?"), id);
}

TEST(this_machine)
{
    struct utsname system;
    ck_assert_int_eq(uname(&system), 0);
    const struct kt_json *record = test_shell_json("ktoll system --json --dir \"$T\"");
    ck_assert_str_eq(kt_json_string(record, "architecture", ""), system.machine);
    ck_assert(kt_json_number(kt_json_get(record, "memory"), "total_bytes", 0) > 0);
    ck_assert(kt_json_number(kt_json_get(record, "clock"), "resolution_ns", 0) > 0);
    ck_assert(kt_json_string(kt_json_get(record, "scratch"), "file_system", NULL));
    ck_assert(kt_json_string(kt_json_get(record, "build"), "lz4", NULL));
    ck_assert(kt_json_first(kt_json_get(record, "task")));
    assert_status(test_shell("ktoll system --dir \"$T/missing\""), 2);
}

TEST(a_summary_is_one_line)
{
    struct kt_json *record = host_record(&(struct host_request){.root = test_system("arm64")});
    char *summary = host_summary(record);
    ck_assert_str_eq(summary, "Cortex-A53 + Cortex-A72, 4 CPUs, Linux 6.1.0-28-arm64, f2fs");
    free(summary);
    kt_json_free(record);
}

TEST(a_tree_cannot_drive_the_terminal)
{
    test_system("intel");
    test_system_set("sys/devices/system/cpu/vulnerabilities/new", "\033[2JVulnerable");
    const char *text = test_shell("ktoll system --root \"$T/root\"").out;
    assert_contains(text, "\\x1b[2JVulnerable");
    assert_lacks(text, "\033");
}
