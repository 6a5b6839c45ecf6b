/* One operation is a get of a random key, with a pread unless its block is cached. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_get, .preload = true, .rocksdb = true});
}

KT_TEST(rocks_readrandom_test) = {
    .name = "rocks-readrandom",
    .summary = "gets of random keys through pread, RocksDB style",
    .operation = "one get",
    .stands_for = "Facebook RocksDB Random Read. The same keys, block cache and pread, but every "
                  "get finds and checks a value, where the published runs probe an empty memtable.",
    .revision = 1,
    KV_READ_TEST,
    .flags = KT_USES_FILES,
    .defaults = KV_ROCKSDB_SHAPE "threads=cpus placement=free num=300k",
    .quick = "num=150k",
    .full = "num=1M time=60s",
    .metrics = kv_rocks_read_metrics,
    .setup = setup,
};
