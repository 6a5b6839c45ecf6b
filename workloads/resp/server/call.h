/* One command as it runs, with its keys locked. Replies, errors among them, are those of Redis 7.
 */
#ifndef RESP_CALL_H
#define RESP_CALL_H

#include "session.h"

#include <strings.h>

#define WRONG_TYPE "-WRONGTYPE Operation against a key holding the wrong kind of value\r\n"
#define NOT_INTEGER "-ERR value is not an integer or out of range\r\n"
#define BAD_SYNTAX "-ERR syntax error\r\n"
#define NO_MEMORY "-OOM the server is out of memory\r\n"
#define STORE_FULL "-OOM the data has reached the server's --max-memory\r\n"
#define TOO_LARGE "-ERR the reply would be larger than 32 MiB; ask for fewer elements\r\n"
#define NOT_A_COUNT "-ERR value is out of range, must be positive\r\n"
#define NIL "$-1\r\n"
#define OK "+OK\r\n"

struct call {
    struct resp_session *session;
    struct resp_store *store;
    struct kt_buffer *output;
    const char *data;
    const struct resp_span *arguments;
    size_t count;
    /* Argument 1, where that is a key, and the table of its shard. */
    struct resp_key key;
    struct resp_table *table;
};

static inline struct resp_bytes argument(const struct call *call, size_t index)
{
    struct resp_span span = call->arguments[index];
    return (struct resp_bytes){call->data + span.offset, span.length};
}

static inline bool argument_is(const struct call *call, size_t index, const char *word)
{
    struct resp_bytes text = argument(call, index);
    return text.length == strlen(word) && strncasecmp(text.data, word, text.length) == 0;
}

static inline struct resp_key key_at(const struct call *call, size_t index)
{
    return resp_store_key(call->store, argument(call, index));
}

static inline int say(struct call *call, const char *line)
{
    return kt_buffer_append(call->output, line, strlen(line));
}

static inline int say_integer(struct call *call, size_t number)
{
    return resp_put_header(call->output, RESP_INTEGER, (int64_t)number);
}

static inline struct resp_account *account_of(const struct call *call)
{
    return resp_store_account(call->store);
}

/* The value of the call's key if it has this kind, else NULL; `wrong` says if it has another. */
static inline void *find_value(struct call *call, enum resp_kind kind, bool *wrong)
{
    struct resp_entry *entry = resp_table_find(call->table, &call->key);
    *wrong = entry && entry->kind != kind;
    return entry && !*wrong ? resp_entry_value(entry) : NULL;
}

/* The same, but creates an empty one. NULL that is not wrong means that memory ran out. */
static inline void *find_or_create_value(struct call *call, enum resp_kind kind, bool *wrong)
{
    void *value = find_value(call, kind, wrong);
    if (value || *wrong)
        return value;
    struct resp_entry *entry =
        resp_table_put_empty(call->table, &call->key, kind, account_of(call));
    return entry ? resp_entry_value(entry) : NULL;
}

/* An empty list or collection does not exist. */
static inline void remove_key_if(struct call *call, bool empty)
{
    if (empty)
        resp_table_remove(call->table, &call->key, account_of(call));
}

/* Reads a pop's count, if it has one. False for a bad one. */
static inline bool read_count(const struct call *call, int64_t *wanted)
{
    return call->count < 3 || (resp_parse_integer(argument(call, 2), wanted) && *wanted >= 0);
}

/* Each appends its reply, and returns -1 if there was no memory for that. */
typedef int resp_command(struct call *call);
/* string_commands.c */
resp_command resp_get, resp_set, resp_mset, resp_incr, resp_del, resp_dbsize, resp_flushall;
/* list_commands.c */
resp_command resp_lpush, resp_rpush, resp_lpop, resp_rpop, resp_llen, resp_lrange, resp_xadd;
/* collection_commands.c */
resp_command resp_sadd, resp_spop, resp_hset, resp_zadd, resp_zpopmin;
/* client_commands.c */
resp_command resp_ping, resp_echo, resp_hello, resp_info, resp_select, resp_client, resp_config,
    resp_hang_up, resp_quit;

#endif
