#include "bench.h"

#include <ktoll/file.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SPARE_DESCRIPTORS = 32 };

const struct kt_option bank_options[] = {
    {"clients", KT_COUNT(struct bank_bench, shape.clients), .preset = "4cpus", .min = 1,
     .max = BANK_MAX_CLIENTS, .help = "connections, each with its server process"},
    {"scale", KT_COUNT(struct bank_bench, shape.branches), .preset = "6cpus", .min = 1, .max = 1e6,
     .help = "branches, each with 10 tellers and its accounts"},
    {"accounts", KT_COUNT(struct bank_bench, shape.accounts_per_branch), .preset = "8000", .min = 1,
     .max = 1e7, .help = "accounts for each branch; pgbench has 100k"},
    {"buffers", KT_BYTES(struct bank_bench, shape.pool_bytes), .preset = "2M",
     .min = BANK_POOL_WAYS * BANK_PAGE_BYTES, .max = 0x1p40, .help = "the shared buffer pool"},
    {"log", KT_BYTES(struct bank_bench, shape.log_bytes), .preset = "4M", .min = 16 << 10,
     .max = 0x1p36, .help = "the log; a checkpoint starts when half of it is in use"},
    {0},
};

const struct kt_metric bank_select_metrics[] = {
    {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
    {"latency", KT_LATENCY_MEAN, KT_US, KT_LOWER},
    KT_LATENCY_PERCENTILES,
    {"page-reads", KT_REPORTED, KT_PER_OP, KT_NEITHER},
    {0},
};

const struct kt_metric bank_tpcb_metrics[] = {
    {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
    {"latency", KT_LATENCY_MEAN, KT_US, KT_LOWER},
    KT_LATENCY_PERCENTILES,
    {"page-reads", KT_REPORTED, KT_PER_OP, KT_NEITHER},
    {"lock-waits", KT_REPORTED, KT_PER_OP, KT_NEITHER},
    {"log-syncs", KT_REPORTED, KT_PER_OP, KT_NEITHER},
    {"checkpoints", KT_REPORTED, KT_EVENTS, KT_NEITHER},
    {0},
};

struct connection {
    struct bank *bank;
    unsigned client;
    int ends[2]; /* the client's, the server's */
};

static int serve(void *argument, struct kt_error *error)
{
    const struct connection *connection = argument;
    close(connection->ends[0]);
    return bank_serve(connection->bank, connection->client, connection->ends[1], error);
}

static int make_checkpoints(void *bank, struct kt_error *error)
{
    while (bank_checkpoint(bank, error) == 0) {
    }
    return -1;
}

static int start_server(struct kt_run *run, int slot, kt_helper_main *body, void *argument)
{
    struct bank_bench *bench = run->state;
    struct kt_helper *server = kt_process_start(run, slot, body, argument, run->error);
    if (!server)
        return -1;
    bench->servers[bench->server_count++] = server;
    return 0;
}

/* A socket pair is a connected Unix socket that needs no path and that nobody else can reach. */
static int connect_client(struct kt_run *run, unsigned client)
{
    struct bank_bench *bench = run->state;
    struct connection connection = {&bench->bank, client};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, connection.ends) < 0)
        return kt_fail_errno(run->error, "create a Unix socket");
    bank_clients_add(run->workers[client % run->worker_count].local, connection.ends[0],
                     kt_random_seeded(run->seed, client));
    int result = start_server(run, (int)client, serve, &connection);
    close(connection.ends[1]);
    return result;
}

