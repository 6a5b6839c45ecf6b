/* One operation is a step of a cursor, whose entry is checked. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run,
                    &(struct kv_plan){.operate = kv_step, .choice = KV_ASCENDING, .preload = true});
}

KT_TEST(readseq_test) = {
    .name = "readseq",
    .summary = "a walk through all keys in order, LevelDB style",
    .operation = "one step of a cursor",
    .stands_for = "LevelDB db_bench's readseq, which has no published result. The same walk by "
                  "every thread, repeated until the time is up, with every entry checked.",
    .revision = 1,
    .shortest_slice_ns = 2 * KT_MILLISECOND,
    KV_READ_TEST,
    .flags = KT_USES_FILES,
    .defaults = "threads=cpus placement=free num=300k",
    .quick = "num=150k",
    .full = "num=1M",
    .metrics = kv_read_metrics,
    .setup = setup,
};
