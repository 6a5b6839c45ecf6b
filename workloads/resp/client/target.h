/* The server under test: a helper process of our own, or somebody else's at --connect. */
#ifndef RESP_TARGET_H
#define RESP_TARGET_H

#include "link.h"

#include <ktoll/workload.h>

struct resp_target {
    /* Options. */
    char *connect;
    uint64_t server_threads, timeout_ns;

    struct kt_address address;
    struct kt_helper *server;
};

/* Starts or finds the server, and opens a first link to it. */
int resp_target_start(struct resp_target *target, struct kt_run *run, struct resp_link *link);
/* Opens another. Close the link on failure too. */
int resp_target_link(const struct resp_target *target, struct resp_link *link,
                     struct kt_error *error);
void resp_target_end(struct resp_target *target);

#endif
