/* ktoll run, against the mock family. */
#include "harness/process/watchdog.h"
#include "tests/mock/mock.h"

#include <ktoll/clock.h>
#include <signal.h>

#define RUN "cd \"$T\" && exec ktoll run --set log=\"$T/log\" "

static const struct kt_json *saved(void)
{
    return test_json(test_read(test_path("out.json")));
}

static unsigned sample_count(const struct kt_json *run, const char *id)
{
    return kt_json_get(mock_entry(run, id), "samples")->count;
}

static pid_t start_hanging_in_round_3(void)
{
    pid_t harness = test_start("ktoll run mock.files mock.steady --set log=\"$T/log\" "
                               "-o \"$T/out.json\" --set mock.files:trouble=hang "
                               "--set from-process=3 >\"$T/printed\" 2>&1");
    test_eventually("grep -qs hanging \"$T/log\"");
    return harness;
}

TEST(a_result_holds_every_round_with_what_explains_it)
{
    mock_use();
    struct test_output output = test_shell(RUN "mock --label 'my kernel' -o out.json");
    assert_status(output, 0);
    assert_contains(output.out, "Median");
    assert_contains(output.out, "us/op");
    assert_contains(output.err, "[20/20]");
    assert_lacks(output.err, "\033");
    const struct kt_json *run = saved(), *test = mock_entry(run, "mock.fixed");
    ck_assert_double_eq(kt_json_number(run, "format", 0), 1);
    ck_assert_str_eq(kt_json_string(run, "label", ""), "my kernel");
    ck_assert(kt_json_boolean(run, "complete", false));
    ck_assert(kt_json_get(kt_json_get(run, "system"), "vulnerabilities"));
    ck_assert(kt_json_get(kt_json_get(run, "build"), "lz4"));
    ck_assert_uint_eq(sample_count(run, "mock.fixed"), 5);
    const struct kt_json *sample = kt_json_first(kt_json_get(test, "samples"));
    KT_JSON_EACH (round, kt_json_get(test, "rounds")) {
        ck_assert_double_eq(kt_json_number(kt_json_get(round, "metrics"), "time", 0),
                            sample->number);
        ck_assert_double_eq(kt_json_number(kt_json_get(round, "metrics"), "calls", 0), 100);
        ck_assert(kt_json_get(round, "started") && kt_json_get(round, "seed"));
        ck_assert(kt_json_get(kt_json_get(round, "usage"), "system_ns"));
        sample = sample->next;
    }
    mock_assert_nothing_left();
}

TEST(rounds_are_shuffled_and_a_seed_repeats_them)
{
    const char *orders = "awk '$1 == \"setup\" { print $2 }' \"$T/log\" | paste - - - -";
    mock_use();
    assert_status(test_shell(RUN "mock --seed 1 -o /dev/null"), 0);
    const char *order = test_shell("%s", orders).out, *seeds = mock_logged("setup");
    ck_assert_str_ne(test_shell("%s | sort -u | wc -l", orders).out, "1\n");
    ck_assert_str_eq(
        test_shell("%s | grep steady | grep files | grep fixed | grep -c lonely", orders).out,
        "5\n");
    ck_assert_str_eq(test_shell("grep ^setup \"$T/log\" | cut -d' ' -f4 | sort -u | wc -l").out,
                     "20\n");
    assert_status(test_shell("rm \"$T/log\"; " RUN "mock --seed 1 -o /dev/null"), 0);
    ck_assert_str_eq(test_shell("%s", orders).out, order);
    ck_assert_str_eq(mock_logged("setup"), seeds);
}

