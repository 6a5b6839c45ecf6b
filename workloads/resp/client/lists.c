/* The traffic of lpush and lpop. Request N goes to list N modulo --keys, and so does value N.
 * Connections race, so the order of the values is open; a sum of their checksums is not. */
#include "bench.h"

#include "workloads/lib/checksum.h"

const struct kt_option resp_list_options[] = {
    {"", .type = KT_OPTION_TABLE, .table = resp_common_options},
    {"requests", KT_COUNT(struct resp_bench, requests), .preset = "1M", .min = 1, .max = 4e9,
     .letter = 'n', .help = "requests of all threads together"},
    {0},
};

static uint64_t digest_of(uint64_t list, struct resp_bytes value)
{
    return kt_mix(list << 32 | kt_crc32c(0, value.data, value.length));
}

static uint64_t length_of(const struct resp_bench *bench, uint64_t list)
{
    return bench->requests / bench->keys + (list < bench->requests % bench->keys);
}

static int prepare_requests(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    run->fixed_ops = bench->requests;
    bench->read = resp_template_make(&bench->data, "LPOP", false);
    bench->write = resp_template_make(&bench->data, "LPUSH", true);
    return 0;
}

/* The workers' numbers interleave, which gives each the share that the runner does. */
static uint64_t next_number(struct resp_client *client)
{
    return client->sequence++ * client->worker->run->worker_count + client->worker->index;
}

static int request_push(struct resp_client *client, struct kt_buffer *output, uint64_t *ticket)
{
    const struct resp_bench *bench = client->bench;
    uint64_t number = next_number(client), list = *ticket = number % bench->keys;
    return resp_template_put(output, &bench->write, &bench->data, list, number);
}

static int check_push(struct resp_client *client, uint64_t list, const struct resp_reply *reply)
{
    (void)list;
    if (reply->type != RESP_INTEGER || reply->number < 1)
        return resp_fail_reply(client->worker->error, "LPUSH", reply);
    client->length_sum += (uint64_t)reply->number;
    return 0;
}

static int check_length(struct resp_bench *bench, uint64_t list, uint64_t expected,
                        struct kt_error *error)
{
    struct resp_reply reply;
    resp_link_command(&bench->link, "LLEN", 1);
    resp_link_key(&bench->link, &bench->data, list);
    if (resp_link_expect(&bench->link, "LLEN", RESP_INTEGER, &reply, error) != 0)
        return -1;
    if ((uint64_t)reply.number != expected)
        return kt_fail(error, "list %ju ends with %jd elements, not %ju", (uintmax_t)list,
                       (intmax_t)reply.number, (uintmax_t)expected);
    return 0;
}

/* Adds the digests of the list's elements. */
static int read_list(struct resp_bench *bench, uint64_t list, uint64_t *digest,
                     struct kt_error *error)
{
    uint64_t length = length_of(bench, list);
    /* Each page costs the server a walk from one end, so a long list needs long pages. */
    uint64_t page = resp_bulk_count(&bench->data, length) * (bench->value_bytes < 4096 ? 16 : 1);
    for (uint64_t first = 0; first < length && !kt_stopping(); first += page) {
        uint64_t count = length - first < page ? length - first : page;
        struct resp_reply reply;
        resp_link_command(&bench->link, "LRANGE", 3);
        resp_link_key(&bench->link, &bench->data, list);
        resp_link_number(&bench->link, first);
        resp_link_number(&bench->link, first + count - 1);
        if (resp_link_expect(&bench->link, "LRANGE", RESP_ARRAY, &reply, error) != 0)
            return -1;
        if ((uint64_t)reply.number != count)
            return resp_fail_reply(error, "LRANGE", &reply);
        for (; count; count--) {
            if (resp_link_expect(&bench->link, "LRANGE", RESP_BULK, &reply, error) != 0)
                return -1;
            *digest += digest_of(list, reply.text);
        }
    }
    return 0;
}

