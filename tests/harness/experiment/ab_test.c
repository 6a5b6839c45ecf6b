/* ktoll ab, against the mock family. */
#include "tests/mock/mock.h"

#include <signal.h>

#define AB "cd \"$T\" && ktoll ab --set log=\"$T/log\" --budget 60ms --force -o out.json "
#define SIDES "--a env:SIDE=A --b env:SIDE=B "
/* The leak checker needs ptrace, which the seccomp filter refuses. */
#define NO_PTRACE "export LSAN_OPTIONS=detect_leaks=0; "
#define PRELOAD                                                                                    \
    NO_PTRACE "export LD_PRELOAD=\"$MOCK/speculation.so\" ASAN_OPTIONS=verify_asan_link_order=0; "

static const struct kt_json *side_entry(int side, const char *id)
{
    const struct kt_json *sides = kt_json_get(test_json(test_read(test_path("out.json"))), "sides");
    return mock_entry(side ? sides->last : sides->first, id);
}

static const struct kt_json *state_of(int side)
{
    return kt_json_get(kt_json_first(kt_json_get(side_entry(side, "mock.steady"), "rounds")),
                       "state");
}

/* The side of each such event, as one string. */
static const char *sides_of(const char *event)
{
    return test_shell("awk '$1 == \"%s\" { printf \"%%s\", $3 }' \"$T/log\"", event).out;
}

TEST(a_large_change_is_found_in_the_right_direction)
{
    mock_use();
    const struct kt_json *printed =
        test_shell_json(AB "mock.steady --a set:cost=1us --b set:cost=100us --format json");
    const struct kt_json *test =
        mock_entry(kt_json_first(kt_json_get(printed, "comparisons")), "mock.steady");
    ck_assert_str_eq(kt_json_string(printed, "baseline", ""), "A");
    ck_assert_str_eq(kt_json_string(test, "verdict", ""), "slower");
    ck_assert_double_lt(kt_json_number(test, "high", 1), 0.5);
    ck_assert(
        kt_json_equal(printed, test_shell_json("ktoll compare \"$T/out.json\" --format json")));
    assert_status(test_shell("ktoll compare \"$T/out.json\" --fail-slower 3%%"), 1);
}

TEST(pairs_are_fresh_and_share_a_seed)
{
    mock_use();
    assert_status(test_shell(AB "mock.steady --seed 3 --set warmup=0 " SIDES), 0);
    ck_assert_str_eq(kt_json_string(side_entry(0, "mock.steady"), "method", ""), "slices");
    ck_assert_uint_eq(kt_json_get(side_entry(1, "mock.steady"), "rounds")->count, 6);
    ck_assert_str_eq(
        test_shell("grep ^setup \"$T/log\" | cut -d' ' -f4 | uniq -c | grep -c '^ *2 '").out,
        "6\n");
    ck_assert_uint_eq(strlen(sides_of("window")), 6 * 4);
    mock_assert_nothing_left();
}

static const char *const methods[][3] = {
    {"mock.fixed", "--b none --slice 1ms", "whole-runs"},
    {"mock.files", "--b dir:.", "whole-runs"},
    {"mock.files", "--b dir:. --slice 1ms", "slices"},
    {"mock.steady", "--b wrap:env", "whole-runs"},
    {"mock.steady", "--b wrap:env --slice 1ms", "slices"},
    {"mock.steady", "--b none --whole-runs", "whole-runs"},
};

TEST_EACH(the_method_follows_the_test_and_the_change, KT_LENGTH(methods))
{
    mock_use();
    assert_status(test_shell(AB "%s %s", methods[row][0], methods[row][1]), 0);
    const struct kt_json *test = side_entry(1, methods[row][0]);
    ck_assert_str_eq(kt_json_string(test, "status", ""), "ok");
    ck_assert_str_eq(kt_json_string(test, "method", ""), methods[row][2]);
    ck_assert_uint_ge(kt_json_get(test, "rounds")->count, 6);
}

TEST(a_hook_runs_before_each_run_of_its_side)
{
    mock_use();
    assert_status(test_shell(AB "mock.steady " SIDES "--a 'hook:echo setup - a >>log' "
                                "--b 'hook:echo setup - b >>log'"),
                  0);
    const char *order = sides_of("setup");
    ck_assert_uint_eq(strlen(order), 24);
    for (const char *at = order; *at; at += 2)
        ck_assert_msg(kt_starts_with(at, "aA") || kt_starts_with(at, "bB"), "%s", order);
    struct test_output output =
        test_shell(AB "mock.steady --a hook:true --b 'hook:echo denied >&2; false'");
    assert_status(output, 1);
    assert_contains(output.out, "exited with code 1. denied");
}

