/* One operation is one round trip to a server process, which looks an account up in its index. */
#include "bank/bench.h"

KT_TEST(select_test) = {
    .name = "select",
    .summary = "read-only transactions against a process-per-client database",
    .operation = "one account looked up in one round trip",
    .stands_for = "pgbench: Normal Load Read Only. The same server process for each client, Unix "
                  "sockets, polling client threads, and a shared buffer pool that is smaller than "
                  "the data. Statements are binary: nothing is parsed or planned, so the score is "
                  "not an SQL engine's.",
    .revision = 2,
    .flags = KT_USES_FILES,
    .shortest_slice_ns = 5 * KT_MILLISECOND,
    .defaults = "threads=cpus",
    .metrics = bank_select_metrics,
    .setup = bank_setup_select,
    BANK_TEST_FIELDS,
};
