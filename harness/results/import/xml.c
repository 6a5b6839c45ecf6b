#include "xml.h"

#include "import.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TAG_BYTES = 200, MAX_REFERENCE_BYTES = 40 };

struct parser {
    const char *at;
    size_t line;
    struct kt_text path, text;
    struct {
        size_t name_offset, line;
    } open[RESULT_MAX_DEPTH];
    size_t depth;
    bool seen_root;
    const struct xml_visitor *visitor;
    struct kt_error *error;
};

#define fail(parser, ...)                                                                          \
    (kt_error_set((parser)->error, KT_USAGE, 0, __VA_ARGS__),                                      \
     kt_fail_within((parser)->error, "line %zu", (parser)->line))

static void advance_to(struct parser *parser, const char *end)
{
    for (; parser->at < end; parser->at++)
        parser->line += *parser->at == '\n';
}

static void cut(struct kt_text *text, size_t length)
{
    text->length = length;
    kt_text_add(text, "");
    text->data[length] = '\0';
}

/* strstr would do, but sanitizers make it measure all of the remaining text on every call. */
static const char *find(const char *at, const char *mark)
{
    while ((at = strchr(at, *mark)) && !kt_starts_with(at, mark))
        at++;
    return at;
}

/* A comment, a processing instruction, or a CDATA section, whose text is kept. */
static int read_section(struct parser *parser, const char *opening, const char *closing, bool keep)
{
    const char *start = parser->at + strlen(opening);
    const char *end = find(start, closing);

    if (!end)
        return fail(parser, "%s is never closed by %s", opening, closing);
    if (keep)
        kt_text_add_bytes(&parser->text, start, (size_t)(end - start));
    advance_to(parser, end + strlen(closing));
    return 0;
}

/* The first of the `stops` outside quotes, or NULL. */
static const char *find_unquoted(const char *at, const char *stops)
{
    for (char quote = 0; *at; at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (!quote && strchr(stops, *at))
            return at;
    }
    return NULL;
}

static int read_doctype(struct parser *parser)
{
    const char *end = find_unquoted(parser->at, "[>");

    if (kt_starts_with(parser->at, "<!DOCTYPE html") || kt_starts_with(parser->at, "<!doctype"))
        return fail(parser, "it is a web page, not a result file; " IMPORT_ACCEPTED);
    if (!end)
        return fail(parser, "a declaration is never closed");
    if (*end == '[' || !kt_starts_with(parser->at, "<!DOCTYPE"))
        return fail(parser, "entity definitions and other declarations are not read; remove the "
                            "DOCTYPE");
    advance_to(parser, end + 1);
    return 0;
}

static int read_reference(struct parser *parser)
{
    static const char *const entities[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"&quot;", "\""}, {"&apos;", "'"}};
    const char *at = parser->at;

    for (size_t i = 0; i < KT_LENGTH(entities); i++)
        if (kt_starts_with(at, entities[i][0])) {
            kt_text_add(&parser->text, entities[i][1]);
            parser->at += strlen(entities[i][0]);
            return 0;
        }
    if (at[1] == '#') {
        bool hexadecimal = at[2] == 'x';
        const char *digit = at + 2 + hexadecimal;
        uint32_t character = 0;

        for (; character <= 0x10ffff &&
               (hexadecimal ? isxdigit((unsigned char)*digit) : isdigit((unsigned char)*digit));
             digit++)
            character = character * (hexadecimal ? 16 : 10) +
                        (uint32_t)(*digit <= '9' ? *digit - '0' : (*digit | 0x20) - 'a' + 10);
        if (*digit == ';' && character && character <= 0x10ffff &&
            (character < 0xd800 || character > 0xdfff)) {
            kt_text_add_utf8(&parser->text, character == '\r' ? '\n' : character);
            parser->at = digit + 1;
            return 0;
        }
    }

    size_t length = strcspn(at, "; <\n");

    return fail(
        parser,
        "\"%.*s\" is not one of XML's own entities or characters, and no others are "
        "expanded; write & as &amp;",
        (int)(length < MAX_REFERENCE_BYTES ? length + (at[length] == ';') : MAX_REFERENCE_BYTES),
        at);
}

static int read_text(struct parser *parser)
{
    const char *end = parser->at;

    if (!parser->depth) {
        while (*end == ' ' || *end == '\t' || *end == '\n')
            end++;
        advance_to(parser, end);
        return *end && *end != '<' ? fail(parser, "text stands outside the root element") : 0;
    }
    while (*end && *end != '<' && *end != '&')
        end++;
    kt_text_add_bytes(&parser->text, parser->at, (size_t)(end - parser->at));
    advance_to(parser, end);
    return *end == '&' ? read_reference(parser) : 0;
}

