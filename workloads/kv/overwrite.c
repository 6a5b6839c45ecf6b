/* One operation is a put of a random key that the store already holds. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_put, .writes = true, .preload = true});
}

KT_TEST(overwrite_test) = {
    .name = "overwrite",
    .summary = "puts over existing keys, LevelDB style",
    .operation = "one put",
    .stands_for = "LevelDB: Overwrite. The same keys, values and log writes, but the store is "
                  "preloaded, where the published runs start empty, and owed compaction is timed.",
    .revision = 2,
    KV_WRITE_TEST,
    KV_STEPS,
    .defaults = "threads=cpus placement=free num=100k",
    .quick = "num=40k",
    .full = "num=100k writes=100000cpus",
    .metrics = kv_write_metrics,
    .setup = setup,
};
