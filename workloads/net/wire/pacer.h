/* A rate limit: message k of a window may leave k gaps after its start, so a late one is made up
 * for. The window's end waits its turn too, which keeps the measured rate within the limit. */
#ifndef NET_WIRE_PACER_H
#define NET_WIRE_PACER_H

#include "protocol.h"

struct net_pacer {
    double gap_ns; /* 0 for no limit */
    uint64_t start_ns, first_message;
};

static inline struct net_pacer net_pacer_for(const struct net_greeting *greeting)
{
    double bits = 8.0 * greeting->message_bytes, rate = (double)greeting->bits_per_s;
    return (struct net_pacer){.gap_ns = greeting->bits_per_s ? bits * KT_SECOND / rate : 0};
}

static inline void net_pacer_start(struct net_pacer *pacer, uint64_t next_message)
{
    pacer->start_ns = kt_now_ns();
    pacer->first_message = next_message;
}

static inline uint64_t net_pacer_due_ns(const struct net_pacer *pacer, uint64_t message)
{
    return pacer->start_ns + (uint64_t)(pacer->gap_ns * (double)(message - pacer->first_message));
}

/* Reads the clock only under a limit. */
static inline bool net_pacer_allows(const struct net_pacer *pacer, uint64_t message)
{
    return pacer->gap_ns == 0 || kt_now_ns() >= net_pacer_due_ns(pacer, message);
}

static inline void net_sleep_until(uint64_t time_ns)
{
    uint64_t now_ns = kt_now_ns();
    if (time_ns > now_ns)
        kt_sleep_ns(time_ns - now_ns);
}

#endif
