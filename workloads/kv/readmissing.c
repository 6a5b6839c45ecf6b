/* One operation is a get of an absent key that lies between two present ones. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_get_missing, .preload = true});
}

KT_TEST(readmissing_test) = {
    .name = "readmissing",
    .summary = "gets of absent keys, LevelDB style",
    .operation = "one get that finds nothing",
    .stands_for = "LevelDB db_bench's readmissing, which has no published result. The same keys, "
                  "in a preloaded store, with a Bloom filter.",
    .revision = 1,
    KV_READ_TEST,
    .flags = KT_USES_FILES,
    .defaults = "threads=cpus placement=free num=300k",
    .quick = "num=150k",
    .full = "num=1M",
    .metrics = kv_read_metrics,
    .setup = setup,
};