TEST(combined_changes_cover_a_tests_server)
{
    mock_use();
    struct test_output output =
        test_shell(NO_PTRACE AB "mock.steady " SIDES "--b seccomp --b no-thp");
    assert_status(output, 0);
    ck_assert(kt_json_boolean(state_of(1), "no_thp", false));
    double before = kt_json_number(state_of(0), "seccomp_filters", -1);
    ck_assert_double_eq(kt_json_number(state_of(1), "seccomp_filters", -1), before + 1);
    char *entry = kt_format("filters steady B %.0f", before + 1);
    assert_contains(test_read(test_path("log")), entry);
    free(entry);
}

static const char *const idle_changes[][3] = {
    {"mock.steady", "--b dir:.", "uses no files"},
    {"mock.files", "--b dir:scratch", "same directory"},
    {"mock.files", "--a dir:scratch --b dir:./scratch/", "come to the same"},
    {"example.stat", "--b set:profile=full mock.steady", "options are the same"},
    {"mock.steady", "--b set:cost=10us", "options are the same"},
    {"mock.steady", "--b set:mock.fixed:cost=20us mock.fixed", "options are the same"},
    {"mock.steady", "--b env:T=\"$T\"", "same value"},
};

TEST_EACH(a_change_that_cannot_apply_is_marked_and_not_measured, KT_LENGTH(idle_changes))
{
    mock_use();
    struct test_output output = test_shell(AB "%s %s", idle_changes[row][0], idle_changes[row][1]);
    assert_status(output, 0);
    assert_contains(output.out, "no effect");
    assert_contains(output.out, idle_changes[row][2]);
    const struct kt_json *test = side_entry(1, idle_changes[row][0]);
    ck_assert_str_eq(kt_json_string(test, "status", ""), "no-effect");
    ck_assert_uint_eq(kt_json_get(test, "samples")->count, 0);
}

TEST(a_change_that_is_idle_beside_another_is_named)
{
    mock_use();
    assert_contains(test_shell(AB "mock.steady --b set:cost=20us --b dir:.").out,
                    "no effect on mock.steady (dir: the test uses no files)");
}

TEST(speculation_controls_are_set_and_read_back)
{
    mock_use();
    assert_status(test_shell(PRELOAD AB "mock.steady --a stibp --b ssbd"), 0);
    ck_assert_str_eq(kt_json_string(state_of(0), "ssbd", ""), "off");
    ck_assert_str_eq(kt_json_string(state_of(0), "stibp", ""), "on");
    ck_assert_str_eq(kt_json_string(state_of(1), "ssbd", ""), "on");
    ck_assert_str_eq(kt_json_string(state_of(1), "stibp", ""), "off");
    assert_contains(test_shell(PRELOAD "export MOCK_LOCKED=1; " AB "mock.steady --b ssbd").out,
                    "no effect: ssbd: the mitigation was \"locked on\" in A");
}

TEST(a_filter_that_changes_the_speculation_state_is_reported)
{
    mock_use();
    assert_lacks(test_shell(PRELOAD AB "mock.steady --b seccomp").out, "speculation state");
    assert_contains(test_read(test_path("out.json")), "\"speculation_differs\": false");
    assert_contains(
        test_shell(PRELOAD "export MOCK_SECCOMP_LOCKS=1; " AB "mock.steady --b seccomp").out,
        "also changed the speculation state: ssbd");
    assert_contains(test_read(test_path("out.json")), "\"speculation_differs\": true");
}

TEST(this_kernel_applies_ssbd_or_nothing_is_measured)
{
    mock_use();
    const char *own = kt_json_string(
        kt_json_get(test_shell_json("ktoll-mock fixed --json"), "state"), "ssbd", "");
    struct test_output output = test_shell(AB "mock.steady --b ssbd");
    if (strcmp(own, "off") == 0) {
        assert_status(output, 0);
        ck_assert_str_eq(kt_json_string(state_of(0), "ssbd", ""), "off");
        ck_assert_str_eq(kt_json_string(state_of(1), "ssbd", ""), "on");
    } else if (strcmp(own, "on") == 0 || strcmp(own, "locked on") == 0) {
        assert_contains(output.out, "no effect");
    } else {
        assert_status(output, 77);
        assert_contains(output.err, "Boot with");
        ck_assert_str_eq(test_shell("ls -A \"$T\"").out, "scratch\n");
    }
}

