#include "tests/workloads/sabotage/sabotage.h"

#include "workloads/app/tasks/heap.h"
#include "workloads/app/tasks/tasks.h"
#include <stdlib.h>

static const struct {
    const struct app_task *task;
    uint64_t size;
} cases[] = {{&app_queens},
             {&app_sieve},
             {&app_pancakes},
             {&app_integral},
             {&app_ackermann},
             {&app_startup},
             {&app_fft},
             {&app_search},
             {&app_json},
             {&app_sha256},
             {&app_regex},
             {&app_algebra, 1},
             {&app_algebra, 40},
             {&app_convolution, 1},
             {&app_convolution, 4},
             {&app_convolution, 37},
             {&app_collisions, 16},
             {&app_collisions, 900}};

static void create(struct app_job *job, const struct app_task *task, uint64_t size, uint64_t seed)
{
    struct kt_random random = kt_random_seeded(seed, 0);
    struct kt_error error;
    assert_ok(app_job_create(job, task, size, &random, &error), error);
}

TEST_EACH_ON_ONE_THREAD(every_task_keeps_giving_the_known_answer, KT_LENGTH(cases))
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        struct app_job job;
        struct kt_error error;
        create(&job, cases[row].task, cases[row].size, seed);
        ck_assert_uint_ne(job.expected, 0);
        for (int round = 0; round < 6; round++)
            assert_ok(app_job_run(&job, &error), error);
        app_job_destroy(&job);
    }
}

TEST_EACH(another_input_gives_another_answer, 4)
{
    const struct app_task *const tasks[] = {&app_fft, &app_json, &app_algebra, &app_convolution};
    struct app_job job, other;
    struct kt_error error;
    create(&job, tasks[row], 0, 1);
    create(&other, tasks[row], 0, 2);
    job.expected = other.expected;
    ck_assert_int_eq(app_job_run(&job, &error), -1);
    app_job_destroy(&job);
    app_job_destroy(&other);
}

/* These tasks' states start with their inputs. */
TEST_EACH(a_damaged_input_gives_another_answer, 4)
{
    const struct app_task *const tasks[] = {&app_fft, &app_search, &app_sha256, &app_regex};
    struct app_job job;
    struct kt_error error;
    create(&job, tasks[row], 0, 1);
    memcpy(job.state, "aggcatacttagtccaatttacc", 23);
    if (tasks[row] == &app_search)
        memset(job.state, 100, 128);
    ck_assert_int_eq(app_job_run(&job, &error), -1);
    assert_contains(error.message, "gave the answer");
    app_job_destroy(&job);
}

TEST(the_known_digest_is_sha256sums)
{
    struct test_output output = test_shell("seq 3000 | sha256sum | cut -c 1-16");
    struct app_job job;
    create(&job, &app_sha256, 0, 0);
    ck_assert_uint_eq(job.expected, 4 * strtoull(output.out, NULL, 16));
    app_job_destroy(&job);
}

TEST(the_collector_keeps_what_is_reachable_and_only_that)
{
    static const struct heap_class leaf = {0}, pair = {2};
    struct heap heap;
    heap_create(&heap, 64);
    heap_push(&heap, NULL);
    for (uint64_t number = 0; number < 100; number++) {
        heap_push(&heap, heap.stack[0]);
        heap_make(&heap, &pair, number);
        for (int garbage = 0; garbage < 100; garbage++) {
            heap_make(&heap, &leaf, 0);
            heap_pop(&heap);
        }
    }
    ck_assert_uint_gt(heap.collection_count, 10);
    ck_assert_uint_lt(heap.capacity_bytes, 5 * 100 * 32);
    uint64_t expected = 100;
    for (struct heap_object *link = heap_pop(&heap); link; link = link->references[0]) {
        ck_assert_uint_eq(link->value, --expected);
        ck_assert_ptr_eq(link->references[0], link->references[1]);
    }
    ck_assert_uint_eq(expected, 0);
    heap_destroy(&heap);
}

static void spoil_the_last_answer(struct kt_worker *worker)
{
    struct app_worker *local = worker->local;
    local->jobs[local->job_count - 1].expected++;
}

static const char *const suites[] = {"interpreter", "dsp",      "objects",
                                     "mixed",       "convolve", "collide"};

TEST_EACH(a_wrong_answer_gives_no_score, KT_LENGTH(suites))
{
    assert_sabotage_fails(
        &(struct sabotage){suites[row], "", "gave the answer", spoil_the_last_answer});
}

TEST(the_tasks_times_are_parts_of_the_whole)
{
    const struct kt_json *result = test_shell_json("ktoll-app dsp --threads 2 --time 20ms --json");
    double sum_us = test_metric(result, "fft") + test_metric(result, "search") +
                    test_metric(result, "json") + test_metric(result, "sha256");
    ck_assert_double_gt(sum_us, 0);
    ck_assert_double_le(sum_us, 1000 * test_metric(result, "time"));
}

#if !TEST_SANITIZED /* a sanitizer needs terabytes of address space */
TEST_EACH(mapping_every_allocation_gives_no_score, 3)
{
    const char *name = (const char *[]){"dsp", "mixed", "dom"}[row];
    struct test_output output = test_shell("ulimit -v 50000; ktoll-app %s --threads 2", name);
    assert_status(output, 77);
    assert_contains(output.err, "a heap for each thread");
    assert_status(test_shell("ulimit -v 50000; ktoll-app %s --time 1ms", name), 0);
}
#endif
