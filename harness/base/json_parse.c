#include <ktoll/json.h>

#include <ctype.h>
#include <ktoll/file.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    const char *start, *at, *end;
    size_t value_count;
    struct kt_error *error;
};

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

static bool take(struct parser *parser, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, word, length) != 0)
        return false;
    parser->at += length;
    return true;
}

static void skip_space(struct parser *parser)
{
    for (int next; (next = peek(parser)) == ' ' || next == '\n' || next == '\r' || next == '\t';)
        parser->at++;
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
    char *digits = kt_copy_bytes(first, (size_t)(parser->at - first));
    *number = strtod(digits, NULL);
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

static int parse_string(struct parser *parser, char **string)
{
    struct kt_text text = {0};
    int result = take(parser, "\"") ? 0 : refuse(parser, "expected a name in double quotes");
    while (result == 0 && !take(parser, "\"")) {
        uint32_t character = 0;
        size_t size = kt_utf8_decode(parser->at, (size_t)(parser->end - parser->at), &character);
        if (take(parser, "\\")) {
            result = parse_escape(parser, &text);
        } else if (peek(parser) < ' ') {
            result = refuse(parser, "expected a closing quote");
        } else if (!size) {
            result = refuse(parser, "expected UTF-8 text");
        } else {
            kt_text_add_bytes(&text, parser->at, size);
            parser->at += size;
        }
    }
    *string = kt_text_take(&text);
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
        struct kt_json *child = kt_json_new(KT_JSON_NULL);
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

struct kt_json *kt_json_parse(const char *text, size_t length, struct kt_error *error)
{
    if (length > KT_JSON_MAX_BYTES) {
        kt_error_set(error, KT_FAILED, 0, "larger than the limit of 256 MiB");
        return NULL;
    }
    struct parser parser = {.start = text, .at = text, .end = text + length, .error = error};
    struct kt_json *value = kt_json_new(KT_JSON_NULL);
    take(&parser, "\xef\xbb\xbf");
    if (parse_value(&parser, value, 0) == 0) {
        if (parser.at == parser.end)
            return value;
        refuse(&parser, "expected nothing after the JSON value");
    }
    kt_json_free(value);
    return NULL;
}

struct kt_json *kt_json_load(const char *path, struct kt_error *error)
{
    struct kt_text text = {0};
    struct kt_json *value = NULL;
    if (kt_read_file(path, KT_JSON_MAX_BYTES, &text, error) == 0 &&
        !(value = kt_json_parse(text.data, text.length, error)))
        kt_error_prefix(error, "%s", path);
    kt_text_free(&text);
    return value;
}