static int setup(struct kt_run *run, const struct bank_script *script)
{
    struct bank_bench *bench = run->state;
    const struct bank_shape *shape = &bench->shape;
    if (bank_row_count(shape, BANK_ACCOUNTS) > BANK_MAX_ACCOUNTS)
        return kt_usage(run->error, "--scale times --accounts may be %d at most",
                        BANK_MAX_ACCOUNTS);
    if (kt_need_descriptors(shape->clients + SPARE_DESCRIPTORS, run->error) < 0)
        return kt_fail_within(run->error, "%ju clients", (uintmax_t)shape->clients);
    for (unsigned i = 0; i < run->worker_count; i++)
        *(struct bank_clients *)run->workers[i].local = (struct bank_clients){shape, script};
    bench->servers = kt_allocate(shape->clients + 1, sizeof(struct kt_helper *));
    if (bank_create(run->directory, shape, run->error) < 0 ||
        bank_open(&bench->bank, run->directory, shape, run->error) < 0 ||
        start_server(run, KT_UNPINNED, make_checkpoints, &bench->bank) < 0)
        return -1;
    for (unsigned client = 0; client < shape->clients; client++)
        if (connect_client(run, client) < 0)
            return kt_fail_within(run->error, "client %u of %ju", client + 1,
                                  (uintmax_t)shape->clients);
    return 0;
}

int bank_setup_select(struct kt_run *run)
{
    return setup(run, &bank_select_script);
}

int bank_setup_tpcb(struct kt_run *run)
{
    return setup(run, &bank_tpcb_script);
}

static struct bank_counters read_counters(const struct bank *bank)
{
    return (struct bank_counters){bank_pool_misses(bank->pool), bank_lock_waits(bank->locks),
                                  bank_log_counts(bank->log)};
}

/* A checkpoint is paid for by the slice that caused it, and not by the other side's. */
int bank_settle(struct kt_run *run)
{
    const struct bank_bench *bench = run->state;
    while (run->sliced && !kt_stopping() && bank_log_is_checkpointing(bench->bank.log))
        kt_sleep_ns(50 * KT_MICROSECOND);
    return 0;
}

int bank_reset(struct kt_run *run)
{
    struct bank_bench *bench = run->state;
    bench->after_warmup = read_counters(&bench->bank);
    return 0;
}

static void report(struct kt_run *run, bool writes)
{
    const struct bank_bench *bench = run->state;
    struct bank_counters from = bench->after_warmup, to = read_counters(&bench->bank);
    double ops = (double)run->ops;
    kt_report(run, "page-reads", (double)(to.misses - from.misses) / ops);
    if (!writes)
        return;
    kt_report(run, "lock-waits", (double)(to.lock_waits - from.lock_waits) / ops);
    kt_report(run, "log-syncs", (double)(to.log.syncs - from.log.syncs) / ops);
    kt_report(run, "checkpoints", (double)(to.log.checkpoints - from.log.checkpoints));
}

static struct bank_totals committed_by_clients(const struct kt_run *run)
{
    struct bank_totals sum = {0};
    for (unsigned i = 0; i < run->worker_count; i++) {
        const struct bank_clients *group = run->workers[i].local;
        sum.entries += group->committed.entries;
        sum.amount += group->committed.amount;
        for (unsigned table = 0; table < BANK_TABLES; table++)
            sum.weighted[table] += group->committed.weighted[table];
    }
    return sum;
}

static void crash(struct bank_bench *bench)
{
    while (bench->server_count)
        kt_helper_end(&bench->servers[--bench->server_count]);
    bank_close(&bench->bank);
}

/* The second audit sees only what the files and the log held when the servers were killed. */
int bank_verify(struct kt_run *run)
{
    struct bank_bench *bench = run->state;
    const struct bank_clients *first = run->workers[0].local;
    struct bank_totals committed = committed_by_clients(run);
    report(run, first->script->writes);
    if (bank_audit(&bench->bank, &committed, run->error) < 0)
        return -1;
    if (!first->script->writes)
        return 0;
    crash(bench);
    if (bank_open(&bench->bank, run->directory, &bench->shape, run->error) < 0 ||
        bank_audit(&bench->bank, &committed, run->error) < 0)
        return kt_fail_within(run->error, "after recovery from the log");
    return 0;
}

void bank_teardown(struct kt_run *run)
{
    struct bank_bench *bench = run->state;
    crash(bench);
    free(bench->servers);
    for (unsigned i = 0; i < run->worker_count; i++)
        bank_clients_free(run->workers[i].local);
}
