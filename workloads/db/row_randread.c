/* One operation is a blocking call that gets a random one of all the clients' rows. */
#include "rows/bench.h"

static int run(struct kt_worker *worker, uint64_t count)
{
    const struct rows_bench *bench = worker->state;
    uint64_t row_count = bench->rows * worker->run->worker_count;
    for (uint64_t done = 0; done < count; done++)
        if (rows_get(worker, kt_random_below(&worker->random, row_count)) < 0)
            return -1;
    return 0;
}

KT_TEST(row_randread_test) = {
    .name = "row-randread",
    .summary = "32 clients reading random rows from a row store",
    .operation = "one blocking call that gets a row of 1000 bytes",
    .stands_for = "HBase: Random Read. The same 32 blocking clients over loopback TCP, against a "
                  "server with reader and handler threads over an LSM tree. The table is loaded "
                  "first and every value is checked; the original loads nothing. There is no JVM.",
    .revision = 1,
    .flags = KT_USES_FILES,
    .shortest_slice_ns = 10 * KT_MILLISECOND,
    .setup = rows_start_loaded,
    .run = run,
    ROWS_TEST_FIELDS,
};
