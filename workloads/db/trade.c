/* One operation is a scripted visit to a brokerage: log in, about 16 actions, log out. Each action
 * is a transaction. The threads share 512 scripts, and take the next one as they become free. */
#include "broker/market.h"

#include "workloads/lib/arena.h"
#include <ktoll/workload.h>
#include <stdatomic.h>

enum { SCRIPTS = 512, MIN_ENTRIES = 8, MAX_ENTRIES = 24, OPENING_HOLDINGS = 5 };

struct script {
    uint32_t length;
    struct broker_action actions[MAX_ENTRIES];
};

struct state {
    uint64_t visits, accounts, quotes;
    struct broker_store *store;
    struct broker_session founder;
    struct script scripts[SCRIPTS];
    _Alignas(KT_CACHE_LINE) _Atomic uint64_t next_visit;
    _Atomic uint32_t next_account;
};

static const struct kt_option options[] = {
    {"visits", KT_COUNT(struct state, visits), .preset = "35k", .min = 1, .max = 1e7,
     .help = "visits in all"},
    {"accounts", KT_COUNT(struct state, accounts), .preset = "512", .min = 1, .max = 1e6,
     .help = "customers at the start"},
    {"quotes", KT_COUNT(struct state, quotes), .preset = "1024", .min = 1, .max = 1e6,
     .help = "listed companies"},
    {0},
};

/* In thousandths. The 60 that are left stand for the entries that the original ignores. */
static const struct {
    enum broker_verb verb;
    unsigned share;
} mix[] = {{BROKER_GET_QUOTE, 450}, {BROKER_HOME, 200}, {BROKER_SELL, 90},
           {BROKER_PORTFOLIO, 90},  {BROKER_BUY, 90},   {BROKER_UPDATE_PROFILE, 15},
           {BROKER_REGISTER, 5}};

static struct broker_action action_of(const struct state *state, enum broker_verb verb,
                                      struct kt_random *random)
{
    uint32_t quote = (uint32_t)kt_random_below(random, state->quotes);
    return (struct broker_action){verb, quote, (uint32_t)kt_random_next(random)};
}

static void write_script(const struct state *state, struct script *script, struct kt_random *random)
{
    uint64_t entries = MIN_ENTRIES + kt_random_below(random, MAX_ENTRIES - MIN_ENTRIES + 1);
    while (entries--) {
        uint64_t draw = kt_random_below(random, 1000);
        size_t i = 0;
        for (; i < KT_LENGTH(mix) && draw >= mix[i].share; i++)
            draw -= mix[i].share;
        if (i < KT_LENGTH(mix))
            script->actions[script->length++] = action_of(state, mix[i].verb, random);
    }
}

static int open_market(struct state *state, struct kt_random *random, struct kt_error *error)
{
    for (uint32_t quote = 0; quote < state->quotes; quote++) {
        struct broker_action listing = {BROKER_LIST_COMPANY, quote,
                                        (uint32_t)kt_random_next(random)};
        if (broker_act(&state->founder, 0, listing, error) < 0)
            return -1;
    }
    for (uint32_t account = 0; account < state->accounts; account++) {
        for (unsigned step = 0; step <= OPENING_HOLDINGS; step++) {
            enum broker_verb verb = step ? BROKER_BUY : BROKER_REGISTER;
            if (broker_act(&state->founder, account, action_of(state, verb, random), error) < 0)
                return -1;
        }
    }
    return 0;
}

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    /* The scripts are the same under every seed, or the amount of work would vary with it. */
    struct kt_random fixed = kt_random_seeded(0, 0), seeded = kt_random_seeded(run->seed, 0);
    for (size_t i = 0; i < SCRIPTS; i++)
        write_script(state, &state->scripts[i], &fixed);
    state->store = broker_store_create(state->accounts * 16 + state->quotes + state->visits);
    state->founder.transaction.store = state->store;
    state->next_account = (uint32_t)state->accounts;
    for (unsigned i = 0; i < run->worker_count; i++)
        ((struct broker_session *)run->workers[i].local)->transaction.store = state->store;
    run->fixed_ops = state->visits;
    return open_market(state, &seeded, run->error);
}

