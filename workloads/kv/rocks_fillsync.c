/* One operation is a put of a random key, acknowledged after the fdatasync of its group. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(
        run, &(struct kv_plan){.operate = kv_put, .writes = true, .sync = true, .rocksdb = true});
}

KT_TEST(rocks_fillsync_test) = {
    .name = "rocks-fillsync",
    .summary = "synced puts with group commit, RocksDB style",
    .operation = "one synced put",
    .stands_for = "RocksDB: Random Fill Sync. The same: waiting writers yield, then sleep, and "
                  "share one log write and one fdatasync; for a set count instead of 60 s.",
    .revision = 1,
    KV_WRITE_TEST,
    KV_SYNCED_STEPS,
    .defaults = KV_ROCKSDB_SHAPE "threads=cpus placement=free writes=600",
    .quick = "writes=250",
    .full = "writes=10000cpus",
    .metrics = kv_rocks_write_metrics,
    .setup = setup,
};
