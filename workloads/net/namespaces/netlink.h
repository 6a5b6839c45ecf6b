/* Netlink requests, one at a time, in the calling thread's network namespace. */
#ifndef NET_NAMESPACES_NETLINK_H
#define NET_NAMESPACES_NETLINK_H

#include <ktoll/error.h>
#include <linux/netlink.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Large enough for every request here, and for the description of a device. */
struct net_netlink {
    union {
        struct nlmsghdr header;
        uint8_t bytes[8192];
    };
};

/* Starts a request, with the fixed part that its type has. */
void net_netlink_begin(struct net_netlink *message, uint16_t type, uint16_t flags,
                       const void *fixed, size_t fixed_bytes);
/* Returns the attribute, for net_netlink_end_nest. */
struct nlattr *net_netlink_put(struct net_netlink *message, uint16_t type, const void *data,
                               size_t size_bytes);
void net_netlink_put_number(struct net_netlink *message, uint16_t type, uint32_t number);
void net_netlink_put_text(struct net_netlink *message, uint16_t type, const char *text);
struct nlattr *net_netlink_begin_nest(struct net_netlink *message, uint16_t type);
/* Makes all that was put since the attribute a part of it. */
void net_netlink_end_nest(struct net_netlink *message, struct nlattr *nest);

/* Sends it, and replaces it with the first message of the answer. A refusal is an error, with the
 * kernel's code and the action as its text. */
int net_netlink_call(int protocol, struct net_netlink *message, const char *action,
                     struct kt_error *error);
/* Copies the start of one of an answer's attributes, if it is there and that long. */
bool net_netlink_get(const struct net_netlink *answer, size_t fixed_bytes, uint16_t type,
                     void *data, size_t size_bytes);

#endif
