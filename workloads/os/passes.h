/* Every test here works in passes: it makes many of a thing, then disposes of them all. The
 * headline is the mean over all passes, and "best" is the fastest pass, which OSBench reports. */
#ifndef OS_PASSES_H
#define OS_PASSES_H

#include <ktoll/workload.h>

/* The state of each test. */
struct os_state {
    uint64_t pass_size;
    char *program; /* for launch-programs */
};

/* The state of each worker. */
struct os_worker {
    uint64_t best_pass_ns; /* 0 before the first */
    void *items;           /* what a pass holds */
};

/* Makes and disposes of `size` things, leaving none behind even when it fails. */
typedef int os_pass(struct kt_worker *worker, size_t size);

/* For prepare: room for one pass's items. */
int os_reserve_items(struct kt_worker *worker, size_t item_size_bytes);
/* For run: whole passes, until `count` operations are done. */
int os_run_passes(struct kt_worker *worker, uint64_t count, os_pass *pass);
int os_reset(struct kt_run *run);
int os_report_best(struct kt_run *run);
void os_teardown(struct kt_run *run);

/* The part of a descriptor that all these tests share. */
#define OS_PASS_TEST(unit)                                                                         \
    .state_size = sizeof(struct os_state), .worker_size = sizeof(struct os_worker),                \
    .reset = os_reset, .teardown = os_teardown, .metrics = (const struct kt_metric[])              \
    {                                                                                              \
        {"time", KT_TIME_PER_OP, unit, KT_LOWER}, {"best", KT_REPORTED, unit, KT_LOWER}, {0},      \
    }

#endif
