/* The runner, through a workload program. */
#include "tests/mock/mock.h"

#include <ktoll/cpus.h>
#include <signal.h>

TEST(a_result_follows_from_the_work_and_the_time)
{
    mock_use();
    const struct kt_json *result =
        test_shell_json("ktoll-mock steady --threads 3 --time 20ms --seed 7 --json");
    double ops = kt_json_number(result, "ops", 0), seconds = kt_json_number(result, "seconds", 0);
    ck_assert_str_eq(kt_json_string(result, "test", ""), "mock.steady");
    ck_assert_str_eq(kt_json_string(result, "status", ""), "ok");
    ck_assert_double_eq(kt_json_number(kt_json_get(result, "options"), "seed", 0), 7);
    ck_assert_double_ge(seconds, 0.020);
    ck_assert_double_eq_tol(test_metric(result, "time"), seconds * 1e6 * 3 / ops, 1e-6);
    ck_assert_double_ge(test_metric(result, "time"), 10);
    ck_assert_double_gt(kt_json_number(result, "warmup_ops", 0), 0);
    ck_assert_double_eq(test_metric(result, "calls"),
                        ops + kt_json_number(result, "warmup_ops", 0));
}

TEST(fixed_work_is_shared_out_exactly_whatever_the_time)
{
    mock_use();
    const struct kt_json *result =
        test_shell_json("ktoll-mock fixed --threads 7 --operations 100 --time 1h --json");
    ck_assert_double_eq(kt_json_number(result, "ops", 0), 100);
    ck_assert_double_eq(test_metric(result, "calls"), 100);
}

TEST(a_profile_sets_sizes_and_options_override_it)
{
    mock_use();
    ck_assert_double_eq(
        test_metric(test_shell_json("ktoll-mock fixed --profile quick --json"), "calls"), 10);
    ck_assert_double_eq(
        test_metric(test_shell_json("ktoll-mock fixed --operations 3 --profile quick --json"),
                    "calls"),
        3);
}

static const struct {
    const char *trouble, *status, *reason;
    int code;
} troubles[] = {
    {"skip", "skipped", "no such device here", 77},
    {"setup", "failed", "set-up went wrong", 1},
    {"run", "failed", "an operation went wrong", 1},
    {"verify", "failed", "the answer is wrong", 1},
    {"idle", "failed", "no operation was completed", 1},
    {"crash", "failed", "signal 11", 1},
    {"quit", "failed", "exited with code 0", 1},
    {"helper", "failed", "the server gave up", 1},
};

TEST_EACH(trouble_gives_a_reason_and_no_score, KT_LENGTH(troubles))
{
    mock_use();
    struct test_output output = test_shell(
        "ktoll-mock files --threads 2 --trouble %s --log \"$T/log\" --json", troubles[row].trouble);
    const struct kt_json *result = test_json(output.out);
    assert_status(output, troubles[row].code);
    ck_assert_str_eq(kt_json_string(result, "status", ""), troubles[row].status);
    assert_contains(kt_json_string(result, "reason", ""), troubles[row].reason);
    assert_contains(output.err, troubles[row].reason);
    ck_assert_ptr_null(kt_json_get(result, "metrics"));
    mock_assert_nothing_left();
}

static const char *const misuses[][3] = {
    {"stedy", "'stedy'", "'steady'"},
    {"steady --thraeds 2", "--thraeds", "--threads"},
    {"steady --threads 0", "--threads 0", "nearest valid value is 1"},
    {"steady --placement sprad", "'sprad'", "'spread'"},
    {"steady --time soon", "'soon'", "500ms"},
    {"lonely --threads 2", "one worker", "--threads is 1"},
    {"fixed --slices", "fixed amount", "--slices"},
};

