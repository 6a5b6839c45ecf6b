/* Host names. In a file of its own, so that only programs that take names link the resolver. */
#include "workloads/lib/socket/socket.h"
#include <ktoll/clock.h>
#include <netdb.h>
#include <nss.h>
#include <pthread.h>
#include <resolv.h>
#include <string.h>
#include <sys/auxv.h>

enum { NAME_SERVER_WAIT_SECONDS = 1, NAME_SERVER_ATTEMPTS = 2 };

/* A static program has no loader, and must not load name-service modules built for another glibc.
 * These two sources are part of glibc itself. */
static void choose_sources(void)
{
    if (getauxval(AT_BASE) == 0)
        __nss_configure_lookup("hosts", "files dns");
}

int kt_resolve_host(const char *host, int family, struct kt_addresses *addresses,
                    struct kt_error *error)
{
    addresses->count = 1;
    if (kt_address_parse(host, 0, &addresses->items[0]))
        return family == AF_UNSPEC || family == addresses->items[0].any.sa_family
                   ? 0
                   : kt_fail(error, "%s is no IPv%d address", host, family == AF_INET ? 4 : 6);

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_sources);
    if (res_init() == 0) {
        _res.retrans = NAME_SERVER_WAIT_SECONDS;
        _res.retry = NAME_SERVER_ATTEMPTS;
    }
    struct addrinfo hints = {.ai_family = family, .ai_socktype = SOCK_STREAM}, *found;
    int status = getaddrinfo(host, NULL, &hints, &found);
    if (status == EAI_SYSTEM)
        return kt_fail_errno(error, "look up the host '%s'", host);
    if (status)
        return kt_fail(error, "look up the host '%s': %s", host, gai_strerror(status));

    addresses->count = 0;
    for (struct addrinfo *entry = found; entry && addresses->count < KT_MAX_ADDRESSES;
         entry = entry->ai_next) {
        struct kt_address *address = &addresses->items[addresses->count++];
        *address = (struct kt_address){.length = entry->ai_addrlen};
        memcpy(address, entry->ai_addr, entry->ai_addrlen);
    }
    freeaddrinfo(found);
    return 0;
}

int kt_resolve(const struct kt_endpoint *endpoint, struct kt_addresses *addresses,
               struct kt_error *error)
{
    if (kt_resolve_host(endpoint->host, AF_UNSPEC, addresses, error))
        return -1;
    for (size_t i = 0; i < addresses->count; i++)
        kt_address_set_port(&addresses->items[i], endpoint->port);
    return 0;
}

int kt_connect_endpoint(const struct kt_endpoint *endpoint, uint64_t timeout_ns,
                        struct kt_address *address, struct kt_error *error)
{
    struct kt_addresses addresses;
    if (kt_resolve(endpoint, &addresses, error))
        return -1;
    uint64_t deadline_ns = kt_now_ns() + timeout_ns;
    for (size_t i = 0; i < addresses.count; i++) {
        uint64_t now_ns = kt_now_ns(), left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
        struct kt_error attempt;
        *address = addresses.items[i];
        int socket = kt_connect(address, SOCK_STREAM, left_ns / (addresses.count - i), &attempt);
        if (socket >= 0)
            return socket;
        /* That one address cannot be used here says less than what happened at another. */
        if (i == 0 || error->status == KT_SKIPPED || error->code == ENETUNREACH ||
            error->code == EADDRNOTAVAIL)
            *error = attempt;
    }
    return -1;
}
