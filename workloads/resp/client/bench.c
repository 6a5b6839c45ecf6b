/* A test from set-up to teardown. */
#include "bench.h"

#include "../server/server.h"
#include <ktoll/file.h>
#include <stdlib.h>

#define HANG_UP_NS (2 * KT_SECOND)

enum { KEYS_PER_DELETE = 1000, BYTES_AROUND_KEY = 80, BYTES_AROUND_REQUEST = 64 };

const struct kt_option resp_common_options[] = {
    {"connections", KT_COUNT(struct resp_bench, connections), .preset = "50", .min = 1,
     .max = 10000, .letter = 'c', .help = "connections of each thread"},
    {"pipeline", KT_COUNT(struct resp_bench, pipeline), .preset = "32", .min = 1, .max = 65536,
     .letter = 'P',
     .help =
         "requests sent at once, or under --rate at most; the next batch waits for the last reply"},
    {"keys", KT_COUNT(struct resp_bench, keys), .preset = "10k", .min = 1, .max = 1e9,
     .letter = 'r', .help = "size of the key space: strings, or lists"},
    {"value-size", KT_BYTES(struct resp_bench, value_bytes), .preset = "3", .min = 1,
     .max = RESP_MAX_REQUEST_BYTES / 2.0, .letter = 'd', .help = "bytes in a value"},
    KT_RATE_OPTION(struct resp_bench, requests_per_s),
    {"server-threads", KT_COUNT(struct resp_bench, target.server_threads), .preset = "1", .min = 1,
     .max = 1024, .help = "event loops of ktoll's own server"},
    {"connect", KT_TEXT(struct resp_bench, target.connect), .value_name = "HOST:PORT",
     .help = "drive this Redis or KeyDB instead, under a key prefix that is removed afterwards; "
             "a password goes in KTOLL_RESP_PASSWORD"},
    {"reply-timeout", KT_DURATION(struct resp_bench, target.timeout_ns), .preset = "10s",
     .min = 1e7, .max = 3600e9, .incidental = true, .help = "how long the server may be silent"},
    {0},
};

const struct kt_metric resp_lookup_metrics[] = {
    {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
    {"hit-rate", KT_REPORTED, KT_PERCENTAGE, KT_NEITHER},
    KT_LATENCY_PERCENTILES,
    {0},
};

const struct kt_metric resp_write_metrics[] = {
    {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
    KT_LATENCY_PERCENTILES,
    {0},
};

static int need_memory(const struct kt_run *run, uint64_t value_count)
{
    const struct resp_bench *bench = run->state;
    double value_bytes = (double)bench->value_bytes;
    double in_flight = (double)(run->worker_count * bench->connections * bench->pipeline);
    double needed = 2 * in_flight * (value_bytes + BYTES_AROUND_REQUEST);
    if (!bench->target.connect)
        needed += (double)value_count * (value_bytes + 2) + (double)bench->keys * BYTES_AROUND_KEY;
    return kt_need_memory(
        needed, "use fewer keys or requests, smaller values or a shorter pipeline", run->error);
}

int resp_setup(struct kt_run *run, const struct resp_traffic *traffic, uint64_t value_count)
{
    struct resp_bench *bench = run->state;
    bench->traffic = traffic;
    bench->link.socket = -1;
    char prefix[sizeof bench->data.prefix] = "key:";
    /* Not from the seed, which the two sides of a comparison share. */
    if (bench->target.connect)
        snprintf(prefix, sizeof prefix, "ktoll:%016jx:", (uintmax_t)kt_random_fresh());
    uint64_t descriptors =
        run->worker_count * bench->connections + RESP_SPARE_DESCRIPTORS +
        (run->worker_count + bench->target.server_threads) * RESP_DESCRIPTORS_PER_THREAD;
    if (need_memory(run, value_count) != 0 || kt_need_descriptors(descriptors, run->error) != 0 ||
        resp_target_start(&bench->target, run, &bench->link) != 0 ||
        resp_dataset_create(&bench->data, prefix, bench->value_bytes, run->seed, run->error) != 0 ||
        traffic->load(run) != 0)
        return -1;
    for (unsigned i = 0; i < run->worker_count && !kt_stopping(); i++)
        if (resp_client_open(&run->workers[i], run->error) != 0)
            return -1;
    if (!kt_stopping())
        bench->touched_keys = bench->keys;
    if (bench->target.connect)
        kt_note(run, "key-prefix", "%s", prefix);
    return 0;
}

int resp_reset(struct kt_run *run)
{
    for (unsigned i = 0; i < run->worker_count; i++) {
        struct resp_client *client = run->workers[i].local;
        client->lookups = client->hits = 0;
    }
    return 0;
}

/* Names each key, so that nothing else on the server is even looked at. */
static int remove_keys(struct resp_bench *bench, struct kt_error *error)
{
    while (bench->touched_keys) {
        uint64_t end = bench->touched_keys;
        uint64_t first = end > KEYS_PER_DELETE ? end - KEYS_PER_DELETE : 0;
        struct resp_reply reply;
        resp_link_command(&bench->link, "DEL", end - first);
        for (uint64_t key = first; key < end; key++)
            resp_link_key(&bench->link, &bench->data, key);
        if (resp_link_expect(&bench->link, "DEL", RESP_INTEGER, &reply, error) != 0)
            return -1;
        bench->touched_keys = first;
    }
    return 0;
}

/* The old link may have idled past the server's time-out, or be in the middle of a reply. */
static int renew_link(struct resp_bench *bench, struct kt_error *error)
{
    resp_link_close(&bench->link);
    return resp_target_link(&bench->target, &bench->link, error);
}

int resp_verify(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    if (renew_link(bench, run->error) != 0 || bench->traffic->verify(run) != 0)
        return -1;
    uint64_t lookups = 0, hits = 0;
    for (unsigned i = 0; i < run->worker_count; i++) {
        const struct resp_client *client = run->workers[i].local;
        lookups += client->lookups;
        hits += client->hits;
    }
    if (lookups)
        kt_report(run, "hit-rate", (double)hits / (double)lookups);
    return bench->target.connect ? remove_keys(bench, run->error) : 0;
}

/* After a failure or a signal. Writes still on their way must land before the keys are removed. */
static void clean_foreign_server(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    struct kt_error error;
    uint64_t deadline_ns = kt_now_ns() + HANG_UP_NS;
    for (unsigned i = 0; i < run->worker_count; i++)
        resp_client_hang_up(run->workers[i].local, deadline_ns);
    /* The supervisor will not wait for ever, and the user must hear of what is left. */
    if (bench->target.timeout_ns > HANG_UP_NS)
        bench->target.timeout_ns = HANG_UP_NS;
    if (renew_link(bench, &error) == 0 && remove_keys(bench, &error) == 0)
        return;
    char *reason = kt_printable(error.message);
    fprintf(stderr, "ktoll-resp: keys that start with %s may be left on the server: %s\n",
            bench->data.prefix, reason);
    free(reason);
}

void resp_teardown(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    if (!bench->traffic)
        return;
    if (bench->target.connect && bench->touched_keys)
        clean_foreign_server(run);
    resp_target_end(&bench->target);
    for (unsigned i = 0; i < run->worker_count; i++)
        resp_client_close(run->workers[i].local);
    resp_link_close(&bench->link);
    resp_dataset_free(&bench->data);
    free(bench->written);
}
