/* Ctrl-Z and fg, sent to a workload program. */
#include "tests/mock/mock.h"

#include <ktoll/clock.h>
#include <signal.h>
#include <stdio.h>

static pid_t start_job(const char *arguments)
{
    mock_use();
    return test_start_job("ktoll-mock %s --log \"$T/log\" --json >\"$T/out\" 2>\"$T/err\"",
                          arguments);
}

static void suspend(pid_t workload)
{
    kill(workload, SIGTSTP);
    test_eventually("for id in %d $(awk '$1 ~ /^(process|server)$/ { print $4 }' \"$T/log\"); "
                    "do grep -q '^State:.T' /proc/$id/status || exit 1; done",
                    workload);
}

static const struct kt_json *last_line(void)
{
    return test_shell_json("tail -n 1 \"$T/out\"");
}

TEST(a_suspended_test_stops_with_its_helpers_and_is_measured_again)
{
    pid_t workload = start_job("files --time 1s --warmup 0");
    test_eventually("grep -qs ^server \"$T/log\" && grep -q ^cpu \"$T/log\"");
    suspend(workload);
    uint64_t resumed_ns = kt_now_ns();
    kill(workload, SIGCONT);
    ck_assert_int_eq(test_wait(workload), 0);
    ck_assert_double_le(kt_json_number(last_line(), "seconds", 1e9) * 1e9,
                        (double)(kt_now_ns() - resumed_ns));
    ck_assert_str_eq(test_shell("grep -c ^setup \"$T/log\"").out, "2\n");
    assert_contains(test_read(test_path("err")), "starts again");
    mock_assert_nothing_left();
}

static pid_t start_slice(const char *request, FILE **requests)
{
    assert_status(test_shell("mkfifo \"$T/in\""), 0);
    pid_t workload = start_job("steady --slices <\"$T/in\"");
    ck_assert_ptr_nonnull(*requests = fopen(test_path("in"), "we"));
    test_eventually("grep -qs ready \"$T/out\" && grep -q ^server \"$T/log\"");
    fputs(request, *requests);
    fflush(*requests);
    /* It sleeps while it waits for a request. */
    test_eventually("grep -q '\"slice\"' \"$T/out\" || grep -q '^State:.R' "
                    "/proc/$(awk '$1 == \"process\" { print $4 }' \"$T/log\")/status");
    return workload;
}

TEST(a_short_slice_ends_before_the_suspension_begins)
{
    FILE *requests;
    uint64_t started_ns = kt_now_ns();
    pid_t workload = start_slice("slice 200000000\n", &requests);
    suspend(workload);
    uint64_t suspended_ns = kt_now_ns();
    kt_sleep_ns(suspended_ns - started_ns);
    kill(workload, SIGCONT);
    fclose(requests);
    ck_assert_int_eq(test_wait(workload), 0);
    double seconds = kt_json_number(last_line(), "seconds", 0);
    ck_assert_double_ge(seconds, 0.2);
    /* Unless a loaded machine had not begun it yet, in which case it ran after the suspension. */
    ck_assert(seconds * 1e9 <= (double)(suspended_ns - started_ns) ||
              seconds * 1e9 <= (double)(kt_now_ns() - 2 * suspended_ns + started_ns));
    ck_assert_str_eq(test_shell("grep -c ^setup \"$T/log\"").out, "1\n");
}

TEST(a_long_slice_fails_with_the_cause)
{
    FILE *requests;
    pid_t workload = start_slice("slice 60000000000\n", &requests);
    kt_sleep_ns(100 * KT_MILLISECOND);
    suspend(workload);
    kill(workload, SIGCONT);
    fclose(requests);
    ck_assert_int_eq(test_wait(workload), 1);
    assert_contains(kt_json_string(last_line(), "reason", ""), "suspended (Ctrl-Z)");
    ck_assert_ptr_null(kt_json_get(last_line(), "metrics"));
    mock_assert_nothing_left();
}

TEST(a_suspended_test_can_be_ended)
{
    pid_t workload = start_job("files --time 1h");
    test_eventually("grep -qs ^server \"$T/log\"");
    suspend(workload);
    kill(workload, SIGTERM);
    kill(workload, SIGCONT);
    ck_assert_int_eq(test_wait(workload), 128 + SIGTERM);
    mock_assert_nothing_left();
}
