#include "bulk.h"

#include "workloads/net/wire/flow.h"
#include "workloads/net/wire/tuning.h"

#include <inttypes.h>
#include <stdlib.h>

struct net_stream {
    struct net_flow flow;
    struct kt_worker *worker;
    bool awaits_mark;
    uint64_t counted; /* messages */
    uint64_t server_retransmits, warmup_server_retransmits;
};

const struct kt_option net_bulk_options[] = {
    {"streams", KT_COUNT(struct net_bulk, stream_count), .letter = 'P', .preset = "1", .min = 1,
     .max = 1024, .help = "connections, shared among the workers; each worker has at least one"},
    {"length", KT_BYTES(struct net_bulk, message_bytes), .letter = 'l', .preset = "128K", .min = 1,
     .max = NET_MAX_MESSAGE_BYTES, .help = "size of each write"},
    {"reverse", KT_FLAG(struct net_bulk, reverse), .letter = 'R', .help = "the server sends"},
    {"bitrate", KT_COUNT(struct net_bulk, bits_per_s), .letter = 'b',
     .max = (double)NET_MAX_BITS_PER_S, .help = "limit of each stream in bits/s; 0 for none"},
    {"no-delay", KT_FLAG(struct net_bulk, no_delay), .letter = 'N',
     .help = "turn Nagle's algorithm off"},
    KT_INCLUDE(net_link_options, struct net_bulk, link),
    {0},
};

const struct kt_option net_bulk_remote_options[] = {
    {"", .type = KT_OPTION_TABLE, .table = net_bulk_options},
    KT_INCLUDE(net_remote_options, struct net_bulk, link),
    {0},
};

const struct kt_metric net_bulk_metrics[] = {
    {"throughput", KT_BYTES_RATE, KT_MBIT_PER_S, KT_HIGHER},
    {"retransmits", KT_REPORTED, KT_EVENTS, KT_NEITHER},
    {0},
};

static int take_mark(struct net_flow *flow, const struct net_record *record, struct kt_error *error)
{
    struct net_stream *stream = flow->owner;
    struct kt_worker *worker = stream->worker;
    struct net_bulk_worker *local = worker->local;
    const struct net_bulk *bulk = worker->state;
    if (record->kind != NET_MARK || !stream->awaits_mark)
        return kt_fail(error, "it sent a control record out of turn");
    if (record->received != flow->sent)
        return kt_fail(error, "%" PRIu64 " messages were sent, but %" PRIu64 " arrived", flow->sent,
                       record->received);
    uint64_t delivered = bulk->reverse ? flow->reader.messages : record->received;
    worker->ops += delivered - stream->counted;
    worker->bytes += (delivered - stream->counted) * bulk->message_bytes;
    stream->counted = delivered;
    stream->server_retransmits = record->irregular;
    stream->awaits_mark = false;
    local->awaited_marks--;
    return 0;
}

static int pass_failure_on(struct net_flow *flow, struct kt_error *error)
{
    (void)flow;
    (void)error;
    return -1;
}

/* Small buffers would fill during the sleep, and unpinned threads stay as the originals' are. */
static uint64_t coalesce_ns(const struct kt_run *run)
{
    const struct net_bulk *bulk = run->state;
    bool apart = run->placement == KT_SPREAD && 2 * run->worker_count <= run->cpu_count;
    return apart && !bulk->link.connect && !bulk->link.window_bytes ? NET_COALESCE_NS : 0;
}

int net_bulk_open(struct kt_run *run)
{
    struct net_bulk *bulk = run->state;
    struct net_progress *progress = &bulk->link.progress;
    if (bulk->stream_count < run->worker_count) {
        bulk->stream_count = run->worker_count;
        kt_note(run, "streams", "%u, one for each worker", run->worker_count);
    }
    bulk->link.server_coalesce_ns = bulk->reverse ? 0 : coalesce_ns(run);
    progress->shows_bytes = true;
    progress->shows_retransmits = progress->bytes_are_queued = !bulk->reverse;
    return net_link_open(run, bulk->stream_count, 0);
}

static int connect_stream(struct kt_worker *worker, struct net_stream *stream)
{
    static const struct net_flow_handlers handlers = {.on_record = take_mark,
                                                      .on_failure = pass_failure_on};
    struct kt_run *run = worker->run;
    const struct net_bulk *bulk = run->state;
    const struct net_bulk_worker *local = worker->local;
    struct net_greeting greeting = {.service = NET_BULK,
                                    .reverse = bulk->reverse,
                                    .no_delay = bulk->no_delay,
                                    .until_busy = bulk->until_busy,
                                    .message_bytes = (uint32_t)bulk->message_bytes,
                                    .bits_per_s = bulk->bits_per_s};
    struct net_reply reply;
    int socket = net_link_greet(run, worker->index, greeting, &reply);
    if (socket < 0 || net_flow_open(&stream->flow, socket, &greeting, !bulk->reverse, run->error))
        return -1;
    stream->worker = worker;
    stream->flow.handlers = &handlers;
    stream->flow.owner = stream;
    return net_flow_join(&stream->flow, local->loop, run->error);
}

