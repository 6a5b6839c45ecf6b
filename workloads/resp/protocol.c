#include "protocol.h"

#include <ctype.h>
#include <stdlib.h>

bool resp_parse_integer(struct resp_bytes text, int64_t *number)
{
    bool negative = text.length > 0 && text.data[0] == '-';
    size_t at = negative, digits = text.length - at;
    if (digits == 0 || digits >= RESP_MAX_DIGITS || (text.data[at] == '0' && text.length > 1))
        return false;
    uint64_t magnitude = 0;
    for (; at < text.length; at++) {
        unsigned digit = (unsigned)(unsigned char)text.data[at] - '0';
        if (digit > 9)
            return false;
        magnitude = magnitude * 10 + digit;
    }
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *number = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

/* Reads the number and line end after the type byte at *position, and moves past them. */
static inline enum resp_progress parse_header(const char *data, size_t length, size_t *position,
                                              int64_t *number)
{
    size_t first = *position + 1, end = first;
    for (; end < length && data[end] != '\r'; end++)
        if (end - first == RESP_MAX_DIGITS || data[end] == '\n')
            return RESP_INVALID;
    if (end + 1 >= length)
        return RESP_INCOMPLETE;
    if (data[end + 1] != '\n' ||
        !resp_parse_integer((struct resp_bytes){data + first, end - first}, number))
        return RESP_INVALID;
    *position = end + 2;
    return RESP_COMPLETE;
}

static bool is_line_end(const char *data)
{
    return data[0] == '\r' && data[1] == '\n';
}

static enum resp_progress refuse(struct resp_request *request, const char *problem)
{
    request->problem = problem;
    return RESP_INVALID;
}

static inline enum resp_progress add_argument(struct resp_request *request, size_t offset,
                                              size_t length)
{
    if (request->count == request->capacity) {
        size_t capacity = request->capacity ? 2 * request->capacity : 8;
        struct resp_span *arguments = realloc(request->arguments, capacity * sizeof *arguments);
        if (!arguments)
            return refuse(request, "no memory for the arguments");
        request->arguments = arguments;
        request->capacity = capacity;
    }
    request->arguments[request->count++] = (struct resp_span){(uint32_t)offset, (uint32_t)length};
    return RESP_COMPLETE;
}

static enum resp_progress parse_argument(struct resp_request *request, const char *data,
                                         size_t length)
{
    size_t position = request->size_bytes;
    int64_t size_bytes = 0;
    if (position == length)
        return RESP_INCOMPLETE;
    if (data[position] != RESP_BULK)
        return refuse(request, "expected '$'");
    enum resp_progress progress = parse_header(data, length, &position, &size_bytes);
    if (progress == RESP_INCOMPLETE)
        return progress;
    if (progress == RESP_INVALID || size_bytes < 0)
        return refuse(request, "invalid bulk length");
    if ((uint64_t)size_bytes + position + 2 > RESP_MAX_REQUEST_BYTES)
        return refuse(request, "the request is larger than 16 MiB");
    size_t end = position + (size_t)size_bytes;
    if (end + 2 > length)
        return RESP_INCOMPLETE;
    if (!is_line_end(data + end))
        return refuse(request, "an argument is longer than its stated length");
    request->size_bytes = end + 2;
    return add_argument(request, position, (size_t)size_bytes);
}

static enum resp_progress parse_array(struct resp_request *request, const char *data, size_t length)
{
    enum resp_progress progress = RESP_COMPLETE;
    if (request->size_bytes == 0) {
        int64_t count = 0;
        progress = parse_header(data, length, &request->size_bytes, &count);
        if (progress == RESP_INVALID)
            return refuse(request, "invalid multibulk length");
        if (count > RESP_MAX_ARGUMENTS)
            return refuse(request, "the request has more than 65536 arguments");
        request->announced = count < 0 ? 0 : (size_t)count;
    }
    while (progress == RESP_COMPLETE && request->count < request->announced)
        progress = parse_argument(request, data, length);
    return progress;
}

/* Decodes what follows a backslash between double quotes. */
static char unescape(const char *line, size_t length, size_t *position)
{
    static const char names[] = "nrtba", meanings[] = "\n\r\t\b\a";
    const char *next = line + (*position)++;
    if (*next == 'x' && *position + 2 <= length && isxdigit((unsigned char)next[1]) &&
        isxdigit((unsigned char)next[2])) {
        *position += 2;
        return (char)strtoul((char[]){next[1], next[2], 0}, NULL, 16);
    }
    const char *name = memchr(names, *next, sizeof names - 1);
    return *(name ? &meanings[name - names] : next);
}

static bool ends_word(const char *line, size_t length, size_t position)
{
    return position == length || isspace((unsigned char)line[position]);
}

/* Unquotes the word at *position in place, by redis-cli's rules, and sets where it now ends. */
static bool unquote_word(char *line, size_t length, size_t *position, size_t *end)
{
    char quote = 0;
    for (*end = *position; quote ? *position < length : !ends_word(line, length, *position);) {
        char byte = line[(*position)++];
        if (quote && byte == quote)
            return ends_word(line, length, *position);
        if (!quote && (byte == '"' || byte == '\'')) {
            quote = byte;
            continue;
        }
        if (byte == '\\' && *position < length &&
            (quote == '"' || (quote == '\'' && line[*position] == '\'')))
            byte = unescape(line, length, position);
        line[(*end)++] = byte;
    }
    return !quote;
}

static enum resp_progress parse_inline(struct resp_request *request, char *data, size_t length)
{
    size_t limit = length < RESP_MAX_LINE_BYTES ? length : RESP_MAX_LINE_BYTES;
    const char *newline = memchr(data + request->size_bytes, '\n', limit - request->size_bytes);
    if (!newline) {
        request->size_bytes = limit;
        return limit < RESP_MAX_LINE_BYTES
                   ? RESP_INCOMPLETE
                   : refuse(request, "the inline request is larger than 64 KiB");
    }
    size_t line_length = (size_t)(newline - data);
    request->size_bytes = line_length + 1;
    for (size_t position = 0; position < line_length; position++) {
        size_t start = position, end;
        if (ends_word(data, line_length, position))
            continue;
        if (!unquote_word(data, line_length, &position, &end))
            return refuse(request, "unbalanced quotes in request");
        if (add_argument(request, start, end - start) != RESP_COMPLETE)
            return RESP_INVALID;
    }
    return RESP_COMPLETE;
}

enum resp_progress resp_request_parse(struct resp_request *request, char *data, size_t length)
{
    if (length == 0)
        return RESP_INCOMPLETE;
    return data[0] == RESP_ARRAY ? parse_array(request, data, length)
                                 : parse_inline(request, data, length);
}

void resp_request_free(struct resp_request *request)
{
    free(request->arguments);
    *request = (struct resp_request){0};
}

static enum resp_progress parse_line(struct resp_reply *reply, const char *data, size_t length)
{
    size_t limit = length < RESP_MAX_LINE_BYTES ? length : RESP_MAX_LINE_BYTES;
    const char *newline = memchr(data, '\n', limit);
    if (!newline)
        return limit < RESP_MAX_LINE_BYTES ? RESP_INCOMPLETE : RESP_INVALID;
    if (newline[-1] != '\r')
        return RESP_INVALID;
    reply->size_bytes = (size_t)(newline - data) + 1;
    reply->text = (struct resp_bytes){data + 1, reply->size_bytes - 3};
    return RESP_COMPLETE;
}

enum resp_progress resp_reply_parse(struct resp_reply *reply, const char *data, size_t length)
{
    if (length == 0)
        return RESP_INCOMPLETE;
    *reply = (struct resp_reply){.type = (enum resp_type)data[0]};
    if (reply->type == RESP_STATUS || reply->type == RESP_ERROR)
        return parse_line(reply, data, length);
    if (reply->type != RESP_BULK && reply->type != RESP_INTEGER && reply->type != RESP_ARRAY)
        return RESP_INVALID;
    enum resp_progress progress = parse_header(data, length, &reply->size_bytes, &reply->number);
    if (progress != RESP_COMPLETE || reply->type == RESP_INTEGER)
        return progress;
    if (reply->number < 0) {
        reply->type = RESP_NIL;
        return reply->number == -1 ? RESP_COMPLETE : RESP_INVALID;
    }
    if (reply->type == RESP_ARRAY)
        return RESP_COMPLETE;
    if (reply->number > RESP_MAX_REQUEST_BYTES)
        return RESP_INVALID;
    reply->text = (struct resp_bytes){data + reply->size_bytes, (size_t)reply->number};
    reply->size_bytes += reply->text.length + 2;
    if (reply->size_bytes > length)
        return RESP_INCOMPLETE;
    return is_line_end(data + reply->size_bytes - 2) ? RESP_COMPLETE : RESP_INVALID;
}

char *resp_write_integer(char *out, int64_t number)
{
    uint64_t magnitude = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    if (number < 0)
        *out++ = '-';
    char *end = out + 1;
    for (uint64_t power = 10; power <= magnitude; power *= 10)
        end++;
    for (char *digit = end; digit > out; magnitude /= 10)
        *--digit = (char)('0' + magnitude % 10);
    return end;
}

static char *write_header(char *out, enum resp_type type, int64_t number)
{
    *out = (char)type;
    return resp_write_line_end(resp_write_integer(out + 1, number));
}

int resp_put_header(struct kt_buffer *buffer, enum resp_type type, int64_t number)
{
    char *room = kt_buffer_reserve(buffer, RESP_MAX_HEADER_BYTES);
    if (!room)
        return -1;
    buffer->end += (size_t)(write_header(room, type, number) - room);
    return 0;
}

int resp_put_bulk(struct kt_buffer *buffer, struct resp_bytes text)
{
    char *room = kt_buffer_reserve(buffer, RESP_MAX_HEADER_BYTES + text.length + 2);
    if (!room)
        return -1;
    char *body = write_header(room, RESP_BULK, (int64_t)text.length);
    buffer->end += (size_t)(resp_write_line_end(mempcpy(body, text.data, text.length)) - room);
    return 0;
}
