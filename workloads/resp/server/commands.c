/* The commands. Replies, errors among them, are those of Redis 7. */
#include "session.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define WRONG_TYPE "-WRONGTYPE Operation against a key holding the wrong kind of value\r\n"
#define NOT_INTEGER "-ERR value is not an integer or out of range\r\n"
#define BAD_SYNTAX "-ERR syntax error\r\n"
#define NO_MEMORY "-OOM the server is out of memory\r\n"
#define STORE_FULL "-OOM the data has reached the server's --max-memory\r\n"
#define TOO_LARGE "-ERR the reply would be larger than 32 MiB; ask for fewer elements\r\n"
#define NIL "$-1\r\n"
#define OK "+OK\r\n"

struct call {
    struct resp_session *session;
    struct resp_store *store;
    struct kt_buffer *output;
    const char *data;
    const struct resp_span *arguments;
    size_t count;
    struct resp_key key; /* argument 1, where that is a key */
};

static struct resp_bytes argument(const struct call *call, size_t index)
{
    struct resp_span span = call->arguments[index];
    return (struct resp_bytes){call->data + span.offset, span.length};
}

static bool argument_is(const struct call *call, size_t index, const char *word)
{
    struct resp_bytes text = argument(call, index);
    return text.length == strlen(word) && strncasecmp(text.data, word, text.length) == 0;
}

static struct resp_key key_at(const struct call *call, size_t index)
{
    return resp_store_key(call->store, argument(call, index));
}

static int say(struct call *call, const char *line)
{
    return kt_buffer_append(call->output, line, strlen(line));
}

static int say_integer(struct call *call, size_t number)
{
    return resp_put_header(call->output, RESP_INTEGER, (int64_t)number);
}

static int echo(struct call *call)
{
    return resp_put_bulk(call->output, argument(call, 1));
}

static int ping(struct call *call)
{
    return call->count == 1 ? say(call, "+PONG\r\n") : echo(call);
}

static int get(struct call *call)
{
    const struct resp_entry *entry = resp_store_find(call->store, &call->key);
    if (!entry || entry->is_list)
        return say(call, entry ? WRONG_TYPE : NIL);
    return resp_put_bulk(call->output, resp_entry_string(entry));
}

static int set(struct call *call)
{
    if (call->count > 3)
        return say(call, BAD_SYNTAX);
    if (!resp_store_put_string(call->store, &call->key, argument(call, 2)))
        return say(call, NO_MEMORY);
    return say(call, OK);
}

static int mset(struct call *call)
{
    for (size_t i = 1; i < call->count; i += 2) {
        struct resp_key key = key_at(call, i);
        if (!resp_store_put_string(call->store, &key, argument(call, i + 1)))
            return say(call, NO_MEMORY);
    }
    return say(call, OK);
}

static int del(struct call *call)
{
    size_t removed = 0;
    for (size_t i = 1; i < call->count; i++) {
        struct resp_key key = key_at(call, i);
        removed += resp_store_remove(call->store, &key);
    }
    return say_integer(call, removed);
}

static int incr(struct call *call)
{
    const struct resp_entry *entry = resp_store_find(call->store, &call->key);
    int64_t number = 0;
    if (entry && entry->is_list)
        return say(call, WRONG_TYPE);
    if (entry && !resp_parse_integer(resp_entry_string(entry), &number))
        return say(call, NOT_INTEGER);
    if (number == INT64_MAX)
        return say(call, "-ERR increment or decrement would overflow\r\n");
    char digits[RESP_MAX_DIGITS];
    size_t length = (size_t)(resp_write_integer(digits, ++number) - digits);
    if (!resp_store_put_string(call->store, &call->key, (struct resp_bytes){digits, length}))
        return say(call, NO_MEMORY);
    return resp_put_header(call->output, RESP_INTEGER, number);
}

