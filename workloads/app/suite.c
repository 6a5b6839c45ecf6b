#include "suite.h"

#include <stdlib.h>

int app_job_create(struct app_job *job, const struct app_task *task, uint64_t size,
                   struct kt_random *random, struct kt_error *error)
{
    *job = (struct app_job){task, kt_allocate(1, task->state_size), size ? size : task->size};
    return task->create(job, random, error) == 0 ? 0 : kt_fail_within(error, "%s", task->name);
}

int app_job_run(struct app_job *job, struct kt_error *error)
{
    uint64_t answer = 0;
    if (job->task->run(job, &answer, error) != 0)
        return kt_fail_within(error, "%s", job->task->name);
    if (answer != job->expected)
        return kt_fail(error, "%s gave the answer %ju, not %ju", job->task->name, (uintmax_t)answer,
                       (uintmax_t)job->expected);
    return 0;
}

void app_job_destroy(struct app_job *job)
{
    if (job->task->destroy)
        job->task->destroy(job);
    free(job->state);
}

int app_suite_prepare(struct kt_worker *worker)
{
    const struct app_suite *suite = worker->state;
    struct app_worker *local = worker->local;
    for (const struct app_task *const *task = suite->tasks; *task; task++)
        if (app_job_create(&local->jobs[local->job_count++], *task, suite->size, &worker->random,
                           worker->error) != 0)
            return -1;
    return 0;
}

int app_suite_run(struct kt_worker *worker, uint64_t count)
{
    struct app_worker *local = worker->local;
    uint64_t before_ns = kt_now_ns();
    for (uint64_t done = 0; done < count; done++) {
        for (struct app_job *job = local->jobs; job < local->jobs + local->job_count; job++) {
            if (app_job_run(job, worker->error) != 0)
                return -1;
            uint64_t now_ns = kt_now_ns();
            job->elapsed_ns += now_ns - before_ns;
            before_ns = now_ns;
        }
        worker->ops++;
    }
    return 0;
}

int app_suite_reset(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct app_worker *local = run->workers[index].local;
        for (size_t job = 0; job < local->job_count; job++)
            local->jobs[job].elapsed_ns = 0;
    }
    return 0;
}

int app_suite_report(struct kt_run *run)
{
    const struct app_suite *suite = run->state;
    for (size_t job = 0; suite->tasks[1] && suite->tasks[job]; job++) {
        uint64_t elapsed_ns = 0;
        for (unsigned index = 0; index < run->worker_count; index++)
            elapsed_ns += ((struct app_worker *)run->workers[index].local)->jobs[job].elapsed_ns;
        kt_report(run, suite->tasks[job]->name, (double)elapsed_ns / (double)run->ops);
    }
    return 0;
}

void app_suite_teardown(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct app_worker *local = run->workers[index].local;
        while (local->job_count > 0)
            app_job_destroy(&local->jobs[--local->job_count]);
    }
}
