#include <ktoll/json.h>

#include <ctype.h>
#include <ktoll/file.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    const char *start, *at, *end;
    size_t value_count;
    struct kt_json_pool *pool; /* or NULL */
    struct kt_text string;     /* being read */
    struct kt_error *error;
};

/* Zeroed. A block is handed out from its end. */
static void *allocate(struct parser *parser, size_t size_bytes)
{
    enum { BLOCK_BYTES = 64 << 10, ALIGNMENT = _Alignof(struct kt_json) };
    struct kt_json_pool *pool = parser->pool;
    if (!pool)
        return kt_allocate(1, size_bytes);
    size_bytes = (size_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size_bytes > pool->free_bytes) {
        pool->free_bytes = size_bytes > BLOCK_BYTES ? size_bytes : BLOCK_BYTES;
        *KT_APPEND(pool->blocks, pool->block_count) = kt_allocate(1, pool->free_bytes);
    }
    pool->free_bytes -= size_bytes;
    return pool->blocks[pool->block_count - 1] + pool->free_bytes;
}

void kt_json_pool_free(struct kt_json_pool *pool)
{
    for (size_t i = 0; i < pool->block_count; i++)
        free(pool->blocks[i]);
    free(pool->blocks);
    *pool = (struct kt_json_pool){0};
}

static int refuse(const struct parser *parser, const char *problem)
{
    size_t line = 1;
    for (const char *at = parser->start; at < parser->at; at++)
        line += *at == '\n';
    return kt_fail(parser->error, "line %zu: %s%s", line, problem,
                   parser->at == parser->end ? ", but the JSON ends here" : "");
}

static int peek(const struct parser *parser)
{
    return parser->at < parser->end ? (unsigned char)*parser->at : EOF;
}

static inline bool take(struct parser *parser, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, word, length) != 0)
        return false;
    parser->at += length;
    return true;
}

static void skip_space(struct parser *parser)
{
    const char *at = parser->at;
    while (at < parser->end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    parser->at = at;
}

static bool take_digits(struct parser *parser)
{
    const char *first = parser->at;
    while (isdigit(peek(parser)))
        parser->at++;
    return parser->at > first;
}

static int parse_number(struct parser *parser, double *number)
{
    const char *first = parser->at;
    take(parser, "-");
    bool valid = take(parser, "0") || take_digits(parser);
    if (valid && take(parser, "."))
        valid = take_digits(parser);
    if (valid && (take(parser, "e") || take(parser, "E"))) {
        if (!take(parser, "+"))
            take(parser, "-");
        valid = take_digits(parser);
    }
    if (!valid)
        return refuse(parser, "expected a value");
    size_t length = (size_t)(parser->at - first);
    char room[32] = {0};
    char *digits =
        length < sizeof room ? memcpy(room, first, length) : kt_copy_bytes(first, length);
    *number = strtod(digits, NULL);
    if (digits != room)
        free(digits);
    return isfinite(*number) ? 0 : refuse(parser, "expected a number below 1e308");
}

static bool take_code_unit(struct parser *parser, uint32_t *unit)
{
    *unit = 0;
    for (int i = 0; i < 4; i++, parser->at++) {
        int digit = peek(parser);
        if (!isxdigit(digit))
            return false;
        *unit = *unit << 4 | (uint32_t)(isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10);
    }
    return true;
}

static int parse_escape(struct parser *parser, struct kt_text *text)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = peek(parser) > 0 ? strchr(letters, peek(parser)) : NULL;
    if (letter) {
        parser->at++;
        kt_text_add_bytes(text, &meanings[letter - letters], 1);
        return 0;
    }
    uint32_t character, low;
    if (!take(parser, "u") || !take_code_unit(parser, &character))
        return refuse(parser, "expected an escape such as \\n or \\u00e9");
    if (character >= 0xd800 && character <= 0xdfff) {
        if (character >= 0xdc00 || !take(parser, "\\u") || !take_code_unit(parser, &low) ||
            low < 0xdc00 || low > 0xdfff)
            return refuse(parser, "expected both halves of a surrogate pair");
        character = 0x10000 + ((character - 0xd800) << 10) + (low - 0xdc00);
    }
    if (!character)
        return refuse(parser, "expected a string without \\u0000");
    kt_text_add_utf8(text, character);
    return 0;
}

