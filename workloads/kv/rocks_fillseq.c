/* One operation is a put of the next key; writers insert into the memtable at once. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(
        run, &(struct kv_plan){
                 .operate = kv_put, .choice = KV_ASCENDING, .writes = true, .rocksdb = true});
}

KT_TEST(rocks_fillseq_test) = {
    .name = "rocks-fillseq",
    .summary = "puts in key order, RocksDB style",
    .operation = "one put",
    .stands_for = "Facebook RocksDB Sequential Fill. The same keys, grouped log writes, spinning "
                  "writers and concurrent inserts; owed compaction is timed too.",
    .revision = 2,
    KV_WRITE_TEST,
    KV_STEPS,
    .defaults = KV_ROCKSDB_SHAPE "threads=cpus placement=free num=250k",
    .quick = "num=100k",
    .full = "num=1M writes=1000000cpus",
    .metrics = kv_rocks_write_metrics,
    .setup = setup,
};
