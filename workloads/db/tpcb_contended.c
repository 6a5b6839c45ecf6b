/* The transaction of tpcb, with more clients than branches, so that they queue for row locks. */
#include "bank/bench.h"

KT_TEST(tpcb_contended_test) = {
    .name = "tpcb-contended",
    .summary = "durable write transactions from more clients than branches",
    .operation = "one TPC-B transaction of seven round trips, synced to the log",
    .stands_for = "pgbench: Heavy Contention Read Write. As db.tpcb, with the original's 16 "
                  "clients and 2 client threads for each CPU, and nearly 3 clients to a branch. "
                  "Every client connects or the run fails, where the original went on with fewer.",
    .revision = 2,
    .flags = KT_USES_FILES,
    .shortest_slice_ns = 5 * KT_MILLISECOND,
    .defaults = "threads=2cpus clients=16cpus",
    .metrics = bank_tpcb_metrics,
    .setup = bank_setup_tpcb,
    BANK_TEST_FIELDS,
};
