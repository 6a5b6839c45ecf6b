#include "backend.h"

#include "workloads/lib/event_loop.h"
#include "workloads/lib/socket/socket.h"
#include <ktoll/clock.h>

struct backend {
    struct bank_transaction transaction;
    bool begun, hung_up;
    struct bank_message message;
    size_t received_bytes;
};

static int execute(struct backend *backend, struct bank_message *message, struct kt_error *error)
{
    struct bank_transaction *transaction = &backend->transaction;
    if (message->table >= BANK_TABLES || message->verb > BANK_COMMIT)
        return kt_fail(error, "the server got an unknown statement");
    if (message->verb != BANK_HELLO && message->verb != BANK_SELECT &&
        backend->begun == (message->verb == BANK_BEGIN))
        return kt_fail(error, "the server got a statement %s a transaction that belongs %s",
                       backend->begun ? "inside" : "outside",
                       backend->begun ? "outside" : "inside");
    uint32_t id = message->entry.ids[message->table];
    switch (message->verb) {
    case BANK_BEGIN:
        backend->begun = true;
        return 0;
    case BANK_UPDATE:
        return bank_update(transaction, message->table, id, message->entry.amount,
                           &message->balance, error);
    case BANK_SELECT:
        return bank_select(transaction, message->table, id, &message->balance, error);
    case BANK_INSERT:
        transaction->record.entry = message->entry;
        transaction->record.entry.time_ns = kt_now_ns();
        return 0;
    case BANK_COMMIT:
        backend->begun = false;
        return bank_commit(transaction, error);
    default:
        return 0;
    }
}

/* Like PostgreSQL, it tries the socket again after each answer, and sleeps in epoll only once
 * that has failed. */
static int answer_statements(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    struct backend *backend = watch->owner;
    struct bank_message *message = &backend->message;
    for (;;) {
        ssize_t count = recv(watch->descriptor, (char *)message + backend->received_bytes,
                             sizeof *message - backend->received_bytes, MSG_DONTWAIT);
        if (count < 0)
            return errno == EAGAIN || errno == EINTR ? 0
                                                     : kt_fail_errno(error, "receive a statement");
        backend->hung_up = count == 0;
        backend->received_bytes += (size_t)count;
        if (backend->received_bytes < sizeof *message)
            return 0;
        backend->received_bytes = 0;
        if (execute(backend, message, error) < 0 ||
            kt_send_all(watch->descriptor, message, sizeof *message, error) < 0)
            return -1;
    }
}

int bank_serve(struct bank *bank, unsigned client, int socket, struct kt_error *error)
{
    struct backend backend = {.transaction = {.bank = bank, .client = client}};
    struct kt_watch watch = {socket, EPOLLIN, answer_statements, &backend};
    struct kt_loop *loop = kt_loop_create(error);
    int result = loop ? kt_loop_add(loop, &watch, error) : -1;
    while (result >= 0 && !backend.hung_up)
        result = kt_loop_step(loop, -1, error);
    kt_loop_free(loop);
    if (result < 0)
        return -1;
    bank_unlock_rows(bank->locks, client);
    return 0;
}
