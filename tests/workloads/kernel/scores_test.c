#include "tests/support/test.h"

static const char *const names[] = {"syscall",     "entry",         "futex-hash", "epoll-wait",
                                    "pipe-switch", "thread-switch", "page-fault", "mmap",
                                    "signal",      "control"};

static const struct kt_json *score(const char *arguments)
{
    return test_shell_json("ktoll-kernel %s --time 20ms --json", arguments);
}

TEST_EACH(every_test_scores_with_several_workers_on_one_cpu, KT_LENGTH(names))
{
    const struct kt_json *result = test_shell_json(
        "ktoll-kernel %s --threads 3 --placement same-cpu --time 20ms --json", names[row]);
    ck_assert_str_eq(kt_json_string(result, "status", ""), "ok");
    ck_assert_double_gt(kt_json_number(result, "ops", 0), 0);
}

TEST_EACH(the_total_rate_is_the_threads_sum, 2)
{
    const struct kt_json *result = score(row ? "futex-hash --threads 3" : "epoll-wait --threads 3");
    ck_assert_double_eq_tol(test_metric(result, "rate") / test_metric(result, "per-thread"), 3,
                            1e-6);
}

TEST_EACH(epoll_wait_leaves_a_cpu_to_its_writer, 3)
{
    static const int cpus[] = {1, 2, 12}, waiters[] = {1, 1, 11};
    const struct kt_json *result =
        test_shell_json("ktoll-kernel epoll-wait --cpu-count %d --time 5ms --json", cpus[row]);
    ck_assert_double_eq(kt_json_number(kt_json_get(result, "options"), "threads", 0), waiters[row]);
}

/* On one CPU neither side can go on until the other has run; other load only adds switches. */
TEST(hand_overs_really_switch_tasks)
{
    ck_assert_double_gt(test_metric(score("pipe-switch"), "switches"), 0.9);
    ck_assert_double_gt(test_metric(score("thread-switch"), "switches"), 0.9);
}

TEST(every_page_faults_even_in_a_region_that_could_be_huge)
{
    ck_assert_double_ge(test_metric(score("page-fault --size 8M"), "faults"), 1);
}

TEST(shared_futexes_work)
{
    ck_assert_double_gt(test_metric(score("futex-hash --shared --futexes 3"), "rate"), 0);
}

#if defined(__x86_64__) || defined(__aarch64__)
TEST(entry_reports_counter_ticks)
{
    ck_assert_double_gt(test_metric(score("entry"), "ticks"), 0);
}
#endif

TEST(too_few_descriptors_is_a_skip_that_names_the_limit)
{
    struct test_output output =
        test_shell("ulimit -n 40 && ktoll-kernel epoll-wait --threads 1 --time 5ms");
    assert_status(output, 77);
    assert_contains(output.err, "ulimit -n");
}