TEST_EACH(misuse_is_named_with_the_nearest_valid_form, KT_LENGTH(misuses))
{
    mock_use();
    struct test_output output = test_shell("ktoll-mock %s", misuses[row][0]);
    assert_status(output, 2);
    assert_contains(output.err, misuses[row][1]);
    assert_contains(output.err, misuses[row][2]);
    ck_assert_str_eq(output.out, "");
}

TEST_EACH(a_name_that_is_like_no_other_gets_no_suggestion, 4)
{
    const char *const words[] = {"zebra", "--zebra", "steady --zebra", "steady --placement zebra"};
    mock_use();
    struct test_output output = test_shell("ktoll-mock %s", words[row]);
    assert_status(output, 2);
    assert_contains(output.err, "zebra");
    assert_lacks(output.err, "did you mean");
}

TEST(slices_add_up_to_the_result)
{
    mock_use();
    const struct kt_json *lines =
        test_shell_json("printf 'slice 2000000\\nslice 3000000\\nfinish\\n' | "
                        "ktoll-mock steady --slices | paste -sd, | sed 's/.*/[&]/'");
    ck_assert_uint_eq(lines->count, 4);
    const struct kt_json *first = lines->first->next, *second = first->next;
    ck_assert_str_eq(kt_json_string(lines->first, "event", ""), "ready");
    ck_assert_ptr_nonnull(kt_json_get(kt_json_get(lines->first, "state"), "ssbd"));
    ck_assert_double_ge(kt_json_number(second, "seconds", 0), 0.003);
    ck_assert_double_eq(kt_json_number(lines->last, "ops", 0),
                        kt_json_number(first, "ops", 0) + kt_json_number(second, "ops", 0));
    assert_status(test_shell("echo 'slice soon' | ktoll-mock steady --slices"), 1);
}

TEST(placement_chooses_from_the_allowed_cpus)
{
    struct kt_cpus cpus;
    struct kt_error error;
    const char *count_cpus = "grep ^cpu \"$T/log\" | sort -u | wc -l; rm \"$T/log\"";
    mock_use();
    assert_ok(kt_cpus_allowed(&cpus, &error), error);
    assert_status(test_shell("ktoll-mock steady --threads 2 --placement same-cpu --log \"$T/log\""),
                  0);
    ck_assert_str_eq(test_shell("%s", count_cpus).out, "1\n");
    assert_status(test_shell("ktoll-mock steady --threads 2 --placement spread --log \"$T/log\""),
                  0);
    ck_assert_str_eq(test_shell("%s", count_cpus).out, cpus.count > 1 ? "2\n" : "1\n");

    assert_ok(kt_cpus_confine(&cpus.ids[cpus.count - 1], 1, &error), error);
    assert_status(test_shell("ktoll-mock steady --threads cpus --log \"$T/log\""), 0);
    char *expected = kt_format("%u\n", cpus.ids[cpus.count - 1]);
    ck_assert_str_eq(mock_logged("cpu"), expected);
    free(expected);
    free(cpus.ids);
}

TEST(a_signal_ends_even_a_stuck_test_and_cleans_up)
{
    mock_use();
    pid_t workload = test_start("ktoll-mock files --trouble hang --log \"$T/log\"");
    test_eventually("grep -qs hanging \"$T/log\"");
    kill(workload, SIGTERM);
    ck_assert_int_eq(test_wait(workload), 128 + SIGTERM);
    mock_assert_nothing_left();
}

TEST(the_next_run_removes_what_a_killed_one_left)
{
    mock_use();
    pid_t workload = test_start("ktoll-mock files --trouble hang --log \"$T/log\"");
    test_eventually("grep -qs hanging \"$T/log\"");
    assert_status(test_shell("ktoll-mock files"), 0);
    ck_assert_str_eq(test_shell("cat \"$T\"/scratch/*/data/file").out, "data");
    kill(workload, SIGKILL);
    test_wait(workload);
    test_eventually("ktoll-mock files >/dev/null && test -z \"$(ls -A \"$T/scratch\")\"");
    mock_assert_nothing_left();
}
