#include "pool.h"

#include "control.h"
#include "placement.h"
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Long enough to hide a reading of the clock, short enough to end a 5 ms slice on time. */
#define BATCH_NS (250 * KT_MICROSECOND)
#define LARGEST_BATCH (UINT64_C(1) << 24)
/* The usual 8 MiB would make hundreds of workers need gigabytes of address space. */
#define STACK_BYTES ((size_t)2 << 20)

int runner_thread_create(pthread_t *thread, void *(*body)(void *), void *argument,
                         struct kt_error *error)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int code = pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return code ? kt_fail_to_start(error, code, "start a thread") : 0;
}

static void *allocate_lines(size_t size_bytes)
{
    size_t rounded = (size_bytes / KT_CACHE_LINE + 1) * KT_CACHE_LINE;
    void *memory = aligned_alloc(KT_CACHE_LINE, rounded);
    return memory ? memset(memory, 0, rounded) : NULL;
}

static bool measures_latency(const struct kt_test *test)
{
    for (const struct kt_metric *metric = test->metrics; metric->name; metric++)
        if (metric->source >= KT_LATENCY_MEAN && metric->source <= KT_LATENCY_MAX)
            return true;
    return false;
}

int runner_pool_create(struct runner_pool *pool)
{
    struct kt_run *run = &pool->run;
    bool latency = measures_latency(run->test);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->window_opened, NULL);
    pthread_cond_init(&pool->all_idle, NULL);
    run->workers = allocate_lines(run->worker_count * sizeof *run->workers);
    pool->threads = allocate_lines(run->worker_count * sizeof *pool->threads);
    bool allocated = run->workers && pool->threads;
    for (unsigned i = 0; allocated && i < run->worker_count; i++) {
        struct kt_worker *worker = &run->workers[i];
        *worker =
            (struct kt_worker){.run = run,
                               .state = run->state,
                               .local = allocate_lines(run->test->worker_size),
                               .index = i,
                               .random = kt_random_seeded(run->seed, i),
                               .latency = latency ? allocate_lines(sizeof *worker->latency) : NULL,
                               .error = &pool->threads[i].error};
        pool->threads[i].batch = 1;
        allocated = worker->local && (worker->latency || !latency);
    }
    if (!allocated)
        kt_error_set(run->error, KT_FAILED, ENOMEM, "allocate %u workers", run->worker_count);
    if (!allocated || runner_order_cpus(&pool->cpu_order, run->error) < 0 ||
        runner_place(&pool->cpu_order, run->placement, KT_UNPINNED, run->error) < 0)
        return runner_fail(run->error);
    return 0;
}

static void prepare(struct runner_pool *pool, struct kt_worker *worker)
{
    const struct kt_test *test = pool->run.test;
    if (runner_place(&pool->cpu_order, pool->run.placement, (int)worker->index, worker->error) <
            0 ||
        (test->prepare && test->prepare(worker) < 0))
        runner_fail(worker->error);
}

/* The window starts when the last worker is awake, so waking them is not timed. */
static uint64_t await_start(struct runner_pool *pool)
{
    if (atomic_fetch_add(&pool->arrived_count, 1) + 1 == pool->run.worker_count)
        pool->start_ns = kt_now_ns();
    while (!pool->start_ns)
        sched_yield();
    return pool->start_ns;
}

static int run_batches(struct kt_worker *worker, struct runner_thread *thread, uint64_t start_ns)
{
    int (*run)(struct kt_worker *, uint64_t) = worker->run->test->run;
    for (uint64_t before_ns = start_ns;;) {
        uint64_t ops_before = worker->ops;
        if (run(worker, thread->batch) < 0)
            return -1;
        uint64_t now_ns = kt_now_ns(), took_ns = now_ns - before_ns;
        if (took_ns < BATCH_NS / 2 && worker->ops > ops_before && thread->batch < LARGEST_BATCH)
            thread->batch *= 2;
        else if (took_ns > BATCH_NS * 2 && thread->batch > 1)
            thread->batch /= 2;
        if (now_ns >= worker->deadline_ns || kt_stopping())
            return 0;
        before_ns = now_ns;
    }
}

/* By the end of that step. Until the last, all workers do the same. */
static uint64_t share_done(const struct kt_run *run, uint64_t share, unsigned step)
{
    uint64_t done = run->fixed_ops / run->worker_count * step / run->step_count;
    if (step == run->step_count)
        return share;
    return run->test->step_multiple ? done - done % run->test->step_multiple : done;
}

static void work_window(struct runner_pool *pool, struct kt_worker *worker)
{
    const struct kt_run *run = &pool->run;
    struct runner_thread *thread = &pool->threads[worker->index];
    uint64_t start_ns = await_start(pool);
    int result;
    if (run->test->flags & KT_FIXED_WORK) {
        uint64_t share = run->fixed_ops / run->worker_count +
                         (worker->index < run->fixed_ops % run->worker_count);
        uint64_t count = share_done(run, share, run->step) - share_done(run, share, run->step - 1);
        worker->deadline_ns = UINT64_MAX;
        result = share ? run->test->run(worker, count) : 0;
    } else {
        worker->deadline_ns = start_ns + pool->duration_ns;
        result = run_batches(worker, thread, start_ns);
    }
    if (result < 0 || (run->test->drain && !kt_stopping() && run->test->drain(worker) < 0))
        runner_fail(worker->error);
    thread->finished_ns = kt_now_ns();
}

