#include "progress.h"

#include "workloads/net/wire/tuning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SHORTEST_INTERVAL_NS (10 * KT_MILLISECOND)

int net_progress_open(struct net_progress *progress, const struct kt_run *run)
{
    if (progress->interval_ns && progress->interval_ns < SHORTEST_INTERVAL_NS)
        return kt_usage(run->error, "--interval must be 0, or at least 10ms");
    size_t size_bytes = run->worker_count * sizeof *progress->counters;
    progress->worker_count = run->worker_count;
    progress->counters = aligned_alloc(KT_CACHE_LINE, size_bytes);
    if (!progress->counters)
        return kt_fail_code(run->error, ENOMEM, "allocate the workers' counters");
    memset(progress->counters, 0, size_bytes);
    return 0;
}

static struct net_totals read_totals(const struct net_progress *progress)
{
    struct net_totals totals = {.time_ns = kt_now_ns(), .retransmits = NET_UNKNOWN};
    for (unsigned i = 0; i < progress->worker_count; i++) {
        totals.ops += atomic_load_explicit(&progress->counters[i].ops, memory_order_relaxed);
        totals.bytes += atomic_load_explicit(&progress->counters[i].bytes, memory_order_relaxed);
    }
    for (size_t i = 0; progress->bytes_are_queued && i < progress->socket_count; i++) {
        uint64_t queued_bytes = net_unacknowledged_bytes(progress->sockets[i]);
        totals.bytes -= queued_bytes < totals.bytes ? queued_bytes : totals.bytes;
    }
    if (progress->shows_retransmits)
        totals.retransmits = net_retransmits_of_all(progress->sockets, progress->socket_count);
    return totals;
}

static void print_line(const struct net_progress *progress, const struct net_totals *from,
                       const struct net_totals *to)
{
    struct kt_text line = {0};
    double start = (double)(from->time_ns - progress->first.time_ns) / KT_SECOND;
    double seconds = (double)(to->time_ns - from->time_ns) / KT_SECOND;
    double megabytes = (double)(to->bytes - from->bytes) / 1e6;
    kt_text_printf(&line, "%7.2f-%-7.2fs", start, start + seconds);
    if (progress->operations)
        kt_text_printf(&line, " %10.0f %s/s", (double)(to->ops - from->ops) / seconds,
                       progress->operations);
    if (progress->shows_bytes)
        kt_text_printf(&line, " %10.2f MB %10.2f Mbit/s", megabytes, megabytes * 8 / seconds);
    if (to->retransmits != NET_UNKNOWN)
        kt_text_printf(&line, " %6" PRIu64 " retransmits", to->retransmits - from->retransmits);
    fprintf(stderr, "%s\n", line.data);
    kt_text_free(&line);
}

static int print_lines(void *argument, struct kt_error *error)
{
    const struct net_progress *progress = argument;
    struct net_totals from = progress->first;
    while (!kt_loop_stopped(progress->loop)) {
        uint64_t due_ns = from.time_ns + progress->interval_ns -
                          (from.time_ns - progress->first.time_ns) % progress->interval_ns;
        while (!kt_loop_stopped(progress->loop) && kt_now_ns() < due_ns)
            if (kt_loop_step(progress->loop, kt_milliseconds_until(due_ns), error) < 0)
                return -1;
        struct net_totals to = read_totals(progress);
        /* A send queue can be a moment ahead of its worker's counters. */
        if (to.bytes < from.bytes)
            to.bytes = from.bytes;
        if (to.time_ns >= due_ns || to.time_ns - from.time_ns > progress->interval_ns / 10)
            print_line(progress, &from, &to);
        from = to;
    }
    return 0;
}

int net_progress_start(struct net_progress *progress, struct kt_run *run, const int *sockets,
                       size_t socket_count)
{
    if (!progress->interval_ns)
        return 0;
    progress->sockets = sockets;
    progress->socket_count = socket_count;
    progress->first = read_totals(progress);
    progress->loop = kt_loop_create(run->error);
    if (progress->loop)
        progress->printer = kt_thread_start(run, KT_UNPINNED, print_lines, progress, run->error);
    return progress->printer ? 0 : -1;
}

void net_progress_stop(struct net_progress *progress)
{
    if (progress->printer)
        kt_loop_stop(progress->loop);
    kt_helper_end(&progress->printer);
}

void net_progress_close(struct net_progress *progress)
{
    net_progress_stop(progress);
    kt_loop_free(progress->loop);
    free(progress->counters);
}
