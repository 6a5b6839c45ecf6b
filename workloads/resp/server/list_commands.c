/* Commands on lists, and on streams, which are kept as lists. */
#include "call.h"

#include <time.h>

static void drop_items(struct call *call, struct resp_list *list, enum resp_end end, size_t count)
{
    for (; count; count--)
        resp_list_drop(list, end, account_of(call));
    remove_key_if(call, list->length == 0);
}

static int push(struct call *call, enum resp_end end)
{
    bool wrong;
    struct resp_list *list = find_or_create_value(call, RESP_LIST, &wrong);
    if (!list)
        return say(call, wrong ? WRONG_TYPE : NO_MEMORY);
    for (size_t i = 2; i < call->count; i++) {
        if (resp_list_push(list, end, argument(call, i), account_of(call)) != 0) {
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
    if (!read_count(call, &wanted))
        return say(call, NOT_A_COUNT);
    bool wrong;
    struct resp_list *list = find_value(call, RESP_LIST, &wrong);
    if (!list)
        return say(call, wrong ? WRONG_TYPE : counted ? "*-1\r\n" : NIL);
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

int resp_lpush(struct call *call)
{
    return push(call, RESP_LEFT);
}

int resp_rpush(struct call *call)
{
    return push(call, RESP_RIGHT);
}

int resp_lpop(struct call *call)
{
    return pop(call, RESP_LEFT);
}

int resp_rpop(struct call *call)
{
    return pop(call, RESP_RIGHT);
}

int resp_llen(struct call *call)
{
    bool wrong;
    struct resp_list *list = find_value(call, RESP_LIST, &wrong);
    if (wrong)
        return say(call, WRONG_TYPE);
    return say_integer(call, list ? list->length : 0);
}

int resp_lrange(struct call *call)
{
    int64_t first, last;
    if (!resp_parse_integer(argument(call, 2), &first) ||
        !resp_parse_integer(argument(call, 3), &last))
        return say(call, NOT_INTEGER);
    bool wrong;
    struct resp_list *list = find_value(call, RESP_LIST, &wrong);
    if (!list)
        return say(call, wrong ? WRONG_TYPE : "*0\r\n");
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

static uint64_t unix_ms(const struct resp_session *session)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return session->unix_ms ? session->unix_ms
                            : (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

int resp_xadd(struct call *call)
{
    if (!argument_is(call, 2, "*"))
        return say(call, "-ERR only XADD with the id * and no options is supported\r\n");
    if (call->count % 2 == 0)
        return say(call, "-ERR wrong number of arguments for 'xadd' command\r\n");
    bool wrong;
    struct resp_event_stream *stream = find_or_create_value(call, RESP_STREAM, &wrong);
    if (!stream)
        return say(call, wrong ? WRONG_TYPE : NO_MEMORY);
    /* Ids ascend even when the clock does not. */
    uint64_t now_ms = unix_ms(call->session);
    stream->last_sequence = now_ms > stream->last_ms ? 0 : stream->last_sequence + 1;
    stream->last_ms = now_ms > stream->last_ms ? now_ms : stream->last_ms;
    char text[2 * RESP_MAX_DIGITS + 1], *end = resp_write_integer(text, (int64_t)stream->last_ms);
    *end++ = '-';
    struct resp_bytes id = {
        text, (size_t)(resp_write_integer(end, (int64_t)stream->last_sequence) - text)};
    for (size_t i = 2; i < call->count; i++) {
        if (resp_list_push(&stream->items, RESP_RIGHT, i == 2 ? id : argument(call, i),
                           account_of(call)) != 0) {
            for (; i > 2; i--)
                resp_list_drop(&stream->items, RESP_RIGHT, account_of(call));
            remove_key_if(call, stream->items.length == 0);
            return say(call, NO_MEMORY);
        }
    }
    return resp_put_bulk(call->output, id);
}
