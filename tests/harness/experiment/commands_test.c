/* Users' commands and servers in ab and run, with the real programs. */
#include "tests/mock/mock.h"

#include <signal.h>

/* The leak checker needs ptrace. */
#define HERE "export LSAN_OPTIONS=detect_leaks=0 COLUMNS=999; cd \"$T\" && "
#define AB HERE "ktoll ab --budget 10ms --pairs 6 -o out.json "
#define SIDES "--a env:SIDE=A --b env:SIDE=B "
#define RESP "ktoll-resp serve --port $KTOLL_PORT"

static const struct kt_json *entry(int side, const char *id)
{
    const struct kt_json *sides = kt_json_get(test_json(test_read(test_path("out.json"))), "sides");
    return mock_entry(side ? sides->last : sides->first, id);
}

static const char *ids(const char *file)
{
    return test_shell(
               "grep -o '\"id\": \"[a-z]*\\.[^\"]*' \"$T/%s\" | cut -d'\"' -f4 | sort -u | xargs",
               file)
        .out;
}

TEST(executions_are_whole_and_paired_in_random_order_after_a_warm_up)
{
    assert_status(test_shell(HERE "ktoll ab --budget 10ms --pairs 20 --seed 1 " SIDES
                                  "--command 'log=printf $SIDE >>log; sleep 0.002'"),
                  0);
    const char *log = test_read(test_path("log"));
    size_t starting_with_a = 0;
    ck_assert_uint_eq(strlen(log), 2 + 2 * 20);
    for (const char *block = log + 2; *block; block += 4) {
        ck_assert_msg(kt_starts_with(block, "ABBA") || kt_starts_with(block, "BAAB"), "%s", log);
        starting_with_a += *block == 'A';
    }
    ck_assert_msg(starting_with_a > 0 && starting_with_a < 10, "%s", log);
}

TEST(the_size_follows_the_length_of_the_command_and_of_what_prepares_it)
{
    assert_status(
        test_shell(HERE
                   "ktoll ab --b none --budget 100ms -o out.json --prepare 'sleep 0.02' -- true"),
        0);
    ck_assert_uint_eq(kt_json_get(entry(0, "command.true"), "rounds")->count, 6);
}

static const char *const two_commands[] = {
    "--b 'set:command=echo 4' -- echo 5",
    "--b 'set:command=echo 4' --command 'echo=echo 5'",
    "--a 'set:command=echo 5' --b 'set:command=echo 4'",
    "--b 'set:command=echo 9 4' --b 'set:score= (.)' -- echo 5",
};

TEST_EACH(a_side_can_have_another_command, KT_LENGTH(two_commands))
{
    const struct kt_json *printed = test_shell_json(
        AB "--format json --score '.+' --unit req/s --better higher %s", two_commands[row]);
    const struct kt_json *test =
        kt_json_first(kt_json_get(kt_json_first(kt_json_get(printed, "comparisons")), "tests"));
    ck_assert_double_eq_tol(kt_json_number(test, "speedup", 0), 0.8, 1e-6);
    ck_assert_double_eq(kt_json_number(test, "added_ns", -1), -1);
}

static const char *const choices[][2] = {
    {"-- kernel.syscall", "kernel.syscall\n"},
    {"-- true kernel.syscall --help", "command.true\n"},
    {"kernel.syscall --command a=true --command b=: -- ./postmark",
     "command.a command.b command.postmark kernel.syscall\n"},
    {"--set transactions=30 -- postmark", "postmark.transactions\n"},
};

TEST_EACH(words_after_the_dashes_are_tests_if_they_can_be, KT_LENGTH(choices))
{
    assert_status(
        test_shell(HERE
                   "ln -s /bin/true postmark && PATH=$PATH:$T ktoll run --rounds 1 --profile quick "
                   "--set time=1ms -o out.json %s",
                   choices[row][0]),
        0);
    ck_assert_str_eq(ids("out.json"), choices[row][1]);
}

TEST(arguments_reach_the_program_as_they_are)
{
    assert_status(test_shell(HERE
                             "ktoll run --rounds 1 --set time=1ms -o out.json -- sh -c "
                             "'printf \"<%%s>\" \"$@\" >seen' - '' \"it's\" '$HOME *' '~' 'a\nb'"),
                  0);
    ck_assert_str_eq(test_read(test_path("seen")), "<><it's><$HOME *><~><a\nb>");
}

TEST(the_family_is_not_in_the_catalogue)
{
    assert_lacks(test_shell("ktoll list").out, "command.");
}

static const char *const mistakes[][2] = {
    {"-- no-such-program", "there is no program 'no-such-program'"},
    {"-- kernel.syscall kernel.sycall", "did you mean 'kernel.syscall'"},
    {"--command 'make -s'", "NAME=COMMAND"},
    {"--command a=true --command a=false", "two commands have the name a"},
    {"kernel.syscall --prepare true", "are for a command"},
    {"--score x -- true", "--better higher"},
    {"--score x --better higher --b set:better=lower -- true", "one headline"},
    {"--b 'set:command=ls | wc' -- true", "without a shell"},
    {"--server true", "needs a load"},
    {"kernel.syscall --server true", "no client"},
    {"resp.get --server true --set connect=127.0.0.1:1", "exclude each other"},
};