/* Reports this thread idle, and waits for the next window. False once the pool is closing. */
static bool await_window(struct runner_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    unsigned seen = pool->window_number;
    if (--pool->busy_count == 0)
        pthread_cond_signal(&pool->all_idle);
    while (pool->window_number == seen && !pool->closing)
        pthread_cond_wait(&pool->window_opened, &pool->lock);
    bool closing = pool->closing;
    pthread_mutex_unlock(&pool->lock);
    return !closing;
}

static void *worker_main(void *argument)
{
    struct kt_worker *worker = argument;
    struct runner_pool *pool = runner_pool_of(worker->run);
    prepare(pool, worker);
    while (await_window(pool))
        work_window(pool, worker);
    return NULL;
}

static int await_idle(struct runner_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->busy_count)
        pthread_cond_wait(&pool->all_idle, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return kt_stopping() ? -1 : 0;
}

int runner_pool_start(struct runner_pool *pool)
{
    struct kt_run *run = &pool->run;
    pool->busy_count = run->worker_count - 1;
    for (unsigned i = 1; i < run->worker_count; i++) {
        pthread_t *thread = &pool->threads[i].id;
        if (runner_thread_create(thread, worker_main, &run->workers[i], run->error) < 0)
            return runner_fail(run->error);
        pool->thread_count++;
    }
    prepare(pool, &run->workers[0]);
    return await_idle(pool);
}

static struct runner_window sums_so_far(const struct kt_run *run)
{
    struct runner_window sums = {.ops = run->ops, .bytes = run->bytes};
    for (unsigned i = 0; i < run->worker_count && run->workers[i].latency; i++) {
        sums.latency_count += run->workers[i].latency->count;
        sums.latency_sum_ns += run->workers[i].latency->sum;
    }
    return sums;
}

static void add_edges(struct runner_pool *pool, uint64_t first_ns, uint64_t second_ns)
{
    if (!pool->keeps_edges)
        return;
    *KT_APPEND(pool->edges_ns, pool->edge_count) = first_ns;
    *KT_APPEND(pool->edges_ns, pool->edge_count) = second_ns;
}

void kt_untimed(struct kt_worker *worker, uint64_t from_ns, uint64_t to_ns)
{
    worker->untimed_ns += to_ns - from_ns;
    add_edges(runner_pool_of(worker->run), from_ns, to_ns);
}

int runner_pool_run_window(struct runner_pool *pool, uint64_t duration_ns,
                           struct runner_window *window)
{
    struct kt_run *run = &pool->run;
    struct runner_window before = sums_so_far(run);
    pthread_mutex_lock(&pool->lock);
    run->step++;
    pool->duration_ns = duration_ns;
    pool->arrived_count = 0;
    pool->start_ns = 0;
    pool->busy_count = pool->thread_count;
    pool->window_number++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->window_opened);
    work_window(pool, &run->workers[0]);
    if (await_idle(pool) < 0)
        return -1;

    uint64_t end_ns = 0;
    for (unsigned i = 0; i < run->worker_count; i++) {
        struct kt_worker *worker = &run->workers[i];
        run->ops += worker->ops;
        run->bytes += worker->bytes;
        worker->ops = worker->bytes = 0;
        end_ns = pool->threads[i].finished_ns > end_ns ? pool->threads[i].finished_ns : end_ns;
    }
    if (run->test->settle) {
        if (run->test->settle(run) < 0)
            return runner_fail(run->error);
        end_ns = kt_now_ns();
    }
    struct runner_window after = sums_so_far(run);
    struct kt_worker *first = run->workers;
    *window =
        (struct runner_window){.ops = after.ops - before.ops,
                               .bytes = after.bytes - before.bytes,
                               .elapsed_ns = end_ns - pool->start_ns - first->untimed_ns,
                               .cost = first->cost,
                               .latency_count = after.latency_count - before.latency_count,
                               .latency_sum_ns = after.latency_sum_ns - before.latency_sum_ns};
    run->elapsed_ns += window->elapsed_ns;
    pool->cost += window->cost;
    first->untimed_ns = 0;
    first->cost = 0;
    add_edges(pool, pool->start_ns, end_ns);
    return kt_stopping() ? -1 : 0;
}

void runner_pool_join(struct runner_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->window_opened);
    for (; pool->thread_count; pool->thread_count--)
        pthread_join(pool->threads[pool->thread_count].id, NULL);
}

void runner_pool_free(struct runner_pool *pool)
{
    struct kt_error ignored;
    if (pool->cpu_order.count && pool->run.placement != KT_FREE)
        kt_cpus_confine(pool->cpu_order.ids, pool->cpu_order.count, &ignored);
    for (unsigned i = 0; pool->run.workers && i < pool->run.worker_count; i++) {
        free(pool->run.workers[i].local);
        free(pool->run.workers[i].latency);
    }
    free(pool->run.workers);
    free(pool->threads);
    free(pool->edges_ns);
    free(pool->cpu_order.ids);
}
