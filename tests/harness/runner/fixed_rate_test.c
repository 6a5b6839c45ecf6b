#include "tests/support/test.h"

#include <ktoll/runner.h>

static int setup(struct kt_run *run)
{
    run->fixed_rate = true;
    return 0;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    kt_sleep_ns(KT_MILLISECOND);
    kt_histogram_add_many(worker->latency, 7 * KT_MICROSECOND, count);
    worker->ops += count;
    return 0;
}

TEST(at_a_fixed_rate_the_time_of_an_operation_is_its_latency)
{
    static const struct kt_metric metrics[] = {{"mean", KT_TIME_PER_OP, KT_US_PER_OP, KT_LOWER},
                                               {"p50", KT_LATENCY_P50, KT_US_PER_OP, KT_LOWER},
                                               {0}};
    static struct kt_outcome outcome;
    struct kt_test test = {.name = "paced",
                           .defaults = "time=5ms threads=2",
                           .metrics = metrics,
                           .setup = setup,
                           .run = run};
    struct kt_error error;
    assert_ok(kt_measure(&test, &(struct kt_strings){0}, NULL, &outcome, &error), error);
    ck_assert_double_eq_tol(outcome.values[0], 7, 1e-9);
}
