#include "sabotage.h"

#include <pthread.h>

const char *_Atomic sabotaged_test = "";

static const struct sabotage *plan;
static const struct kt_test *original;

/* The first worker plants the fault, and the others wait until it has. */
static int run_sabotaged(struct kt_worker *worker, uint64_t count)
{
    static pthread_mutex_t planting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&planting);
    if (!*sabotaged_test) {
        sabotaged_test = plan->test;
        if (plan->before_run)
            plan->before_run(worker);
    }
    pthread_mutex_unlock(&planting);
    return original->run(worker, count);
}

static int verify_sabotaged(struct kt_run *run)
{
    if (plan->before_verify)
        plan->before_verify(run);
    return original->verify ? original->verify(run) : 0;
}

static int measure(void *test, const char *directory, struct kt_error *error)
{
    static struct kt_outcome outcome;
    struct kt_strings arguments = {0};
    kt_strings_split(&arguments, "--time 5ms --threads 1", " ");
    kt_strings_split(&arguments, plan->options, " ");
    int result = kt_measure(test, &arguments, directory, &outcome, error);
    kt_strings_free(&arguments);
    return result;
}

void assert_sabotage_fails(const struct sabotage *sabotage)
{
    plan = sabotage;
    original = kt_test_find(sabotage->test);
    ck_assert_ptr_nonnull(original);
    struct kt_test test = *original;
    struct kt_error error;
    assert_ok(kt_supervise(measure, &test, test.flags, test_directory(), &error), error);

    test.run = run_sabotaged;
    test.verify = verify_sabotaged;
    ck_assert_int_eq(kt_supervise(measure, &test, test.flags, test_directory(), &error), -1);
    ck_assert_int_eq(error.status, KT_FAILED);
    assert_contains(error.message, sabotage->reason);
    ck_assert_str_eq(test_shell("ls -A \"$T\" | grep ktoll").out, "");
}
