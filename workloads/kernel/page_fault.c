/* One operation is the first write to an anonymous page. Mapping and freeing the region are timed
 * too, shared among its pages. */
#include "event_meter.h"
#include "region.h"

#include <ktoll/workload.h>

struct state {
    uint64_t size_bytes;
};

static int run(struct kt_worker *worker, uint64_t count)
{
    const struct state *state = worker->state;
    size_t page_count = kernel_page_count(state->size_bytes);
    kernel_meter_start(worker->local);
    for (uint64_t done = 0; done < count; done += page_count) {
        if (kernel_cycle_region(page_count, true, worker->error) != 0)
            return -1;
        worker->ops += page_count;
    }
    return 0;
}

static int drain(struct kt_worker *worker)
{
    kernel_meter_stop(worker->local);
    return 0;
}

static int verify(struct kt_run *run)
{
    uint64_t faults = 0, pages = run->ops + run->warmup_ops;
    for (unsigned index = 0; index < run->worker_count; index++)
        faults += ((const struct kernel_meter *)run->workers[index].local)->total.faults;
    if (faults < pages)
        return kt_fail(run->error, "the kernel counted only %ju faults for %ju new pages",
                       (uintmax_t)faults, (uintmax_t)pages);
    kt_report(run, "faults", (double)faults / (double)pages);
    return 0;
}

static const struct kt_option options[] = {
    {"size", KT_BYTES(struct state, size_bytes), .preset = "1M", .min = 1, .max = 1 << 30,
     .help = "the region that each thread maps at a time"},
    {0},
};

KT_TEST(page_fault_test) = {
    .name = "page-fault",
    .summary = "first touches of anonymous memory",
    .operation = "the first write to an anonymous page, with its share of freeing the region",
    .stands_for = "No published benchmark. It isolates entry by exception, which page-table "
                  "isolation makes dearer.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct kernel_meter),
    .full = "time=10s size=64M",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_NS_PER_OP, KT_LOWER},
                                          {"faults", KT_REPORTED, KT_PER_OP, KT_NEITHER},
                                          {0}},
    .run = run,
    .drain = drain,
    .verify = verify,
};
