/* What every real program and test owes its users. */
#include "tests/mock/mock.h"

static const struct kt_json *all_tests(void)
{
    return kt_json_get(test_shell_json("ktoll list --json"), "tests");
}

TEST(every_program_has_a_version_and_help_with_examples)
{
    struct kt_strings programs = {0};
    kt_strings_split(&programs, test_shell("ls \"${PATH%%%%:*}\"").out, "\n");
    ck_assert_uint_ge(programs.count, 2);
    for (size_t i = 0; i < programs.count; i++) {
        ck_assert(
            kt_starts_with(test_shell("%s --version", programs.items[i]).out, programs.items[i]));
        assert_contains(test_shell("%s --help", programs.items[i]).out, "Examples:");
        assert_status(test_shell("%s --no-such-option", programs.items[i]), 2);
        assert_status(test_shell("%s --help >/dev/full", programs.items[i]), 1);
    }
    kt_strings_free(&programs);
}

TEST(every_test_is_described_and_in_its_familys_manual)
{
    ck_assert_uint_gt(all_tests()->count, 0);
    KT_JSON_EACH (test, all_tests()) {
        const char *id = kt_json_string(test, "id", "");
        ck_assert_msg(
            *kt_json_string(test, "summary", "") && *kt_json_string(test, "operation", "") &&
                *kt_json_string(test, "stands_for", "") && kt_json_number(test, "revision", 0) > 0,
            "%s", id);
        KT_JSON_EACH (option, kt_json_get(test, "options"))
            ck_assert_msg(*kt_json_string(option, "help", ""), "an option of %s has no help", id);
        assert_status(
            test_shell("id=%s; echo $id; grep -q -- \"${id#*.}\" workloads/${id%%.*}/README.md",
                       id),
            0);
    }
}

TEST(every_published_test_is_mapped_to_a_real_one)
{
    static const char *const files[] = {"zen3-mitigations", "fsgsbase"};
    const char *manual = test_read("workloads/README.md"), *listed = test_shell("ktoll list").out;
    size_t count = 0;
    for (size_t i = 0; i < KT_LENGTH(files); i++) {
        const struct kt_json *printed =
            test_shell_json("ktoll compare results/reference/%s.csv --format json", files[i]);
        KT_JSON_EACH (test,
                      kt_json_get(kt_json_first(kt_json_get(printed, "comparisons")), "tests")) {
            char id[64] = "";
            assert_contains(manual, kt_json_string(test, "id", "?"));
            ck_assert_int_eq(
                sscanf(strstr(manual, kt_json_string(test, "id", "?")), "%*[^|]| `%63[^`]", id), 1);
            assert_contains(listed, id);
            count++;
        }
    }
    ck_assert_uint_eq(count, 33 + 21);
}

TEST(the_manual_links_only_to_files_that_exist)
{
    struct test_output output = test_shell(
        "for page in README.md $(find harness workloads tests results -name '*.md'); do "
        "grep -o '](\\([^)#:]\\+\\)[)#]' \"$page\" | sed 's/^..//; s/.$//' | while read -r link; "
        "do "
        "test -e \"$(dirname \"$page\")/$link\" && echo found || echo \"$page: $link\" >&2; "
        "done; done");
    assert_contains(output.out, "found");
    ck_assert_str_eq(output.err, "");
}

TEST(the_manual_stays_short)
{
    const struct kt_json *words = test_shell_json(
        "cat README.md $(find harness workloads results -name '*.md') | LC_ALL=C.UTF-8 wc -w");
    ck_assert_double_gt(words->number, 1000);
    ck_assert_double_lt(words->number, 18000);
}

TEST(the_catalogue_is_found_through_a_link_from_anywhere)
{
    ck_assert_uint_eq(kt_json_get(test_shell_json("cd \"$T\" && ln -s \"$(which ktoll)\" link && "
                                                  "./link list --json"),
                                  "tests")
                          ->count,
                      all_tests()->count);
}

TEST(a_closed_pipe_ends_a_program_quietly)
{
    ck_assert_str_eq(test_shell("ktoll list --json | true").err, "");
    ck_assert_str_eq(test_shell("trap '' PIPE; ktoll list --json | true").err, "");
}

TEST(a_terminal_gets_colour_and_its_width_unless_told_otherwise)
{
    if (test_shell("script --version").status != 0)
        return test_cannot_run("script is missing");
    assert_contains(test_shell("NO_COLOR= TERM=xterm script -qec 'ktoll list' /dev/null").out,
                    "\033[1m");
    const char *plain =
        test_shell("NO_COLOR=1 TERM=xterm script -qec 'export COLUMNS=40; ktoll list' /dev/null")
            .out;
    assert_contains(plain, "kernel.syscall");
    assert_lacks(plain, "\033");
    for (const char *line = plain; *line; line += strspn(line, "\r\n")) {
        ck_assert_uint_le(strcspn(line, "\r\n"), 40);
        line += strcspn(line, "\r\n");
    }
}

TEST(the_manuals_example_is_a_working_test)
{
    mock_use();
    const struct kt_json *run =
        test_shell_json("ktoll run example --set time=10ms --rounds 2 -o -");
    ck_assert_uint_eq(kt_json_get(mock_entry(run, "example.stat"), "samples")->count, 2);
}