int net_bulk_connect(struct kt_run *run)
{
    struct net_bulk *bulk = run->state;
    struct net_stream *next = bulk->streams = kt_allocate(bulk->stream_count, sizeof *next);
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct net_bulk_worker *local = run->workers[index].local;
        local->streams = next;
        local->stream_count = bulk->stream_count / run->worker_count +
                              (index < bulk->stream_count % run->worker_count);
        local->loop = kt_loop_create(run->error);
        if (!local->loop)
            return -1;
        kt_loop_coalesce(local->loop, bulk->reverse ? coalesce_ns(run) : 0);
        for (size_t i = 0; i < local->stream_count; i++)
            if (connect_stream(&run->workers[index], next++))
                return -1;
    }
    return 0;
}

static int open_window(struct kt_worker *worker)
{
    const struct net_bulk *bulk = worker->state;
    struct net_bulk_worker *local = worker->local;
    local->window_open = true;
    local->silence = (struct net_silence){0};
    for (size_t i = 0; i < local->stream_count; i++) {
        struct net_flow *flow = &local->streams[i].flow;
        if (bulk->reverse ? net_record_send(flow->watch.descriptor,
                                            &(struct net_record){.kind = NET_START}, worker->error)
                          : net_flow_start(flow, worker->error))
            return -1;
    }
    return 0;
}

/* Waits for the streams until the given time at most, and serves those that are ready. */
static int step(struct kt_worker *worker, uint64_t until_ns)
{
    struct net_bulk *bulk = worker->state;
    struct net_bulk_worker *local = worker->local;
    uint64_t check_ns = local->silence.checked_ns + NET_SILENCE_CHECK_NS, moved_bytes = 0;
    int wait_ms = kt_milliseconds_until(check_ns < until_ns ? check_ns : until_ns);
    if (kt_loop_step(local->loop, wait_ms, worker->error) < 0)
        return -1;
    for (size_t i = 0; i < local->stream_count; i++)
        moved_bytes += local->streams[i].flow.transferred_bytes;
    net_progress_set(&bulk->link.progress, worker, 0, moved_bytes);
    if (!net_silence_check_due(&local->silence, kt_now_ns()))
        return 0;
    /* That the socket takes a write proves nothing; an acknowledgement does. */
    for (size_t i = 0; i < local->stream_count; i++)
        moved_bytes -= net_unacknowledged_bytes(local->streams[i].flow.watch.descriptor);
    return net_silence_check(&local->silence, bulk->link.timeout_ns, moved_bytes,
                             local->streams[0].flow.pacer.gap_ns, worker->error);
}

int net_bulk_run(struct kt_worker *worker, uint64_t count)
{
    (void)count;
    const struct net_bulk_worker *local = worker->local;
    if ((!local->window_open && open_window(worker)) || step(worker, worker->deadline_ns))
        return net_link_explain(worker->state, worker->error);
    return 0;
}

int net_bulk_drain(struct kt_worker *worker)
{
    struct net_bulk_worker *local = worker->local;
    local->window_open = false;
    local->awaited_marks = local->stream_count;
    for (size_t i = 0; i < local->stream_count; i++) {
        local->streams[i].awaits_mark = true;
        if (net_flow_mark(&local->streams[i].flow, worker->error))
            return net_link_explain(worker->state, worker->error);
    }
    while (local->awaited_marks && !kt_stopping())
        if (step(worker, UINT64_MAX))
            return net_link_explain(worker->state, worker->error);
    return 0;
}

int net_bulk_reset(struct kt_run *run)
{
    struct net_bulk *bulk = run->state;
    for (size_t i = 0; i < bulk->stream_count; i++)
        bulk->streams[i].warmup_server_retransmits = bulk->streams[i].server_retransmits;
    return net_link_reset(run);
}

int net_bulk_verify(struct kt_run *run)
{
    const struct net_bulk *bulk = run->state;
    if (!bulk->reverse)
        return net_link_finish_tcp(run);
    uint64_t retransmits = 0;
    for (size_t i = 0; i < bulk->stream_count; i++) {
        const struct net_stream *stream = &bulk->streams[i];
        if (stream->server_retransmits == NET_UNKNOWN)
            return net_link_finish(run);
        retransmits += stream->server_retransmits - stream->warmup_server_retransmits;
    }
    kt_report(run, "retransmits", (double)retransmits);
    return net_link_finish(run);
}

void net_bulk_teardown(struct kt_run *run)
{
    struct net_bulk *bulk = run->state;
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct net_bulk_worker *local = run->workers[index].local;
        kt_loop_free(local->loop);
    }
    for (size_t i = 0; bulk->streams && i < bulk->stream_count; i++)
        net_flow_close(&bulk->streams[i].flow);
    free(bulk->streams);
    net_link_close(run);
}
