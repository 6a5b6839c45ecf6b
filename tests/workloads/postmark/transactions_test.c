#include "tests/workloads/sabotage/sabotage.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <math.h>
#include <unistd.h>

#define SMALL "--files 40 --min-size 1000 --max-size 9000 --transactions 400"
#define ONE_FILE "--files 1 --min-size 8192 --max-size 8192 --transactions 3 --create-bias -1"
#define READS ONE_FILE " --read-bias 10"

static const struct kt_json *score(const char *arguments)
{
    return test_shell_json("ktoll-postmark transactions " SMALL " --seed 7 %s --json", arguments);
}

static int count_of(const struct kt_json *result, const char *metric)
{
    return (int)lround(test_metric(result, metric) * kt_json_number(result, "seconds", 0));
}

TEST(a_transaction_is_two_steps_with_even_chances)
{
    const struct kt_json *result = score("--max-size 100000");
    ck_assert_double_eq(kt_json_number(result, "ops", 0), 400);
    ck_assert_int_eq(count_of(result, "creates") + count_of(result, "deletes"), 400);
    ck_assert_int_le(count_of(result, "reads") + count_of(result, "appends"), 400);
    static const char *const steps[] = {"reads", "appends", "creates", "deletes"};
    for (size_t step = 0; step < KT_LENGTH(steps); step++)
        ck_assert_double_eq_tol(count_of(result, steps[step]), 200, 40);
    ck_assert_double_gt(test_metric(result, "creation"), 0);
    ck_assert_double_gt(test_metric(result, "deletion"), 0);
}

TEST(biases_steer_the_mix)
{
    const struct kt_json *result = score("--read-bias 10 --create-bias -1");
    ck_assert_int_eq(count_of(result, "reads"), 400);
    ck_assert_int_eq(count_of(result, "creates") + count_of(result, "deletes"), 0);
    result = score("--read-bias 0");
    ck_assert_int_eq(count_of(result, "reads"), 0);
    ck_assert_int_gt(count_of(result, "appends"), 0);
}

TEST_EACH(the_file_count_stays_between_one_and_double, 2)
{
    const struct kt_json *result = score(row ? "--create-bias 10" : "--create-bias 0");
    ck_assert_int_eq(count_of(result, "creates") - count_of(result, "deletes"), row ? 40 : -38);
    ck_assert_double_eq(test_metric(result, "reversed"), row ? 180 : 181);
}

TEST(the_seed_alone_decides_the_work)
{
    const char *variants[] = {"--no-buffering", "--read-block 77 --write-block 70000",
                              "--subdirectories 5"};
    int reads = count_of(score(""), "reads");
    for (size_t index = 0; index < KT_LENGTH(variants); index++)
        ck_assert_int_eq(count_of(score(variants[index]), "reads"), reads);
    ck_assert_int_ne(count_of(score("--seed 8"), "reads"), reads);
}

TEST_EACH(contradictions_are_bad_usage, 3)
{
    static const char *const cases[][2] = {
        {"--min-size 2M", "above the maximum"},
        {"--read-bias -1 --create-bias -1", "does nothing"},
        {"--read-bias 0 --create-bias -1 --min-size 5 --max-size 5", "already full"}};
    struct test_output output = test_shell("ktoll-postmark transactions %s", cases[row][0]);
    assert_status(output, 2);
    assert_contains(output.err, cases[row][1]);
}

TEST(a_file_size_limit_is_a_skip)
{
    struct test_output output = test_shell("ulimit -f 8 && ktoll-postmark transactions");
    assert_status(output, 77);
    assert_contains(output.err, "ulimit -f");
}

/* The workload stands in its scratch directory, and its first file is named 1. */
static void copy_within_file(off_t from, off_t to, size_t length)
{
    char bytes[4096];
    int descriptor = open("1", O_RDWR);
    if (kt_pread_all(descriptor, bytes, length, from) == (ssize_t)length)
        kt_pwrite_all(descriptor, bytes, length, to);
    kt_close(&descriptor);
}

static void misplace_a_block(struct kt_worker *worker)
{
    (void)worker;
    copy_within_file(0, 4096, 4096);
}

static void cut_short(struct kt_worker *worker)
{
    if (truncate("1", 5000) != 0)
        kt_note(worker->run, "sabotage", "truncate failed");
}

static void remove_file(struct kt_worker *worker)
{
    (void)worker;
    unlink("1");
}

static void lengthen(struct kt_run *run)
{
    (void)run;
    copy_within_file(0, 8192, 1);
}

static void spoil_the_end(struct kt_run *run)
{
    (void)run;
    copy_within_file(0, 8184, 8);
}

static const struct sabotage faults[] = {
    {"transactions", READS, "wrong contents in the block at byte 4096", misplace_a_block},
    {"transactions", READS " --no-buffering", "wrong contents", misplace_a_block},
    {"transactions", READS, "ends after 5000 of its 8192", cut_short},
    {"transactions", READS, "No such file", remove_file},
    {"transactions", READS, "has 8193 bytes, not 8192", .before_verify = lengthen},
    {"transactions", READS, "block at byte 7680", .before_verify = spoil_the_end},
};

TEST_EACH(damage_gives_no_score, KT_LENGTH(faults))
{
    assert_sabotage_fails(&faults[row]);
}
