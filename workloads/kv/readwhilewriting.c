/* One operation is a get of a random key, while one more thread overwrites random keys. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run,
                    &(struct kv_plan){.operate = kv_get, .preload = true, .beside_writer = true});
}

KT_TEST(readwhilewriting_test) = {
    .name = "readwhilewriting",
    .summary = "gets beside one writer, LevelDB style",
    .operation = "one get",
    .stands_for =
        "LevelDB db_bench's readwhilewriting, which has no published result. The same unthrottled "
        "writer, whose work is not counted; readers check that they see what it has written.",
    .revision = 2,
    .shortest_slice_ns = 10 * KT_MILLISECOND,
    KV_READ_TEST,
    .flags = KT_USES_FILES,
    .defaults = "threads=cpus placement=free num=200k",
    .quick = "num=100k",
    .full = "num=1M",
    .metrics = kv_read_metrics,
    .setup = setup,
};
