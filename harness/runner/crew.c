#include "crew.h"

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

int runner_crew_create(struct runner_crew *crew)
{
    struct kt_run *run = &crew->run;
    bool latency = measures_latency(run->test);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->window_opened, NULL);
    pthread_cond_init(&crew->all_idle, NULL);
    run->workers = allocate_lines(run->worker_count * sizeof *run->workers);
    crew->seats = allocate_lines(run->worker_count * sizeof *crew->seats);
    bool allocated = run->workers && crew->seats;
    for (unsigned i = 0; allocated && i < run->worker_count; i++) {
        struct kt_worker *worker = &run->workers[i];
        *worker =
            (struct kt_worker){.run = run,
                               .state = run->state,
                               .local = allocate_lines(run->test->worker_size),
                               .index = i,
                               .random = kt_random_seeded(run->seed, i),
                               .latency = latency ? allocate_lines(sizeof *worker->latency) : NULL,
                               .error = &crew->seats[i].error};
        crew->seats[i].batch = 1;
        allocated = worker->local && (worker->latency || !latency);
    }
    if (!allocated)
        kt_error_set(run->error, KT_FAILED, ENOMEM, "allocate %u workers", run->worker_count);
    if (!allocated || runner_order_cpus(&crew->cpu_order, run->error) < 0 ||
        runner_place(&crew->cpu_order, run->placement, KT_UNPINNED, run->error) < 0)
        return runner_fail(run->error);
    return 0;
}

static void prepare(struct runner_crew *crew, struct kt_worker *worker)
{
    const struct kt_test *test = crew->run.test;
    if (runner_place(&crew->cpu_order, crew->run.placement, (int)worker->index, worker->error) <
            0 ||
        (test->prepare && test->prepare(worker) < 0))
        runner_fail(worker->error);
}

/* The window starts when the last worker is awake, so waking them is not timed. */
static uint64_t await_start(struct runner_crew *crew)
{
    if (atomic_fetch_add(&crew->arrived_count, 1) + 1 == crew->run.worker_count)
        crew->start_ns = kt_now_ns();
    while (!crew->start_ns)
        sched_yield();
    return crew->start_ns;
}

static int run_batches(struct kt_worker *worker, struct runner_seat *seat, uint64_t start_ns)
{
    int (*run)(struct kt_worker *, uint64_t) = worker->run->test->run;
    for (uint64_t before_ns = start_ns;;) {
        uint64_t ops_before = worker->ops;
        if (run(worker, seat->batch) < 0)
            return -1;
        uint64_t now_ns = kt_now_ns(), took_ns = now_ns - before_ns;
        if (took_ns < BATCH_NS / 2 && worker->ops > ops_before && seat->batch < LARGEST_BATCH)
            seat->batch *= 2;
        else if (took_ns > BATCH_NS * 2 && seat->batch > 1)
            seat->batch /= 2;
        if (now_ns >= worker->deadline_ns || kt_stopping())
            return 0;
        before_ns = now_ns;
    }
}

static void work_window(struct runner_crew *crew, struct kt_worker *worker)
{
    const struct kt_run *run = &crew->run;
    struct runner_seat *seat = &crew->seats[worker->index];
    uint64_t start_ns = await_start(crew);
    int result;
    if (run->test->flags & KT_FIXED_WORK) {
        uint64_t share = run->fixed_ops / run->worker_count +
                         (worker->index < run->fixed_ops % run->worker_count);
        worker->deadline_ns = UINT64_MAX;
        result = share ? run->test->run(worker, share) : 0;
    } else {
        worker->deadline_ns = start_ns + crew->duration_ns;
        result = run_batches(worker, seat, start_ns);
    }
    if (result < 0 || (run->test->drain && !kt_stopping() && run->test->drain(worker) < 0))
        runner_fail(worker->error);
    seat->finished_ns = kt_now_ns();
}

/* Reports this thread idle, and waits for the next window. False once the crew is dismissed. */
static bool await_window(struct runner_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    unsigned seen = crew->window_number;
    if (--crew->busy_count == 0)
        pthread_cond_signal(&crew->all_idle);
    while (crew->window_number == seen && !crew->dismissed)
        pthread_cond_wait(&crew->window_opened, &crew->lock);
    bool dismissed = crew->dismissed;
    pthread_mutex_unlock(&crew->lock);
    return !dismissed;
}

static void *worker_main(void *argument)
{
    struct kt_worker *worker = argument;
    struct runner_crew *crew = runner_crew_of(worker->run);
    prepare(crew, worker);
    while (await_window(crew))
        work_window(crew, worker);
    return NULL;
}

static int await_idle(struct runner_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->busy_count)
        pthread_cond_wait(&crew->all_idle, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return kt_stopping() ? -1 : 0;
}

int runner_crew_start(struct runner_crew *crew)
{
    struct kt_run *run = &crew->run;
    crew->busy_count = run->worker_count - 1;
    for (unsigned i = 1; i < run->worker_count; i++) {
        pthread_t *thread = &crew->seats[i].thread;
        if (runner_thread_create(thread, worker_main, &run->workers[i], run->error) < 0)
            return runner_fail(run->error);
        crew->thread_count++;
    }
    prepare(crew, &run->workers[0]);
    return await_idle(crew);
}

int runner_crew_work(struct runner_crew *crew, uint64_t duration_ns, struct runner_window *window)
{
    struct kt_run *run = &crew->run;
    pthread_mutex_lock(&crew->lock);
    crew->duration_ns = duration_ns;
    crew->arrived_count = 0;
    crew->start_ns = 0;
    crew->busy_count = crew->thread_count;
    crew->window_number++;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->window_opened);
    work_window(crew, &run->workers[0]);
    if (await_idle(crew) < 0)
        return -1;

    uint64_t ops_before = run->ops, bytes_before = run->bytes, end_ns = 0;
    for (unsigned i = 0; i < run->worker_count; i++) {
        struct kt_worker *worker = &run->workers[i];
        run->ops += worker->ops;
        run->bytes += worker->bytes;
        worker->ops = worker->bytes = 0;
        end_ns = crew->seats[i].finished_ns > end_ns ? crew->seats[i].finished_ns : end_ns;
    }
    if (run->test->settle) {
        if (run->test->settle(run) < 0)
            return runner_fail(run->error);
        end_ns = kt_now_ns();
    }
    *window = (struct runner_window){run->ops - ops_before, run->bytes - bytes_before,
                                     end_ns - crew->start_ns};
    run->elapsed_ns += window->elapsed_ns;
    return kt_stopping() ? -1 : 0;
}

void runner_crew_dismiss(struct runner_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->dismissed = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->window_opened);
    for (; crew->thread_count; crew->thread_count--)
        pthread_join(crew->seats[crew->thread_count].thread, NULL);
}

void runner_crew_free(struct runner_crew *crew)
{
    struct kt_error ignored;
    if (crew->cpu_order.count && crew->run.placement != KT_FREE)
        kt_cpus_confine(crew->cpu_order.ids, crew->cpu_order.count, &ignored);
    for (unsigned i = 0; crew->run.workers && i < crew->run.worker_count; i++) {
        free(crew->run.workers[i].local);
        free(crew->run.workers[i].latency);
    }
    free(crew->run.workers);
    free(crew->seats);
    free(crew->cpu_order.ids);
}
