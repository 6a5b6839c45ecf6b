/* One operation is the deletion of a random key from a preloaded store. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_delete, .writes = true, .preload = true});
}

KT_TEST(deleterandom_test) = {
    .name = "deleterandom",
    .summary = "deletions in random order, LevelDB style",
    .operation = "one deletion",
    .stands_for = "LevelDB: Random Delete. The same keys and log writes, but the store is "
                  "preloaded, where the published runs start empty, and owed compaction is timed.",
    .revision = 2,
    KV_WRITE_TEST,
    KV_STEPS,
    .defaults = "threads=cpus placement=free num=100k",
    .quick = "num=40k",
    .full = "num=500k writes=500000cpus",
    .metrics = kv_write_metrics,
    .setup = setup,
};
