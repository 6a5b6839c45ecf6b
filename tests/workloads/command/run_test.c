/* One command's executions. */
#include "tests/support/test.h"

#include <signal.h>
#include <stdlib.h>

#define RUN "cd \"$T\" && ktoll-command run --time 1ms --warmup 0 "
#define GONE(file) "! kill -0 $(cat \"$T/" file "\")"

TEST(a_command_keeps_its_surroundings_and_gets_default_signals_and_no_input)
{
    test_write("look", "{ pwd; echo $OWN; cat; grep '^Sig[BI]' /proc/self/status; } >seen");
    assert_status(
        test_shell("trap '' INT; export OWN=kept; echo typed | (" RUN "--command '. ./look')"), 0);
    const char *seen = test_read(test_path("seen"));
    assert_contains(seen, "\nkept\nSigBlk:\t0000000000000000\nSigIgn:\t");
    /* glibc keeps the two signals above these for itself. */
    ck_assert_uint_eq(strtoull(strrchr(seen, '\t'), NULL, 16) & 0x7fffffff, 0);
    ck_assert(kt_starts_with(seen, test_shell("cd \"$T\" && pwd").out));
}

TEST(a_command_may_use_all_of_our_cpus)
{
    assert_status(
        test_shell(RUN "--warmup 1ms --command 'grep Cpus_allowed_list /proc/self/status >seen'"),
        0);
    ck_assert_str_eq(test_read(test_path("seen")),
                     test_shell("grep Cpus_allowed_list /proc/self/status").out);
}

TEST(prepare_runs_before_each_execution_and_does_not_count)
{
    const struct kt_json *result = test_shell_json(
        RUN "--warmup 1ms --json --command 'echo c >>log' --prepare "
            "'echo p >>log; sleep 0.5; dd if=/dev/zero of=/dev/null bs=64M count=1'");
    ck_assert_str_eq(test_read(test_path("log")), "p\nc\np\nc\n");
    ck_assert_double_eq(kt_json_number(result, "ops", 0), 1);
    ck_assert_double_lt(test_metric(result, "time"), 500);
    ck_assert_double_lt(test_metric(result, "peak-memory"), 64);
}

TEST(time_and_memory_are_those_of_the_command)
{
    const struct kt_json *result = test_shell_json(
        RUN "--json --command 'sleep 0.05; dd if=/dev/zero of=/dev/null bs=64M count=1'");
    const struct kt_json *usage = kt_json_get(result, "usage");
    ck_assert_double_ge(test_metric(result, "time"), 50);
    ck_assert_double_ge(test_metric(result, "peak-memory"), 64);
    ck_assert_double_gt(kt_json_number(usage, "system_ns", 0) + kt_json_number(usage, "user_ns", 0),
                        1e6);
    ck_assert_double_gt(kt_json_number(usage, "minor_faults", 0), 32);
    ck_assert_double_gt(kt_json_number(usage, "voluntary_switches", 0), 0);
}

static const struct {
    const char *script, *pattern;
    double score;
} scores[] = {
    {"echo 'rate: 3 ops'; echo 'rate: 12.5 ops'", "rate: ([0-9.]+)", 12.5},
    {"echo 'rate: 3' >&2", "rate: (\\d+)", 3},
    {"echo 'rate: 4'; echo 'rate: 3' >&2", "rate: ([\\d.]+)", 4},
    {"printf '1\\r2\\r1.5e3'", "^[[:digit:].e]+$", 1500},
    {"echo 'rate: 7'; head -c 300000 /dev/zero; yes | head -c 300000", "rate: (.*)", 7},
    {"printf 'rate: 1'; sleep 0.02; echo 9", "rate: (.*)", 19},
};

TEST_EACH(the_score_is_the_last_match, KT_LENGTH(scores))
{
    test_write("script", scores[row].script);
    const struct kt_json *result = test_shell_json(
        RUN "--json --command 'sh script' --score '%s' --unit req/s --better higher",
        scores[row].pattern);
    const struct kt_json *headline = kt_json_first(kt_json_get(result, "metrics"));
    ck_assert_double_eq_tol(kt_json_number(headline, "value", 0), scores[row].score, 1e-9);
    ck_assert_str_eq(kt_json_string(headline, "unit", ""), "req/s");
    ck_assert_str_eq(kt_json_string(headline, "better", ""), "higher");
    ck_assert_double_gt(test_metric(result, "time"), 0);
}

