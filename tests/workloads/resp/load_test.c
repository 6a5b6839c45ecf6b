/* The five tests: on our server, on Redis, and on servers that get something wrong. */
#include "servers.h"

#include <signal.h>

static const char *const tests[] = {
    "get --time 20ms --keys 500",     "set --time 20ms --keys 500",
    "lpush --requests 5003 --keys 7", "lpop --requests 5003 --keys 7",
    "mixed --time 20ms --keys 500",
};

static const char *const shapes[] = {
    "",
    "--threads 3 --server-threads 3 --connections 4 --pipeline 7 --value-size 300",
    "--threads 2 --connections 3 --rate 200k",
};

TEST_EACH(each_test_gives_a_rate_and_latencies, KT_LENGTH(shapes) * KT_LENGTH(tests))
{
    const char *test = tests[row / KT_LENGTH(shapes)];
    const struct kt_json *result =
        test_shell_json("ktoll-resp %s %s --json", test, shapes[row % KT_LENGTH(shapes)]);
    ck_assert_double_gt(test_metric(result, "rate"), 0);
    ck_assert_double_gt(test_metric(result, "p50"), 0);
    ck_assert_double_le(test_metric(result, "p50"), test_metric(result, "p99"));
    if (strstr(test, "--requests"))
        ck_assert_double_eq(kt_json_number(result, "ops", 0), 5003);
    if (!strstr(test, "set") && !strstr(test, "push"))
        ck_assert_double_eq(test_metric(result, "hit-rate"), 100);
}

TEST(batches_larger_than_the_socket_buffers_get_through)
{
    const struct kt_json *result =
        test_shell_json("ktoll-resp mixed --ratio 1:1 --threads 1 -c 1 -P 12 -d 2M --keys 2 "
                        "--time 1ms --warmup 0 --json");
    ck_assert_double_ge(kt_json_number(result, "ops", 0), 12);
}

TEST(the_hit_rate_follows_the_fill)
{
    const struct kt_json *result = test_shell_json("ktoll-resp get --fill 25%% --time 20ms --json");
    ck_assert_double_eq_tol(test_metric(result, "hit-rate"), 25, 7); /* of at least 1600 GETs */
}

TEST(slices_end_with_every_reply_in)
{
    struct test_output output =
        test_shell("printf 'slice 1000000\\nslice 1000000\\nfinish\\n' | "
                   "ktoll-resp get -P 1000 -c 1 --warmup 0 --slices --json |"
                   "grep -c '\"slice\", *\"ops\": *[0-9]*000,'");
    ck_assert_str_eq(output.out, "2\n");
}

TEST(a_fixed_rate_gives_each_slice_its_own_schedule)
{
    struct test_output output = test_shell("printf 'slice 200000000\\nslice 200000000\\n' | "
                                           "ktoll-resp get --rate 9 --warmup 0 --slices --json |"
                                           "grep -c '\"slice\", *\"ops\": *[12],'");
    ck_assert_str_eq(output.out, "2\n");
    const struct kt_json *result = test_shell_json("ktoll-resp lpush -n 100 --rate 2000 --json");
    ck_assert_double_le(test_metric(result, "rate"), 2000);
}

/* All are due within a microsecond, and one connection sends them one by one. */
TEST(at_a_fixed_rate_latency_includes_the_wait_for_a_connection)
{
    const struct kt_json *result =
        test_shell_json("ktoll-resp lpush -n 1000 --rate 1G -c 1 -P 1 --json");
    double whole_us = kt_json_number(result, "seconds", 0) * 1e6;
    /* Timed from its sending, the median could not pass a 500th of the whole. */
    ck_assert_double_gt(test_metric(result, "p50"), whole_us / 400);
}

static const struct {
    const char *arguments, *message;
    int status;
} refusals[] = {
    {"mixed --ratio 1", "--ratio takes", KT_USAGE},
    {"mixed --ratio 0:0", "--ratio takes", KT_USAGE},
    {"mixed --ratio 1:-2", "--ratio takes", KT_USAGE},
    {"get --connect 127.0.0.1:port", "--connect", KT_USAGE},
    {"get --keys 1G --value-size 8M", "GiB of memory", KT_SKIPPED},
    {"get --connections 500", "ulimit -n", KT_SKIPPED},
};

TEST_EACH(what_cannot_work_is_refused_with_the_cause, KT_LENGTH(refusals))
{
    struct test_output output =
        test_shell("ulimit -n 200; ktoll-resp %s 2>&1", refusals[row].arguments);
    assert_status(output, refusals[row].status);
    assert_contains(output.out, refusals[row].message);
}

static const struct {
    const char *test;
    struct fault fault;
    const char *message;
} faults[] = {
    {"get", {false, "GET\r\n$35\r\nk", "GET\r\n$35\r\nx"}, "GET found nothing"},
    {"get", {true, "$3\r\n", "$3\r\n?"}, "wrong reply to GET: '?"},
    {"get", {true, "$3\r\n", "?"}, "not RESP"},
    {"get", {true, "$3\r\n", NULL}, "closed the connection"},
    {"get --reply-timeout 200ms", {true, "$3\r\n", ""}, "did not answer"},
    {"get --reply-timeout 200ms --rate 1k", {true, "$3\r\n", ""}, "did not answer"},
    {"get", {false, "GET", "GOT"}, "refused GET: ERR unknown command"},
    {"set", {false, "\nSET\r\n$35\r\nk", "\nSET\r\n$35\r\nx"}, "after a SET: wrong reply to GET"},
    {"mixed", {false, "\nSET\r\n$35\r\nk", "\nSET\r\n$35\r\nx"}, "after a SET: wrong reply to GET"},
    {"get --fill 0", {true, "$-1\r\n$-1\r\n", "$-1\r\n+\r\n+\r"}, "wrong reply"},
    {"lpush", {false, "LPUSH\r\n$35\r\nk", "LPUSH\r\n$35\r\nx"}, "ends with 0 elements, not 100"},
    {"lpush", {false, "\r\n$3\r\nQ", "\r\n$3\r\n?"}, "do not hold the values"},
    {"lpush", {true, ":57\r\n", ":58"}, "do not count the pushes"},
    {"lpop", {true, "$3\r\nq", "$3\r\n?"}, "did not give the values"},
    {"lpop", {false, "LPOP\r\n$35\r\nk", "LPOP\r\n$35\r\nx"}, "LPOP found nothing"},
    {"lpop", {true, ":0\r\n", ":1"}, "ends with 1 elements, not 0"},
};

