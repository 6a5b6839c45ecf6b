/* One operation allocates a block of 4 to 128 bytes, touches it and, at the end of the pass, frees
 * it. */
#include "passes.h"

#include "workloads/lib/arena.h"
#include <stdlib.h>

enum { SIZE_STEP_BYTES = 4, SIZE_COUNT = 32, MERGING_BYTES = 64 << 10 };

static int prepare(struct kt_worker *worker)
{
    if (kt_need_arena(worker->error) != 0)
        return -1;
    return os_reserve_items(worker, sizeof(uint32_t *));
}

/* glibc merges small free blocks, and gives their pages back, only when a piece this large is
 * freed. Left to chance, the pass size and the heap's layout would decide whether a pass reaches
 * the kernel at all. Unlike malloc_trim, this leaves the other workers' heaps alone. */
static void shrink_heap(void)
{
    void *volatile piece = malloc(MERGING_BYTES);
    free(piece);
}

static int pass(struct kt_worker *worker, size_t size)
{
    uint32_t **blocks = ((struct os_worker *)worker->local)->items;
    int result = 0;
    uint32_t held = 0;
    for (; held < size; held++) {
        blocks[held] = malloc((held % SIZE_COUNT + 1) * SIZE_STEP_BYTES);
        if (!blocks[held])
            break;
        *blocks[held] = held;
    }
    for (uint32_t index = 0; index < held; index++) {
        if (*blocks[index] != index)
            result = kt_fail(worker->error, "block %u lost its contents", index);
        free(blocks[index]);
    }
    shrink_heap();
    if (held < size)
        result = kt_fail_code(worker->error, ENOMEM, "allocate block %u of %zu", held + 1, size);
    return result;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    return os_run_passes(worker, count, pass);
}

static const struct kt_option options[] = {
    {"blocks", KT_COUNT(struct os_state, pass_size), .preset = "30k", .min = 1, .max = 1e8,
     .help = "blocks held in one pass"},
    {0},
};

KT_TEST(mem_alloc_test) = {
    .name = "mem-alloc",
    .summary = "allocating and freeing small blocks",
    .operation = "allocate and touch a block of 4 to 128 bytes, and later free it",
    .stands_for = "OSBench: Memory Allocations. Passes that hold many small blocks from malloc and "
                  "then free them, a million in the full profile. The headline is the mean; the "
                  "original's figure is the best metric.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .full = "time=5s blocks=1M placement=free",
    .prepare = prepare,
    .run = run,
    .verify = os_report_best,
    OS_PASS_TEST(KT_NS_PER_OP),
};
