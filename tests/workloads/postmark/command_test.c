#include "tests/support/test.h"

#include <signal.h>

#define IN_T "cd \"$T\" && "
#define SMALL "set number 20\nset transactions 50\nset size 1024\nset bias create -1\n"
#define READS SMALL "set bias read 10\n"

static const char *const ways_in[] = {"ktoll-postmark commands",
                                      "ktoll-postmark script commands",
                                      "ktoll-postmark <commands",
                                      "cat commands | ktoll-postmark",
                                      "ktoll-postmark - <commands",
                                      "echo run | ktoll-postmark settings",
                                      "echo load commands | ktoll-postmark",
                                      "cp settings .pmrc && echo run | ktoll-postmark"};

TEST_EACH(a_command_file_gives_postmarks_report, KT_LENGTH(ways_in))
{
    test_write("settings", READS);
    test_write("commands", READS "run\nquit\n");
    struct test_output output = test_shell(IN_T "%s", ways_in[row]);
    assert_status(output, 0);
    assert_contains(output.out, " seconds of transactions (");
    assert_contains(output.out, "\t\tCreation alone: 20 files (");
    assert_contains(output.out, "\t50 read (");
    assert_contains(output.out, "\t50.00 kilobytes read (");
    assert_contains(output.out, "\t20.00 kilobytes written (");
    ck_assert_str_eq(test_shell("ls -A \"$T\" | grep ktoll").out, "");
}

TEST(without_input_it_lists_its_tests)
{
    assert_contains(test_shell("ktoll-postmark").out, "Tests:");
    assert_contains(test_shell(": | ktoll-postmark").out, "Tests:");
    assert_contains(test_shell("ktoll-postmark transaction").err, "did you mean 'transactions'");
}

TEST(terse_reports_are_appended_to_a_file)
{
    test_write("log", "earlier\n");
    test_write("commands", READS "set report terse\nrun log\nrun log\n");
    struct test_output output = test_shell(IN_T "ktoll-postmark commands && awk '{print NF}' log");
    ck_assert_str_eq(output.out, "1\n13\n13\n");
}

TEST(show_prints_commands_that_restore_the_settings)
{
    test_write("commands", READS "set location +a b 2\nset seed 9\nset write 100\nshow\n");
    const char *shown = test_shell(IN_T "ktoll-postmark commands").out;
    assert_contains(shown, "set seed 9\n");
    test_write("again", shown);
    ck_assert_str_eq(test_shell(IN_T "echo show | ktoll-postmark again").out, shown);
}

TEST(nothing_runs_before_the_whole_file_is_understood)
{
    test_write("commands", READS "run\nset sise 5\n");
    struct test_output output = test_shell(IN_T "ktoll-postmark commands");
    assert_status(output, 2);
    assert_contains(output.err, "commands, line 7");
    ck_assert_str_eq(output.out, "");
}

TEST_EACH(unusable_files_are_explained, 4)
{
    static const char *const cases[][2] = {{"echo load commands", "nest more than 8"},
                                           {"printf '\\377\\376r\\000u\\000n\\000'", "UTF-16"},
                                           {"echo set number 5", "add a line that says: run"},
                                           {"printf 'x\\033[2J'", "\\x1b[2J"}};
    struct test_output output =
        test_shell(IN_T "%s >commands; COLUMNS=2000 ktoll-postmark commands", cases[row][0]);
    assert_status(output, 2);
    assert_contains(output.err, cases[row][1]);
}

TEST(a_missing_location_is_named_and_dir_replaces_it)
{
    test_write("commands", READS "set location /no/such/disk\nrun\n");
    struct test_output output = test_shell(IN_T "ktoll-postmark commands");
    ck_assert_int_ne(output.status, 0);
    assert_contains(output.err, "/no/such/disk");
    output = test_shell(IN_T "ktoll-postmark commands --dir .");
    assert_status(output, 0);
}

/* PostMark itself would overwrite, then delete, a user's file named 1. */
TEST(locations_share_by_weight_and_an_interrupt_leaves_only_the_users_files)
{
    test_shell(IN_T "mkdir a b && echo mine >a/1");
    test_write("commands", READS "set number 400\nset transactions 1000000000\nset location a\n"
                                 "set location +b 3\nset subdirectories 4\nrun\n");
    pid_t process = test_start("sh -c '" IN_T "exec ktoll-postmark commands'");
    test_eventually(IN_T "[ $(find a b -path '*/s[0-3]/*' | wc -l) = 400 ]");
    struct test_output output = test_shell(IN_T "n=$(find b -path '*/s[0-3]/*' | wc -l); "
                                                "[ $n -gt 260 ] && [ $n -lt 340 ]");
    assert_status(output, 0);
    kill(process, SIGTERM);
    ck_assert_int_eq(test_wait(process), 128 + SIGTERM);
    ck_assert_str_eq(test_shell(IN_T "find a b && cat a/1").out, "a\na/1\nb\nmine\n");
}
