/* ktoll-command serve: keeps one server for `ktoll --server`. Being a program of its own, it can be
 * started under a side's changes, behind a wrapper and in a guest as any workload is. */
#include "descendants.h"
#include "line.h"
#include "program.h"

#include "workloads/lib/socket/socket.h"
#include <ktoll/file.h>
#include <ktoll/scratch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHUT_DOWN_NS (5 * KT_SECOND)
/* A server that has both may open its UDP port first. */
#define UDP_ALONE_NS (100 * KT_MILLISECOND)
#define SUBJECT "the server"

struct settings {
    char *command, *directory;
    uint64_t limit_ns;
};

static const struct kt_option options[] = {
    {"command", KT_TEXT(struct settings, command), .value_name = "COMMAND",
     .help = "the server's shell command"},
    {"limit", KT_DURATION(struct settings, limit_ns), .preset = "30s", .min = 1e6,
     .help = "how long it may take to listen"},
    {"dir", KT_TEXT(struct settings, directory), .value_name = "DIR",
     .help = "where to make $" SCRATCH_VARIABLE},
    {0},
};

static int choose_port(unsigned *port, struct kt_error *error)
{
    struct kt_address address = kt_address_loopback();
    int listener = kt_listen(&address, SOCK_STREAM, error);
    if (listener < 0)
        return -1;
    close(listener);
    *port = kt_address_port(&address);
    char number[8];
    snprintf(number, sizeof number, "%u", *port);
    return setenv(PORT_VARIABLE, number, 1) < 0 ? kt_fail_errno(error, "setenv") : 0;
}

/* Asks the kernel's tables, because a trial connection would be a client to the server: iperf3
 * closes its port for a moment after one. */
static bool is_bound(bool by_tcp, unsigned port)
{
    static const char *const tables[2][2] = {{"/proc/net/udp", "/proc/net/udp6"},
                                             {"/proc/net/tcp", "/proc/net/tcp6"}};
    char line[256], wanted[8], local[8], state[4];
    bool found = false;
    snprintf(wanted, sizeof wanted, "%04X", port);
    for (size_t i = 0; i < 2 && !found; i++) {
        FILE *table = fopen(tables[by_tcp][i], "re");
        while (table && !found && fgets(line, sizeof line, table))
            found = sscanf(line, "%*s %*[^:]:%4s %*s %2s", local, state) == 2 &&
                    strcmp(local, wanted) == 0 && strcmp(state, by_tcp ? "0A" : "07") == 0;
        if (table)
            fclose(table);
    }
    return found;
}

/* A launcher may leave a daemon behind, and exit with 0. */
static int check_alive(const struct program *server, struct kt_error *error)
{
    if (server->interruption)
        return kt_fail(error, "was interrupted");
    return server->all_ended || (server->leader_ended && server->wait_status != 0)
               ? program_fail_by_ending(server, error)
               : 0;
}

static int await_port(struct program *server, unsigned port, uint64_t limit_ns,
                      struct kt_error *error)
{
    uint64_t start_ns = kt_now_ns(), udp_ns = 0;
    while (!is_bound(true, port) && !(udp_ns && kt_now_ns() > udp_ns + UDP_ALONE_NS)) {
        uint64_t waited_ns = kt_now_ns() - start_ns;
        if (waited_ns > limit_ns)
            return kt_fail(
                error, "did not listen on $" PORT_VARIABLE " within %s; --timeout allows longer",
                kt_duration((double)limit_ns / 1e9).text);
        if (!udp_ns && is_bound(false, port))
            udp_ns = kt_now_ns();
        uint64_t next_look_ns = kt_now_ns() + 2 * KT_MILLISECOND + waited_ns / 16;
        while (kt_now_ns() < next_look_ns) {
            program_watch(server, -1, kt_milliseconds_until(next_look_ns));
            if (check_alive(server, error) < 0)
                return -1;
        }
    }
    return 0;
}

