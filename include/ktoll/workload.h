/* The workload contract. A test is one file in workloads/FAMILY/ that defines one descriptor:
 *
 *     KT_TEST(syscall_test) = {.name = "syscall", ..., .run = run};
 *
 * The runner owns the clock, the worker threads, their placement, the start barrier and warm-up.
 * It calls, skipping any that is NULL:
 *
 *     configure                once the options are known, also for --describe
 *     setup                    once, untimed, while the process has one thread
 *     prepare                  on each worker's thread, untimed
 *     run... drain, settle     a window to warm up (steady tests only)
 *     reset                    once, untimed: forget what warm-up counted
 *     run... drain, settle     the timed window, or one for each slice, idle in between
 *     verify                   once, untimed: check the work, report the remaining metrics
 *     teardown                 always, even after a failed setup
 *
 * Each returns 0, or -1 with run->error (worker->error, where it takes a worker) filled. Worker 0
 * runs on the main thread. All this happens in a supervised child process: when anything fails, or
 * a signal comes, the test has a moment to return, and is then killed with its helpers. Its scratch
 * space is removed either way. SIGPIPE and SIGXFSZ are ignored, so they show as errors. */
#ifndef KTOLL_WORKLOAD_H
#define KTOLL_WORKLOAD_H

#include <ktoll/clock.h>
#include <ktoll/command.h>
#include <ktoll/histogram.h>
#include <ktoll/metric.h>
#include <ktoll/random.h>

enum kt_test_flag {
    /* Setup sets run->fixed_ops, and each worker's run is called once, with its share: once
     * for each step, if the test has steps and runs in slices. */
    KT_FIXED_WORK = 1 << 0,
    /* Gets run->directory. */
    KT_USES_FILES = 1 << 1,
    /* Steady, but leaves work behind a slice, in the kernel or a background thread. */
    KT_WHOLE_RUNS = 1 << 2,
    /* Refuses --threads above 1. */
    KT_ONE_WORKER = 1 << 3,
    /* Teardown undoes something outside this machine, so it gets a longer moment. */
    KT_MUST_TEAR_DOWN = 1 << 4,
};

enum kt_placement { KT_SAME_CPU, KT_SPREAD, KT_FREE };

struct kt_run {
    const struct kt_test *test;
    void *state; /* state_size bytes: zeroed, then filled from the option table */
    struct kt_worker *workers;
    unsigned worker_count; /* --threads */
    unsigned cpu_count;    /* what "cpus" means in this run */
    enum kt_placement placement;
    uint64_t seed;
    uint64_t time_ns;      /* --time; never size the work or the data from it */
    const char *directory; /* empty and private */
    uint64_t fixed_ops;
    unsigned step, step_count; /* of fixed work, from 1; a whole run is step 1 of 1 */
    bool sliced; /* another side has its turn between windows, so nothing may run on */
    /* Set in setup by a test that paces itself: its time per operation is then the mean latency. */
    bool fixed_rate;
    /* Sums over the timed windows, for verify. Settle may add to ops and bytes. */
    uint64_t ops, bytes, elapsed_ns;
    uint64_t warmup_ops;
    /* Set by a test that counts for itself what its timed windows used (see runner.h). */
    const struct kt_resources *resources;
    struct kt_error *error;
};

/* Each has cache lines of its own. */
struct kt_worker {
    _Alignas(KT_CACHE_LINE) struct kt_run *run;
    void *state; /* the same as run->state */
    void *local; /* worker_size zeroed bytes, there from before setup until after teardown */
    unsigned index;
    struct kt_random random; /* from the seed and the index */
    /* Completed, delivered work in this window. The test adds; the runner collects and zeroes. */
    uint64_t ops, bytes;
    uint64_t deadline_ns;         /* when this window ends, for a test that waits or paces itself */
    struct kt_histogram *latency; /* nanoseconds; there if a metric needs it; reset after warm-up */
    struct kt_error *error;
    /* Two more sums, for a lone worker that times foreign programs: the part of this window that
     * does not count, and what its operations cost by their own account. */
    uint64_t untimed_ns;
    double cost;
};

