/* The table of commands, and running one. */
#include "call.h"

#include <ctype.h>
#include <ktoll/memory.h>
#include <stdio.h>

enum { NAME_BYTES = 8, ANY = RESP_MAX_ARGUMENTS, UNLISTED_COMMANDS = 2 };
enum keys { NO_KEY, FIRST_ARGUMENT, EACH_ARGUMENT, EACH_PAIR, WHOLE_STORE };
enum effect { NO_DATA, READS, REMOVES, ADDS };

static resp_command describe_commands;

/* The busiest come first. Argument counts include the name. */
static const struct command {
    char name[NAME_BYTES + 1];
    size_t fewest, most;
    enum keys keys;
    enum effect effect;
    resp_command *run;
} commands[] = {
    {"get", 2, 2, FIRST_ARGUMENT, READS, resp_get},
    {"set", 3, ANY, FIRST_ARGUMENT, ADDS, resp_set},
    {"lpush", 3, ANY, FIRST_ARGUMENT, ADDS, resp_lpush},
    {"lpop", 2, 3, FIRST_ARGUMENT, REMOVES, resp_lpop},
    {"rpush", 3, ANY, FIRST_ARGUMENT, ADDS, resp_rpush},
    {"rpop", 2, 3, FIRST_ARGUMENT, REMOVES, resp_rpop},
    {"incr", 2, 2, FIRST_ARGUMENT, ADDS, resp_incr},
    {"ping", 1, 2, NO_KEY, NO_DATA, resp_ping},
    {"echo", 2, 2, NO_KEY, NO_DATA, resp_echo},
    {"mset", 3, ANY, EACH_PAIR, ADDS, resp_mset},
    {"del", 2, ANY, EACH_ARGUMENT, REMOVES, resp_del},
    {"lrange", 4, 4, FIRST_ARGUMENT, READS, resp_lrange},
    {"llen", 2, 2, FIRST_ARGUMENT, READS, resp_llen},
    {"sadd", 3, ANY, FIRST_ARGUMENT, ADDS, resp_sadd},
    {"spop", 2, ANY, FIRST_ARGUMENT, REMOVES, resp_spop},
    {"hset", 4, ANY, FIRST_ARGUMENT, ADDS, resp_hset},
    {"zadd", 4, ANY, FIRST_ARGUMENT, ADDS, resp_zadd},
    {"zpopmin", 2, ANY, FIRST_ARGUMENT, REMOVES, resp_zpopmin},
    {"xadd", 5, ANY, FIRST_ARGUMENT, ADDS, resp_xadd},
    {"dbsize", 1, 1, WHOLE_STORE, READS, resp_dbsize},
    {"flushall", 1, ANY, WHOLE_STORE, REMOVES, resp_flushall},
    {"hello", 1, ANY, NO_KEY, NO_DATA, resp_hello},
    {"info", 1, ANY, WHOLE_STORE, NO_DATA, resp_info},
    {"select", 2, 2, NO_KEY, NO_DATA, resp_select},
    {"client", 2, ANY, NO_KEY, NO_DATA, resp_client},
    {"command", 1, ANY, NO_KEY, NO_DATA, describe_commands},
    {"config", 2, ANY, NO_KEY, NO_DATA, resp_config},
    {"quit", 1, ANY, NO_KEY, NO_DATA, resp_quit},
    /* Unlisted. A web page can make a browser post to loopback, and the body would run as commands.
     */
    {"post", 1, ANY, NO_KEY, NO_DATA, resp_hang_up},
    {"host:", 1, ANY, NO_KEY, NO_DATA, resp_hang_up},
};

static const struct command *find_command(struct resp_bytes name)
{
    uint64_t wanted = 0;
    if (name.length > NAME_BYTES)
        return NULL;
    for (size_t i = 0; i < name.length; i++)
        wanted |= (uint64_t)((unsigned char)name.data[i] | ('a' - 'A')) << (8 * i);
    wanted = htole64(wanted);
    for (size_t i = 0; i < KT_LENGTH(commands); i++)
        if (memcmp(commands[i].name, &wanted, NAME_BYTES) == 0)
            return &commands[i];
    return NULL;
}

/* Name, arity, flags, and the first key, last key and step. ACL categories, tips, key
 * specifications and subcommands are empty. */
