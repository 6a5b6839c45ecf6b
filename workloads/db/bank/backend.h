/* The server process of one client, and what the two say to each other. */
#ifndef DB_BANK_BACKEND_H
#define DB_BANK_BACKEND_H

#include "database.h"

enum bank_verb { BANK_HELLO, BANK_BEGIN, BANK_UPDATE, BANK_SELECT, BANK_INSERT, BANK_COMMIT };

/* A statement, and with the balance filled in, its answer. About as long as pgbench's SQL. */
struct bank_message {
    uint32_t verb, table;
    struct bank_entry entry; /* the ids and the amount that the statement needs */
    int64_t balance;
};

/* Answers statements until the client hangs up. A statement that cannot be carried out is an
 * error: the benchmark is over then. */
int bank_serve(struct bank *bank, unsigned client, int socket, struct kt_error *error);

#endif
