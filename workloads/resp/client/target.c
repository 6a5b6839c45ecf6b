#include "target.h"

#include "../server/server.h"
#include <ktoll/file.h>
#include <stdlib.h>

struct launch {
    struct kt_run *run;
    int listener;
    unsigned thread_count;
};

struct server_thread {
    struct resp_server *server;
    unsigned index;
    struct kt_helper *helper;
};

static int run_thread(void *argument, struct kt_error *error)
{
    const struct server_thread *thread = argument;
    return resp_server_run(thread->server, thread->index, error);
}

/* A process of its own, as the originals are, so that a switch to it changes address space. The
 * test's options bound what its one client asks for, so it needs no limits. */
static int run_server(void *argument, struct kt_error *error)
{
    static const struct resp_limits unlimited = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const struct launch *launch = argument;
    struct resp_server *server = resp_server_create(launch->listener, launch->thread_count,
                                                    &unlimited, launch->run->seed, error);
    if (!server)
        return -1;
    struct server_thread *threads = kt_allocate(launch->thread_count, sizeof *threads);
    int result = 0;
    for (unsigned i = 1; i < launch->thread_count && result == 0; i++) {
        threads[i] = (struct server_thread){server, i};
        threads[i].helper = kt_thread_start(launch->run, (int)i, run_thread, &threads[i], error);
        result = threads[i].helper ? 0 : -1;
    }
    if (result == 0)
        result = resp_server_run(server, 0, error);
    resp_server_stop(server);
    for (unsigned i = 1; i < launch->thread_count; i++)
        kt_helper_end(&threads[i].helper);
    free(threads);
    /* The connections stay open until the process ends, so this error is the first reported. */
    return result;
}

static int start_own_server(struct resp_target *target, struct kt_run *run)
{
    target->address = kt_address_loopback();
    struct launch launch = {run,
                            kt_listen(&target->address, SOCK_STREAM | SOCK_NONBLOCK, run->error),
                            (unsigned)target->server_threads};
    if (launch.listener < 0)
        return -1;
    target->server = kt_process_start(run, 0, run_server, &launch, run->error);
    kt_close(&launch.listener);
    return target->server ? 0 : -1;
}

static int open_link(const struct resp_target *target, int socket, struct resp_link *link,
                     struct kt_error *error)
{
    const char *password = target->connect ? getenv("KTOLL_RESP_PASSWORD") : NULL;
    *link = (struct resp_link){.socket = -1};
    if (socket < 0)
        return -1;
    if (resp_link_open(link, socket, password && *password ? password : NULL, target->timeout_ns,
                       error) != 0)
        return kt_fail_within(error, "%s", kt_address_format(&target->address).text);
    return 0;
}

int resp_target_link(const struct resp_target *target, struct resp_link *link,
                     struct kt_error *error)
{
    int socket = kt_connect(&target->address, SOCK_STREAM, target->timeout_ns, error);
    return open_link(target, socket, link, error);
}

int resp_target_start(struct resp_target *target, struct kt_run *run, struct resp_link *link)
{
    if (!target->connect)
        return start_own_server(target, run) != 0 ? -1 : resp_target_link(target, link, run->error);
    struct kt_endpoint endpoint;
    if (kt_endpoint_parse(target->connect, 0, &endpoint, run->error) != 0)
        return kt_fail_within(run->error, "--connect");
    int socket = kt_connect_endpoint(&endpoint, target->timeout_ns, &target->address, run->error);
    return open_link(target, socket, link, run->error);
}

void resp_target_end(struct resp_target *target)
{
    kt_helper_end(&target->server);
}
