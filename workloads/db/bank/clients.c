#include "clients.h"

#include "workloads/lib/socket/socket.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_AMOUNT = 5000 };

static const struct bank_statement select_statements[] = {{BANK_SELECT, BANK_ACCOUNTS}};
static const struct bank_statement tpcb_statements[] = {{BANK_BEGIN},
                                                        {BANK_UPDATE, BANK_ACCOUNTS},
                                                        {BANK_SELECT, BANK_ACCOUNTS},
                                                        {BANK_UPDATE, BANK_TELLERS},
                                                        {BANK_UPDATE, BANK_BRANCHES},
                                                        {BANK_INSERT},
                                                        {BANK_COMMIT}};
const struct bank_script bank_select_script = {select_statements, KT_LENGTH(select_statements)};
const struct bank_script bank_tpcb_script = {tpcb_statements, KT_LENGTH(tpcb_statements), true};

struct bank_client {
    int socket;
    struct kt_random random;
    unsigned step;
    struct bank_entry entry;
    int64_t account_balance; /* what a select must return */
    uint64_t began_ns;
};

void bank_clients_add(struct bank_clients *group, int socket, struct kt_random random)
{
    group->clients = kt_grow(group->clients, group->count, sizeof *group->clients);
    group->clients[group->count] = (struct bank_client){.socket = socket, .random = random};
    *KT_APPEND(group->sockets, group->count) = (struct pollfd){socket, POLLIN, 0};
}

void bank_clients_free(struct bank_clients *group)
{
    for (size_t i = 0; i < group->count; i++)
        close(group->clients[i].socket);
    free(group->clients);
    free(group->sockets);
}

int bank_clients_greet(struct kt_worker *worker)
{
    const struct bank_clients *group = worker->local;
    for (size_t i = 0; i < group->count; i++) {
        struct bank_message hello = {.verb = BANK_HELLO};
        if (kt_send_all(group->clients[i].socket, &hello, sizeof hello, worker->error) < 0 ||
            kt_receive_all(group->clients[i].socket, &hello, sizeof hello, worker->error) < 0)
            return kt_fail_within(worker->error, "greet a server process");
    }
    return 0;
}

static int send_statement(struct kt_worker *worker, const struct bank_client *client)
{
    const struct bank_clients *group = worker->local;
    struct bank_statement statement = group->script->statements[client->step];
    struct bank_message message = {statement.verb, statement.table, client->entry, 0};
    if (kt_send_all(client->socket, &message, sizeof message, worker->error) < 0)
        return kt_fail_within(worker->error, "send a statement");
    return 0;
}

static int begin(struct kt_worker *worker, struct bank_client *client, uint64_t now_ns)
{
    struct bank_clients *group = worker->local;
    struct bank_entry *entry = &client->entry;
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        entry->ids[table] =
            1 + (uint32_t)kt_random_below(&client->random, bank_row_count(group->shape, table));
    entry->amount = (int32_t)kt_random_below(&client->random, 2 * MAX_AMOUNT + 1) - MAX_AMOUNT;
    client->account_balance = bank_opening_balance(BANK_ACCOUNTS, entry->ids[BANK_ACCOUNTS]);
    client->step = 0;
    client->began_ns = now_ns;
    group->in_flight++;
    return send_statement(worker, client);
}

static int receive_answer(struct kt_worker *worker, struct bank_client *client)
{
    const struct bank_clients *group = worker->local;
    struct bank_statement statement = group->script->statements[client->step];
    struct bank_message answer;
    if (kt_receive_all(client->socket, &answer, sizeof answer, worker->error) < 0)
        return kt_fail_within(worker->error, "wait for a server process");
    if (answer.verb != statement.verb ||
        memcmp(answer.entry.ids, client->entry.ids, sizeof answer.entry.ids) != 0)
        return kt_fail(worker->error, "the server answered another statement");
    if (statement.verb == BANK_UPDATE && statement.table == BANK_ACCOUNTS)
        client->account_balance = answer.balance;
    if (statement.verb == BANK_SELECT && answer.balance != client->account_balance)
        return kt_fail(worker->error, "account %u has a balance of %jd, not %jd",
                       client->entry.ids[BANK_ACCOUNTS], (intmax_t)answer.balance,
                       (intmax_t)client->account_balance);
    return 0;
}

static int advance(struct kt_worker *worker, struct bank_client *client, bool begin_another)
{
    struct bank_clients *group = worker->local;
    if (receive_answer(worker, client) < 0)
        return -1;
    if (client->step + 1 < group->script->length) {
        client->step++;
        return send_statement(worker, client);
    }
    uint64_t now_ns = kt_now_ns();
    kt_histogram_add(worker->latency, now_ns - client->began_ns);
    if (group->script->writes)
        bank_totals_add(&group->committed, &client->entry);
    worker->ops++;
    group->in_flight--;
    return begin_another ? begin(worker, client, now_ns) : 0;
}

static int poll_once(struct kt_worker *worker, bool begin_others)
{
    struct bank_clients *group = worker->local;
    if (ppoll(group->sockets, group->count, NULL, NULL) < 0)
        return errno == EINTR ? 0 : kt_fail_errno(worker->error, "ppoll");
    for (size_t i = 0; i < group->count; i++)
        if (group->sockets[i].revents && advance(worker, &group->clients[i], begin_others) < 0)
            return -1;
    return 0;
}

int bank_clients_run(struct kt_worker *worker, uint64_t count)
{
    struct bank_clients *group = worker->local;
    if (!group->count) { /* there are more threads than clients */
        uint64_t now_ns = kt_now_ns();
        kt_sleep_ns(worker->deadline_ns > now_ns ? worker->deadline_ns - now_ns : 0);
        return 0;
    }
    if (!group->in_flight)
        for (size_t i = 0; i < group->count; i++)
            if (begin(worker, &group->clients[i], kt_now_ns()) < 0)
                return -1;
    for (uint64_t goal = worker->ops + count; worker->ops < goal && !kt_stopping();)
        if (poll_once(worker, true) < 0)
            return -1;
    return 0;
}

int bank_clients_drain(struct kt_worker *worker)
{
    const struct bank_clients *group = worker->local;
    while (group->in_flight && !kt_stopping())
        if (poll_once(worker, false) < 0)
            return -1;
    return 0;
}