TEST_EACH(mistakes_are_refused_before_anything_runs, KT_LENGTH(mistakes))
{
    struct test_output output = test_shell(AB "--b none %s", mistakes[row][0]);
    assert_status(output, 2);
    assert_contains(output.err, mistakes[row][1]);
}

TEST(a_failed_command_ends_only_its_own_test)
{
    struct test_output output = test_shell(
        AB SIDES
        "--command good=true --command 'bad=test $SIDE = A || { echo broken >&2; exit 4; }'");
    assert_status(output, 1);
    assert_contains(kt_json_string(entry(0, "command.bad"), "reason", ""),
                    "side B: the command exited with code 4. Its last error output: broken");
    ck_assert_uint_eq(kt_json_get(entry(1, "command.good"), "samples")->count, 6);
}

TEST(a_secret_in_a_command_is_not_stored)
{
    assert_status(
        test_shell(AB "--b none --prepare 'true --token=hunter22' -- true --password=swordfish"),
        0);
    assert_lacks(test_read(test_path("out.json")), "swordfish");
    assert_lacks(test_read(test_path("out.json")), "hunter22");
}

TEST(each_side_of_each_pair_has_a_fresh_server_and_only_that_is_changed)
{
    test_write("server",
               "echo $SIDE $(grep Seccomp_filters /proc/$$/status) $$ >>servers; exec " RESP);
    assert_status(test_shell(AB SIDES
                             "--b seccomp --server 'sh server' --command "
                             "'load=echo $SIDE $(grep Seccomp_filters /proc/$$/status) >>loads; "
                             "grep -q $(printf :%%04X $KTOLL_PORT) /proc/net/tcp'"),
                  0);
    ck_assert_str_eq(test_shell(HERE "awk -v own=$(grep Seccomp_filters /proc/$$/status | cut -f2) "
                                     "'{ print $1, $3 - own }' servers | sort | uniq -c | xargs")
                         .out,
                     "6 A 0 6 B 1\n");
    ck_assert_str_eq(test_shell(HERE "sort -u loads").out,
                     test_shell("echo $(grep Seccomp_filters /proc/$$/status)").out);
    assert_status(
        test_shell(HERE "for id in $(cut -d' ' -f4 servers); do ! kill -0 $id || exit 1; done"), 0);
}

TEST_EACH(a_client_keeps_its_slices_and_the_servers_time_counts, 2)
{
    const char *id = row ? "net.http-requests" : "resp.get";
    const struct kt_json *printed =
        test_shell_json(AB "%s --b wrap:env --profile quick --format json --server 'ktoll-%s serve "
                           "--port $KTOLL_PORT'",
                        id, row ? "net" : "resp");
    ck_assert_double_gt(
        kt_json_number(mock_entry(kt_json_first(kt_json_get(printed, "comparisons")), id),
                       "speedup", 0),
        0);
    ck_assert_str_eq(kt_json_string(entry(1, id), "method", ""), "slices");
    const struct kt_json *round = kt_json_first(kt_json_get(entry(1, id), "rounds"));
    const struct kt_json *usage = kt_json_get(round, "usage");
    double server_ns = 1e3 * kt_json_number(kt_json_get(round, "metrics"), "server-cpu", 0);
    ck_assert_double_gt(server_ns, 10);
    ck_assert_double_gt(kt_json_number(usage, "user_ns", 0) + kt_json_number(usage, "system_ns", 0),
                        server_ns);
}

static const char *const bad_servers[][2] = {
    {"--server 'echo bad line 3; exit 2' -- true",
     "the server exited with code 2. Its last output: bad line 3"},
    {"--timeout 300ms --server 'echo loading >&2; sleep 100' -- true",
     "did not listen on $KTOLL_PORT within 300 ms"},
    {"--server 'echo $$ >id; echo serving >&2; exec " RESP
     "' --command 'load=kill -9 $(cat id); false'",
     "the server was killed by signal 9"},
    {"--server 'echo $$ >id; exec " RESP "' --command 'load=kill -9 $(cat id); sleep 0.3'",
     "the server was killed by signal 9"},
    {"--server '" RESP "' -- false", "the command exited with code 1"},
};

TEST_EACH(a_server_that_dies_or_never_listens_is_named, KT_LENGTH(bad_servers))
{
    struct test_output output = test_shell(AB "--b none %s", bad_servers[row][0]);
    assert_status(output, 1);
    assert_contains(output.err, bad_servers[row][1]);
}

TEST_EACH(a_daemon_and_its_load_end_with_ktoll, 2)
{
    test_write(
        "server",
        "cd \"$T\"; echo \"$KTOLL_SCRATCH\" >place; setsid sh -c 'echo $$ >daemon; exec " RESP
        "' &");
    pid_t process =
        test_start("ktoll run -o \"$T/out.json\" --server 'sh \"$T/server\" $KTOLL_SCRATCH' "
                   "--command 'load=echo $$ >\"$T/load\"; exec sleep 100' >/dev/null 2>&1");
    test_eventually("test -s \"$T/load\" && test -d \"$(cat \"$T/place\")\"");
    kill(process, row ? SIGKILL : SIGTERM);
    test_wait(process);
    test_eventually(
        HERE "! kill -0 $(cat daemon) && ! kill -0 $(cat load) && test ! -e \"$(cat place)\"");
}