/* Passes over ASCII that stands for itself, and returns how much. */
static size_t take_plain(struct parser *parser)
{
    const char *first = parser->at, *at = first;
    while (at < parser->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    parser->at = at;
    return (size_t)(at - first);
}

static int parse_string(struct parser *parser, char **string)
{
    struct kt_text *text = &parser->string;
    text->length = 0;
    int result = take(parser, "\"") ? 0 : refuse(parser, "expected a name in double quotes");
    while (result == 0 && !take(parser, "\"")) {
        size_t plain = take_plain(parser);
        if (plain) {
            kt_text_add_bytes(text, parser->at - plain, plain);
            continue;
        }
        uint32_t character = 0;
        size_t size = kt_utf8_decode(parser->at, (size_t)(parser->end - parser->at), &character);
        if (take(parser, "\\")) {
            result = parse_escape(parser, text);
        } else if (peek(parser) < ' ') {
            result = refuse(parser, "expected a closing quote");
        } else if (!size) {
            result = refuse(parser, "expected UTF-8 text");
        } else {
            kt_text_add_bytes(text, parser->at, size);
            parser->at += size;
        }
    }
    *string = allocate(parser, text->length + 1);
    if (text->length)
        memcpy(*string, text->data, text->length);
    return result;
}

static int parse_value(struct parser *parser, struct kt_json *value, unsigned depth);

static int parse_children(struct parser *parser, struct kt_json *parent, unsigned depth)
{
    bool object = parent->type == KT_JSON_OBJECT;
    const char *closer = object ? "}" : "]";
    if (depth > KT_JSON_MAX_DEPTH)
        return refuse(parser, "nested deeper than the limit of 64 levels");
    skip_space(parser);
    if (take(parser, closer))
        return 0;
    do {
        struct kt_json *child = allocate(parser, sizeof *child);
        kt_json_append(parent, child);
        if (object) {
            skip_space(parser);
            if (parse_string(parser, &child->key) < 0)
                return -1;
            skip_space(parser);
            if (!take(parser, ":"))
                return refuse(parser, "expected a colon");
        }
        if (parse_value(parser, child, depth) < 0)
            return -1;
    } while (take(parser, ","));
    return take(parser, closer) ? 0
                                : refuse(parser, object ? "expected , or }" : "expected , or ]");
}

static int parse_value(struct parser *parser, struct kt_json *value, unsigned depth)
{
    int result = 0;
    if (++parser->value_count > KT_JSON_MAX_VALUES)
        return refuse(parser, "more values than the limit of 33554432");
    skip_space(parser);
    int first = peek(parser);
    if (take(parser, "{") || take(parser, "[")) {
        value->type = first == '{' ? KT_JSON_OBJECT : KT_JSON_ARRAY;
        result = parse_children(parser, value, depth + 1);
    } else if (first == '"') {
        value->type = KT_JSON_STRING;
        result = parse_string(parser, &value->string);
    } else if (take(parser, "true") || take(parser, "false")) {
        value->type = KT_JSON_BOOLEAN;
        value->boolean = first == 't';
    } else if (!take(parser, "null")) {
        value->type = KT_JSON_NUMBER;
        result = parse_number(parser, &value->number);
    }
    skip_space(parser);
    return result;
}

struct kt_json *kt_json_parse_pooled(struct kt_json_pool *pool, const char *text, size_t length,
                                     struct kt_error *error)
{
    if (length > KT_JSON_MAX_BYTES) {
        kt_error_set(error, KT_FAILED, 0, "larger than the limit of 256 MiB");
        return NULL;
    }
    struct parser parser = {
        .start = text, .at = text, .end = text + length, .pool = pool, .error = error};
    struct kt_json *value = allocate(&parser, sizeof *value);
    take(&parser, "\xef\xbb\xbf");
    int result = parse_value(&parser, value, 0);
    if (result == 0 && parser.at != parser.end)
        result = refuse(&parser, "expected nothing after the JSON value");
    kt_text_free(&parser.string);
    if (result != 0 && !pool)
        kt_json_free(value);
    return result == 0 ? value : NULL;
}

struct kt_json *kt_json_parse(const char *text, size_t length, struct kt_error *error)
{
    return kt_json_parse_pooled(NULL, text, length, error);
}

struct kt_json *kt_json_load(const char *path, struct kt_error *error)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    struct kt_json *value = NULL;
    if (kt_read_file(path, KT_JSON_MAX_BYTES, &text, error) == 0 &&
        !(value = kt_json_parse(text.data, text.length, error)))
        kt_error_prefix(error, "%s", path);
    return value;
}