static int verify_pushes(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    uint64_t found = 0, pushed = 0, answered = 0, expected = 0;
    for (uint64_t list = 0; list < bench->keys && !kt_stopping(); list++) {
        uint64_t length = length_of(bench, list);
        if (check_length(bench, list, length, run->error) != 0 ||
            read_list(bench, list, &found, run->error) != 0)
            return -1;
        for (uint64_t number = list; number < bench->requests; number += bench->keys)
            pushed += digest_of(list, resp_value(&bench->data, RESP_WRITTEN, number));
        expected += length * (length + 1) / 2; /* each length from 1 up is one push's reply */
    }
    for (unsigned i = 0; i < run->worker_count; i++)
        answered += ((const struct resp_client *)run->workers[i].local)->length_sum;
    if (kt_stopping())
        return 0;
    if (found != pushed)
        return kt_fail(run->error, "the lists do not hold the values that were pushed");
    if (answered != expected)
        return kt_fail(run->error, "the lengths that LPUSH gave do not count the pushes");
    return 0;
}

int resp_setup_pushes(struct kt_run *run)
{
    static const struct resp_traffic traffic = {.load = prepare_requests,
                                                .verify = verify_pushes,
                                                .request = request_push,
                                                .check = check_push};
    const struct resp_bench *bench = run->state;
    return resp_setup(run, &traffic, bench->requests);
}

static int fill_list(struct resp_bench *bench, uint64_t list, struct kt_error *error)
{
    uint64_t number = list;
    for (uint64_t left = length_of(bench, list); left && !kt_stopping();) {
        uint64_t count = resp_bulk_count(&bench->data, left);
        left -= count;
        resp_link_command(&bench->link, "RPUSH", 1 + count);
        resp_link_key(&bench->link, &bench->data, list);
        for (; count; count--, number += bench->keys) {
            struct resp_bytes value = resp_value(&bench->data, RESP_LOADED, number);
            resp_link_argument(&bench->link, value);
            bench->loaded_digest += digest_of(list, value);
        }
        struct resp_reply reply;
        if (resp_link_expect(&bench->link, "RPUSH", RESP_INTEGER, &reply, error) != 0)
            return -1;
    }
    return 0;
}

static int fill_lists(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    while (bench->touched_keys < bench->keys && !kt_stopping())
        if (fill_list(bench, bench->touched_keys++, run->error) != 0)
            return -1;
    return prepare_requests(run);
}

static int request_pop(struct resp_client *client, struct kt_buffer *output, uint64_t *ticket)
{
    const struct resp_bench *bench = client->bench;
    *ticket = next_number(client) % bench->keys;
    return resp_template_put(output, &bench->read, &bench->data, *ticket, 0);
}

static int check_pop(struct resp_client *client, uint64_t list, const struct resp_reply *reply)
{
    if (reply->type != RESP_BULK || reply->text.length != client->bench->value_bytes)
        return resp_fail_reply(client->worker->error, "LPOP", reply);
    client->lookups++;
    client->hits++;
    client->digest += digest_of(list, reply->text);
    return 0;
}

static int verify_pops(struct kt_run *run)
{
    struct resp_bench *bench = run->state;
    uint64_t popped = 0;
    for (unsigned i = 0; i < run->worker_count; i++)
        popped += ((const struct resp_client *)run->workers[i].local)->digest;
    if (popped != bench->loaded_digest)
        return kt_fail(run->error, "LPOP did not give the values that the lists held");
    for (uint64_t list = 0; list < bench->keys && !kt_stopping(); list++)
        if (check_length(bench, list, 0, run->error) != 0)
            return -1;
    return 0;
}

int resp_setup_pops(struct kt_run *run)
{
    static const struct resp_traffic traffic = {
        .load = fill_lists, .verify = verify_pops, .request = request_pop, .check = check_pop};
    const struct resp_bench *bench = run->state;
    return resp_setup(run, &traffic, bench->requests);
}