TEST(a_crash_fails_one_test_and_the_run_goes_on)
{
    mock_use();
    struct test_output output =
        test_shell(RUN "mock -o out.json --rounds 3 --set mock.files:trouble=crash "
                       "--set mock.files:from-process=2 --set mock.fixed:trouble=skip");
    assert_status(output, 1);
    assert_contains(output.out, "mock.files failed: in round 2");
    assert_contains(output.out, "signal 11");
    assert_contains(output.out, "mock.fixed skipped: no such device here");
    ck_assert_uint_eq(sample_count(saved(), "mock.steady"), 3);
    ck_assert_uint_eq(sample_count(saved(), "mock.files"), 1);
    mock_assert_nothing_left();
    assert_status(test_shell(RUN "mock -o - --rounds 1 --set mock.fixed:trouble=skip"), 0);
    assert_status(test_shell(RUN "mock -o - --set trouble=skip"), 77);
}

TEST(the_watchdog_ends_a_hang)
{
    mock_use();
    assert_status(test_shell(RUN "mock.files -o out.json --set trouble=hang --timeout 200ms"), 1);
    assert_contains(kt_json_string(mock_entry(saved(), "mock.files"), "reason", ""), "watchdog");
    mock_assert_nothing_left();
}

TEST(the_watchdog_ends_a_wrapper_that_never_stops_talking)
{
    mock_use();
    struct test_output output = test_shell(RUN "mock.fixed --wrap 'yes; :' --timeout 100ms");
    assert_status(output, 1);
    assert_contains(output.out, "watchdog");
}

TEST(the_watchdog_overlooks_the_time_that_the_harness_was_stopped)
{
    struct watchdog watchdog = watchdog_start(30 * KT_SECOND);
    watchdog.looked_ns -= 3600 * KT_SECOND;
    ck_assert_uint_eq(watchdog_left_ns(&watchdog), 29 * KT_SECOND);
}

TEST(a_killed_workload_fails_and_its_files_are_removed)
{
    mock_use();
    pid_t harness = start_hanging_in_round_3();
    kill((pid_t)strtol(mock_logged("hanging"), NULL, 10), SIGKILL);
    ck_assert_int_eq(test_wait(harness), 1);
    assert_contains(kt_json_string(mock_entry(saved(), "mock.files"), "reason", ""), "signal 9");
    ck_assert_uint_eq(sample_count(saved(), "mock.steady"), 5);
    mock_assert_nothing_left();
}

static const int signals[] = {SIGINT, SIGKILL};

TEST_EACH(a_signal_keeps_finished_rounds_and_ends_the_workloads, KT_LENGTH(signals))
{
    mock_use();
    pid_t harness = start_hanging_in_round_3();
    kill(harness, signals[row]);
    ck_assert_int_eq(test_wait(harness), 128 + signals[row]);
    ck_assert(!kt_json_boolean(saved(), "complete", true));
    ck_assert_uint_eq(sample_count(saved(), "mock.files"), 2);
    ck_assert_str_eq(kt_json_string(mock_entry(saved(), "mock.files"), "status", ""), "ok");
    if (signals[row] == SIGINT)
        assert_contains(test_read(test_path("printed")), "Interrupted");
    mock_assert_nothing_left();
}

TEST(an_existing_file_is_replaced_only_on_request)
{
    mock_use();
    test_write("out.json", "precious");
    struct test_output output = test_shell(RUN "mock.fixed -o out.json");
    assert_status(output, 2);
    assert_contains(output.err, "--force");
    assert_status(test_shell(RUN "mock.fixed -o out.json --force --set cost=0"), 2);
    ck_assert_str_eq(test_read(test_path("out.json")), "precious");
    assert_status(test_shell(RUN "mock.fixed -o out.json --force"), 0);
    ck_assert_str_eq(kt_json_string(saved(), "label", ""), "out");
}

TEST(without_an_output_each_run_gets_a_file_and_a_label_of_its_own)
{
    mock_use();
    for (int i = 0; i < 3; i++)
        assert_status(test_shell(RUN "mock.fixed --rounds 1"), 0);
    ck_assert_str_eq(test_shell("grep -h '^  \"label\"' \"$T\"/ktoll-*.json | sort -u | wc -l").out,
                     "3\n");
}

