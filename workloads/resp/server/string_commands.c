/* Commands on strings, and on keys of any kind. */
#include "call.h"

int resp_get(struct call *call)
{
    const struct resp_entry *entry = resp_table_find(call->table, &call->key);
    if (!entry || entry->kind != RESP_STRING)
        return say(call, entry ? WRONG_TYPE : NIL);
    return resp_put_bulk(call->output, resp_entry_string(entry));
}

int resp_set(struct call *call)
{
    if (call->count > 3)
        return say(call, BAD_SYNTAX);
    if (!resp_table_put_string(call->table, &call->key, argument(call, 2), account_of(call)))
        return say(call, NO_MEMORY);
    return say(call, OK);
}

int resp_mset(struct call *call)
{
    for (size_t i = 1; i < call->count; i += 2) {
        struct resp_key key = key_at(call, i);
        if (!resp_table_put_string(resp_store_table(call->store, &key), &key, argument(call, i + 1),
                                   account_of(call)))
            return say(call, NO_MEMORY);
    }
    return say(call, OK);
}

int resp_del(struct call *call)
{
    size_t removed = 0;
    for (size_t i = 1; i < call->count; i++) {
        struct resp_key key = key_at(call, i);
        removed += resp_table_remove(resp_store_table(call->store, &key), &key, account_of(call));
    }
    return say_integer(call, removed);
}

int resp_incr(struct call *call)
{
    const struct resp_entry *entry = resp_table_find(call->table, &call->key);
    int64_t number = 0;
    if (entry && entry->kind != RESP_STRING)
        return say(call, WRONG_TYPE);
    if (entry && !resp_parse_integer(resp_entry_string(entry), &number))
        return say(call, NOT_INTEGER);
    if (number == INT64_MAX)
        return say(call, "-ERR increment or decrement would overflow\r\n");
    char digits[RESP_MAX_DIGITS];
    size_t length = (size_t)(resp_write_integer(digits, ++number) - digits);
    if (!resp_table_put_string(call->table, &call->key, (struct resp_bytes){digits, length},
                               account_of(call)))
        return say(call, NO_MEMORY);
    return resp_put_header(call->output, RESP_INTEGER, number);
}

int resp_dbsize(struct call *call)
{
    return say_integer(call, resp_store_count(call->store));
}

int resp_flushall(struct call *call)
{
    if (call->count > 2 ||
        (call->count == 2 && !argument_is(call, 1, "sync") && !argument_is(call, 1, "async")))
        return say(call, BAD_SYNTAX);
    resp_store_clear(call->store);
    return say(call, OK);
}
