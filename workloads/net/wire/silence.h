/* Notices a silent peer, for a thread that does not block; and words a server's failure. */
#ifndef NET_WIRE_SILENCE_H
#define NET_WIRE_SILENCE_H

#include "workloads/lib/socket/socket.h"
#include <ktoll/clock.h>

/* Start from {0} in each window. */
struct net_silence {
    uint64_t checked_ns, silent_ns, evidence;
};
#define NET_SILENCE_CHECK_NS (100 * KT_MILLISECOND)

static inline bool net_silence_check_due(const struct net_silence *silence, uint64_t now_ns)
{
    return now_ns >= silence->checked_ns + NET_SILENCE_CHECK_NS;
}

/* The evidence is any count that changes while the peer lives. Fails (ETIMEDOUT) once it has stood
 * still for the time-out plus the gap that a rate limit leaves between messages. */
int net_silence_check(struct net_silence *silence, uint64_t timeout_ns, uint64_t evidence,
                      double gap_ns, struct kt_error *error);

/* Says what the error of a transfer means for the server at this address, and returns -1. */
int net_explain_failure(const struct kt_address *address, uint64_t timeout_ns, bool remote,
                        struct kt_error *error);

#endif
