/* The scripts behind make run-all and make test. */
#include "tests/mock/mock.h"

/* A machine whose compiler finds the libraries only after its package manager has run. */
static struct test_output need_libraries(const char *manager, int user, const char *settings)
{
    test_write("cc", "#!/bin/sh\ncase \"$*\" in *-llz4* | *-lcheck*) test -e installed ;; esac\n");
    test_write("sudo", "#!/bin/sh\nprintf 'sudo ' >>calls; exec \"$@\"\n");
    test_write(manager, "#!/bin/sh\necho \"${0##*/} $*\" >>calls; : >installed\n");
    return test_shell("tree=$PWD; cd \"$T\"; printf '#!/bin/sh\\necho %d\\n' >id; chmod +x *; "
                      "ln -sf $(which mkdir rm) .; : >calls; "
                      "%s CC=cc PATH=\"$T\" \"$tree/harness/setup/libraries.sh\" lz4 check",
                      user, settings);
}

static const char *const managers[][2] = {
    {"apt-get", "apt-get install -y liblz4-dev check pkg-config\n"},
    {"dnf", "dnf install -y lz4-devel check-devel pkgconf-pkg-config\n"},
    {"pacman", "pacman -S --needed --noconfirm lz4 check pkgconf\n"},
    {"zypper", "zypper --non-interactive install liblz4-devel check-devel pkgconf-pkg-config\n"},
};

TEST_EACH(missing_libraries_are_shown_and_installed_once, KT_LENGTH(managers))
{
    struct test_output output = need_libraries(managers[row][0], 0, "NO_INSTALL=");
    assert_status(output, 0);
    assert_contains(output.out, managers[row][1]);
    assert_contains(test_read(test_path("calls")), managers[row][1]);
    assert_lacks(test_read(test_path("calls")), "sudo");
    ck_assert_str_eq(need_libraries(managers[row][0], 0, "NO_INSTALL=").out, "");
    ck_assert_str_eq(test_read(test_path("calls")), "");
}

TEST(only_other_users_go_through_sudo)
{
    assert_status(need_libraries("dnf", 1000, "NO_INSTALL="), 0);
    assert_contains(test_read(test_path("calls")), "sudo dnf install");
}

TEST(no_install_only_prints)
{
    struct test_output output = need_libraries("apt-get", 1000, "NO_INSTALL=1");
    assert_status(output, 1);
    assert_contains(output.out, "sudo apt-get install -y liblz4-dev");
    ck_assert_str_eq(test_read(test_path("calls")), "");
}

TEST(a_plain_make_names_a_missing_package_and_installs_nothing)
{
    need_libraries("apt-get", 0, "NO_INSTALL=1");
    struct test_output output =
        test_shell("env -u MAKEFLAGS PATH=\"$T:$PATH\" make BUILD=\"$T/build\" CC=cc NO_INSTALL=");
    assert_status(output, 2);
    assert_contains(output.out, "apt-get install -y liblz4-dev");
    assert_lacks(output.out, " CC ");
    ck_assert_str_eq(test_read(test_path("calls")), "");
}

TEST(run_all_stores_a_result_and_a_report_under_a_free_name)
{
    mock_use();
    for (int i = 0; i < 2; i++) {
        struct test_output output = test_shell(
            "tree=$PWD; cd \"$T\"; KTOLL_LABEL='../<b> $(x)' KTOLL_PROFILE=quick "
            "KTOLL_TESTS='mock.f* mock.steady' \"$tree/harness/setup/run-all.sh\" ktoll");
        assert_status(output, 0);
        assert_lacks(output.out, "ktoll compare results/");
    }
    ck_assert_str_eq(test_shell("cd \"$T\"; ls; ls results | sed 's/.*\\.//' | sort | xargs").out,
                     "results\nscratch\nhtml html json json\n");
    const struct kt_json *run = test_shell_json("set -- \"$T\"/results/*.json; cat \"$1\"");
    ck_assert_str_eq(kt_json_string(run, "label", ""), "../<b> $(x)");
    ck_assert_uint_eq(kt_json_get(run, "tests")->count, 3);
}

TEST(run_all_ends_with_what_a_protection_costs_and_one_next_command)
{
    struct test_output output =
        test_shell("tree=$PWD; cd \"$T\"; KTOLL_PROFILE=quick KTOLL_TESTS=kernel.control "
                   "\"$tree/harness/setup/run-all.sh\" ktoll");
    assert_status(output, 0);
    const char *rest = output.out;
    static const char *const parts[] = {"kernel.control", "ctive mitigation", "without a reboot",
                                        "95% interval",   "kernel.syscall",   ":\n  ktoll "};
    for (size_t i = 0; i < KT_LENGTH(parts); i++) {
        assert_contains(rest, parts[i]);
        rest = strstr(rest, parts[i]);
    }
    ck_assert_str_eq(strchr(rest + 2, '\n'), "\n");
}

TEST(run_all_shows_the_costs_as_one_table_with_each_warning_once)
{
    test_write("in.csv", "label,kind,id,speedup,low,high,note\r\n"
                         "seccomp,test,os.a,0.9,0.85,0.95,\r\n"
                         "seccomp,geomean,,0.9,0.85,0.95,\r\n"
                         "seccomp,warning,,,,,\"Busy, \"\"very\"\".\"\r\n"
                         "ssbd,test,os.a,1.012,,,\r\n"
                         "ssbd,warning,,,,,\"Busy, \"\"very\"\".\"\r\n");
    ck_assert_str_eq(test_shell("awk -f harness/setup/costs.awk \"$T/in.csv\" | tr -s ' '").out,
                     "Speed (95% interval) seccomp ssbd\n"
                     "os.a -10.0% (-15.0 to -5.0) +1.2% (? to ?)\n\n"
                     "- Busy, \"very\".\n");
}

TEST(run_all_offers_to_compare_this_run_with_the_last_of_another_label)
{
    mock_use();
    assert_status(test_shell("cd \"$T\"; mkdir results; cd results; year=2001; "
                             "for name in oldest before changed; do year=$((year + 1)); "
                             "touch -t ${year}01010000 $name.json $name.html; done"),
                  0);
    struct test_output output =
        test_shell("tree=$PWD; cd \"$T\"; KTOLL_LABEL=changed KTOLL_PROFILE=quick "
                   "KTOLL_TESTS=mock.steady \"$tree/harness/setup/run-all.sh\" ktoll");
    assert_status(output, 0);
    assert_contains(output.out, "ktoll compare results/before.json results/changed-2");
}