static const char *open_name(const struct parser *parser)
{
    return parser->path.data + parser->open[parser->depth - 1].name_offset;
}

static int end_element(struct parser *parser)
{
    size_t name_offset = parser->open[--parser->depth].name_offset;
    struct xml_element element = {.path = parser->path.data,
                                  .text = kt_trim(parser->text.data),
                                  .line = parser->open[parser->depth].line};
    int result = parser->visitor->visit(parser->visitor->context, &element);

    cut(&parser->path, name_offset ? name_offset - 1 : 0);
    cut(&parser->text, 0);
    return result;
}

static int start_element(struct parser *parser, const char *name, size_t length)
{
    if (parser->depth == RESULT_MAX_DEPTH)
        return fail(parser, "elements nest deeper than the limit of %d levels", RESULT_MAX_DEPTH);
    if (parser->depth)
        kt_text_add(&parser->path, "/");
    else if (parser->seen_root)
        return fail(parser, "a second root element follows the first");
    parser->open[parser->depth].name_offset = parser->path.length;
    parser->open[parser->depth++].line = parser->line;
    kt_text_add_bytes(&parser->path, name, length);
    cut(&parser->text, 0);
    if (!parser->seen_root && strcmp(parser->path.data, parser->visitor->root) != 0)
        return fail(parser, "the root element is <%s>, not <%s>; " IMPORT_ACCEPTED,
                    parser->path.data, parser->visitor->root);
    parser->seen_root = true;
    return 0;
}

static int read_tag(struct parser *parser)
{
    bool closes = parser->at[1] == '/';
    const char *name = parser->at + 1 + closes;
    size_t length = 0;

    while (name[length] && !strchr(" \t\n/<>\"'=&", name[length]))
        length++;

    const char *end = find_unquoted(name + length, "<>");

    if (!end)
        return fail(parser, "the file ends inside a tag");
    if (!length || *end == '<')
        return fail(parser, "a < starts no tag; in text, write it as &lt;");
    if (length > MAX_TAG_BYTES)
        return fail(parser, "a tag's name is longer than the limit of %d bytes", MAX_TAG_BYTES);
    if (closes && !parser->depth)
        return fail(parser, "</%.*s> closes nothing", (int)length, name);
    if (closes &&
        (strlen(open_name(parser)) != length || memcmp(open_name(parser), name, length) != 0))
        return fail(parser, "</%.*s> does not close <%s> of line %zu", (int)length, name,
                    open_name(parser), parser->open[parser->depth - 1].line);
    if (!closes && start_element(parser, name, length) != 0)
        return -1;
    advance_to(parser, end + 1);
    return closes || end[-1] == '/' ? end_element(parser) : 0;
}

/* The text is decoded already, which was only right for these encodings. */
static int check_encoding(struct parser *parser)
{
    static const char *const decoded[] = {"UTF-8",    "UTF8",     "UTF-16",     "UTF-16LE",
                                          "UTF-16BE", "US-ASCII", "ISO-8859-1", "Windows-1252"};
    char name[41];

    if (sscanf(parser->at, "<?xml version = %*[\"'.0-9] encoding = %*[\"']%40[A-Za-z0-9._-]",
               name) != 1)
        return 0;
    for (size_t i = 0; i < KT_LENGTH(decoded); i++)
        if (strcasecmp(name, decoded[i]) == 0)
            return 0;
    return fail(parser,
                "it declares the encoding %s; convert it with: iconv -f %s -t UTF-8 FILE | "
                "sed '1s/%s/UTF-8/'",
                name, name, name);
}

static int read_next(struct parser *parser)
{
    if (*parser->at != '<')
        return read_text(parser);
    if (parser->at[1] == '?')
        return read_section(parser, "<?", "?>", false);
    if (parser->at[1] != '!')
        return read_tag(parser);
    if (kt_starts_with(parser->at, "<!--"))
        return read_section(parser, "<!--", "-->", false);
    if (kt_starts_with(parser->at, "<![CDATA["))
        return read_section(parser, "<![CDATA[", "]]>", true);
    return read_doctype(parser);
}

int xml_read(const char *text, const struct xml_visitor *visitor, struct kt_error *error)
{
    struct parser parser = {.at = text, .line = 1, .visitor = visitor, .error = error};

    advance_to(&parser, text + strspn(text, " \t\n"));

    int result = check_encoding(&parser);

    while (result == 0 && *parser.at)
        result = read_next(&parser);
    if (result == 0 && parser.depth)
        result = fail(&parser, "the file ends before <%s> of line %zu is closed",
                      open_name(&parser), parser.open[parser.depth - 1].line);
    if (result == 0 && !parser.seen_root)
        result = fail(&parser, "there is no <%s> element", visitor->root);
    kt_text_free(&parser.path);
    kt_text_free(&parser.text);
    return result;
}