/* An empty list does not exist. */
static void drop_items(struct call *call, struct resp_list *list, enum resp_end end, size_t count)
{
    for (; count; count--)
        resp_list_drop(list, end, resp_store_account(call->store));
    if (list->length == 0)
        resp_store_remove(call->store, &call->key);
}

static int push(struct call *call, enum resp_end end)
{
    struct resp_entry *entry = resp_store_find(call->store, &call->key);
    if (!entry)
        entry = resp_store_put_list(call->store, &call->key);
    if (!entry || !entry->is_list)
        return say(call, entry ? WRONG_TYPE : NO_MEMORY);
    struct resp_list *list = resp_entry_list(entry);
    for (size_t i = 2; i < call->count; i++) {
        if (resp_list_push(list, end, argument(call, i), resp_store_account(call->store)) != 0) {
            drop_items(call, list, end, i - 2);
            return say(call, NO_MEMORY);
        }
    }
    return say_integer(call, list->length);
}

static bool fits_in_reply(struct resp_cursor cursor, size_t count)
{
    size_t size_bytes = 0;
    for (; count && size_bytes <= RESP_MAX_REPLY_BYTES; count--)
        size_bytes += resp_cursor_next(&cursor).length + RESP_MAX_HEADER_BYTES;
    return size_bytes <= RESP_MAX_REPLY_BYTES;
}

static int pop_one(struct call *call, struct resp_list *list, enum resp_end end)
{
    if (resp_put_bulk(call->output, resp_list_peek(list, end)) != 0)
        return -1;
    drop_items(call, list, end, 1);
    return 0;
}

static int pop(struct call *call, enum resp_end end)
{
    bool counted = call->count == 3;
    int64_t wanted = 0;
    if (counted && (!resp_parse_integer(argument(call, 2), &wanted) || wanted < 0))
        return say(call, "-ERR value is out of range, must be positive\r\n");
    struct resp_entry *entry = resp_store_find(call->store, &call->key);
    if (!entry || !entry->is_list)
        return say(call, entry ? WRONG_TYPE : counted ? "*-1\r\n" : NIL);
    struct resp_list *list = resp_entry_list(entry);
    if (!counted)
        return pop_one(call, list, end);
    size_t count = (uint64_t)wanted < list->length ? (size_t)wanted : list->length;
    size_t first = end == RESP_LEFT ? 0 : list->length - count;
    if (count && !fits_in_reply(resp_list_seek(list, first), count))
        return say(call, TOO_LARGE);
    int result = resp_put_header(call->output, RESP_ARRAY, (int64_t)count);
    for (; count && result == 0; count--)
        result = pop_one(call, list, end);
    return result;
}

static int lpush(struct call *call)
{
    return push(call, RESP_LEFT);
}

static int rpush(struct call *call)
{
    return push(call, RESP_RIGHT);
}

static int lpop(struct call *call)
{
    return pop(call, RESP_LEFT);
}

static int rpop(struct call *call)
{
    return pop(call, RESP_RIGHT);
}

static int llen(struct call *call)
{
    struct resp_entry *entry = resp_store_find(call->store, &call->key);
    if (entry && !entry->is_list)
        return say(call, WRONG_TYPE);
    return say_integer(call, entry ? resp_entry_list(entry)->length : 0);
}

static int lrange(struct call *call)
{
    int64_t first, last;
    if (!resp_parse_integer(argument(call, 2), &first) ||
        !resp_parse_integer(argument(call, 3), &last))
        return say(call, NOT_INTEGER);
    struct resp_entry *entry = resp_store_find(call->store, &call->key);
    if (!entry || !entry->is_list)
        return say(call, entry ? WRONG_TYPE : "*0\r\n");
    const struct resp_list *list = resp_entry_list(entry);
    int64_t length = (int64_t)list->length;
    first = first >= 0 ? first : first + length > 0 ? first + length : 0;
    last = last < 0 ? last + length : last < length ? last : length - 1;
    if (first > last)
        return say(call, "*0\r\n");
    size_t count = (size_t)(last - first + 1);
    struct resp_cursor cursor = resp_list_seek(list, (size_t)first);
    if (!fits_in_reply(cursor, count))
        return say(call, TOO_LARGE);
    int result = resp_put_header(call->output, RESP_ARRAY, (int64_t)count);
    for (; count && result == 0; count--)
        result = resp_put_bulk(call->output, resp_cursor_next(&cursor));
    return result;
}

