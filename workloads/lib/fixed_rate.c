#include "workloads/lib/fixed_rate.h"
#include <inttypes.h>
#include <math.h>
#include <sched.h>

/* Above what can be served the backlog only grows, and the window would not end. */
#define LATEST_NS (10 * KT_SECOND)

struct kt_fixed_rate kt_fixed_rate_for(struct kt_run *run, uint64_t requests_per_s)
{
    if (!requests_per_s)
        return (struct kt_fixed_rate){0};
    run->fixed_rate = true;
    kt_note(run, "load", "%" PRIu64 " requests a second, so compare the latencies, not the rate",
            requests_per_s);
    return (struct kt_fixed_rate){.gap_ns = (double)KT_SECOND / (double)requests_per_s};
}

static uint64_t time_of(const struct kt_fixed_rate *load, uint64_t request)
{
    return load->start_ns + (uint64_t)(load->gap_ns * (double)request);
}

uint64_t kt_fixed_rate_due_ns(struct kt_fixed_rate *load, const struct kt_worker *worker)
{
    if (!load->window_open) {
        load->window_open = true;
        load->start_ns = kt_now_ns();
        load->next = worker->index;
        /* At least one, so that no window is empty. */
        load->count = 1;
        if (worker->deadline_ns > load->start_ns)
            load->count =
                (uint64_t)ceil((double)(worker->deadline_ns - load->start_ns) / load->gap_ns);
    }
    return load->next < load->count ? time_of(load, load->next) : KT_NOTHING_DUE;
}

int kt_fixed_rate_take(struct kt_fixed_rate *load, struct kt_worker *worker, uint64_t now_ns)
{
    if (now_ns > time_of(load, load->next) + LATEST_NS)
        return kt_fail(worker->error, "the requests are %s behind their schedule; lower --rate",
                       kt_duration((double)LATEST_NS / KT_SECOND).text);
    load->next += worker->run->worker_count;
    return 0;
}

static void sleep_until(uint64_t time_ns)
{
    uint64_t now_ns = kt_now_ns();
    if (time_ns > now_ns)
        kt_sleep_ns(time_ns - now_ns);
}

void kt_wait_until(uint64_t time_ns)
{
    sleep_until(time_ns - KT_POLLING_NS);
    /* The server may share this CPU. */
    while (kt_now_ns() < time_ns)
        sched_yield();
}

void kt_fixed_rate_end(struct kt_fixed_rate *load)
{
    if (load->window_open)
        kt_wait_until(time_of(load, load->count));
    load->window_open = false;
}

static int run_closed_loop(struct kt_worker *worker, uint64_t count, kt_request *request)
{
    uint64_t before_ns = kt_now_ns();
    for (uint64_t done = 0; done < count; done++) {
        if (request(worker))
            return -1;
        uint64_t now_ns = kt_now_ns();
        kt_histogram_add(worker->latency, now_ns - before_ns);
        before_ns = now_ns;
    }
    worker->ops += count;
    return 0;
}

int kt_run_requests(struct kt_fixed_rate *load, struct kt_worker *worker, uint64_t count,
                    kt_request *request)
{
    if (load->gap_ns == 0)
        return run_closed_loop(worker, count, request);
    for (; count && !kt_stopping(); count--) {
        uint64_t due_ns = kt_fixed_rate_due_ns(load, worker);
        if (due_ns == KT_NOTHING_DUE) {
            kt_wait_until(worker->deadline_ns);
            break;
        }
        kt_wait_until(due_ns);
        if (kt_fixed_rate_take(load, worker, kt_now_ns()) || request(worker))
            return -1;
        kt_histogram_add(worker->latency, kt_now_ns() - due_ns);
        worker->ops++;
    }
    return 0;
}

int kt_drain_requests(struct kt_fixed_rate *load, struct kt_worker *worker, kt_request *request)
{
    if (load->gap_ns > 0 && kt_run_requests(load, worker, UINT64_MAX, request))
        return -1;
    if (!kt_stopping())
        kt_fixed_rate_end(load);
    return 0;
}