TEST(settings_reach_the_tests_that_they_name)
{
    mock_use();
    const struct kt_json *run = test_shell_json(
        RUN "mock -o - --rounds 1 --set threads=3 --set 'mock.f*:cost=20us' --placement free");
    const struct kt_json *files = kt_json_get(mock_entry(run, "mock.files"), "options");
    const struct kt_json *lonely = kt_json_get(mock_entry(run, "mock.lonely"), "options");
    ck_assert_double_eq(kt_json_number(files, "threads", 0), 3);
    ck_assert_double_eq(kt_json_number(files, "cost", 0), 20e-6);
    ck_assert_double_eq(kt_json_number(lonely, "threads", 0), 1);
    ck_assert_double_eq(kt_json_number(lonely, "cost", 0), 10e-6);
    ck_assert_str_eq(kt_json_string(lonely, "placement", ""), "free");
}

static const char *const misuses[][2] = {
    {"mock.stedy", "'mock.steady'"},
    {"steady", "'mock.steady'"},
    {"'mok.*'", "'mock.*'"},
    {"mock --set cots=1us", "'cost'"},
    {"mock --set mock.fxed:cost=1us", "'mock.fixed'"},
    {"mock --set cost", "OPTION=VALUE"},
    {"mock --set cost=1h", "nearest valid value is 1s"},
    {"mock --set slices=1", "'slices'"},
    {"mock.lonely --set threads=2", "one worker"},
    {"mock --profile quik", "'quick'"},
    {"mock --placement sprad", "'spread'"},
    {"mock --rounds 0", "nearest valid value is 1"},
    {"mock --cpus 9999", "CPU 9999"},
    {"mock --dir missing", "missing: No such file"},
    {"mock --label ''", "--label"},
    {"mock -o scratch", "a directory"},
};

TEST_EACH(misuse_is_refused_before_anything_runs, KT_LENGTH(misuses))
{
    mock_use();
    struct test_output output = test_shell(RUN "%s", misuses[row][0]);
    assert_status(output, 2);
    assert_contains(output.err, misuses[row][1]);
    ck_assert_str_eq(test_shell("ls -A \"$T\"").out, "scratch\n");
}

TEST(a_wrapper_gets_the_command_as_words_and_may_talk)
{
    mock_use();
    test_write("wrap", "echo '{chatter'; printf unfinished; echo advice >&2; SIDE=inside \"$@\"\n");
    struct test_output output = test_shell(
        "mkdir \"$T/a b;\\$(c)\"; " RUN "mock.files --rounds 1 --wrap 'sh wrap' --dir 'a b;$(c)'");
    assert_status(output, 0);
    assert_contains(output.err, "advice");
    assert_contains(test_read(test_path("log")), "setup files inside");
    output = test_shell(RUN "mock.files --wrap no-such-sandbox");
    assert_status(output, 1);
    assert_contains(output.out, "no-such-sandbox");
    assert_status(test_shell(RUN "mock.files --wrap true"), 1);
}

TEST(an_anonymous_result_holds_no_path)
{
    mock_use();
    assert_status(test_shell("mkdir \"$T/top secret\"; " RUN "mock.files -o out.json --rounds 1 "
                             "--anonymous --dir \"$T/top secret\" --wrap \"env X=$T\""),
                  0);
    assert_lacks(test_read(test_path("out.json")), test_directory());
    assert_lacks(test_read(test_path("out.json")), "secret");
}

TEST(two_runs_warn_of_each_other)
{
    mock_use();
    pid_t harness = start_hanging_in_round_3();
    assert_contains(test_shell(RUN "mock.fixed").out, "Another ktoll run");
    kill(harness, SIGKILL);
    test_wait(harness);
    mock_assert_nothing_left();
}

TEST(a_terminal_sees_the_time_left)
{
    mock_use();
    if (test_shell("script --version").status != 0)
        return test_cannot_run("script is missing");
    assert_contains(
        test_shell("TERM=xterm script -qec 'ktoll run mock -o /dev/null' /dev/null").out,
        " left, round 2 of mock.");
}

