/* One operation is a buffered 2 MiB read of the next block of an uncached file, through io_uring.
 */
#include "job.h"

KT_TEST(seqread_uring_test) = {
    .name = "seqread-uring",
    .summary = "buffered sequential reads through io_uring, from the device",
    .operation = "one 2 MiB read",
    .stands_for = "fio: Sequential Read io_uring 2MB. The same vectored reads, one io_uring_enter "
                  "for each, and the cache dropped after each pass, so that the device is "
                  "measured. The data is checked, and only the full profile has the original's 1 "
                  "GiB and depth of 64.",
    .revision = 1,
    .flags = KT_USES_FILES | KT_WHOLE_RUNS,
    .defaults = "engine=io_uring pattern=read block-size=2M depth=8 cache=drop",
    .quick = "file-size=32M depth=4",
    .full = "file-size=1G depth=64 time=20s warmup=5s placement=free",
    .metrics = io_bandwidth_metrics,
    IO_TEST_HOOKS,
};
