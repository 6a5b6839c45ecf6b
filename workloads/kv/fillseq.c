/* One operation is a put of the next key into a store that starts empty. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run,
                    &(struct kv_plan){.operate = kv_put, .choice = KV_ASCENDING, .writes = true});
}

KT_TEST(fillseq_test) = {
    .name = "fillseq",
    .summary = "puts in key order, LevelDB style",
    .operation = "one put",
    .stands_for = "LevelDB: Sequential Fill. The same keys, values and log writes, every thread "
                  "ascending through the same keys; owed compaction is timed too.",
    .revision = 2,
    KV_WRITE_TEST,
    KV_STEPS,
    .defaults = "threads=cpus placement=free num=120k",
    .quick = "num=60k",
    .full = "num=500k writes=500000cpus",
    .metrics = kv_write_metrics,
    .setup = setup,
};
