/* One operation is a put of a random key; writers insert into the memtable at once. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_put, .writes = true, .rocksdb = true});
}

KT_TEST(rocks_fillrandom_test) = {
    .name = "rocks-fillrandom",
    .summary = "puts in random order, RocksDB style",
    .operation = "one put",
    .stands_for =
        "Facebook RocksDB Random Fill. The same keys, grouped log writes, spinning writers and "
        "concurrent inserts, for a set count instead of 60 s; owed compaction is timed too.",
    .revision = 2,
    KV_WRITE_TEST,
    KV_STEPS,
    .defaults = KV_ROCKSDB_SHAPE "threads=cpus placement=free writes=250k",
    .quick = "writes=100k",
    .full = "writes=20M",
    .metrics = kv_rocks_write_metrics,
    .setup = setup,
};
