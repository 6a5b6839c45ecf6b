/* One operation is a get of a random key, whose value is checked. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_get, .preload = true});
}

KT_TEST(readrandom_test) = {
    .name = "readrandom",
    .summary = "gets of random keys from mapped tables, LevelDB style",
    .operation = "one get",
    .stands_for =
        "LevelDB: Random Read. The same keys and mapped tables, but every get finds and checks a "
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
