/* One operation is a durable transaction of seven round trips: begin, update an account, read it
 * back, update a teller, update a branch, add to the history, commit. */
#include "bank/bench.h"

KT_TEST(tpcb_test) = {
    .name = "tpcb",
    .summary = "durable write transactions against a process-per-client database",
    .operation = "one TPC-B transaction of seven round trips, synced to the log",
    .stands_for = "pgbench: Normal Load Read Write. The same server process for each client, Unix "
                  "sockets, seven round trips, shared buffer pool, sleeping row locks and group "
                  "commit with fdatasync. Statements are binary and rows change in place, so the "
                  "score is not an SQL engine's.",
    .revision = 2,
    .flags = KT_USES_FILES,
    .shortest_slice_ns = 5 * KT_MILLISECOND,
    .defaults = "threads=cpus",
    .metrics = bank_tpcb_metrics,
    .setup = bank_setup_tpcb,
    BANK_TEST_FIELDS,
};
