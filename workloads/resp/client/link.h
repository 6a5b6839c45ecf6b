/* A blocking connection for the untimed work: loading, reading back and removing keys. */
#ifndef RESP_LINK_H
#define RESP_LINK_H

#include "../protocol.h"

struct resp_link {
    int socket; /* -1 while closed */
    struct kt_buffer input, output;
    bool out_of_memory;
};

/* Takes over a connected, blocking socket. Logs in if there is a password, and waits until the
 * server has answered, so that it has accepted the connection. Close the link on failure too. */
int resp_link_open(struct resp_link *link, int socket, const char *password, uint64_t timeout_ns,
                   struct kt_error *error);
void resp_link_close(struct resp_link *link);

/* Queue a command, and then each of its arguments. A failure shows at the next read. */
void resp_link_command(struct resp_link *link, const char *name, uint64_t argument_count);
void resp_link_argument(struct resp_link *link, struct resp_bytes text);
void resp_link_number(struct resp_link *link, uint64_t number);

/* Sends what is queued, and reads one reply, which is valid until the next read. */
int resp_link_read(struct resp_link *link, struct resp_reply *reply, struct kt_error *error);
/* The same, and fails unless the reply to the command has that type. */
int resp_link_expect(struct resp_link *link, const char *command, enum resp_type type,
                     struct resp_reply *reply, struct kt_error *error);

/* Each fills the error and is -1. The count is that of the recv that brought nothing. */
int resp_fail_reply(struct kt_error *error, const char *command, const struct resp_reply *reply);
int resp_fail_receive(struct kt_error *error, ssize_t count);
int resp_fail_not_resp(struct kt_error *error);
int resp_fail_silent(struct kt_error *error);

#endif