TEST(only_marked_programs_are_taken_for_families)
{
    mock_use();
    test_write("ktoll-nightly", "#!/bin/sh\ntouch \"$T/ran\"\n");
    struct test_output output = test_shell(
        "cd \"$T\" && chmod +x ktoll-nightly && cp \"$MOCK/ktoll\" \"$MOCK/ktoll-mock\" . "
        "&& cp /bin/false ktoll-false && cp ktoll-mock ktoll-copy && ./ktoll list");
    assert_status(output, 0);
    ck_assert_str_eq(test_shell("\"$T/ktoll\" list | wc -l").out, "4\n");
    assert_status(test_shell("test -e \"$T/ran\""), 1);
}

TEST(ctrl_z_suspends_the_workload_and_its_round_is_repeated)
{
    const char *stopped = "grep -q '^State:.T' /proc/$(awk '$1 == \"process\" { id = $4 } "
                          "END { print id }' \"$T/log\")/status";
    mock_use();
    pid_t harness = test_start_job("ktoll run mock.steady --set log=\"$T/log\" --set time=500ms "
                                   "--rounds 1 -o \"$T/out.json\" >/dev/null 2>&1");
    test_eventually("grep -qs ^cpu \"$T/log\"");
    kill(harness, SIGTSTP);
    test_eventually("%s", stopped);
    test_eventually("grep -q '^State:.T' /proc/%d/status", harness);
    kill(harness, SIGCONT);
    ck_assert_int_eq(test_wait(harness), 0);
    ck_assert_uint_eq(sample_count(saved(), "mock.steady"), 1);
    assert_status(test_shell("test $(grep -c ^setup \"$T/log\") -ge 2"), 0);
}

TEST_EACH(an_interrupted_experiment_is_resumed_unless_something_differs, 2)
{
    const char *command =
        row ? "ab --b none --pairs 6 --budget 60ms" : "run --rounds 6 --tag commit=abc";
    const char *rounds = row ? ".sides[1]" : ".";
    mock_use();
    assert_status(
        test_shell("cd \"$T\" && ktoll %s mock.steady mock.fixed -o whole.json --resume && "
                   "jq '(%s) |= (.complete = false | .tests[] |= (.rounds |= .[:2] | "
                   ".samples |= .[:2]))' whole.json >out.json",
                   command, row ? ".sides[]" : "."),
        0);
    static const char *const others[] = {"mock.steady", "mock.steady mock.fixed --set cost=20us",
                                         "mock.steady mock.fixed --profile quick"};
    for (size_t i = 0; i < KT_LENGTH(others); i++)
        assert_contains(
            test_shell("ktoll %s %s -o \"$T/out.json\" --resume", command, others[i]).err,
            "cannot resume");
    assert_contains(test_shell("cd \"$T\" && sed 's/\"release\": \"/&x/' out.json >old.json && "
                               "ktoll %s mock.steady mock.fixed -o old.json --resume",
                               command)
                        .err,
                    "kernel.release was");
    assert_status(
        test_shell("ktoll %s mock.steady mock.fixed -o \"$T/out.json\" --resume", command), 0);
    ck_assert_str_eq(
        test_shell(
            "cd \"$T\" && jq -cs 'map(%s) | [.[0].complete, (map([.id, .tags, [.tests[].rounds[]"
            ".seed], [.tests[].samples[:2]]]) | .[0] == .[1]), .[0].tests[0].samples[2] != "
            ".[1].tests[0].samples[2]]' out.json whole.json",
            rounds)
            .out,
        "[true,true,true]\n");
}

TEST(a_run_is_resumed_although_its_wrapper_changes_a_count)
{
    mock_use();
    test_write("more", "exec \"$@\" --threads 2\n");
    for (int i = 0; i < 2; i++) {
        struct test_output output = test_shell("cd \"$T\" && ktoll run mock.steady --rounds 1 "
                                               "--wrap 'sh more' -o out.json --resume");
        assert_status(output, 0);
    }
    assert_contains(test_read(test_path("out.json")), "\"threads\": 2");
}
