/* A load at a fixed rate. Each request has a time at which it is due, and its latency counts from
 * then, so a stall is charged to every request that it holds back.
 *
 * Each window has its own schedule, and nothing is due between two. The workers take the requests
 * in turn. A window ends once all that were due before its deadline are complete, and the last
 * one's gap is over: the measured rate is the one asked for, or lower if that cannot be served. */
#ifndef WORKLOADS_LIB_FIXED_RATE_H
#define WORKLOADS_LIB_FIXED_RATE_H

#include <ktoll/workload.h>

/* A row of an option table. */
#define KT_RATE_OPTION(owner, field)                                                               \
    {                                                                                              \
        "rate", KT_COUNT(owner, field), .max = 1e9,                                                \
                                        .help = "requests a second in all, each timed from when "  \
                                                "it was due; 0 sends each after the last answer"   \
    }

#define KT_NOTHING_DUE UINT64_MAX

/* One worker's share. Start from kt_fixed_rate_for. */
struct kt_fixed_rate {
    double gap_ns; /* between requests, of whichever worker; 0 for a closed loop */
    bool window_open;
    uint64_t start_ns, next, count;
};

/* From setup. It notes the rate in the result. */
struct kt_fixed_rate kt_fixed_rate_for(struct kt_run *run, uint64_t requests_per_s);

/* When the worker's next request is due, or KT_NOTHING_DUE once this window has no more. The first
 * call in a window starts its schedule. */
uint64_t kt_fixed_rate_due_ns(struct kt_fixed_rate *load, const struct kt_worker *worker);
/* Moves on, as that request is sent. Fails if it is so late that the rate cannot be served. */
int kt_fixed_rate_take(struct kt_fixed_rate *load, struct kt_worker *worker, uint64_t now_ns);
/* Last in drain, when nothing is due and all is answered. */
void kt_fixed_rate_end(struct kt_fixed_rate *load);

/* A sleeper wakes late, which would count as latency, so this polls for the last stretch. */
#define KT_POLLING_NS (200 * KT_MICROSECOND)
void kt_wait_until(uint64_t time_ns);

/* For a worker that has one request in flight at a time: makes up to `count` and records their
 * latency and number. At a fixed rate, it stops with the window's schedule. */
typedef int kt_request(struct kt_worker *worker);
int kt_run_requests(struct kt_fixed_rate *load, struct kt_worker *worker, uint64_t count,
                    kt_request *request);
/* Its drain. */
int kt_drain_requests(struct kt_fixed_rate *load, struct kt_worker *worker, kt_request *request);

#endif