static struct kt_reading read_usage(const struct program *server)
{
    struct kt_reading reading = {.counted = server->used};
    pid_t *processes;
    size_t count = descendants_list(&processes);
    for (size_t i = 0; i < count; i++)
        kt_read_process(&reading, processes[i]);
    free(processes);
    return reading;
}

/* Takes over the value. */
static void say(const char *event, const char *key, struct kt_json *value)
{
    struct kt_json *message = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(message, "event", event);
    kt_json_put(message, key, value);
    kt_json_print(stdout, message, KT_JSON_ONE_LINE);
    fflush(stdout);
    kt_json_free(message);
}

static int answer_requests(struct program *server, unsigned port, struct kt_error *error)
{
    struct kt_reading before = read_usage(server);
    struct kt_json *facts = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(facts, "port", port);
    kt_json_put(facts, "state", kt_state_record());
    say("ready", "server", facts);
    for (;;) {
        char letter;
        bool asked = program_watch(server, STDIN_FILENO, -1);
        if (check_alive(server, error) < 0)
            return -1;
        if (asked && read(STDIN_FILENO, &letter, 1) != 1)
            return 0;
        if (asked && letter == '\n') {
            struct kt_reading now = read_usage(server);
            struct kt_resources used = kt_resources_between(&before, &now);
            say("usage", "usage", kt_usage_record(&used, 1));
            before = now;
        }
    }
}

static int keep(struct program *server, const struct settings *settings, struct kt_error *error)
{
    struct kt_strings words = {0};
    struct kt_error ignored;
    unsigned port;
    line_for_shell(settings->command, &words);
    server->keeps_output = true;
    int result = choose_port(&port, error) < 0 ? -1 : program_start(server, &words, error);
    kt_strings_free(&words);
    if (result < 0)
        return -1;
    if (await_port(server, port, settings->limit_ns, error) < 0 ||
        answer_requests(server, port, error) < 0)
        result = -1;
    if (program_end(server, SHUT_DOWN_NS, result < 0 ? &ignored : error) < 0 || result < 0)
        return program_explain(server, SUBJECT, error);
    return 0;
}

static int serve(struct kt_invocation *call)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    const struct settings *settings = call->settings;
    struct kt_scratch scratch = {0};
    struct kt_error ignored;
    sigset_t signals;
    if (!settings->command)
        return kt_usage(call->error, "give the server's --command");
    sigemptyset(&signals);
    for (size_t i = 0; i < KT_LENGTH(endings); i++)
        sigaddset(&signals, endings[i]);
    struct program *server = kt_allocate(1, sizeof *server);
    int result = program_open(server, &signals, call->error);
    if (result == 0 && line_wants_scratch(settings->command) &&
        (result = kt_scratch_create(&scratch, settings->directory, call->error)) == 0)
        setenv(SCRATCH_VARIABLE, scratch.path, 1);
    if (result == 0)
        result = keep(server, settings, call->error);
    if (kt_scratch_remove(&scratch, result < 0 ? &ignored : call->error) < 0)
        result = -1;
    if (result < 0) {
        struct kt_json *failure = kt_json_new(KT_JSON_OBJECT);
        kt_json_put_string(failure, "status", kt_status_name(call->error->status));
        kt_json_put_string(failure, "reason", call->error->message);
        say("ended", "server", failure);
    }
    program_close(server);
    free(server);
    return result;
}

KT_COMMAND(serve_command) = {
    .name = "serve",
    .summary = "keep one server, as ktoll does for --server",
    .description = "Starts the server with a free port in $" PORT_VARIABLE ", and prints that port "
                   "once it listens. Each line of input is answered with what the server has used "
                   "since the last. At the end of input, all of its processes are ended.",
    .examples = "ktoll-command serve --command 'ktoll-resp serve --port $" PORT_VARIABLE "'",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = serve,
};
