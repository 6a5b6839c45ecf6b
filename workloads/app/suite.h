/* Most browser-class tests are a list of tasks. One operation runs each task once, and compares
 * its answer with one that was found another way. */
#ifndef APP_SUITE_H
#define APP_SUITE_H

#include <ktoll/workload.h>

struct app_job;

struct app_task {
    const char *name; /* also its metric, in a suite of several */
    size_t state_size;
    /* Untimed. Builds the input and sets job->expected, without using the code that run times. The
     * random numbers may choose values, but not the amount of work. */
    int (*create)(struct app_job *job, struct kt_random *random, struct kt_error *error);
    int (*run)(struct app_job *job, uint64_t *answer, struct kt_error *error);
    /* Optional; called after a failed create too. */
    void (*destroy)(struct app_job *job);
    const void *argument;
    uint64_t size; /* what a task that has a size uses, unless the test's option is set */
};

/* One worker's instance of a task. */
struct app_job {
    const struct app_task *task;
    void *state; /* state_size zeroed bytes */
    uint64_t size, expected, elapsed_ns;
};

/* A size of 0 means the task's own. Destroy the job whether or not this fails. */
int app_job_create(struct app_job *job, const struct app_task *task, uint64_t size,
                   struct kt_random *random, struct kt_error *error);
/* Fails on a wrong answer. */
int app_job_run(struct app_job *job, struct kt_error *error);
void app_job_destroy(struct app_job *job);

enum { APP_MAX_TASKS = 12 };

/* The state of a test. Its setup fills the list, which ends with NULL. */
struct app_suite {
    const struct app_task *const *tasks;
    uint64_t size;
};

struct app_worker {
    struct app_job jobs[APP_MAX_TASKS];
    size_t job_count;
};

int app_suite_prepare(struct kt_worker *worker);
int app_suite_run(struct kt_worker *worker, uint64_t count);
int app_suite_reset(struct kt_run *run);
int app_suite_report(struct kt_run *run);
void app_suite_teardown(struct kt_run *run);

/* clang-format off */
#define APP_SUITE_TEST                                                                             \
    .state_size = sizeof(struct app_suite), .worker_size = sizeof(struct app_worker),              \
    .full = "time=10s", .prepare = app_suite_prepare, .run = app_suite_run,                        \
    .reset = app_suite_reset, .verify = app_suite_report, .teardown = app_suite_teardown
#define APP_HEADLINE {"time", KT_TIME_PER_OP, KT_MS_PER_OP, KT_LOWER}
#define APP_TASK_METRIC(name) {name, KT_REPORTED, KT_US_PER_OP, KT_LOWER}
/* clang-format on */

#endif
