#include "document.h"

#include <ctype.h>
#include <ktoll/memory.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 32 };

static const char *const literals[] = {
    [DOCUMENT_NULL] = "null", [DOCUMENT_FALSE] = "false", [DOCUMENT_TRUE] = "true"};
static const char escape_letters[] = "\"\\/bfnrt", escaped[] = "\"\\/\b\f\n\r\t";

static bool accept(const char **at, const char *word)
{
    while (**at == ' ' || **at == '\n' || **at == '\t' || **at == '\r')
        ++*at;
    size_t length = strlen(word);
    bool found = strncmp(*at, word, length) == 0;
    *at += found ? length : 0;
    return found;
}

static bool parse_escape(const char **at, struct app_buffer *string)
{
    const char *letter = **at ? strchr(escape_letters, **at) : NULL;
    if (letter) {
        app_buffer_add(string, &escaped[letter - escape_letters], 1);
        ++*at;
        return true;
    }
    if (**at != 'u' || strspn(*at + 1, "0123456789abcdefABCDEF") < 4)
        return false;
    char digits[5] = {0};
    unsigned long code = strtoul(memcpy(digits, *at + 1, 4), NULL, 16);
    *at += 5;
    unsigned length = code < 0x80 ? 1 : code < 0x800 ? 2 : 3;
    for (unsigned index = 0; index < length; index++) {
        unsigned long bits = code >> 6 * (length - 1 - index);
        unsigned char byte = (unsigned char)(index         ? 0x80 | (bits & 0x3f)
                                             : length == 1 ? bits
                                                           : 0xf00U >> length | bits);
        app_buffer_add(string, &byte, 1);
    }
    return code != 0 && (code < 0xd800 || code > 0xdfff);
}

/* After the opening quote. The caller owns the string, even after a failure. */
static bool parse_string(const char **at, char **result)
{
    struct app_buffer string = {0};
    char last;
    do {
        const char *start = *at;
        while (**at != '"' && **at != '\\' && (unsigned char)**at >= ' ')
            ++*at;
        app_buffer_add(&string, start, (size_t)(*at - start));
        last = **at;
        *at += last != '\0';
    } while (last == '\\' && parse_escape(at, &string));
    *result = string.data;
    return last == '"';
}

static bool parse_value(const char **at, struct document *value, unsigned depth);

static bool parse_children(const char **at, struct document *parent, const char *end,
                           unsigned depth)
{
    if (accept(at, end))
        return true;
    struct document **link = &parent->first;
    do {
        struct document *child = *link = kt_allocate(1, sizeof *child);
        link = &child->next;
        if (parent->kind == DOCUMENT_OBJECT &&
            !(accept(at, "\"") && parse_string(at, &child->key) && accept(at, ":")))
            return false;
        if (!parse_value(at, child, depth + 1))
            return false;
    } while (accept(at, ","));
    return accept(at, end);
}

static bool parse_value(const char **at, struct document *value, unsigned depth)
{
    if (accept(at, "\"")) {
        value->kind = DOCUMENT_STRING;
        return parse_string(at, &value->string);
    }
    if (**at == '[' || **at == '{') {
        value->kind = *(*at)++ == '[' ? DOCUMENT_ARRAY : DOCUMENT_OBJECT;
        return depth < MAX_DEPTH &&
               parse_children(at, value, value->kind == DOCUMENT_ARRAY ? "]" : "}", depth);
    }
    if (isdigit((unsigned char)(*at)[**at == '-'])) {
        char *end;
        value->kind = DOCUMENT_NUMBER;
        value->number = strtod(*at, &end);
        *at = end;
        return true;
    }
    for (value->kind = DOCUMENT_NULL; value->kind <= DOCUMENT_TRUE; value->kind++)
        if (accept(at, literals[value->kind]))
            return true;
    return false;
}

struct document *document_parse(const char *text)
{
    struct document *value = kt_allocate(1, sizeof *value);
    if (parse_value(&text, value, 0) && accept(&text, "") && !*text)
        return value;
    document_free(value);
    return NULL;
}

static void write_string(struct app_buffer *text, const char *string)
{
    app_buffer_add_string(text, "\"");
    for (; *string; string++) {
        char escape[8] = {'\\', *string};
        if ((unsigned char)*string < ' ')
            snprintf(escape, sizeof escape, "\\u%04x", (unsigned)*string);
        if ((unsigned char)*string < ' ' || *string == '"' || *string == '\\')
            app_buffer_add_string(text, escape);
        else
            app_buffer_add(text, string, 1);
    }
    app_buffer_add_string(text, "\"");
}

void document_write(struct app_buffer *text, const struct document *value)
{
    if (value->kind <= DOCUMENT_TRUE) {
        app_buffer_add_string(text, literals[value->kind]);
    } else if (value->kind == DOCUMENT_NUMBER) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.17g", value->number);
        app_buffer_add_string(text, digits);
    } else if (value->kind == DOCUMENT_STRING) {
        write_string(text, value->string);
    } else {
        app_buffer_add_string(text, value->kind == DOCUMENT_ARRAY ? "[" : "{");
        for (const struct document *child = value->first; child; child = child->next) {
            if (child->key) {
                write_string(text, child->key);
                app_buffer_add_string(text, ":");
            }
            document_write(text, child);
            app_buffer_add_string(text, child->next ? "," : "");
        }
        app_buffer_add_string(text, value->kind == DOCUMENT_ARRAY ? "]" : "}");
    }
}

const struct document *document_member(const struct document *object, const char *key)
{
    static const struct document absent = {.kind = DOCUMENT_NULL};
    for (const struct document *child = object->first; child; child = child->next)
        if (child->key && strcmp(child->key, key) == 0)
            return child;
    return &absent;
}

void document_free(struct document *value)
{
    for (struct document *next; value; value = next) {
        next = value->next;
        document_free(value->first);
        free(value->key);
        free(value->string);
        free(value);
    }
}
