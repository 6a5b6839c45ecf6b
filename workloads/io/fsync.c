/* One operation is a 4 KiB pwrite over the next block, and an fdatasync: a commit to a log. */
#include "job.h"

KT_TEST(fsync_test) = {
    .name = "fsync",
    .summary = "small writes, each made durable",
    .operation = "one 4 KiB write and its fdatasync",
    .stands_for = "fio's write with psync, overwrite=1 and fdatasync=1, which the published "
                  "results leave out: a commit to a log whose blocks already exist.",
    .revision = 1,
    .flags = KT_USES_FILES,
    .shortest_slice_ns = 2 * KT_MILLISECOND,
    .defaults = "pattern=write sync-interval=1 file-size=16M",
    .quick = "file-size=4M",
    .full = "file-size=1G time=20s placement=free",
    .metrics = io_iops_metrics,
    IO_TEST_HOOKS,
};
