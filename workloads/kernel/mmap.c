/* One operation maps a small anonymous region, writes to each of its pages and unmaps it. */
#include "region.h"

#include <ktoll/workload.h>

struct state {
    uint64_t pages;
};

static int run(struct kt_worker *worker, uint64_t count)
{
    const struct state *state = worker->state;
    for (uint64_t done = 0; done < count; done++)
        if (kernel_cycle_region(state->pages, false, worker->error) != 0)
            return -1;
    worker->ops += count;
    return 0;
}

static const struct kt_option options[] = {
    {"pages", KT_COUNT(struct state, pages), .preset = "4", .min = 1, .max = 65536,
     .help = "pages in the region"},
    {0},
};

KT_TEST(mmap_test) = {
    .name = "mmap",
    .summary = "mapping, touching and unmapping a small region",
    .operation = "one mmap, a write to each page, and munmap",
    .stands_for = "No published benchmark. It isolates page-table changes and TLB flushes, which "
                  "page-table isolation makes dearer.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .full = "time=10s",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_US_PER_OP, KT_LOWER}, {0}},
    .run = run,
};