static int describe(struct call *call, const struct command *command)
{
    static const char *const flags[] = {[NO_DATA] = "*0\r\n",
                                        [READS] = "*1\r\n+readonly\r\n",
                                        [REMOVES] = "*1\r\n+write\r\n",
                                        [ADDS] = "*2\r\n+write\r\n+denyoom\r\n"};
    static const char *const keys[] = {[NO_KEY] = ":0\r\n:0\r\n:0\r\n",
                                       [FIRST_ARGUMENT] = ":1\r\n:1\r\n:1\r\n",
                                       [EACH_ARGUMENT] = ":1\r\n:-1\r\n:1\r\n",
                                       [EACH_PAIR] = ":1\r\n:-1\r\n:2\r\n",
                                       [WHOLE_STORE] = ":0\r\n:0\r\n:0\r\n"};
    if (!command || command->run == resp_hang_up)
        return say(call, NIL);
    char reply[160];
    snprintf(reply, sizeof reply, "*10\r\n$%zu\r\n%.8s\r\n:%s%zu\r\n%s%s*0\r\n*0\r\n*0\r\n*0\r\n",
             strlen(command->name), command->name, command->fewest == command->most ? "" : "-",
             command->fewest, flags[command->effect], keys[command->keys]);
    return say(call, reply);
}

static int describe_commands(struct call *call)
{
    size_t listed = KT_LENGTH(commands) - UNLISTED_COMMANDS;
    if (call->count == 2 && argument_is(call, 1, "count"))
        return say_integer(call, listed);
    if (call->count > 1 && argument_is(call, 1, "docs"))
        return say(call, "*0\r\n");
    if (call->count > 1 && !argument_is(call, 1, "info"))
        return say(call, "-ERR only COMMAND COUNT, DOCS and INFO are supported\r\n");
    bool named = call->count > 2;
    size_t count = named ? call->count - 2 : listed;
    int result = resp_put_header(call->output, RESP_ARRAY, (int64_t)count);
    for (size_t i = 0; i < count && result == 0; i++)
        result = describe(call, named ? find_command(argument(call, i + 2)) : &commands[i]);
    return result;
}

/* The name is the client's, and must not be able to end the line or steer a terminal. */
static int refuse_name(struct call *call, const char *before, struct resp_bytes name,
                       const char *after)
{
    char shown[64] = {0}, line[160];
    for (size_t i = 0; i < name.length && i < sizeof shown - 1; i++)
        shown[i] = (char)(isprint((unsigned char)name.data[i]) ? name.data[i] : '?');
    snprintf(line, sizeof line, "-ERR %s '%s'%s\r\n", before, shown, after);
    return say(call, line);
}

static resp_shards shards_of(struct call *call, enum keys keys)
{
    if (keys == NO_KEY || keys == WHOLE_STORE)
        return keys == NO_KEY ? 0 : RESP_ALL_SHARDS;
    call->key = key_at(call, 1);
    call->table = resp_store_table(call->store, &call->key);
    resp_shards shards = 1U << call->key.shard;
    size_t step = keys == EACH_PAIR ? 2 : 1;
    for (size_t i = 1 + step; keys != FIRST_ARGUMENT && i < call->count; i += step)
        shards |= 1U << key_at(call, i).shard;
    return shards;
}

int resp_execute(struct resp_session *session, struct resp_store *store)
{
    struct call call = {.session = session,
                        .store = store,
                        .output = &session->output,
                        .data = session->input.memory + session->input.start,
                        .arguments = session->request.arguments,
                        .count = session->request.count};
    const struct command *command = find_command(argument(&call, 0));
    if (!command)
        return refuse_name(&call, "unknown command", argument(&call, 0), "");
    if (call.count < command->fewest || call.count > command->most ||
        (command->keys == EACH_PAIR && call.count % 2 == 0))
        return refuse_name(&call, "wrong number of arguments for", resp_text(command->name),
                           " command");
    if (command->effect == ADDS && resp_store_is_full(store))
        return say(&call, STORE_FULL);
    resp_shards shards = shards_of(&call, command->keys);
    resp_store_lock(store, shards);
    int result = command->run(&call);
    resp_store_unlock(store, shards);
    return result;
}
