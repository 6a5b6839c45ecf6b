#include "tests/support/test.h"

#include "workloads/lib/event_loop.h"
#include <pthread.h>
#include <sys/eventfd.h>

struct scene {
    struct kt_loop *loop;
    struct kt_watch watches[2];
    int calls;
};

static int remove_both(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)error;
    struct scene *scene = watch->owner;
    scene->calls += events == EPOLLIN;
    kt_loop_remove(scene->loop, &scene->watches[0]);
    kt_loop_remove(scene->loop, &scene->watches[1]);
    return 0;
}

static int give_up(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    struct scene *scene = watch->owner;
    scene->calls++;
    return kt_fail(error, "events %u", events);
}

static void set_up(struct scene *scene, kt_watch_ready *ready, unsigned initial_count)
{
    struct kt_error error;
    *scene = (struct scene){kt_loop_create(&error)};
    ck_assert_ptr_nonnull(scene->loop);
    for (int i = 0; i < 2; i++) {
        scene->watches[i] = (struct kt_watch){eventfd(initial_count, 0), EPOLLIN, ready, scene};
        assert_ok(kt_loop_add(scene->loop, &scene->watches[i], &error), error);
    }
}

TEST(a_removed_watch_misses_the_event_that_was_already_fetched)
{
    struct scene scene;
    struct kt_error error;
    set_up(&scene, remove_both, 1);
    ck_assert_int_eq(kt_loop_step(scene.loop, -1, &error), 2);
    ck_assert_int_eq(kt_loop_step(scene.loop, 0, &error), 0);
    ck_assert_int_eq(scene.calls, 1);
    kt_loop_free(scene.loop);
}

TEST(a_changed_watch_fires_and_its_failure_ends_the_run)
{
    struct scene scene;
    struct kt_error error;
    set_up(&scene, give_up, 0);
    ck_assert_int_eq(kt_loop_step(scene.loop, 1, &error), 0);
    for (int i = 0; i < 2; i++)
        assert_ok(kt_loop_change(scene.loop, &scene.watches[i], EPOLLOUT, &error), error);
    ck_assert_int_eq(kt_loop_run(scene.loop, &error), -1);
    ck_assert_str_eq(error.message, "events 4");
    ck_assert_int_eq(scene.calls, 1);
    kt_loop_free(scene.loop);
}

static void *stop_loop(void *loop)
{
    kt_loop_stop(loop);
    return NULL;
}

TEST(another_thread_stops_it_for_good)
{
    struct scene scene;
    struct kt_error error;
    pthread_t thread;
    set_up(&scene, give_up, 0);
    ck_assert_int_eq(pthread_create(&thread, NULL, stop_loop, scene.loop), 0);
    assert_ok(kt_loop_run(scene.loop, &error), error);
    pthread_join(thread, NULL);
    ck_assert(kt_loop_stopped(scene.loop));
    ck_assert_int_eq(kt_loop_step(scene.loop, -1, &error), 0);
    kt_loop_free(scene.loop);
}
