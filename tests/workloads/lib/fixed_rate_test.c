#include "tests/support/test.h"

#include "workloads/lib/fixed_rate.h"

TEST(workers_take_the_requests_of_a_window_in_turn)
{
    struct kt_error error;
    struct kt_run run = {.worker_count = 3};
    struct kt_worker worker = {
        .run = &run, .index = 1, .deadline_ns = kt_now_ns() + 3600 * KT_SECOND, .error = &error};
    struct kt_fixed_rate load = {.gap_ns = 500e9};
    /* Eight are due within the hour. */
    for (uint64_t request = 1; request < 8; request += 3) {
        uint64_t due_ns = kt_fixed_rate_due_ns(&load, &worker);
        ck_assert_uint_eq(due_ns - load.start_ns, request * 500 * KT_SECOND);
        assert_ok(kt_fixed_rate_take(&load, &worker, due_ns), error);
    }
    ck_assert(kt_fixed_rate_due_ns(&load, &worker) == KT_NOTHING_DUE);
}

TEST(a_rate_that_cannot_be_served_fails)
{
    struct kt_error error;
    struct kt_run run = {.worker_count = 1};
    struct kt_worker worker = {.run = &run, .error = &error};
    struct kt_fixed_rate load = {.gap_ns = 1};
    uint64_t due_ns = kt_fixed_rate_due_ns(&load, &worker);
    ck_assert_int_eq(kt_fixed_rate_take(&load, &worker, due_ns + 11 * KT_SECOND), -1);
    assert_contains(error.message, "lower --rate");
}
