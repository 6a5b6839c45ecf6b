/* Fixed work in steps, through the tests that have them. */
#include "tests/support/test.h"

#include <stdlib.h>

static const struct {
    const char *command;
    double ops;
} works[] = {
    {"ktoll-kv overwrite --num 6001 --threads 3 --write-buffer-size 64K", 6001},
    {"ktoll-kv fillseq --num 3 --threads 2", 3},
    {"ktoll-resp lpush -n 70003 --threads 2", 70003},
    {"ktoll-resp lpop -n 33000 --rate 1M", 33000},
    {"ktoll-postmark transactions --transactions 47 --files 5 --max-size 9K", 47},
    {"ktoll-db trade --visits 101 --threads 3", 101},
    {"ktoll-db row-increment --rows 13 --threads 3", 39},
    {"ktoll-db speedtest --size 1", 1},
};

static struct test_output ask_for_slices(const char *command, double count)
{
    return test_shell("yes 'slice 1' | head -n %.0f | %s --slices --json", count, command);
}

TEST_EACH(the_steps_add_up_to_the_whole_verified_work, KT_LENGTH(works))
{
    const char *command = works[row].command;
    double steps = kt_json_number(test_shell_json("%s --describe", command), "steps", 0);
    ck_assert(steps > 0 && (int)steps % 2 == 0);
    struct test_output output = ask_for_slices(command, steps);
    assert_status(output, 0);
    double sum = 0, count = 0;
    for (const char *line = output.out; (line = strstr(line, "\"slice\"")); line++, count++)
        sum += strtod(strchr(strstr(line, "\"ops\""), ':') + 1, NULL);
    ck_assert_double_eq(count, steps);
    ck_assert_double_eq(sum, works[row].ops);
}

TEST(finishing_early_does_the_rest_and_a_step_too_many_fails)
{
    const struct kt_json *result =
        test_shell_json("echo 'slice 1' | ktoll-resp lpush -n 999 --slices --json | tail -n 1");
    ck_assert_double_eq(kt_json_number(result, "ops", 0), 999);
    struct test_output output = ask_for_slices("ktoll-resp lpush -n 999", 251);
    assert_status(output, KT_FAILED);
    assert_contains(output.out, "only 250 steps");
}

TEST(little_work_takes_few_steps_of_a_useful_size)
{
    struct test_output output = test_shell(
        "yes 'slice 1' | head -n 200 | ktoll-kv fillseq --num 1251 --threads 2 --slices --json | "
        "sed -n 's/.*\"slice\", *\"ops\": *\\([1-9][0-9]*\\).*/\\1/p'");
    ck_assert_str_eq(output.out, "500\n500\n251\n");
}

TEST(steps_leave_the_bytes_written_as_they_are)
{
    const char *command =
        "ktoll-kv fillrandom --num 12k --threads 1 --write-buffer-size 256K --seed 1 --json";
    double whole = test_metric(test_shell_json("%s", command), "write-amplification");
    double in_steps = test_metric(test_shell_json("%s --slices </dev/null | tail -n 1", command),
                                  "write-amplification");
    ck_assert_double_eq_tol(in_steps, whole, 0.001);
    ck_assert_double_gt(in_steps, 2);
}

TEST(the_full_profile_runs_whole)
{
    ck_assert_double_eq(
        kt_json_number(test_shell_json("ktoll-kv fillseq --profile full --describe"), "steps", -1),
        0);
    assert_status(ask_for_slices("ktoll-kv fillseq --profile full", 1), KT_USAGE);
}
