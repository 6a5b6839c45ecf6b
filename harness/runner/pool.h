/* The thread pool of a run's workers, and the windows in which they work together. */
#ifndef HARNESS_RUNNER_POOL_H
#define HARNESS_RUNNER_POOL_H

#include <ktoll/cpus.h>
#include <ktoll/runner.h>
#include <pthread.h>
#include <stdatomic.h>

struct runner_thread {
    _Alignas(KT_CACHE_LINE) pthread_t id;
    uint64_t batch;
    uint64_t finished_ns;
    struct kt_error error;
};

/* The runner's side of a run. A test sees the first member only. */
struct runner_pool {
    struct kt_run run;
    struct kt_outcome *outcome;
    struct kt_cpus cpu_order;
    struct runner_thread *threads;
    unsigned thread_count;

    pthread_mutex_t lock; /* guards the next three */
    unsigned window_number, busy_count;
    bool closing;
    pthread_cond_t window_opened, all_idle;

    bool keeps_edges;
    uint64_t *edges_ns; /* where timed work began or ended */
    size_t edge_count;

    double cost; /* the sum over the timed windows */
    uint64_t duration_ns;
    atomic_uint arrived_count;
    _Atomic uint64_t start_ns;
};

static inline struct runner_pool *runner_pool_of(struct kt_run *run)
{
    return (struct runner_pool *)run;
}

struct runner_window {
    uint64_t ops, bytes, elapsed_ns;
    uint64_t latency_count, latency_sum_ns;
    double cost;
};

/* These fail through runner_fail, or because the test is stopping. */

/* Allocates the workers of a pool whose run is filled in. */
int runner_pool_create(struct runner_pool *pool);
/* Starts, places and prepares them. */
int runner_pool_start(struct runner_pool *pool);
/* Runs one window, and adds it to the run's sums. Fixed work ignores the duration, and does its
 * next step. */
int runner_pool_run_window(struct runner_pool *pool, uint64_t duration_ns,
                           struct runner_window *window);
/* Both are safe after any failure. */
void runner_pool_join(struct runner_pool *pool);
void runner_pool_free(struct runner_pool *pool);

int runner_thread_create(pthread_t *thread, void *(*body)(void *), void *argument,
                         struct kt_error *error);

#endif
