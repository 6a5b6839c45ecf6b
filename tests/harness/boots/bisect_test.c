/* `ktoll bisect` on real processes and mock guests. Steps are tenfold, to stand out of any load. */
#include "helpers.h"

#include <signal.h>

#define BISECT "ktoll bisect kernel.control --profile quick --pairs 6 --budget 60ms "
#define ENDS BISECT "--good set:work=100 --bad set:work=1000 "
#define GUESTS                                                                                     \
    "--accel tcg --kernel \"$T/vmlinuz\" --qemu \"$MOCK_QEMU\" --disk 0 --memory 256M --boots 4 "

TEST(a_search_names_the_first_bad_one_and_stores_the_confirmation)
{
    const struct kt_json *found =
        test_shell_json(ENDS "--try set:work=100 --try set:work=101 --try set:work=999 "
                             "--try set:work=1000 --format json -o \"$T/last.json\"");
    const struct kt_json *step = kt_json_first(kt_json_get(found, "steps"));
    ck_assert_str_eq(kt_json_string(found, "first_bad", ""), "set:work=999");
    ck_assert_str_eq(kt_json_string(kt_json_get(step, "against"), "change", ""), "set:work=101");
    ck_assert_double_lt(kt_json_number(kt_json_get(step, "against"), "speedup", 1), 0.5);
    assert_contains(test_shell("ktoll compare \"$T/last.json\"").out, "candidate 3");
}

TEST(git_bisect_run_ends_on_the_right_commit)
{
    struct test_output output = test_shell(
        "cd \"$T\" && unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE && git init -q . && "
        "export HOME=\"$T\" && git config user.name test && git config user.email test@localhost "
        "&& "
        "for work in 100 101 102 103 104 997 998 999 1000; do "
        "echo $work >work && git add work && git commit -qm \"work $work\" || exit; done && "
        "git bisect start HEAD HEAD~8 && git bisect run sh -c '" ENDS "--try set:work=$(cat work)' "
        "&& git show refs/bisect/bad:work >found");
    assert_status(output, 0);
    assert_contains(output.out, "is the first bad commit");
    ck_assert_str_eq(test_read(test_path("found")), "997\n");
}

TEST_EACH(trouble_stops_git_and_is_never_a_verdict, 8)
{
    static const struct {
        const char *command, *says;
        int status;
    } rows[] = {
        {ENDS "--try none --rsik 1", "--risk", 128},
        {ENDS "--try seccmop", "seccomp", 128},
        {ENDS, "at least one --try", 128},
        {ENDS "--try none kernel.syscall", "one test, not 2", 128},
        {ENDS "--try set:work=100 >/dev/full", "standard output", 128},
        {BISECT "--good none --bad wrap:false --try none", "side bad", 128},
        {ENDS "--try none --try seccmop", "seccomp", 2},
        {ENDS "--try none --try none --rsik 1", "--risk", 2},
    };
    struct test_output output = test_shell("%s", rows[row].command);
    assert_status(output, rows[row].status);
    assert_contains(output.err, rows[row].says);
}

TEST_EACH(ends_that_are_alike_give_no_answer, 2)
{
    struct test_output output =
        test_shell(BISECT "--good none --bad none --looks 1 --risk 0.0001%% --try none %s",
                   row ? "--try none" : "");
    assert_status(output, row ? 3 : 128);
    assert_contains(output.out, "not shown to differ");
}

TEST_EACH(git_skips_a_candidate_that_fails_or_does_not_boot, 2)
{
    prepare_mock_guests();
    struct test_output output =
        test_shell(ENDS "--try %s", row ? "boot:mock.panic " GUESTS : "wrap:false");
    assert_status(output, 125);
    assert_contains(output.out, "cannot be measured");
}

TEST(a_search_steps_around_a_guest_that_does_not_boot)
{
    prepare_mock_guests();
    struct test_output output = test_shell(
        ENDS GUESTS
        "--try set:work=100 --try boot:mock.panic --try set:work=101 --try set:work=999");
    assert_status(output, 0);
    assert_contains(output.err, "Candidate 2 (boot:mock.panic) cannot be measured");
    assert_contains(output.out, "The first bad one is candidate 4 (set:work=999)");
}

TEST(an_interruption_is_no_verdict)
{
    pid_t process = test_start(ENDS "--try none --budget 10min -o \"$T/last.json\"");
    test_eventually("test -e \"$T/last.json\"");
    kill(process, SIGTERM);
    ck_assert_int_eq(test_wait(process), 128 + SIGTERM);
}
