#include "netlink.h"

#include <ktoll/file.h>
#include <string.h>
#include <sys/socket.h>

static size_t aligned(size_t size_bytes)
{
    return (size_bytes + NLMSG_ALIGNTO - 1) / NLMSG_ALIGNTO * NLMSG_ALIGNTO;
}

static void *append(struct net_netlink *message, const void *data, size_t size_bytes)
{
    uint8_t *place = message->bytes + message->header.nlmsg_len;
    if (size_bytes)
        memcpy(place, data, size_bytes);
    message->header.nlmsg_len += (uint32_t)aligned(size_bytes);
    return place;
}

void net_netlink_begin(struct net_netlink *message, uint16_t type, uint16_t flags,
                       const void *fixed, size_t fixed_bytes)
{
    memset(message, 0, sizeof *message);
    message->header =
        (struct nlmsghdr){.nlmsg_len = sizeof message->header,
                          .nlmsg_type = type,
                          .nlmsg_flags = (uint16_t)(flags | NLM_F_REQUEST | NLM_F_ACK)};
    append(message, fixed, fixed_bytes);
}

struct nlattr *net_netlink_put(struct net_netlink *message, uint16_t type, const void *data,
                               size_t size_bytes)
{
    struct nlattr header = {.nla_len = (uint16_t)(sizeof header + size_bytes), .nla_type = type};
    struct nlattr *attribute = append(message, &header, sizeof header);
    append(message, data, size_bytes);
    return attribute;
}

void net_netlink_put_number(struct net_netlink *message, uint16_t type, uint32_t number)
{
    net_netlink_put(message, type, &number, sizeof number);
}

void net_netlink_put_text(struct net_netlink *message, uint16_t type, const char *text)
{
    net_netlink_put(message, type, text, strlen(text) + 1);
}

struct nlattr *net_netlink_begin_nest(struct net_netlink *message, uint16_t type)
{
    return net_netlink_put(message, (uint16_t)(type | NLA_F_NESTED), NULL, 0);
}

void net_netlink_end_nest(struct net_netlink *message, struct nlattr *nest)
{
    nest->nla_len = (uint16_t)(message->bytes + message->header.nlmsg_len - (uint8_t *)nest);
}

/* Returns 0 or an errno value. */
static int converse(int socket, struct net_netlink *message)
{
    if (send(socket, message, message->header.nlmsg_len, 0) < 0)
        return errno;
    ssize_t count;
    do
        count = recv(socket, message, sizeof *message, 0);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        return errno;
    if ((size_t)count < sizeof message->header + sizeof(int) ||
        message->header.nlmsg_len > (size_t)count)
        return EMSGSIZE;
    int negative_code = 0;
    if (message->header.nlmsg_type == NLMSG_ERROR || message->header.nlmsg_type == NLMSG_DONE)
        memcpy(&negative_code, message->bytes + sizeof message->header, sizeof negative_code);
    return -negative_code;
}

/* A socket stays in the namespace where it was made, so each call has its own. */
int net_netlink_call(int protocol, struct net_netlink *message, const char *action,
                     struct kt_error *error)
{
    int descriptor = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol);
    if (descriptor < 0 && (errno == EAFNOSUPPORT || errno == EPROTONOSUPPORT || errno == EPERM))
        return kt_skip(error, "netlink sockets are not available (%s); lift the sandbox's rule",
                       strerror(errno));
    int code = descriptor < 0 ? errno : converse(descriptor, message);
    kt_close(&descriptor);
    return code ? kt_fail_code(error, code, "%s", action) : 0;
}

bool net_netlink_get(const struct net_netlink *answer, size_t fixed_bytes, uint16_t type,
                     void *data, size_t size_bytes)
{
    struct nlattr attribute;
    size_t end = answer->header.nlmsg_len;
    for (size_t at = sizeof answer->header + aligned(fixed_bytes); at + sizeof attribute <= end;
         at += aligned(attribute.nla_len)) {
        memcpy(&attribute, answer->bytes + at, sizeof attribute);
        if (attribute.nla_len < sizeof attribute || attribute.nla_len > end - at)
            return false;
        if (attribute.nla_type == type && attribute.nla_len >= sizeof attribute + size_bytes) {
            memcpy(data, answer->bytes + at + sizeof attribute, size_bytes);
            return true;
        }
    }
    return false;
}