TEST(a_failing_side_costs_only_that_test)
{
    mock_use();
    struct test_output output =
        test_shell(AB "mock.files mock.steady " SIDES "--b set:mock.files:trouble=verify");
    assert_status(output, 1);
    assert_contains(output.out, "side B: the answer is wrong");
    ck_assert_str_eq(kt_json_string(side_entry(0, "mock.files"), "status", ""), "failed");
    ck_assert_uint_eq(kt_json_get(side_entry(0, "mock.steady"), "samples")->count, 6);
    mock_assert_nothing_left();
}

static const char *const misuses[][2] = {
    {"", "--b"},
    {"--b secomp", "'seccomp'"},
    {"--b ssbd:1", "takes no value"},
    {"--b env:NAME", "env:NAME=VALUE"},
    {"--b wrap:", "wrap:COMMAND"},
    {"--b dir:missing", "No such file"},
    {"--b set:cots=1us", "'cost'"},
    {"--b set:time=1s", "--budget"},
    {"--a seccomp --b seccomp", "--b none"},
    {"--b none --pairs 5", "nearest valid value is 6"},
    {"--b none --baseline C", "A or B"},
    {"--side base=none", "two sides"},
    {"--side base=none --side env:X=1", "LABEL=CHANGE"},
    {"--b none --precision 1%", "excludes --budget"},
    {"--b none --time-limit 1s", "needs --precision"},
    {"--b none --sweep cost=1us", "2 to 64 values"},
    {"--b none --sweep cost=1us,1us", "twice"},
    {"--b none --sweep cots=1us,2us", "can vary 'cots'"},
    {"--b set:cost=3us --sweep cost=1us,2us", "set already"},
    {"--b none --sweep trouble=none,idle", "not a number"},
    {"--b none --metric p99", "has a metric 'p99'"},
    {"--b none --tag commit", "NAME=VALUE"},
    {"--b hook:true", "A has no hook"},
    {"--a hook:true --b seccomp", "B has no hook"},
    {"--b env:LD_PRELOAD=/typo.so", "cannot be preloaded"},
    {"--b env:LD_PRELAOD=/typo.so", "'LD_PRELOAD'"},
    {"--b env:LD_LIBRARY_PATH=/missing", "/missing: No such file"},
    {"--b env:GLIBC_TUNABLES=glibc.malloc.tcache_cuont=0", "'glibc.malloc.tcache_count'"},
    {"--b env:GLIBC_TUNABLES=glibc.malloc.tcache_count", "tcache_count=VALUE"},
    {"--b env:X=1 --b env:X=2", "two values for env:X"},
    {"--b none --set cost=1us --set cost=2us", "cost is set twice"},
    {"--b none --set mock.fixed:cost=1us --set cost=2us", "cost is set twice"},
    {"--b set:cost=1us --b set:cost=2us", "two values for set:cost"},
};

TEST_EACH(misuse_is_refused_before_anything_runs, KT_LENGTH(misuses))
{
    mock_use();
    struct test_output output = test_shell(AB "mock %s", misuses[row][0]);
    assert_status(output, 2);
    assert_contains(output.err, misuses[row][1]);
    ck_assert_str_eq(test_shell("ls -A \"$T\"").out, "scratch\n");
}

TEST(a_real_tunable_is_measured)
{
    mock_use();
    assert_status(test_shell(AB "mock.steady --b env:GLIBC_TUNABLES=glibc.malloc.tcache_count=0"),
                  0);
    ck_assert_str_eq(kt_json_string(side_entry(1, "mock.steady"), "status", ""), "ok");
}

TEST(a_change_that_cannot_reach_a_users_server_is_refused)
{
    struct test_output output =
        test_shell("ktoll ab resp.get --set connect=127.0.0.1:9 --b seccomp");
    assert_status(output, 2);
    assert_contains(output.err, "seccomp would not reach");
}