TEST_EACH(scores_are_averaged_as_times_are, 2)
{
    const char *printed =
        test_shell(
            "cd \"$T\" && printf 'slice 1\\nslice 1\\n' | ktoll-command run --warmup 0 --slices "
            "--command 'test -e once && echo 6 || { touch once; echo 2; }' --score '.+' "
            "--better %s",
            row ? "higher" : "lower")
            .out;
    assert_contains(printed, "\"value\": 2}");
    assert_contains(printed, "\"value\": 6}");
    ck_assert_double_eq_tol(test_metric(test_json(strstr(printed, "{\"format")), "score"),
                            row ? 3 : 4, 1e-9);
}

static const struct {
    const char *options;
    int status;
    const char *message;
} failures[] = {
    {"--command 'seq 9 >&2; exit 3'", 1,
     "exited with code 3. Its last error output: 5 | 6 | 7 | 8 | 9"},
    {"--command 'kill 0'", 1, "the command was killed by signal 15"},
    {"--prepare 'echo no >&2; false'", 1,
     "--prepare exited with code 1. Its last error output: no"},
    {"--no-shell --command no-such-program", 1, "run no-such-program: No such file"},
    {"--command 'echo other' --score 'x(.)' --better lower", 1, "matches. Its last output: other"},
    {"--command 'echo 1,234' --score '.+' --better lower", 1, "'1,234' where --score wants"},
    {"--command 'echo 0' --score '.+' --better lower", 1, "not above zero"},
    {"--command 'echo 5; false' --score '.+' --better lower", 1, "exited with code 1"},
    {"--score '(' --better lower", 2, "no extended regular expression"},
    {"--score x", 2, "--better higher or"},
    {"--unit x", 2, "need --score"},
    {"--command ' '", 2, "empty"},
    {"--no-shell --command 'ls | wc'", 2, "'|' would not work"},
    {"--no-shell --command 'ls \"$HOME\"'", 2, "'$' would not work"},
    {"--no-shell --command 'ls \"a'", 2, "closing \""},
};

TEST_EACH(a_failure_names_its_cause_and_gives_no_score, KT_LENGTH(failures))
{
    struct test_output output =
        test_shell("export COLUMNS=999; " RUN "--json %s", failures[row].options);
    assert_status(output, failures[row].status);
    assert_contains(output.err, failures[row].message);
    assert_lacks(output.out, "metrics");
}

TEST(words_are_split_without_a_shell)
{
    test_write("line",
               "sh -c 'printf \"<%s>\" \"$@\" >seen; test -d \"$5\" && echo \"$5\" >place' - "
               "a\\ b '' \"c\\\"'\" 'x|*' ${KTOLL_SCRATCH}/.");
    assert_status(test_shell(RUN "--no-shell --command \"$(cat line)\""), 0);
    ck_assert(kt_starts_with(test_read(test_path("seen")), "<a b><><c\"'><x|*></"));
    assert_status(test_shell("test ! -e \"$(cat \"$T/place\")\""), 0);
}

TEST(what_an_execution_leaves_running_is_gone_before_the_next)
{
    test_write("script", "if test -e daemon; then ! kill -0 $(cat daemon); exit; fi\n"
                         "setsid sh -c 'echo $$ >new; mv new daemon; exec sleep 100' &\n"
                         "until test -e daemon; do sleep 0.01; done");
    assert_status(test_shell(RUN "--warmup 1ms --command 'sh script'"), 0);
}

TEST(a_signal_ends_all_that_a_command_started)
{
    test_write("script", "cd \"$T\"; trap '' TERM; echo $$ >own\n"
                         "setsid sh -c 'echo $$ >new; mv new daemon; exec sleep 100' & wait");
    pid_t process = test_start("ktoll-command run --command 'sh \"$T/script\"' 2>/dev/null");
    test_eventually("test -e \"$T/daemon\"");
    kill(process, SIGTERM);
    ck_assert_int_eq(test_wait(process), 128 + SIGTERM);
    assert_status(test_shell(GONE("own") " && " GONE("daemon")), 0);
}

TEST(ctrl_z_stops_the_command_too)
{
    pid_t process = test_start_job(
        "ktoll-command run --command 'echo $$ >\"$T/own\"; exec sleep 100' 2>/dev/null");
    test_eventually("test -s \"$T/own\"");
    kill(process, SIGTSTP);
    test_eventually("grep -q '^State:.T' /proc/$(cat \"$T/own\")/status");
    kill(process, SIGTERM);
    kill(process, SIGCONT);
    ck_assert_int_eq(test_wait(process), 128 + SIGTERM);
}
