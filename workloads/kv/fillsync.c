/* One operation is a put of a random key, acknowledged after fdatasync. */
#include "bench.h"

static int setup(struct kt_run *run)
{
    return kv_setup(run, &(struct kv_plan){.operate = kv_put, .writes = true, .sync = true});
}

KT_TEST(fillsync_test) = {
    .name = "fillsync",
    .summary = "synced puts with group commit, LevelDB style",
    .operation = "one synced put",
    .stands_for = "LevelDB: Fill Sync. The same: waiting writers sleep, and share one log write "
                  "and one fdatasync.",
    .revision = 1,
    KV_WRITE_TEST,
    KV_SYNCED_STEPS,
    .defaults = "threads=cpus placement=free writes=600",
    .quick = "writes=250",
    .full = "writes=1000cpus",
    .metrics = kv_write_metrics,
    .setup = setup,
};