struct kt_test {
    const char *name;
    const char *summary;    /* one line, in lower case */
    const char *operation;  /* what one operation is */
    const char *stands_for; /* the published benchmarks, by name; what is the same; what differs */
    unsigned revision;      /* rises whenever the measured work changes */
    unsigned flags;
    /* The shortest slice whose start and end hardly show in the score; 5 ms if not given. The
     * shorter it is, the more of the machine's noise both sides share. */
    uint64_t shortest_slice_ns;
    /* Lets fixed work take turns, in this many equal parts (an even number), each drained and
     * settled. Only for work that is the same when it is cut so. The full profile runs whole, since
     * it lasts long enough to leave writeback behind. */
    unsigned steps;
    /* Each worker's part of a step is a multiple of this, but for the last. So with many workers or
     * little work some steps are empty, and none is mostly starting and stopping. */
    uint64_t step_multiple;

    const struct kt_option *options;
    size_t state_size, worker_size;
    /* "name=value ..." over the test's options and the runner's (threads=1, placement=spread,
     * time). The defaults are the standard profile, and quick and full apply on top of them. */
    const char *defaults, *quick, *full;

    /* Ends with {0}. The first is the headline, and must come from the windows' work and time. */
    const struct kt_metric *metrics;

    /* May change this copy of the descriptor to suit the options, or refuse them (KT_USAGE). */
    int (*configure)(struct kt_test *test, void *state, struct kt_error *error);
    int (*setup)(struct kt_run *run);
    int (*prepare)(struct kt_worker *worker);
    /* Does about `count` operations and adds those completed to worker->ops. A steady test is
     * called in batches until the window ends; it may round up to a whole pass, or leave
     * operations in flight for drain. */
    int (*run)(struct kt_worker *worker, uint64_t count);
    /* Timed, at the end of each window: completes what this worker has in flight. */
    int (*drain)(struct kt_worker *worker);
    /* Timed, after every worker has drained: completes shared or background work. */
    int (*settle)(struct kt_run *run);
    int (*reset)(struct kt_run *run);
    int (*verify)(struct kt_run *run);
    void (*teardown)(struct kt_run *run);
};

#define KT_TEST(name) KT_REGISTER(struct kt_test, "kt_tests", name)

/* How much of a fixed amount is done by the end of the current step. */
static inline uint64_t kt_due_by_step(const struct kt_run *run, uint64_t amount)
{
    return amount * run->step / run->step_count;
}

/* From verify: the value of a KT_REPORTED metric, in its unit's base (see enum kt_unit). A metric
 * that is never reported, or a latency without samples, is left out of the result. */
void kt_report(struct kt_run *run, const char *metric, double value);
/* A fact that belongs with the score, such as "measured": "page cache". From the main thread; at
 * most 8 notes, of 200 bytes. */
void kt_note(struct kt_run *run, const char *name, const char *format, ...) KT_PRINTF(3);

/* Takes that stretch out of the window's time. For a lone worker, or the first from settle. */
void kt_untimed(struct kt_worker *worker, uint64_t from_ns, uint64_t to_ns);
/* True once something has failed or a signal has come. One load: long loops should check it and
 * return 0. */
bool kt_stopping(void);
/* Has one further process group, or with 0 none, suspended and killed along with the test. */
void kt_guard_group(int group);

/* Helpers: the servers and partners of a test. They are placed with the workers, their CPU time
 * counts in the result, and a helper that fails ends the test with its error. Under
 * --placement spread, slots 0, 1... take the CPUs after the workers'. */
enum { KT_UNPINNED = -1 };
typedef int kt_helper_main(void *argument, struct kt_error *error);
struct kt_helper;

/* Both return NULL on failure, and may be called from a helper too. A process is a fork, with the
 * caller's descriptors, and is killed when the thread that started it ends. */
struct kt_helper *kt_thread_start(struct kt_run *run, int slot, kt_helper_main *body,
                                  void *argument, struct kt_error *error);
struct kt_helper *kt_process_start(struct kt_run *run, int slot, kt_helper_main *body,
                                   void *argument, struct kt_error *error);
/* Waits for it to return, frees it and sets the pointer to NULL. Fails if the helper did. */
int kt_helper_wait(struct kt_helper **helper, struct kt_error *error);
/* For teardown: kills a process, or waits for a thread that has been told to stop. Both do
 * nothing if the pointer is NULL. */
void kt_helper_end(struct kt_helper **helper);

#endif
