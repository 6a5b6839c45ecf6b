/* One operation is a put of a random key into a store that starts empty. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_put, .writes = true});
}

KT_TEST(fillrandom_test) = {
    .name = "fillrandom",
    .summary = "puts in random order, LevelDB style",
    .operation = "one put",
    .stands_for = "LevelDB: Random Fill (published through Overwrite, whose profile starts empty). "
                  "The same keys, values and log writes; owed compaction is timed too.",
    .revision = 2,
    KV_WRITE_TEST,
    KV_STEPS,
    .defaults = "threads=cpus placement=free num=120k",
    .quick = "num=60k",
    .full = "num=100k writes=100000cpus",
    .metrics = kv_write_metrics,
    .setup = setup,
};
