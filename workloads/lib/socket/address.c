/* Addresses and endpoints as text. Nothing here asks a name server. */
#include "workloads/lib/socket/socket.h"
#include <arpa/inet.h>
#include <net/if.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kt_address kt_address_loopback(void)
{
    return (struct kt_address){
        .ipv4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)},
        .length = sizeof(struct sockaddr_in),
    };
}

struct kt_address kt_address_unix(void)
{
    return (struct kt_address){.local.sun_family = AF_UNIX, .length = sizeof(sa_family_t)};
}

/* Returns -1 unless the text is all digits, and few of them. */
static long parse_digits(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits == 0 || digits > 9 || text[digits] ? -1 : strtol(text, NULL, 10);
}

static bool parse_ipv6(const char *host, struct sockaddr_in6 *ipv6)
{
    char bare[INET6_ADDRSTRLEN] = "";
    size_t length = strcspn(host, "%");
    if (length >= sizeof bare)
        return false;
    memcpy(bare, host, length);
    if (inet_pton(AF_INET6, bare, &ipv6->sin6_addr) != 1)
        return false;
    if (!host[length])
        return true;
    const char *zone = host + length + 1;
    long number = parse_digits(zone);
    ipv6->sin6_scope_id = number >= 0 ? (uint32_t)number : if_nametoindex(zone);
    return ipv6->sin6_scope_id != 0;
}

bool kt_address_parse(const char *host, uint16_t port, struct kt_address *address)
{
    memset(address, 0, sizeof *address);
    if (inet_pton(AF_INET, host, &address->ipv4.sin_addr) == 1) {
        address->any.sa_family = AF_INET;
        address->length = sizeof address->ipv4;
    } else if (parse_ipv6(host, &address->ipv6)) {
        address->any.sa_family = AF_INET6;
        address->length = sizeof address->ipv6;
    } else {
        return false;
    }
    kt_address_set_port(address, port);
    return true;
}

uint16_t kt_address_port(const struct kt_address *address)
{
    if (address->any.sa_family == AF_INET)
        return ntohs(address->ipv4.sin_port);
    return address->any.sa_family == AF_INET6 ? ntohs(address->ipv6.sin6_port) : 0;
}

void kt_address_set_port(struct kt_address *address, uint16_t port)
{
    if (address->any.sa_family == AF_INET)
        address->ipv4.sin_port = htons(port);
    else if (address->any.sa_family == AF_INET6)
        address->ipv6.sin6_port = htons(port);
}

bool kt_address_is_loopback(const struct kt_address *address)
{
    if (address->any.sa_family == AF_INET)
        return ntohl(address->ipv4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    if (address->any.sa_family != AF_INET6)
        return false;
    const struct in6_addr *host = &address->ipv6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) ||
           (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
}

bool kt_address_same_host(const struct kt_address *left, const struct kt_address *right)
{
    if (left->any.sa_family != right->any.sa_family)
        return false;
    if (left->any.sa_family == AF_INET)
        return left->ipv4.sin_addr.s_addr == right->ipv4.sin_addr.s_addr;
    if (left->any.sa_family == AF_INET6)
        return IN6_ARE_ADDR_EQUAL(&left->ipv6.sin6_addr, &right->ipv6.sin6_addr) &&
               left->ipv6.sin6_scope_id == right->ipv6.sin6_scope_id;
    return true;
}

struct kt_address_text kt_address_format(const struct kt_address *address)
{
    struct kt_address_text result = {"a Unix socket"};
    char host[INET6_ADDRSTRLEN], zone[IF_NAMESIZE + 1] = "";
    unsigned port = kt_address_port(address);
    if (address->any.sa_family == AF_INET) {
        inet_ntop(AF_INET, &address->ipv4.sin_addr, host, sizeof host);
        snprintf(result.text, sizeof result.text, "%s:%u", host, port);
    } else if (address->any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &address->ipv6.sin6_addr, host, sizeof host);
        if (address->ipv6.sin6_scope_id)
            snprintf(zone, sizeof zone, "%%%u", address->ipv6.sin6_scope_id);
        snprintf(result.text, sizeof result.text, "[%s%s]:%u", host, zone, port);
    }
    return result;
}

int kt_endpoint_parse(const char *text, uint16_t default_port, struct kt_endpoint *endpoint,
                      struct kt_error *error)
{
    static const char host_characters[] = "abcdefghijklmnopqrstuvwxyz"
                                          "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:%";
    const char *host = text, *rest = strchrnul(text, ':');
    size_t length = (size_t)(rest - text);
    if (text[0] == '[') {
        length = strcspn(++host, "]");
        rest = host[length] ? host + length + 1 : "unclosed";
    } else if (*rest && strchr(rest + 1, ':')) {
        length = strlen(text); /* two colons: a bare IPv6 address */
        rest = "";
    }
    if (length == 0 || length >= sizeof endpoint->host || (*rest && *rest != ':') ||
        strspn(host, host_characters) < length)
        return kt_usage(error, "'%.300s' is not HOST:PORT or [IPV6]:PORT", text);
    memcpy(endpoint->host, host, length);
    endpoint->host[length] = '\0';

    struct kt_address address;
    if (strpbrk(endpoint->host, ":%") && !kt_address_parse(endpoint->host, 0, &address))
        return kt_usage(error, "'%s' is not an IPv6 address; with a port, write [IPV6]:PORT",
                        endpoint->host);
    if (!*rest && !default_port)
        return kt_usage(error, "'%.300s' has no port; write HOST:PORT or [IPV6]:PORT", text);
    long port = *rest ? parse_digits(rest + 1) : default_port;
    if (port < 1 || port > UINT16_MAX)
        return kt_usage(error, "the port in '%.300s' must be a number from 1 to 65535", text);
    endpoint->port = (uint16_t)port;
    return 0;
}

struct kt_endpoint_text kt_endpoint_format(const struct kt_endpoint *endpoint)
{
    struct kt_endpoint_text result;
    snprintf(result.text, sizeof result.text, strchr(endpoint->host, ':') ? "[%s]:%u" : "%s:%u",
             endpoint->host, endpoint->port);
    return result;
}
