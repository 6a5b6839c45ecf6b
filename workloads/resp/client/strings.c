/* The traffic of get, set and mixed: SETs and GETs in a fixed ratio, on uniformly chosen keys. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>

/* A ticket is a key's number and these. */
#define IS_SET (UINT64_C(1) << 63)
#define WAS_WRITTEN (UINT64_C(1) << 62)

const struct kt_option resp_string_options[] = {
    {"", .type = KT_OPTION_TABLE, .table = resp_common_options},
    {"fill", KT_PERCENT(struct resp_bench, fill), .preset = "100%", .max = 1,
     .help = "share of the keys that set-up stores; a GET of the others misses until a SET"},
    {0},
};

/* Whether a SET of the key has been acknowledged. */
static bool is_written(const struct resp_bench *bench, uint64_t key)
{
    return bench->written[key / 64] >> (key % 64) & 1;
}

static int load(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    bench->read = resp_template_make(&bench->data, "GET", false);
    bench->write = resp_template_make(&bench->data, "SET", true);
    bench->loaded_keys = (uint64_t)llround(bench->fill * (double)bench->keys);
    bench->written = calloc(bench->keys / 64 + 1, sizeof *bench->written);
    if (!bench->written)
        return kt_fail_errno(run->error, "allocate a bit for each key");
    while (bench->touched_keys < bench->loaded_keys && !kt_stopping()) {
        uint64_t count = resp_bulk_count(&bench->data, bench->loaded_keys - bench->touched_keys);
        resp_link_command(&bench->link, "MSET", 2 * count);
        for (; count; count--) {
            uint64_t key = bench->touched_keys++;
            resp_link_key(&bench->link, &bench->data, key);
            resp_link_argument(&bench->link, resp_value(&bench->data, RESP_LOADED, key));
        }
        struct resp_reply reply;
        if (resp_link_expect(&bench->link, "MSET", RESP_STATUS, &reply, run->error) != 0)
            return -1;
    }
    return 0;
}

static int request(struct resp_client *client, struct kt_buffer *output, uint64_t *ticket)
{
    const struct resp_bench *bench = client->bench;
    uint64_t key = kt_random_below(&client->worker->random, bench->keys);
    bool is_set = client->sequence < bench->sets;
    if (++client->sequence == bench->sets + bench->gets)
        client->sequence = 0;
    *ticket = key | (is_set ? IS_SET : bench->sets && is_written(bench, key) ? WAS_WRITTEN : 0);
    return resp_template_put(output, is_set ? &bench->write : &bench->read, &bench->data, key, key);
}

static bool holds(const struct resp_reply *reply, enum resp_type type, struct resp_bytes text)
{
    return reply->type == type && reply->text.length == text.length &&
           memcmp(reply->text.data, text.data, text.length) == 0;
}

static bool is_as_loaded(const struct resp_bench *bench, uint64_t key,
                         const struct resp_reply *reply)
{
    return key < bench->loaded_keys
               ? holds(reply, RESP_BULK, resp_value(&bench->data, RESP_LOADED, key))
               : reply->type == RESP_NIL;
}

static bool is_as_written(const struct resp_bench *bench, uint64_t key,
                          const struct resp_reply *reply)
{
    return holds(reply, RESP_BULK, resp_value(&bench->data, RESP_WRITTEN, key));
}

static int fail_key(const struct resp_bench *bench, uint64_t key, const struct resp_reply *reply,
                    struct kt_error *error)
{
    resp_fail_reply(error, "GET", reply);
    return kt_fail_within(error, "key %s%0*ju%s", bench->data.prefix, RESP_KEY_DIGITS,
                          (uintmax_t)key, is_written(bench, key) ? ", after a SET" : "");
}

static int check(struct resp_client *client, uint64_t ticket, const struct resp_reply *reply)
{
    struct resp_bench *bench = client->bench;
    uint64_t key = ticket & ~(IS_SET | WAS_WRITTEN);
    if (ticket & IS_SET) {
        if (!holds(reply, RESP_STATUS, resp_text("OK")))
            return resp_fail_reply(client->worker->error, "SET", reply);
        if (!is_written(bench, key))
            bench->written[key / 64] |= UINT64_C(1) << (key % 64);
        return 0;
    }
    client->lookups++;
    client->hits += reply->type == RESP_BULK;
    /* A SET that was in flight may or may not have come first. */
    if ((!(ticket & WAS_WRITTEN) && is_as_loaded(bench, key, reply)) ||
        (bench->sets && is_as_written(bench, key, reply)))
        return 0;
    return fail_key(bench, key, reply, client->worker->error);
}

/* Reads back every key that was set. */
static int verify(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    uint64_t most = resp_bulk_count(&bench->data, bench->keys);
    for (uint64_t first = 0, end = 0; first < bench->keys && !kt_stopping(); first = end) {
        for (uint64_t count = 0; end < bench->keys && count < most; end++) {
            if (is_written(bench, end)) {
                resp_link_command(&bench->link, "GET", 1);
                resp_link_key(&bench->link, &bench->data, end);
                count++;
            }
        }
        for (uint64_t key = first; key < end; key++) {
            struct resp_reply reply;
            if (!is_written(bench, key))
                continue;
            if (resp_link_read(&bench->link, &reply, run->error) != 0)
                return -1;
            if (!is_as_written(bench, key, &reply))
                return fail_key(bench, key, &reply, run->error);
        }
    }
    return 0;
}

int resp_setup_strings(struct kt_run *run, uint64_t sets, uint64_t gets)
{
    static const struct resp_traffic traffic = {
        .load = load, .verify = verify, .request = request, .check = check};
    struct resp_bench *bench = run->state;
    bench->sets = sets;
    bench->gets = gets;
    return resp_setup(run, &traffic, bench->keys);
}
