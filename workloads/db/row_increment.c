/* One operation is a blocking call that adds 1 to a row's counter and logs it. All the clients walk
 * the same rows in the same order, once. */
#include "rows/bench.h"

static int setup(struct kt_run *run)
{
    const struct rows_bench *bench = run->state;
    run->fixed_ops = bench->rows * run->worker_count;
    return rows_start_empty(run);
}

static int run(struct kt_worker *worker, uint64_t count)
{
    struct rows_client *client = worker->local;
    for (uint64_t counter; count && !kt_stopping(); count--) {
        if (rows_increment(worker, client->next_row++, &counter) < 0)
            return -1;
        client->count_sum += counter;
    }
    return 0;
}

/* Between them, the clients must have seen every counter at each of 1, 2... clients. */
static int verify(struct kt_run *run)
{
    const struct rows_bench *bench = run->state;
    uint64_t clients = run->worker_count, seen = 0;
    uint64_t expected = bench->rows * (clients * (clients + 1) / 2);
    for (unsigned i = 0; i < clients; i++)
        seen += ((const struct rows_client *)run->workers[i].local)->count_sum;
    if (seen != expected)
        return kt_fail(run->error, "the counts in the replies add up to %ju, not %ju",
                       (uintmax_t)seen, (uintmax_t)expected);
    if (rows_stop(run) < 0)
        return -1;
    return rows_check_counters(run->directory, bench->rows, clients, run->error);
}

KT_TEST(row_increment_test) = {
    .name = "row-increment",
    .summary = "32 clients incrementing the same counters in a row store",
    .operation = "one blocking call that adds 1 to a counter and logs it",
    .stands_for = "HBase: Increment. The same 32 blocking clients walking the same rows over "
                  "loopback TCP, against a server with reader, handler and log threads over an LSM "
                  "tree. The rate is over one shared window, not a sum of the clients' own rates. "
                  "There is no JVM.",
    .revision = 1,
    .flags = KT_USES_FILES | KT_FIXED_WORK,
    .steps = 10,
    .setup = setup,
    .run = run,
    .verify = verify,
    ROWS_TEST_FIELDS,
};
