#include "xml.h"

#include <string.h>

enum { MAX_TAG_BYTES = 200, MAX_REFERENCE_BYTES = 40, MAX_ELEMENTS = 1 << 23 };

struct parser {
    struct import *import;
    const char *at, *root_name;
    size_t line, depth, element_count;
    struct kt_text text; /* since the last tag */
    struct xml_element *root, *open;
    struct xml_element **link; /* that is to point to the next element */
};

#define fail(parser, ...) import_fail((parser)->import, (parser)->line, __VA_ARGS__)

static void advance_to(struct parser *parser, const char *end)
{
    for (; parser->at < end; parser->at++)
        parser->line += *parser->at == '\n';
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
        const char *digits = at + 2 + hexadecimal;
        const char *end =
            digits + strspn(digits, hexadecimal ? "0123456789abcdefABCDEF" : "0123456789");
        unsigned long character = strtoul(digits, NULL, hexadecimal ? 16 : 10);

        if (*end == ';' && character && character <= 0x10ffff &&
            (character < 0xd800 || character > 0xdfff)) {
            kt_text_add_utf8(&parser->text, character == '\r' ? '\n' : (uint32_t)character);
            parser->at = end + 1;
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
    const char *end = parser->at + strcspn(parser->at, "<&");

    if (!parser->open) {
        advance_to(parser, parser->at + strspn(parser->at, " \t\n"));
        return *parser->at && *parser->at != '<'
                   ? fail(parser, "text stands outside the root element")
                   : 0;
    }
    kt_text_add_bytes(&parser->text, parser->at, (size_t)(end - parser->at));
    advance_to(parser, end);
    return *end == '&' ? read_reference(parser) : 0;
}

static int start_element(struct parser *parser, const char *name)
{
    if (parser->depth == RESULT_MAX_DEPTH)
        return fail(parser, "elements nest deeper than the limit of %d levels", RESULT_MAX_DEPTH);
    if (++parser->element_count > MAX_ELEMENTS)
        return fail(parser, "there are more elements than the limit of %d", MAX_ELEMENTS);
    if (parser->root && !parser->open)
        return fail(parser, "a second root element follows the first");
    if (!parser->root && strcmp(name, parser->root_name) != 0)
        return fail(parser, "the root element is <%s>, not <%s>; " IMPORT_ACCEPTED, name,
                    parser->root_name);

    struct xml_element *element = import_keep(parser->import, kt_allocate(1, sizeof *element));

    element->name = import_keep(parser->import, kt_copy(name));
    element->line = parser->line;
    element->parent = parser->open;
    parser->open = *parser->link = element;
    parser->link = &element->first;
    parser->depth++;
    parser->text.length = 0;
    return 0;
}

static int end_element(struct parser *parser, const char *name)
{
    struct xml_element *element = parser->open;

    if (!element)
        return fail(parser, "</%s> closes nothing", name);
    if (strcmp(element->name, name) != 0)
        return fail(parser, "</%s> does not close <%s> of line %zu", name, element->name,
                    element->line);
    element->text =
        import_keep(parser->import, kt_copy(parser->text.length ? kt_trim(parser->text.data) : ""));
    parser->open = element->parent;
    parser->link = &element->next;
    parser->depth--;
    parser->text.length = 0;
    return 0;
}

static int read_tag(struct parser *parser)
{
    bool closes = parser->at[1] == '/';
    const char *start = parser->at + 1 + closes;
    size_t length = strcspn(start, " \t\n/<>\"'=&");
    const char *end = find_unquoted(start + length, "<>");
    KT_SCOPED_MEMORY char *name = kt_copy_bytes(start, length);

    if (!end)
        return fail(parser, "the file ends inside a tag");
    if (!length || *end == '<')
        return fail(parser, "a < starts no tag; in text, write it as &lt;");
    if (length > MAX_TAG_BYTES)
        return fail(parser, "a tag's name is longer than the limit of %d bytes", MAX_TAG_BYTES);
    if (!closes && start_element(parser, name) != 0)
        return -1;
    if ((closes || end[-1] == '/') && end_element(parser, name) != 0)
        return -1;
    advance_to(parser, end + 1);
    return 0;
}

/* The text is decoded already, which was only right for these encodings. */
static int check_encoding(struct parser *parser)
{
    char name[41];

    if (sscanf(parser->at, "<?xml version = %*[\"'.0-9] encoding = %*[\"']%40[A-Za-z0-9._-]",
               name) != 1 ||
        import_is_among(name,
                        "UTF-8|UTF8|UTF-16|UTF-16LE|UTF-16BE|US-ASCII|ISO-8859-1|Windows-1252"))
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

struct xml_element *xml_read(struct import *import, const char *text, const char *root_name)
{
    struct parser parser = {
        .import = import, .at = text, .root_name = root_name, .line = 1, .link = &parser.root};

    advance_to(&parser, text + strspn(text, " \t\n"));

    int result = check_encoding(&parser);

    while (result == 0 && *parser.at)
        result = read_next(&parser);
    if (result == 0 && parser.open)
        result = fail(&parser, "the file ends before <%s> of line %zu is closed", parser.open->name,
                      parser.open->line);
    if (result == 0 && !parser.root)
        result = fail(&parser, "there is no <%s> element", root_name);
    kt_text_free(&parser.text);
    return result == 0 ? parser.root : NULL;
}