static int dbsize(struct call *call)
{
    return say_integer(call, resp_store_count(call->store));
}

static int flushall(struct call *call)
{
    if (call->count > 2 ||
        (call->count == 2 && !argument_is(call, 1, "sync") && !argument_is(call, 1, "async")))
        return say(call, BAD_SYNTAX);
    resp_store_clear(call->store);
    return say(call, OK);
}

/* redis-benchmark asks how the server persists its data. */
static int config(struct call *call)
{
    if (call->count != 3 || !argument_is(call, 1, "get"))
        return say(call, "-ERR only CONFIG GET of one name is supported\r\n");
    if (argument_is(call, 2, "save"))
        return say(call, "*2\r\n$4\r\nsave\r\n$0\r\n\r\n");
    if (argument_is(call, 2, "appendonly"))
        return say(call, "*2\r\n$10\r\nappendonly\r\n$2\r\nno\r\n");
    return say(call, "*0\r\n");
}

static int hang_up(struct call *call)
{
    call->session->ended = true;
    return 0;
}

static int quit(struct call *call)
{
    hang_up(call);
    return say(call, OK);
}

enum { NAME_BYTES = 8, ANY = RESP_MAX_ARGUMENTS };
enum keys { NO_KEY, FIRST_ARGUMENT, EACH_ARGUMENT, EACH_PAIR, WHOLE_STORE };

/* The busiest come first. Argument counts include the name. */
static const struct command {
    char name[NAME_BYTES + 1];
    size_t fewest, most;
    enum keys keys;
    bool grows;
    int (*run)(struct call *call);
} commands[] = {
    {"get", 2, 2, FIRST_ARGUMENT, false, get},
    {"set", 3, ANY, FIRST_ARGUMENT, true, set},
    {"lpush", 3, ANY, FIRST_ARGUMENT, true, lpush},
    {"lpop", 2, 3, FIRST_ARGUMENT, false, lpop},
    {"rpush", 3, ANY, FIRST_ARGUMENT, true, rpush},
    {"rpop", 2, 3, FIRST_ARGUMENT, false, rpop},
    {"incr", 2, 2, FIRST_ARGUMENT, true, incr},
    {"ping", 1, 2, NO_KEY, false, ping},
    {"echo", 2, 2, NO_KEY, false, echo},
    {"mset", 3, ANY, EACH_PAIR, true, mset},
    {"del", 2, ANY, EACH_ARGUMENT, false, del},
    {"lrange", 4, 4, FIRST_ARGUMENT, false, lrange},
    {"llen", 2, 2, FIRST_ARGUMENT, false, llen},
    {"dbsize", 1, 1, WHOLE_STORE, false, dbsize},
    {"flushall", 1, ANY, WHOLE_STORE, false, flushall},
    {"config", 2, ANY, NO_KEY, false, config},
    {"quit", 1, ANY, NO_KEY, false, quit},
    /* A web page can make a browser post to loopback, and the body would run as commands. */
    {"post", 1, ANY, NO_KEY, false, hang_up},
    {"host:", 1, ANY, NO_KEY, false, hang_up},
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
    if (command->grows && resp_store_is_full(store))
        return say(&call, STORE_FULL);
    resp_shards shards = shards_of(&call, command->keys);
    resp_store_lock(store, shards);
    int result = command->run(&call);
    resp_store_unlock(store, shards);
    return result;
}
