/* A run's workers, and the windows in which they work together. */
#ifndef HARNESS_RUNNER_CREW_H
#define HARNESS_RUNNER_CREW_H

#include <ktoll/cpus.h>
#include <ktoll/runner.h>
#include <pthread.h>
#include <stdatomic.h>

struct runner_seat {
    _Alignas(KT_CACHE_LINE) pthread_t thread;
    uint64_t batch;
    uint64_t finished_ns;
    struct kt_error error;
};

/* The runner's side of a run. A test sees the first member only. */
struct runner_crew {
    struct kt_run run;
    struct kt_outcome *outcome;
    struct kt_cpus cpu_order;
    struct runner_seat *seats;
    unsigned thread_count;

    pthread_mutex_t lock; /* guards the next three */
    unsigned window_number, busy_count;
    bool dismissed;
    pthread_cond_t window_opened, all_idle;

    uint64_t duration_ns;
    atomic_uint arrived_count;
    _Atomic uint64_t start_ns;
};

static inline struct runner_crew *runner_crew_of(struct kt_run *run)
{
    return (struct runner_crew *)run;
}

struct runner_window {
    uint64_t ops, bytes, elapsed_ns;
};

/* These fail through runner_fail, or because the test is stopping. */

/* Allocates the workers of a crew whose run is filled in. */
int runner_crew_create(struct runner_crew *crew);
/* Starts, places and prepares them. */
int runner_crew_start(struct runner_crew *crew);
/* Runs one window, and adds it to the run's sums. Fixed work ignores the duration. */
int runner_crew_work(struct runner_crew *crew, uint64_t duration_ns, struct runner_window *window);
/* Both are safe after any failure. */
void runner_crew_dismiss(struct runner_crew *crew);
void runner_crew_free(struct runner_crew *crew);

int runner_thread_create(pthread_t *thread, void *(*body)(void *), void *argument,
                         struct kt_error *error);

#endif
