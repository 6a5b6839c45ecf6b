/* One client's conversation, apart from its socket: request bytes in, reply bytes out. */
#ifndef RESP_SESSION_H
#define RESP_SESSION_H

#include "store.h"

enum {
    /* With this much unsent, a client's further requests wait. */
    RESP_PAUSE_BYTES = 256 << 10,
    RESP_MAX_REPLY_BYTES = 32 << 20,
};

/* Start from {0}. */
struct resp_session {
    struct kt_buffer input, output;
    struct resp_request request;
    uint64_t id;      /* for HELLO */
    uint64_t unix_ms; /* the time that XADD sees; 0 for the clock's */
    bool ended;       /* by QUIT or an error: send what is left, then close */
};

/* Answers the complete requests in the input. True if it paused with input left. */
bool resp_session_serve(struct resp_session *session, struct resp_store *store);
void resp_session_free(struct resp_session *session);

/* Runs the parsed request at the front of the input, atomically, and appends its reply. Returns -1
 * if there was no memory for the reply. */
int resp_execute(struct resp_session *session, struct resp_store *store);

#endif
