/* One operation is a blocking call that gets the next of the client's own rows: not a scan. */
#include "rows/bench.h"

static int run(struct kt_worker *worker, uint64_t count)
{
    const struct rows_bench *bench = worker->state;
    struct rows_client *client = worker->local;
    for (uint64_t done = 0; done < count; done++)
        if (rows_get(worker, worker->index * bench->rows + client->next_row++ % bench->rows) < 0)
            return -1;
    return 0;
}

KT_TEST(row_seqread_test) = {
    .name = "row-seqread",
    .summary = "32 clients reading their own rows in order from a row store",
    .operation = "one blocking call that gets a row of 1000 bytes",
    .stands_for =
        "HBase: Sequential Read. The same point reads by 32 blocking clients, each "
        "through its own range, against a server with reader and handler threads over an "
        "LSM tree. The table is loaded first, every value is checked, and a client starts "
        "again at the end of its range. There is no JVM.",
    .revision = 1,
    .flags = KT_USES_FILES,
    .shortest_slice_ns = 10 * KT_MILLISECOND,
    .setup = rows_start_loaded,
    .run = run,
    ROWS_TEST_FIELDS,
};
