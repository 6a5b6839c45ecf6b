#include "passes.h"

#include <stdlib.h>

int os_reserve_items(struct kt_worker *worker, size_t item_size_bytes)
{
    const struct os_state *state = worker->state;
    struct os_worker *local = worker->local;
    local->items = calloc(state->pass_size, item_size_bytes);
    return local->items ? 0 : kt_fail_errno(worker->error, "allocate room for a pass");
}

int os_run_passes(struct kt_worker *worker, uint64_t count, os_pass *pass)
{
    const struct os_state *state = worker->state;
    struct os_worker *local = worker->local;
    for (uint64_t done = 0; done < count && !kt_stopping(); done += state->pass_size) {
        uint64_t start_ns = kt_now_ns();
        if (pass(worker, state->pass_size) != 0)
            return -1;
        uint64_t pass_ns = kt_now_ns() - start_ns;
        if (local->best_pass_ns == 0 || pass_ns < local->best_pass_ns)
            local->best_pass_ns = pass_ns;
        worker->ops += state->pass_size;
    }
    return 0;
}

int os_reset(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++)
        ((struct os_worker *)run->workers[index].local)->best_pass_ns = 0;
    return 0;
}

int os_report_best(struct kt_run *run)
{
    const struct os_state *state = run->state;
    uint64_t best_ns = UINT64_MAX;
    for (unsigned index = 0; index < run->worker_count; index++) {
        const struct os_worker *local = run->workers[index].local;
        if (local->best_pass_ns > 0 && local->best_pass_ns < best_ns)
            best_ns = local->best_pass_ns;
    }
    if (best_ns != UINT64_MAX)
        kt_report(run, "best", (double)best_ns / (double)state->pass_size);
    return 0;
}

void os_teardown(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++)
        free(((struct os_worker *)run->workers[index].local)->items);
    free(((struct os_state *)run->state)->program);
}
