/* One operation is a buffered 4 KiB write at a random place, through POSIX AIO. */
#include "job.h"

KT_TEST(randwrite_aio_test) = {
    .name = "randwrite-aio",
    .summary = "buffered random writes through POSIX AIO",
    .operation = "one 4 KiB write, with its share of the write-back",
    .stands_for = "Flexible IO Tester 3.18, Type: Random Write - Engine: POSIX AIO - Buffered: Yes "
                  "- Direct: No - Block Size: 4KB. The same depth of 64, each block once in a "
                  "pass, and the cache dropped after each pass. The file is written in full first, "
                  "the dirty pages left at the end are charged, and only the full profile has the "
                  "original's 1 GiB.",
    .revision = 1,
    .flags = KT_USES_FILES | KT_WHOLE_RUNS,
    .defaults = "engine=posixaio pattern=randwrite depth=64 cache=drop file-size=32M",
    .quick = "file-size=16M",
    .full = "file-size=1G time=20s warmup=5s placement=free",
    .metrics = io_iops_metrics,
    IO_TEST_HOOKS,
};
