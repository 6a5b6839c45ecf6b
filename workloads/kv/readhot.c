/* One operation is a get of a random key among the lowest 1%, which fit in the block cache. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_get, .choice = KV_HOT, .preload = true});
}

KT_TEST(readhot_test) = {
    .name = "readhot",
    .summary = "gets of a few hot keys, LevelDB style",
    .operation = "one get",
    .stands_for =
        "LevelDB: Hot Read. The same lowest 1% of the keys, but every get finds and checks a "
        "value, where the published runs miss in an empty store, and readers share no lock.",
    .revision = 1,
    KV_READ_TEST,
    .flags = KT_USES_FILES,
    .defaults = "threads=cpus placement=free num=300k",
    .quick = "num=150k",
    .full = "num=1M",
    .metrics = kv_read_metrics,
    .setup = setup,
};
