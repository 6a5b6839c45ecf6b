/* One operation is a 4 KiB pread at a random place of a cached file. */
#include "job.h"

KT_TEST(randread_test) = {
    .name = "randread",
    .summary = "random reads from the page cache",
    .operation = "one cached 4 KiB read",
    .stands_for = "fio's randread with psync and invalidate=0, which the published results leave "
                  "out: a system call and one page's copy, with no device to hide their cost.",
    .revision = 1,
    .flags = KT_USES_FILES,
    .shortest_slice_ns = KT_MILLISECOND,
    .quick = "file-size=16M",
    .full = "file-size=1G time=20s placement=free",
    .metrics = io_iops_metrics,
    IO_TEST_HOOKS,
};
