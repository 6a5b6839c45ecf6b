/* What clients ask as they connect and leave. */
#include "call.h"

#include <ktoll/memory.h>
#include <ktoll/version.h>
#include <stdio.h>
#include <unistd.h>

/* Clients choose their commands by it. */
#define REDIS_VERSION "7.0.0"

int resp_echo(struct call *call)
{
    return resp_put_bulk(call->output, argument(call, 1));
}

int resp_ping(struct call *call)
{
    return call->count == 1 ? say(call, "+PONG\r\n") : resp_echo(call);
}

/* redis-benchmark asks how the server persists its data. */
int resp_config(struct call *call)
{
    if (call->count != 3 || !argument_is(call, 1, "get"))
        return say(call, "-ERR only CONFIG GET of one name is supported\r\n");
    if (argument_is(call, 2, "save"))
        return say(call, "*2\r\n$4\r\nsave\r\n$0\r\n\r\n");
    if (argument_is(call, 2, "appendonly"))
        return say(call, "*2\r\n$10\r\nappendonly\r\n$2\r\nno\r\n");
    return say(call, "*0\r\n");
}

int resp_hang_up(struct call *call)
{
    call->session->ended = true;
    return 0;
}

int resp_quit(struct call *call)
{
    resp_hang_up(call);
    return say(call, OK);
}

/* The reply to options that cannot be granted, or NULL. Names are accepted and not kept. */
static const char *check_hello_options(const struct call *call)
{
    for (size_t i = 2; i < call->count; i += 2) {
        if (argument_is(call, i, "auth") && i + 2 < call->count) {
            if (!argument_is(call, ++i, "default"))
                return "-WRONGPASS invalid username-password pair or user is disabled.\r\n";
        } else if (!argument_is(call, i, "setname") || i + 1 == call->count) {
            return "-ERR Syntax error in HELLO option\r\n";
        }
    }
    return NULL;
}

/* A client that asks for RESP 3 takes NOPROTO as the sign to go on with 2. */
int resp_hello(struct call *call)
{
    int64_t version = 2;
    if (call->count > 1 && !resp_parse_integer(argument(call, 1), &version))
        return say(call, "-ERR Protocol version is not an integer or out of range\r\n");
    const char *refusal =
        version == 2 ? check_hello_options(call) : "-NOPROTO unsupported protocol version\r\n";
    if (refusal)
        return say(call, refusal);
    if (say(call, "*14\r\n$6\r\nserver\r\n$5\r\nredis\r\n$7\r\nversion\r\n") != 0 ||
        resp_put_bulk(call->output, resp_text(REDIS_VERSION)) != 0 ||
        say(call, "$5\r\nproto\r\n:2\r\n$2\r\nid\r\n") != 0 ||
        say_integer(call, call->session->id) != 0)
        return -1;
    return say(
        call,
        "$4\r\nmode\r\n$10\r\nstandalone\r\n$4\r\nrole\r\n$6\r\nmaster\r\n$7\r\nmodules\r\n*0\r\n");
}

static bool wants_section(const struct call *call, const char *name)
{
    for (size_t i = 1; i < call->count; i++)
        if (argument_is(call, i, name) || argument_is(call, i, "default") ||
            argument_is(call, i, "all") || argument_is(call, i, "everything"))
            return true;
    return call->count == 1;
}

int resp_info(struct call *call)
{
    enum { LINES_BYTES = 128 };
    char server[LINES_BYTES], memory[LINES_BYTES], keyspace[LINES_BYTES] = "",
                                                   text[8 * LINES_BYTES];
    snprintf(server, sizeof server,
             "redis_version:" REDIS_VERSION "\r\nktoll_version:" KT_VERSION
             "\r\nredis_mode:standalone\r\nprocess_id:%d\r\n",
             (int)getpid());
    snprintf(memory, sizeof memory, "used_memory:%zu\r\n",
             atomic_load(&account_of(call)->used_bytes));
    size_t key_count = resp_store_count(call->store), length = 0;
    if (key_count)
        snprintf(keyspace, sizeof keyspace, "db0:keys=%zu,expires=0,avg_ttl=0\r\n", key_count);
    const struct {
        const char *name, *lines;
    } sections[] = {
        {"Server", server},
        {"Memory", memory},
        {"Persistence", "loading:0\r\naof_enabled:0\r\n"},
        {"Replication", "role:master\r\nconnected_slaves:0\r\n"},
        {"Cluster", "cluster_enabled:0\r\n"},
        {"Keyspace", keyspace},
    };
    for (size_t i = 0; i < KT_LENGTH(sections); i++)
        if (wants_section(call, sections[i].name))
            length += (size_t)snprintf(text + length, sizeof text - length, "%s# %s\r\n%s",
                                       length ? "\r\n" : "", sections[i].name, sections[i].lines);
    return resp_put_bulk(call->output, (struct resp_bytes){text, length});
}

int resp_select(struct call *call)
{
    int64_t index;
    if (!resp_parse_integer(argument(call, 1), &index))
        return say(call, NOT_INTEGER);
    return say(call, index == 0 ? OK : "-ERR DB index is out of range\r\n");
}

int resp_client(struct call *call)
{
    if (call->count == 2 && argument_is(call, 1, "id"))
        return say_integer(call, call->session->id);
    bool introduces = (call->count == 3 && argument_is(call, 1, "setname")) ||
                      (call->count == 4 && argument_is(call, 1, "setinfo"));
    return say(call,
               introduces ? OK : "-ERR only CLIENT ID, SETNAME and SETINFO are supported\r\n");
}
