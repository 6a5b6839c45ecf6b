/* ktoll-resp serve: the tests' server on its own, for any Redis client. */
#include "server/server.h"

#include "workloads/lib/socket/socket.h"
#include <ktoll/command.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

struct settings {
    char *bind;
    uint64_t port, threads;
    struct resp_limits limits;
};

static const struct kt_option options[] = {
    {"port", KT_COUNT(struct settings, port), .preset = "6379", .max = 65535, .letter = 'p',
     .help = "TCP port; 0 picks a free one"},
    {"bind", KT_TEXT(struct settings, bind), .preset = "127.0.0.1", .value_name = "ADDRESS",
     .help = "IPv4 or IPv6 address to listen on; there is no password"},
    {"threads", KT_COUNT(struct settings, threads), .preset = "1", .min = 1, .max = 1024,
     .help = "event loops"},
    {"max-clients", KT_COUNT(struct settings, limits.clients), .preset = "10000", .min = 1,
     .max = 1e6, .help = "connections at once; lowered to fit the limit on open files"},
    {"max-memory", KT_BYTES(struct settings, limits.data_bytes), .preset = "1G", .min = 1,
     .help = "size of the data at which writes are refused"},
    {"max-buffers", KT_BYTES(struct settings, limits.buffer_bytes), .preset = "512M",
     .help = "total of all clients' buffers above 128 KiB; one that grows past it is closed"},
    {"stall-timeout", KT_DURATION(struct settings, limits.stall_ns), .preset = "10s", .min = 1e8,
     .max = 86400e9, .help = "how long a client may leave replies unread or a request unfinished"},
    {0},
};

struct server_thread {
    pthread_t id;
    struct resp_server *server;
    unsigned index;
    int result;
    struct kt_error error;
};

static void *run_thread(void *argument)
{
    struct server_thread *thread = argument;
    thread->result = resp_server_run(thread->server, thread->index, &thread->error);
    if (thread->result != 0)
        kill(getpid(), SIGTERM); /* wakes the main thread, which reports the error */
    return NULL;
}

static int announce(const struct kt_address *address, struct kt_error *error)
{
    printf("listening on %s\n", kt_address_format(address).text);
    return fflush(stdout) == 0 ? 0 : kt_fail_errno(error, "write standard output");
}

static int serve_until_signal(struct resp_server *server, unsigned thread_count,
                              const struct kt_address *address, struct kt_error *error)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    struct server_thread *threads = kt_allocate(thread_count, sizeof *threads);
    unsigned started = 0;
    int code = 0, ending;
    while (code == 0 && started < thread_count) {
        threads[started] = (struct server_thread){.server = server, .index = started};
        code = pthread_create(&threads[started].id, NULL, run_thread, &threads[started]);
        started += code == 0;
    }
    int result = code ? kt_fail_to_start(error, code, "start a thread") : announce(address, error);
    if (result == 0)
        sigwait(&endings, &ending);
    resp_server_stop(server);
    for (unsigned i = 0; i < started; i++) {
        pthread_join(threads[i].id, NULL);
        if (threads[i].result != 0) {
            *error = threads[i].error;
            result = -1;
        }
    }
    free(threads);
    return result;
}

static int fit_clients_to_descriptors(struct settings *settings, struct kt_error *error)
{
    uint64_t own = settings->threads * RESP_DESCRIPTORS_PER_THREAD + RESP_SPARE_DESCRIPTORS;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_max < own + settings->limits.clients) {
        settings->limits.clients = limit.rlim_max > own ? limit.rlim_max - own : 1;
        fprintf(stderr, "ktoll-resp: the limit on open files allows only %ju clients\n",
                (uintmax_t)settings->limits.clients);
    }
    return kt_need_descriptors(own + settings->limits.clients, error);
}

static int serve(struct kt_invocation *call)
{
    struct settings *settings = call->settings;
    struct kt_address address;
    if (!kt_address_parse(settings->bind, (uint16_t)settings->port, &address))
        return kt_usage(call->error, "--bind takes an address such as 127.0.0.1 or ::1, not '%s'",
                        settings->bind);
    if (fit_clients_to_descriptors(settings, call->error) != 0)
        return -1;
    int listener = kt_listen(&address, SOCK_STREAM | SOCK_NONBLOCK, call->error);
    if (listener < 0)
        return -1;
    unsigned thread_count = (unsigned)settings->threads;
    struct resp_server *server = resp_server_create(listener, thread_count, &settings->limits,
                                                    kt_random_fresh(), call->error);
    int result = server ? serve_until_signal(server, thread_count, &address, call->error) : -1;
    if (server)
        resp_server_free(server);
    close(listener);
    return result;
}

KT_COMMAND(serve_command) = {
    .name = "serve",
    .summary = "run the server alone, for redis-cli, redis-benchmark or another client",
    .description =
        "Prints its address once it listens, and runs until SIGINT or SIGTERM. Data "
        "lives in memory only.\n"
        "It knows GET, SET, MSET, DEL, INCR, LPUSH, RPUSH, LPOP, RPOP, LRANGE, LLEN, SADD, SPOP, "
        "HSET, ZADD, ZPOPMIN, XADD, DBSIZE, FLUSHALL, PING, ECHO, HELLO 2, INFO, SELECT 0, "
        "COMMAND, CLIENT, CONFIG GET and QUIT, as arrays or inline. SET, ZADD and XADD take no "
        "options. A request may have 16 MiB and 65536 arguments, and an inline one 64 KiB.",
    .examples = "ktoll-resp serve --port 7000\nktoll-resp serve --port 0 --threads 4",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = serve,
};