TEST(nothing_that_a_hook_started_outlives_a_killed_harness)
{
    mock_use();
    pid_t harness = test_start("ktoll ab mock.steady --a hook:true "
                               "--b 'hook:sleep 600 & echo $! >\"$T/id\"; wait' >/dev/null 2>&1");
    test_eventually("test -s \"$T/id\"");
    kill(harness, SIGKILL);
    test_wait(harness);
    test_eventually("! grep -qs '^State:.[^Z]' /proc/$(cat \"$T/id\")/status");
}

TEST_EACH(a_secret_reaches_no_result_or_page, 2)
{
    mock_use();
    struct test_output output = test_shell(
        AB "mock.steady mock.files --a env:API_TOKEN=hunter1 --b env:API_TOKEN=hunter2 "
           "--a 'hook:true --password hunter3' --b 'hook:true https://me:hunter4@host/' "
           "--b 'wrap:case $0$2 in *files) echo bad $API_TOKEN >&2; exit 1; esac; env KEY=hunter5' "
           "%s 2>/dev/null; cat out.json; ktoll report out.json -o -",
        row ? "--anonymous" : "");
    assert_contains(output.out, "env:API_TOKEN=<hidden 1>");
    assert_contains(output.out, "env:API_TOKEN=<hidden ");
    assert_contains(output.out, "bad <hidden ");
    assert_lacks(output.out, "hunter");
}

/* A change, and another that is stored alike. */
static const char *const hidden_changes[][2] = {
    {"env:API_TOKEN=hunter1", "env:API_TOKEN=hunter2"},
    {"dir:hunter1 --anonymous", "dir:hunter2 --anonymous"},
    {"none --set dir=hunter1 --anonymous", "none --set dir=hunter2 --anonymous"},
};

TEST_EACH(a_result_is_resumed_only_with_the_same_hidden_values, KT_LENGTH(hidden_changes))
{
    const char *command = "cd \"$T\" && mkdir -p hunter1 hunter2 && "
                          "ktoll ab mock.files --budget 60ms -o out.json --resume --b";
    mock_use();
    for (int i = 0; i < 2; i++) {
        struct test_output output = test_shell("%s %s", command, hidden_changes[row][0]);
        assert_status(output, 0);
    }
    assert_lacks(test_read(test_path("out.json")), "hunter");
    assert_contains(test_shell("%s %s", command, hidden_changes[row][1]).err, "hidden values");
}

TEST(any_number_of_sides_take_turns)
{
    mock_use();
    const struct kt_json *printed =
        test_shell_json(AB "mock.steady --side old=set:cost=10us --side slow=set:cost=500us "
                           "--side fast=set:cost=200ns --side slow=env:X=1 --format json");
    const struct kt_json *sides = kt_json_get(printed, "comparisons");
    ck_assert_str_eq(kt_json_string(printed, "baseline", ""), "old");
    ck_assert_uint_eq(sides->count, 2);
    ck_assert_double_lt(kt_json_number(mock_entry(sides->first, "mock.steady"), "speedup", 1), 0.5);
    ck_assert_double_gt(kt_json_number(mock_entry(sides->last, "mock.steady"), "speedup", 1), 2);
    ck_assert_str_eq(test_shell("jq -c '.sides[1].changes' \"$T/out.json\"").out,
                     "[\"set:cost=500us\",\"env:X=1\"]\n");
}

TEST(a_sweep_measures_each_value_and_passes_over_tests_without_the_option)
{
    mock_use();
    assert_status(test_shell(AB "mock.steady mock.lonely --b none --sweep threads=1,3 "
                                "--set mock.steady:cost=20us"),
                  0);
    const struct kt_json *point = side_entry(1, "mock.steady[threads=3]");
    ck_assert_double_eq(kt_json_number(kt_json_get(point, "options"), "threads", 0), 3);
    ck_assert_double_eq(kt_json_number(kt_json_get(point, "options"), "cost", 0), 20e-6);
    ck_assert_double_eq(kt_json_number(kt_json_get(point, "sweep"), "value", 0), 3);
    ck_assert_str_eq(kt_json_string(side_entry(1, "mock.lonely"), "status", ""), "ok");
}

TEST(a_metric_turns_on_what_it_needs_and_tests_without_it_are_named_first)
{
    struct test_output output =
        test_shell("ktoll ab kv.readrandom kernel.syscall --b none --metric p99 "
                   "--budget 60ms --set num=1000 --format csv");
    assert_status(output, 0);
    ck_assert(kt_starts_with(output.err, "Not measured, since they have no p99: kernel.syscall."));
    assert_contains(output.out, ",test,kv.readrandom,p99,");
}