static int prepare(struct kt_worker *worker)
{
    return kt_need_arena(worker->error);
}

static int act(struct kt_worker *worker, uint32_t account, enum broker_verb verb)
{
    return broker_act(worker->local, account, (struct broker_action){verb}, worker->error);
}

static int visit(struct kt_worker *worker, uint64_t number)
{
    struct state *state = worker->state;
    const struct script *script = &state->scripts[number % SCRIPTS];
    uint32_t account = (uint32_t)(kt_mix(worker->run->seed + number) % state->accounts);
    if (act(worker, account, BROKER_LOG_IN) < 0)
        return -1;
    for (uint32_t i = 0; i < script->length; i++) {
        /* The rest of the visit is the new customer's. */
        bool registers = script->actions[i].verb == BROKER_REGISTER;
        if (registers && act(worker, account, BROKER_LOG_OUT) < 0)
            return -1;
        if (registers)
            account = state->next_account++;
        if (broker_act(worker->local, account, script->actions[i], worker->error) < 0 ||
            (registers && act(worker, account, BROKER_LOG_IN) < 0))
            return -1;
    }
    return act(worker, account, BROKER_LOG_OUT);
}

/* A worker takes what visits it can get, whatever its share. */
static int run(struct kt_worker *worker, uint64_t share)
{
    (void)share;
    struct state *state = worker->state;
    uint64_t end = kt_due_by_step(worker->run, state->visits);
    for (uint64_t number; (number = state->next_visit++) < end && !kt_stopping();) {
        if (visit(worker, number) < 0)
            return -1;
        worker->ops++;
    }
    return 0;
}

/* Each worker has drawn one number too many. */
static int settle(struct kt_run *run)
{
    ((struct state *)run->state)->next_visit = run->ops;
    return 0;
}

static int verify(struct kt_run *run)
{
    const struct state *state = run->state;
    struct broker_tally done = state->founder.done;
    uint64_t commits = 0, retries = 0, allocations = 0;
    for (unsigned i = 0; i < run->worker_count; i++) {
        const struct broker_session *session = run->workers[i].local;
        done.accounts += session->done.accounts;
        done.logins += session->done.logins;
        done.orders += session->done.orders;
        commits += session->commits;
        retries += session->retries;
        allocations += session->transaction.allocations;
    }
    kt_report(run, "transactions", (double)commits / (double)run->ops);
    kt_report(run, "retries", (double)retries / (double)run->ops);
    kt_report(run, "allocations", (double)allocations / (double)run->ops);
    return broker_audit(state->store, &done, run->error);
}

static void teardown(struct kt_run *run)
{
    const struct state *state = run->state;
    broker_store_free(state->store);
}

KT_TEST(trade_test) = {
    .name = "trade",
    .summary = "threads trading shares in an in-memory transactional store",
    .operation = "one scripted visit: log in, about 16 actions, log out",
    .stands_for = "DaCapo: Tradebeans. The same 512 scripted visits and mix of actions, shared by "
                  "one thread for each CPU, against an in-process store, with heavy allocation. "
                  "The scripts are repeated, since no class loading, compiling or garbage "
                  "collection takes up the time: the score is not a JVM's.",
    .revision = 1,
    .flags = KT_FIXED_WORK,
    .steps = 150,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct broker_session),
    .defaults = "threads=cpus placement=free",
    .quick = "visits=14k",
    .full = "visits=2M",
    .metrics = (const struct kt_metric[]){{"time", KT_ELAPSED, KT_MS, KT_LOWER},
                                          {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
                                          {"transactions", KT_REPORTED, KT_PER_OP, KT_NEITHER},
                                          {"retries", KT_REPORTED, KT_PER_OP, KT_NEITHER},
                                          {"allocations", KT_REPORTED, KT_PER_OP, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .prepare = prepare,
    .run = run,
    .settle = settle,
    .verify = verify,
    .teardown = teardown,
};