TEST_EACH(a_server_that_gets_something_wrong_gets_no_score, KT_LENGTH(faults))
{
    const char *test = faults[row].test;
    struct test_output output = test_shell(
        "ktoll-resp %s --connect 127.0.0.1:%d -c 2 --seed 1 %s --json", test,
        start_faulty(faults[row].fault), test[0] == 'l' ? "-n 100" : "--keys 20 --time 10ms");
    assert_status(output, KT_FAILED);
    assert_contains(output.out, faults[row].message);
    assert_lacks(output.out, "\"metrics\"");
}

static int start_redis_with_data(const char *options)
{
    int port = start_redis(options);
    if (port)
        test_shell("redis-cli -p %d mset key:000000000000 mine ktoll:other mine", port);
    return port;
}

static void expect_only_that_data(int port)
{
    struct test_output output = test_shell(
        "redis-cli -p %d dbsize; redis-cli -p %d mget key:000000000000 ktoll:other", port, port);
    ck_assert_str_eq(output.out, "2\nmine\nmine\n");
}

/* Redis itself enforces the prefix, and that nothing else is asked of it. */
TEST(on_redis_only_keys_under_the_prefix_are_touched_and_all_are_removed)
{
    int port = start_redis_with_data("");
    if (!port)
        return;
    const char *prefix = "~ktoll:????????????????:*";
    test_shell("redis-cli -p %d acl setuser admin on nopass allkeys allcommands; redis-cli -p %d "
               "acl setuser default resetkeys '%s' -@dangerous -scan",
               port, port, prefix);
    for (size_t i = 0; i < KT_LENGTH(tests); i++)
        test_shell_json("ktoll-resp %s --connect 127.0.0.1:%d --json", tests[i], port);
    test_shell("redis-cli -p %d --user admin --pass x acl setuser default allkeys", port);
    expect_only_that_data(port);
}

TEST(the_ratio_is_what_the_server_sees)
{
    int port = start_redis("");
    if (!port)
        return;
    const struct kt_json *result =
        test_shell_json("ktoll-resp mixed --ratio 1:3 -P 4 --keys 1 --time 10ms "
                        "--warmup 0 --connect 127.0.0.1:%d --json",
                        port);
    const char *counts = test_shell("redis-cli -p %d info commandstats", port).out;
    char expected[64];
    long quarter = (long)kt_json_number(result, "ops", 0) / 4;
    snprintf(expected, sizeof expected, "cmdstat_set:calls=%ld,", quarter);
    assert_contains(counts, expected);
    snprintf(expected, sizeof expected, "cmdstat_get:calls=%ld,", 3 * quarter + 1); /* read back */
    assert_contains(counts, expected);
}

TEST(an_interrupted_test_removes_its_keys)
{
    int port = start_redis_with_data("");
    if (!port)
        return;
    pid_t test =
        test_start("ktoll-resp set --fill 0 --keys 20k --time 1h --connect 127.0.0.1:%d", port);
    test_eventually("test \"$(redis-cli -p %d dbsize)\" -gt 100", port);
    kill(test, SIGTERM);
    ck_assert_int_eq(test_wait(test), 128 + SIGTERM);
    expect_only_that_data(port);
}

TEST(a_test_that_fills_the_server_fails_and_removes_its_keys)
{
    int port = start_redis_with_data("--maxmemory 4mb");
    if (!port)
        return;
    struct test_output output =
        test_shell("ktoll-resp get -d 1K --keys 1M --connect 127.0.0.1:%d 2>&1", port);
    assert_status(output, KT_FAILED);
    assert_contains(output.out, "refused MSET: OOM");
    expect_only_that_data(port);
}

TEST(keys_that_could_not_be_removed_are_named)
{
    int port = start_faulty((struct fault){false, "DEL", NULL});
    struct test_output output =
        test_shell("ktoll-resp get -c 1 --keys 5 --time 1ms --connect 127.0.0.1:%d", port);
    assert_status(output, KT_FAILED);
    assert_contains(output.err, "keys that start with ktoll:");
}

TEST(a_password_comes_from_the_environment)
{
    int port = start_redis("--requirepass sesame");
    if (!port)
        return;
    struct test_output output = test_shell("ktoll-resp get --connect 127.0.0.1:%d 2>&1", port);
    assert_status(output, KT_FAILED);
    assert_contains(output.out, "KTOLL_RESP_PASSWORD");
    output = test_shell("KTOLL_RESP_PASSWORD=sesame ktoll-resp %s --connect 127.0.0.1:%d --json",
                        tests[0], port);
    assert_status(output, 0);
    assert_lacks(output.out, "sesame");
}
